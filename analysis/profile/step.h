#pragma once

#include <optional>
#include <string>

#include "analysis/base/ids.h"
#include "analysis/base/units.h"

namespace roofwalk {

// What says where one step ends and the next begins.
enum class StepSource : std::uint8_t { None, Given, Annotation, Profiler, Serving, Inferred };
std::string_view stepSourceKey(StepSource source);  // "profiler"

// The user's word on what a step is. With neither part, Roofwalk finds the steps.
struct StepChoice {
    std::optional<std::int64_t> count;  // the launches are this many like steps
    std::string annotation;             // a step starts at each one that fits this pattern

    bool operator==(const StepChoice&) const = default;
};

enum class BatchKind : std::uint8_t { Prefill, Decode, Mixed };
std::string_view batchKindKey(BatchKind kind);  // "decode"

// What a serving engine ran in one step.
struct Batch {
    BatchKind kind = BatchKind::Decode;
    std::optional<std::int64_t> tokens;
    std::optional<std::int64_t> requests;

    bool operator==(const Batch&) const = default;
};

// One step of one process. Merged ranks have one per process for each number.
struct Step {
    std::int64_t number = 0;
    StringId process{};
    TimeRange range;   // on the host: the step owns what is launched in it
    Nanos hostTime{};  // all of `range`, or the length of a serving engine's mark
    std::optional<Batch> batch;
    bool isCutOff = false;  // the recording lacks some of it
};

}  // namespace roofwalk
