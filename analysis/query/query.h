#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/base/units.h"
#include "analysis/hardware/gpu_spec.h"

namespace roofwalk {

struct StepRange {
    std::int64_t first = 0;
    std::int64_t last = 0;  // inclusive

    bool contains(std::int64_t number) const { return first <= number && number <= last; }
    bool operator==(const StepRange&) const = default;
};
// "3" or "3..5". Throws UsageError.
StepRange parseStepRange(std::string_view text);

// Which part of a run to look at. A call is in or out as a whole.
struct Window {
    std::optional<TimeRange> range;      // calls whose first GPU event starts in it
    std::optional<StepRange> steps;      // calls launched in these steps
    std::optional<std::int64_t> device;  // Device::number
    bool warmOnly = false;               // of those steps, the ones that the step time rests on

    bool operator==(const Window&) const = default;
};

// With the steps that --step names: a range of them, or "warm". Throws UsageError.
Window withSteps(Window window, std::string_view text);

enum class FilterKind : std::uint8_t {
    Search,  // case-blind and literal, in op, kernel, shape, category, library, module and frame
};

// Chooses whose time is tallied. Idle time and overlap do not depend on it.
struct Filter {
    FilterKind kind = FilterKind::Search;
    std::string text;

    bool operator==(const Filter&) const = default;
};

struct Query {
    Window window;
    std::vector<Filter> filters;  // work must pass them all
    std::optional<GpuSpec> gpu;   // in place of the detected one

    Query unfiltered() const { return {.window = window, .gpu = gpu}; }
    std::string search() const;  // empty for none
    Query withSearch(std::string text) const;

    bool operator==(const Query&) const = default;
};

// As a shell takes them, each after a space: " --step 3 --gpu 'H100 SXM'". A range has no option.
std::string optionsText(const Query& query);

}  // namespace roofwalk
