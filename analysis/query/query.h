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

// What a filter's text is. Each names work, and not rows, so that it means the same in another run.
enum class FilterKind : std::uint8_t {
    Search,  // case-blind, in op, kernel, shape, category, library, module, annotation and frame
    Regex,   // the same, as a regular expression
    Inside,  // an annotation's, a module instance's or its class's whole name, with * for any text
    Run,     // a span on the host, of which Filter::run says the one
    Step,    // its number
    Groups,  // their ids, with commas between
    // These are whole names, as a tree has them, but a frame's and a kernel's as recorded.
    Category,
    Library,
    Phase,
    Frame,
    Op,
    CallSite,
    Kernel,
};

// Chooses whose time is tallied. Idle time and overlap do not depend on it.
struct Filter {
    FilterKind kind = FilterKind::Search;
    std::string text;
    bool excludes = false;  // what matches is left out, and all else kept
    std::size_t run = 0;    // counted from 0, by start
    std::string label;      // what people see, where that is not `text`

    bool isSearch() const { return kind == FilterKind::Search || kind == FilterKind::Regex; }
    bool operator==(const Filter&) const = default;
};

std::string filterSubject(const Filter& filter);  // "GEMM", "forward, run 3"
std::string filterText(const Filter& filter);     // "not in Block_2"

struct Query {
    Window window;
    std::vector<Filter> filters;  // work must pass them all
    std::optional<GpuSpec> gpu;   // in place of the detected one

    Query unfiltered() const { return {.window = window, .gpu = gpu}; }
    std::string search() const;  // empty for none
    bool searchesByRegex() const;
    Query withSearch(std::string text, bool isRegex = false) const;
    // In place of its opposite, if that is there.
    Query withFilter(Filter filter) const;

    bool operator==(const Query&) const = default;
};

// What --search, --regex, --in and --not-in ask for.
struct FilterOptions {
    std::string search;
    bool isRegex = false;
    std::vector<std::string> inside;
    std::vector<std::string> outside;
};
// Throws UsageError.
std::vector<Filter> filtersFrom(const FilterOptions& options);

// All of a query's filters: "'mm', in Block_2".
std::string filtersText(const Query& query);

// As a shell takes them, each after a space: " --step 3 --gpu 'H100 SXM'". A range, and the filters
// that only the window makes, have no option.
std::string optionsText(const Query& query);

}  // namespace roofwalk
