#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_causes.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

std::string_view whatSourceLeaves(const KernelWork& work) {
    if (work.multipliesMatrices) return "its tiles, warps and stages";
    return work.flops == 0 ? "its tiles, and the arithmetic of its indices" : "its arithmetic";
}

Prose tritonTuningAdvice(const RuleInput& input, const GroupStats& longest) {
    const Breakdown& breakdown = input.breakdown;
    const bool isGenerated = tritonOriginOf(breakdown, longest) == TritonOrigin::Generated;
    const std::vector<TritonCause> causes = tritonCauses(breakdown, longest);
    Prose advice;
    if (!causes.empty()) {
        advice = causes.front().advice;
    } else if (const KernelWork* work = workFromSource(breakdown.group(longest))) {
        advice = prose("Neither its launch nor its loads and stores explain it, so look at {}.",
                       whatSourceLeaves(*work));
    } else if (isGenerated) {
        advice =
            prose("Its launch does not explain it. With `--source-dir`, its loads and stores may.");
    } else {
        advice =
            "Its launch does not explain it, so look at its tile sizes and at how many times it "
            "reads each input.";
    }
    if (isGenerated && !input.run.autotunes) {
        advice += prose(" `torch.compile(mode=\"max-autotune\")` searches more tile sizes.");
    }
    return advice;
}

Found slowTriton(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups slow = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
        return group.category == Category::Triton && isUnderRoof(breakdown, stats, kSlowTriton);
    });
    if (slow.empty()) return {};

    Finding finding = coverGroups(breakdown, slow);
    const GroupStats& longest = *slow.front();
    finding.subject = "Slow Triton work";
    finding.title = slow.size() == 1
                        ? prose("`{}`{} reaches only {} of its roof", breakdown.group(longest).name,
                                inMainSite(finding),
                                formatPercent(typicalEfficiency(breakdown, longest)->ofPeak))
                        : prose("{} Triton kernels run under {} of their roof", std::ssize(slow),
                                formatThreshold(kSlowTriton));
    const bool isExact = std::ranges::all_of(slow, [&](const GroupStats* stats) {
        return workFromSource(breakdown.group(*stats)) != nullptr;
    });
    finding.evidence = {
        prose("The median call of each is under {} of the data-sheet roof{}.",
              formatThreshold(kSlowTriton),
              isExact ? "" : ", even if it works in place or uses all of its buffers")};
    listGroups(finding, breakdown, slow, [&](const GroupStats& stats) {
        return joinProse(
            {describeTritonLaunch(breakdown, stats, longestKernel(breakdown, stats)),
             evidenceOf(tritonCauses(breakdown, stats)), fasterSibling(breakdown, stats)},
            " ");
    });
    const Groups doubtful =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            const auto efficiency = typicalEfficiency(breakdown, stats);
            return group.category == Category::Triton && efficiency &&
                   efficiency->bound != Bound::Latency && efficiency->ofPeak < kSlowTriton &&
                   !isUnderRoof(breakdown, stats, kSlowTriton);
        });
    if (!doubtful.empty()) {
        finding.remarks.push_back(
            prose("In doubt, and not counted: {}, {} in all, which are slow unless they work in "
                  "place or use all of their buffers.",
                  nameOps(breakdown, doubtful), timeOf(doubtful)));
    }
    tuneGroups(finding, breakdown, slow);
    finding.pathA = prose("Start with `{}`. {}", breakdown.group(longest).name,
                          tritonTuningAdvice(input, longest));
    finding.pathB = replayTriton(breakdown, breakdown.group(longest));
    if (!isExact) {
        finding.limits = {
            prose("Without its source, a Triton kernel's bytes are estimated from its tensors: the "
                  "trace does not say which it reads, writes or only samples.")};
    }
    return {finding};
}

}  // namespace

const FindingRule kSlowTritonRule{
    .name = "slow-triton",
    .category = Category::Triton,
    .needs = {Capability::Shapes, Capability::Peaks},
    .uses = {Capability::Stacks},
    .outranks = {&kTritonVersusEagerRule, &kLargeTritonRule},
    .find = slowTriton,
};

}  // namespace roofwalk
