#pragma once

#include "analysis/compare/compared_run.h"
#include "analysis/layout/excerpt.h"

// One step of each run, to be drawn one above the other from their starts.
namespace roofwalk {

struct StepSpan {
    std::string name;  // "Step 3", "Steps 5 to 8", "Whole run"
    TimeRange window;
    DeviceId device = kNone<DeviceId>;  // none in a run with no GPU work

    bool operator==(const StepSpan&) const = default;
};

// The steps that a comparison rests on, else the whole run. None for a run without timestamps.
std::vector<StepSpan> stepSpansOf(const ComparedRun& run);

// Their rows, shortest first.
std::vector<std::size_t> stepsByLength(std::span<const StepSpan> steps);

// What to draw of one run: the judged step that is nearest to the step time, or else all of it.
struct TypicalStep {
    StepSpan span;
    bool isStep = true;
    const StepTiming* timing = nullptr;  // none for a step with no GPU work
};
// Nothing if the range is empty. The run must have timestamps.
std::optional<TypicalStep> typicalStepOf(const Breakdown& breakdown);

Excerpt excerptOfStep(const ComparedRun& run, const StepSpan& step, const Job& job = {});

}  // namespace roofwalk
