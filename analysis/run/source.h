#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "analysis/profile/step.h"

namespace roofwalk {

constexpr std::string_view kNoCapture = "none";

// Where a run comes from.
struct Source {
    std::filesystem::path path;  // a trace, a bundle or a folder of traces; empty for the sample
    std::filesystem::path rulesFile;   // empty for the built-in rules alone
    std::filesystem::path capture;     // to borrow ops from; empty for one beside it, or "none"
    std::optional<std::int64_t> rank;  // of a folder of traces; the lowest by default
    StepChoice steps;
    std::filesystem::path sourceDir;  // a copy of Inductor's cache, or the user's Triton code

    bool operator==(const Source&) const = default;
};

}  // namespace roofwalk
