#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/ops/op_args.h"

namespace roofwalk {

struct Collective {
    std::string name;             // as the trace names it: "allreduce"
    std::optional<double> bytes;  // the message size that algorithm bandwidth is defined on
    std::optional<std::int64_t> groupSize;
    std::string processGroup;  // empty when not recorded
    std::string ranks;         // as recorded: "[0, 1, 2, 3]"
};

// What a profiler recorded of a collective, on its kernel or on its op. Any of it can be missing.
struct CollectiveFacts {
    std::string name;
    DType dtype = DType::Unknown;
    std::optional<std::int64_t> inputElements;
    std::optional<std::int64_t> outputElements;
    std::optional<std::int64_t> groupSize;
    std::string processGroup;
    std::string ranks;
};

// Where a collective's facts may be, best first. Any of them can be empty.
struct CollectiveEvidence {
    CollectiveFacts onKernel;
    CollectiveFacts onOp;
    std::string_view annotation;  // "nccl:all_reduce"
    OpArgs annotationInputs;
    std::string_view opName;
    OpArgs opInputs;
    std::string_view kernelName;
    std::optional<std::int64_t> worldSize;
};
Collective describeCollective(const CollectiveEvidence& evidence);

// Bus bandwidth is bytes × this ÷ time. Nothing when the group size or the type is unknown.
std::optional<double> busFactor(const Collective& collective);

}  // namespace roofwalk
