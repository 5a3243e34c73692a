#include "analysis/base/text.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kMoeShare = 0.05;  // of GPU time

bool isExpertGemm(const KernelName& kernel) {
    const std::string name = toLower(kernel.full);
    return containsAny(name,
                       {"gemm", "matmul", "bmm_", "fused_moe_kernel", "marlin", "fmoe", "cijk_"}) &&
           !containsAny(name, {"finalize", "scatter", "routing"});
}

// From an op that takes hidden states [tokens, width] and router logits [tokens, experts].
std::optional<Prose> tokensPerExpert(const OpGroup& group) {
    const Tensor* states = group.args.tensor(0);
    const Tensor* second = group.args.tensor(1);
    if (!states || !second || states->dims.size() != 2) return std::nullopt;
    const std::int64_t tokens = states->dims[0];
    const bool hasLogits =
        second->dims.size() == 2 && second->dims[0] == tokens && second->dims[1] < states->dims[1];
    const std::int64_t experts = hasLogits                  ? second->dims[1]
                                 : second->dims.size() == 3 ? second->dims[0]
                                                            : 0;
    if (experts <= 0) return std::nullopt;
    return prose(
        "`{}` spreads {} over {} experts: on average {} each, times the experts chosen per token.",
        group.name, counted(tokens, "token"), experts,
        formatNumber(static_cast<double>(tokens) / static_cast<double>(experts)));
}

Found moeCost(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups groups = groupsWhere(breakdown, [](const GroupStats&, const OpGroup& group) {
        return group.category == Category::Moe;
    });
    if (share(timeOf(groups), breakdown.activity.time) <= kMoeShare) return {};

    Finding finding = coverGroups(breakdown, groups);
    const std::vector<PathId> gemms =
        pathsWhere(breakdown, [&](const OpGroup& group, KernelId kernel) {
            return group.category == Category::Moe && isExpertGemm(input.profile.nameOf(kernel));
        });
    Nanos gemmTime{};
    for (const PathId path : gemms) gemmTime += breakdown.paths[path].time;
    const Nanos routing = finding.time - gemmTime;

    finding.subject = "The mixture of experts";
    finding.title =
        prose("Mixture-of-experts layers take {}, and {} of that is expert GEMMs",
              findingShareText(breakdown, finding), formatPercent(share(gemmTime, finding.time)));
    finding.evidence = {
        prose("Expert GEMMs take {}; routing, scatter and gather take {} (threshold: {} of GPU "
              "time together).",
              gemmTime, routing, formatThreshold(kMoeShare))};
    listKernels(finding, breakdown, gemms);
    if (const auto tokens = tokensPerExpert(breakdown.group(*groups.front()))) {
        finding.evidence.push_back(*tokens);
    }
    finding.pathA =
        routing > gemmTime
            ? prose(
                  "Routing costs more than the experts do. Use a fused MoE kernel that sorts, "
                  "scatters and gathers in one pass.")
            : prose(
                  "With few tokens per expert, these GEMMs wait on reading weights. Batch more "
                  "tokens, spread the experts over GPUs, or quantise any weights that are still "
                  "16-bit.");
    finding.pathB = prose(
        "Tune the expert kernels' tile sizes for this batch size, starting with the longest "
        "above.");
    finding.limits = {
        prose("The trace does not record how many tokens each expert got, so there is no roofline "
              "and no saving.")};
    return {finding};
}

}  // namespace

const FindingRule kMoeCostRule{
    .name = "moe-cost",
    .category = Category::Moe,
    .uses = {Capability::Ops},
    .find = moeCost,
};

}  // namespace roofwalk
