#pragma once

#include <optional>
#include <string>

#include "analysis/base/units.h"
#include "analysis/hardware/gpu_spec.h"

namespace roofwalk {

struct StepRange {
    std::int64_t first = 0;
    std::int64_t last = 0;  // inclusive
    bool operator==(const StepRange&) const = default;
};

// "3" or "3..5", as --step takes it. Throws UsageError.
StepRange parseStepRange(std::string_view text);

// Which part of a run to look at, and against which peaks. A call is in or out as a whole.
struct Query {
    std::optional<TimeRange> range;      // calls whose first GPU event starts in it
    std::optional<StepRange> steps;      // calls launched in these steps
    std::optional<std::int64_t> device;  // Device::number
    std::optional<GpuSpec> gpu;          // in place of the detected one
    // Case-blind and literal, in op, kernel, shape, category, library, module and frame names.
    std::string search;

    Query withoutSearch() const { return {range, steps, device, gpu}; }
};

}  // namespace roofwalk
