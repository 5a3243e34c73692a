#include <map>

#include "analysis/base/text.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/parts.h"
#include "analysis/findings/slow_causes.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

std::string_view roofsText(const Groups& groups) {
    const auto computing = std::ranges::count_if(
        groups, [](const GroupStats* stats) { return stats->efficiency->underComputeRoof; });
    if (computing == 0) return "peak bandwidth";
    return computing == std::ssize(groups) ? "the achievable rate" : "the roof";
}

Finding slowOpsFinding(const RuleInput& input, const SlowCause& cause, const Groups& groups) {
    const Breakdown& breakdown = input.breakdown;
    Finding finding = coverGroups(breakdown, groups);
    const OpGroup& longest = breakdown.group(*groups.front());
    double weighted = 0;
    for (const GroupStats* stats : groups)
        weighted += shareOfItsRoof(breakdown, *stats) * share(stats->time, finding.time);
    const Prose names = nameOps(breakdown, groups);
    const std::string_view label = categoryLabel(longest.category);
    finding.subject = "Slow " +
                      (longest.category == Category::Gemm ? std::string(label) : toLower(label)) +
                      " work";
    finding.title =
        prose("{} {} only {} of {}{}", names, names.pieces.size() == 1 ? "reaches" : "reach",
              formatPercent(weighted), roofsText(groups), cause.because);
    finding.id = input.idFor(cause.key);
    if (cause.evidence == transposeOverhead ||
        (cause.evidence == smallGrid && gainsFromChannelsLast(longest)))
        finding.curedBy = &kLayoutTransposesRule;
    finding.evidence = {
        prose("The median call of each is under {} of its roof: the achievable rate when "
              "compute-bound, peak bandwidth when memory-bound.",
              formatThreshold(kSlowOp))};
    listGroups(finding, breakdown, groups,
               [&](const GroupStats& stats) { return *cause.evidence(breakdown, stats); });
    // A fused optimiser has nothing that a user could tune.
    if (!isFusedOptimizerOp(longest.name))
        tuneGroups(finding, breakdown, groups,
                   longest.category == Category::Sdpa ? kFusedAttentionReach.best : 1);
    finding.pathA = cause.advice(input, *groups.front());
    finding.pathB = replayAdvice(breakdown, longest,
                                 "and time other shapes, layouts or library versions against it");
    return finding;
}

Found slowOps(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    // Misalignment has a finding of its own, which is this one with its cause.
    Table<GroupId, bool> explained(input.profile.groups.size());
    if (const Finding* misaligned = input.findingOf(kMisalignedGemmRule)) {
        for (const GroupId group : misaligned->groups) explained[group] = true;
    }
    std::map<const SlowCause*, Groups> byCause;
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).category != input.rule.category || explained[stats.id]) continue;
        if (!isUnderRoof(breakdown, stats, kSlowOp) || shareOfItsRoof(breakdown, stats) >= kSlowOp)
            continue;
        byCause[&slowCauseOf(breakdown, stats)].push_back(&stats);
    }
    Found found;
    for (const auto& [cause, groups] : byCause) {
        const Groups left =
            cause->evidence == transposeOverhead ? groups : leftByOutranking(input, groups);
        if (!left.empty()) found.push_back(slowOpsFinding(input, *cause, left));
    }
    return found;
}

FindingRule slowOpsRule(std::string_view name, Category category) {
    return {.name = name,
            .category = category,
            .needs = {Capability::Shapes, Capability::Peaks},
            .find = slowOps};
}

}  // namespace

const FindingRule kSlowGemmRule = slowOpsRule("slow-gemm", Category::Gemm);
const FindingRule kSlowAttentionRule = slowOpsRule("slow-attention", Category::Sdpa);
const FindingRule kSlowConvolutionRule = slowOpsRule("slow-convolution", Category::Convolution);
const FindingRule kSlowNormRule = slowOpsRule("slow-norm", Category::Norm);
const FindingRule kSlowElementwiseRule = slowOpsRule("slow-elementwise", Category::Elementwise);

}  // namespace roofwalk
