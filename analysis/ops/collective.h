#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace roofwalk {

struct Collective {
    std::string name;             // as the trace names it: "allreduce"
    std::optional<double> bytes;  // the message size that algorithm bandwidth is defined on
    std::optional<std::int64_t> groupSize;
    std::string processGroup;  // empty when not recorded
    std::string ranks;         // as recorded: "[0, 1, 2, 3]"
};

// Where a collective's facts may be, best first. Any of them can be empty.
struct CollectiveEvidence {
    const nlohmann::json& kernelArgs;
    const nlohmann::json& opArgs;
    std::string_view annotation;  // "nccl:all_reduce"
    const nlohmann::json& annotationArgs;
    std::string_view opName;
    std::string_view kernelName;
    std::optional<std::int64_t> worldSize;
};

Collective describeCollective(const CollectiveEvidence& evidence);

// Bus bandwidth is bytes × this ÷ time. Nothing when the group size or the type is unknown.
std::optional<double> busFactor(const Collective& collective);

}  // namespace roofwalk
