#include "analysis/findings/idle_cover.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

Found launchBound(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const Nanos idle = pace.steady.idle[IdleCause::Launch];
    if (share(idle, pace.steady.judged()) <= kWaitingShare) return {};

    Finding finding = coverIdle(breakdown, {IdleCause::Launch});
    finding.explains = Verdict::LaunchBound;
    finding.subject = "Waiting for the next launch";
    finding.title = prose("The GPU idles for {}, in short gaps between kernels",
                          findingShareText(breakdown, finding));
    finding.evidence = {
        prose("Gaps under {}, in which the host had not yet launched the next work, add up to {} "
              "(threshold {}).",
              kLongGap, findingSizeText(breakdown, finding), formatThreshold(kWaitingShare)),
        prose("The average such gap takes {}, and the average GPU event {}.",
              finding.time / finding.occurrences,
              breakdown.activity.time / breakdown.activity.events)};
    finding.saving = Saving{finding.time / 2, finding.time,
                            prose("Assumes that half to all of these gaps close.")};
    finding.pathA = prose(
        "Launch less: capture the step as a GPU graph (`torch.cuda.graph`, or "
        "`torch.compile(mode=\"reduce-overhead\")`), or use a larger batch so that kernels outlast "
        "their launches.");
    finding.pathB = prose(
        "Cut the host's time per op: fuse small ops with `torch.compile`, and use "
        "`torch.inference_mode()` where no gradients are needed.");
    finding.limits = {
        prose("Profiling inflates these gaps, most of all with `with_stack=True`. Time the step "
              "without the profiler before and after.")};
    return {finding};
}

}  // namespace

const FindingRule kLaunchBoundRule{
    .name = "launch-bound",
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = launchBound,
};

}  // namespace roofwalk
