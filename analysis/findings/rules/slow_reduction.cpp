#include "analysis/findings/launch_fit.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr double kSlowReductionShare = 0.05;  // of compute time, all together
constexpr std::int64_t kShortRow = 32;        // fewer elements than a warp has threads

// The reduced dimension, its length and its stride, with what they cost.
Prose accessPattern(const OpOutline& op) {
    const Tensor* input = op.group->args.tensor(0);
    const auto& dims = op.reducedAxes;
    if (!input || !dims || dims->size() != 1) return {};
    const auto rank = std::ssize(input->dims);
    const std::int64_t axis = dims->front() < 0 ? dims->front() + rank : dims->front();
    if (axis < 0 || axis >= rank) return {};

    const std::int64_t length = input->dims[axis];
    Prose text = prose("It reduces dimension {}, in rows of {}", axis, length);
    const bool strided = input->strides.empty() ? axis != rank - 1 : input->strides[axis] != 1;
    if (strided && !input->strides.empty())
        return prose("{} that lie {} elements apart.", text, input->strides[axis]);
    if (strided) return prose("{} that are not contiguous.", text);
    if (length < kShortRow) return prose("{}: too short to fill a warp.", text);
    const bool aligned = std::fmod(static_cast<double>(length) * byteSize(input->dtype), 16) == 0;
    return aligned ? prose("{}.", text)
                   : prose("{}, so rows do not start on 16-byte boundaries.", text);
}

Prose reductionAdvice(const RuleInput& input, const GroupStats& longest) {
    for (const FindingRule* rule : {&kUnfusedAttentionRule, &kUnfusedNormRule}) {
        const Finding* pattern = input.findingOf(*rule);
        if (pattern && std::ranges::find(pattern->groups, longest.id) != pattern->groups.end()) {
            return prose(
                "The longest of these is part of {}. Fusing that removes the reduction altogether, "
                "so do it first.",
                rule == &kUnfusedNormRule ? "an unfused norm" : "unfused attention");
        }
    }
    if (input.ops.outline(longest.id).is(Trait::Softmax)) {
        return prose(
            "No attention pattern was found around this softmax. One that stands alone has little "
            "room, as it must still read and write every element: `torch.compile` can fold in the "
            "ops next to it, or shrink its input.");
    }
    return prose(
        "Fuse it into the op that produces its input, with `torch.compile`, so that the input is "
        "never written out.");
}

Found slowReduction(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups slow = groupsWhere(breakdown, [](const GroupStats& stats, const OpGroup& group) {
        return group.category == Category::Reduce && isUnderRoof(stats, kHealthyReductionLow);
    });
    const double ofCompute = share(timeOf(slow), breakdown.activity.computeTime);
    if (ofCompute <= kSlowReductionShare) return {};

    Finding finding = coverGroups(breakdown, slow);
    const GroupStats& longest = *slow.front();
    finding.subject = "Slow reduction work";
    finding.title =
        prose("{}{} reaches only {} of peak bandwidth", code(breakdown.group(longest).name),
              inMainSite(finding), formatPercent(longest.efficiency->ofPeak));
    finding.evidence = {
        prose("{}. Those under {} take {} of the {} of compute time (threshold {}).",
              healthyReductionText(), formatPercent(kHealthyReductionLow), finding.time,
              breakdown.activity.computeTime, formatThreshold(kSlowReductionShare))};
    listGroups(finding, breakdown, slow, [&](const GroupStats& stats) {
        return smallGrid(breakdown, stats).value_or(accessPattern(input.ops.outline(stats.id)));
    });
    finding.saving = savingToRoof(breakdown, slow);
    finding.pathA = reductionAdvice(input, longest);
    finding.pathB = prose(
        "{}, and vary the access pattern: reduce over the contiguous dimension, and pad rows to a "
        "multiple of 16 bytes.",
        replayOp(breakdown, breakdown.group(longest)));
    return {finding};
}

}  // namespace

const FindingRule kSlowReductionRule{
    .name = "slow-reduction",
    .category = Category::Reduce,
    .needs = {Capability::Shapes, Capability::Peaks},
    .find = slowReduction,
};

}  // namespace roofwalk
