#include "analysis/base/text.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/parts.h"

namespace roofwalk {
namespace {

constexpr double kSlowReductionShare = 0.05;  // of compute time, all together
constexpr std::int64_t kShortRow = 32;        // fewer elements than a warp has threads

// How a reduction walks its input, and what to try if that is a hindrance.
struct AccessPattern {
    Prose text;
    std::string_view remedy = "and time other layouts and row lengths against it";
};

AccessPattern accessPatternOf(const OpOutline& op) {
    const Tensor* input = op.group->args.tensor(0);
    const auto& dims = op.reducedAxes;
    if (!input || !dims || dims->size() != 1) return {};
    const auto rank = std::ssize(input->dims);
    const std::int64_t axis = dims->front() < 0 ? dims->front() + rank : dims->front();
    if (axis < 0 || axis >= rank) return {};

    const std::int64_t length = input->dims[axis];
    const Prose rows = prose("It reduces dimension {}, in rows of {}", axis, length);
    if (input->strides.empty() ? axis != rank - 1 : input->strides[axis] != 1) {
        return {input->strides.empty()
                    ? prose("{} that are not contiguous.", rows)
                    : prose("{} that lie {} elements apart.", rows, input->strides[axis]),
                "then again with the reduced dimension contiguous"};
    }
    if (length < kShortRow) return {prose("{}: too short to fill a warp.", rows)};
    if (std::fmod(static_cast<double>(length) * byteSize(input->dtype), 16) == 0)
        return {prose("{}.", rows)};
    return {prose("{}, so rows do not start on 16-byte boundaries.", rows),
            "then again with rows padded to a multiple of 16 bytes"};
}

Prose reductionAdvice(const RuleInput& input, const GroupStats& longest) {
    for (const Finding* pattern : input.outranking) {
        if (std::ranges::count(pattern->groups, longest.id) == 0) continue;
        return prose(
            "The longest of these belongs to `{}`. Fusing that removes the reduction altogether, "
            "so do it first. The saving here is only for tuning it instead.",
            pattern->rule->name);
    }
    const OpOutline& op = input.ops.outline(longest.id);
    const PathId path = longest.paths.front();
    if (op.is(Trait::Softmax)) {
        return prose(
            "No attention pattern was found around this softmax. One that stands alone has "
            "little room, as it must still read and write every element. {}",
            compileAdvice(input, path, "folds in the ops next to it"));
    }
    if (gainsFromChannelsLast(*op.group))
        return prose("{} {}", channelsLastAdvice(input, longest.id),
                     compileAdvice(input, path, "generates its own pooling kernel", Offer::Second));
    // A sort, a top-k or a scan needs several passes, so its roof is out of reach.
    if (containsAny(op.name, {"sort", "topk", "cum", "median", "unique", "kthvalue", "nonzero",
                              "multinomial"}))
        return "An op of this kind passes over its input several times. Give it less to work on, "
               "or run it less often.";
    return compileAdvice(
        input, path,
        "fuses it with the op that produces its input, so that the input is never written out");
}

Found slowReduction(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups slow = leftByOutranking(
        input, groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.category == Category::Reduce &&
                   isUnderRoof(breakdown, stats, kHealthyReductionLow);
        }));
    const double ofCompute = share(timeOf(slow), breakdown.activity.computeTime);
    if (ofCompute <= kSlowReductionShare) return {};

    Finding finding = coverGroups(breakdown, slow);
    const GroupStats& longest = *slow.front();
    finding.subject = "Slow reduction work";
    if (gainsFromChannelsLast(breakdown.group(longest))) finding.curedBy = &kLayoutTransposesRule;
    finding.title =
        prose("{}{} reaches only {} of peak bandwidth", code(breakdown.group(longest).name),
              inMainSite(finding), formatPercent(typicalEfficiency(breakdown, longest)->ofPeak));
    finding.evidence = {
        prose("{}. Those under {} take {} of the {} of compute time (threshold {}).",
              healthyReductionText(), formatPercent(kHealthyReductionLow), finding.time,
              breakdown.activity.computeTime, formatThreshold(kSlowReductionShare))};
    listGroups(finding, breakdown, slow, [&](const GroupStats& stats) {
        return smallGrid(breakdown, stats)
            .value_or(accessPatternOf(input.ops.outline(stats.id)).text);
    });
    tuneGroups(finding, breakdown, slow);
    finding.pathA = reductionAdvice(input, longest);
    finding.pathB = replayAdvice(breakdown, breakdown.group(longest),
                                 accessPatternOf(input.ops.outline(longest.id)).remedy);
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
