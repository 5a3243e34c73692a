#include "analysis/base/format.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

Found coldStart(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const bool hasColdStep =
        !breakdown.query.window.warmOnly &&
        std::ranges::count(pace.steps, StepState::Cold, &StepTiming::state) > 0;
    if (!hasColdStep && share(pace.steady.idle[IdleCause::WarmUp], pace.steady.whole) <= kColdShare)
        return {};

    Finding finding = coverIdle(breakdown, {IdleCause::WarmUp});
    finding.onlyInforms = true;
    finding.isOutsideStep = true;
    finding.subject = "Warm-up";
    finding.title = prose("The recording includes {} of warm-up", finding.time);
    finding.evidence = {
        prose("The GPU idles while the host compiles, tunes, captures a graph, loads modules or "
              "uses a kernel for the first time. A steady run does none of that, so the verdict "
              "leaves it out.")};
    if (const auto blamed =
            blameHost(finding, input.profile, slicesOf(pace.slices, {IdleCause::WarmUp}))) {
        finding.evidence.push_back(prose("For {} of it, the launching thread is in {}.",
                                         formatPercent(share(blamed->time, finding.time)),
                                         describeHostFrames(input.profile, finding.hostWork)));
    }
    finding.pathA =
        input.run.serves
            ? "Record without it: send a few requests of the same size before the profiler starts."
            : prose("Record without it: run a few steps before the profiler starts, or use {}.",
                    input.profile.trace.recorder.lateStart);
    finding.pathB = prose(
        "If it comes back later in the run, new shapes are being compiled or tuned: "
        "`TORCH_LOGS=recompiles` shows which.");
    return {finding};
}

}  // namespace

const FindingRule kColdStartRule{
    .name = "cold-start",
    .needs = {Capability::Timestamps, Capability::Launches},
    .uses = {Capability::Ops, Capability::Stacks},
    .find = coldStart,
};

}  // namespace roofwalk
