#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

Found tritonVersusEager(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    Nanos excess{};
    const Groups losing = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup&) {
        if (tritonOriginOf(breakdown, stats) == TritonOrigin::None) return false;
        const auto eager = eagerEstimate(breakdown, stats);
        if (!eager || eager->time >= stats.time) return false;
        excess += stats.time - eager->time;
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
    finding.saving =
        Saving{excess / 2, excess, prose("Assumes half to all of the estimated difference.")};
    finding.pathA = tritonOriginOf(breakdown, longest) == TritonOrigin::Generated
                        ? prose(
                              "Autotune it with `torch.compile(mode=\"max-autotune\")`, or leave "
                              "that region uncompiled with `torch.compiler.disable`.")
                        : prose("Drop the kernel, and call {} instead.",
                                proseList(eagerEstimate(breakdown, longest)->ops));
    finding.pathB = prose("{} It times the PyTorch ops too, which settles the question.",
                          replayTriton(breakdown, breakdown.group(longest)));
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
    .find = tritonVersusEager,
};

}  // namespace roofwalk
