#include "analysis/compare/stacked_steps.h"

#include <numeric>

#include <fmt/format.h>

namespace roofwalk {
namespace {

std::string namedWithGpu(std::string name, const Trace& trace, DeviceId device) {
    if (trace.devices.size() < 2) return name;
    return fmt::format("{} on GPU {}", name, trace.devices[device].number);
}

std::vector<StepSpan> wholeRunSpans(const Breakdown& breakdown) {
    const Trace& trace = breakdown.profile->trace;
    if (!breakdown.supports(Capability::GpuWork)) return {{"Whole run", trace.extent}};
    std::vector<StepSpan> spans;
    for (const DeviceId device : breakdown.activity.spans.ids()) {
        if (const std::optional<TimeRange>& span = breakdown.activity.spans[device])
            spans.push_back({namedWithGpu("Whole run", trace, device), *span, device});
    }
    return spans;
}

TypicalStep typicalStepOnGpu(const Breakdown& breakdown, const StepTime& typical) {
    const Profile& profile = *breakdown.profile;
    const StepTiming& timing =
        *std::ranges::min_element(breakdown.pace.steps, {}, [&](const StepTiming& step) {
            const std::optional<Batch>& batch = profile.steps[step.row].batch;
            return std::tuple(batch && batch->kind != typical.kind, !step.isJudged,
                              std::chrono::abs(step.window.duration() - typical.time));
        });
    const std::string name = fmt::format("Step {}", profile.steps[timing.row].number);
    return {{namedWithGpu(name, profile.trace, timing.device), timing.window, timing.device},
            true,
            &timing};
}

TypicalStep typicalStepOnHost(const Breakdown& breakdown, Nanos typical) {
    const StepStats& stats = *std::ranges::min_element(
        breakdown.steps, {},
        [&](const StepStats& step) { return std::chrono::abs(step.duration - typical); });
    const Step& step = *std::ranges::find(breakdown.profile->steps, stats.number, &Step::number);
    return {{fmt::format("Step {}", step.number), step.range}};
}

}  // namespace

std::vector<StepSpan> stepSpansOf(const ComparedRun& run) {
    const Profile& profile = *run.breakdown.profile;
    if (!profile.supports(Capability::Timestamps)) return {};
    if (run.stepOfRow.empty()) return wholeRunSpans(run.breakdown);

    std::vector<const StepTiming*> timingOfRow(profile.steps.size());
    for (const StepTiming& timing : run.breakdown.pace.steps) timingOfRow[timing.row] = &timing;
    std::vector<StepSpan> spans(run.steps.size());
    std::vector<std::optional<std::int64_t>> firstNumbers(run.steps.size());
    for (std::size_t row = 0; row < profile.steps.size(); ++row) {
        if (run.stepOfRow[row] == kNone<std::uint32_t>) continue;
        const Step& step = profile.steps[row];
        const StepTiming* timing = timingOfRow[row];
        const TimeRange window = timing ? timing->window : step.range;
        StepSpan& span = spans[run.stepOfRow[row]];
        std::optional<std::int64_t>& first = firstNumbers[run.stepOfRow[row]];
        span.window = first ? hull(span.window, window) : window;
        span.name = first ? fmt::format("Steps {} to {}", *first, step.number)
                          : fmt::format("Step {}", step.number);
        first = first.value_or(step.number);
        if (!timing) continue;
        span.device = timing->device;
        span.name = namedWithGpu(span.name, profile.trace, span.device);
    }
    return spans;
}

std::vector<std::size_t> stepsByLength(std::span<const StepSpan> steps) {
    std::vector<std::size_t> rows(steps.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {},
                             [&](std::size_t row) { return steps[row].window.duration(); });
    return rows;
}

std::optional<TypicalStep> typicalStepOf(const Breakdown& breakdown) {
    if (const StepTime* step = breakdown.pace.step()) return typicalStepOnGpu(breakdown, *step);
    if (!breakdown.supports(Capability::GpuWork) && breakdown.stepTime && !breakdown.steps.empty())
        return typicalStepOnHost(breakdown, *breakdown.stepTime);
    const std::vector<StepSpan> spans = wholeRunSpans(breakdown);
    if (spans.empty()) return std::nullopt;
    return TypicalStep{spans[stepsByLength(spans).back()], false};
}

Excerpt excerptOfStep(const ComparedRun& run, const StepSpan& step, const Job& job) {
    return excerptOf(*run.breakdown.profile, {step.window, step.window.start, step.device},
                     run.breakdown.pace.slices, job);
}

}  // namespace roofwalk
