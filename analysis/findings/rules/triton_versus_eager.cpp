#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

Found tritonVersusEager(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    KernelFix fix(input.breakdown);
    const Groups losing = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup&) {
        if (tritonOriginOf(breakdown, stats) == TritonOrigin::None) return false;
        const auto eager = eagerEstimate(breakdown, stats);
        const Nanos now = std::min(stats.time, typicalCallTime(stats) * stats.calls);
        if (!eager || eager->time >= now) return false;
        const double gain = share(now - eager->time, stats.time);
        fix.shorten(stats, {1 - gain, 1 - gain * 0.75, 1 - gain / 2});
        return true;
    });
    if (losing.empty()) return {};

    Finding finding = coverGroups(breakdown, losing);
    const GroupStats& longest = *losing.front();
    finding.subject = "Triton work that PyTorch's own ops would beat";
    finding.title =
        prose("By estimate, PyTorch's own ops would beat {}", nameOps(breakdown, losing));
    finding.evidence = {
        prose("The PyTorch ops' time is an estimate: their traffic at {} of peak bandwidth, plus "
              "{} a kernel.",
              formatThreshold(kEagerEfficiency), fromSeconds(kEagerKernelSeconds))};
    listGroups(finding, breakdown, losing, [&](const GroupStats& stats) {
        const EagerEstimate eager = *eagerEstimate(breakdown, stats);
        return prose("{} would take about {}.", proseList(eager.ops), eager.time);
    });
    fix.giveTo(finding, "Assumes half to all of the estimated difference.");
    finding.pathA =
        tritonOriginOf(breakdown, longest) == TritonOrigin::Generated
            ? prose("Leave that region uncompiled with `torch.compiler.disable`{}.",
                    input.run.autotunes
                        ? Prose{}
                        : prose(", or autotune it with `torch.compile(mode=\"max-autotune\")`"))
            : prose("Drop the kernel, and call {} instead.",
                    proseList(eagerEstimate(breakdown, longest)->ops));
    finding.pathB = replayTriton(breakdown, breakdown.group(longest),
                                 "times the PyTorch ops too, which settles the question");
    finding.limits = {
        prose("A fused name lists each op once, so a kernel that repeats ops replaces more than is "
              "counted here.")};
    return {finding};
}

}  // namespace

const FindingRule kTritonVersusEagerRule{
    .name = "triton-vs-eager",
    .category = Category::Triton,
    .needs = {Capability::Shapes, Capability::Peaks},
    .uses = {Capability::Stacks},
    .outranks = {&kLargeTritonRule},
    .find = tritonVersusEager,
};

}  // namespace roofwalk
