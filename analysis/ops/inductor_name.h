#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roofwalk {

// The parts of a name such as "triton_red_fused_add_native_layer_norm_3".
struct InductorName {
    std::string_view code;  // "red"; empty in the bare names of 2023, such as "triton__0d1d2d"
    std::string_view kind;  // "looped reduction"
    // Where the code came from, sorted and without repeats. An addmm here may be only its bias.
    std::vector<std::string> ops;

    bool reduces() const { return code == "red" || code == "per" || code == "spl"; }
    std::vector<std::string> opsWithoutViews() const;
};

std::optional<InductorName> parseInductorName(std::string_view name);

}  // namespace roofwalk
