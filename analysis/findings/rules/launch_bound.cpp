#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"
#include "analysis/schedule/gap_cause.h"

namespace roofwalk {
namespace {

constexpr double kShortGapsShare = 0.15;  // of the span

Found launchBound(const RuleInput& input) {
    const Activity& activity = input.breakdown.activity;
    std::vector<Gap> gaps;
    Nanos idle{}, hostLate{}, longest{};
    for (const Gap& gap : activity.gaps) {
        const Nanos length = gap.range.duration();
        if (length >= kLongGap) continue;
        gaps.push_back(gap);
        idle += length;
        longest = std::max(longest, length);
        if (isHostLate(input.profile, gap).value_or(false)) hostLate += length;
    }
    if (share(idle, activity.span) <= kShortGapsShare) return {};

    Finding finding = coverGaps(input.breakdown, gaps);
    finding.explains = Verdict::LaunchBound;
    finding.subject = "Waiting for the next launch";
    finding.title =
        prose("The GPU idles for {} of the span, in {} between kernels",
              formatPercent(share(idle, activity.span)), counted(finding.occurrences, "short gap"));
    finding.evidence = {
        prose("Gaps under {} add up to {} of {} (threshold {}). They average {}, and the longest "
              "is {}.",
              kLongGap, idle, activity.span, formatThreshold(kShortGapsShare),
              idle / finding.occurrences, longest),
        prose("The average GPU event takes {}. For {} of this idle time, the host began the next "
              "launch only after the GPU had gone quiet.",
              activity.time / activity.events, formatPercent(share(hostLate, idle)))};
    finding.saving = Saving{hostLate / 2, idle,
                            prose("The low end closes half of the gaps in which the host was late; "
                                  "the high end closes all.")};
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
    .needs = {Capability::Timestamps},
    .find = launchBound,
};

}  // namespace roofwalk
