#include <map>
#include <set>

#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"

namespace roofwalk {
namespace {

// A stack of weight matrices, as the key by which a gather and a matmul are paired.
using MatrixSize = std::pair<std::int64_t, std::int64_t>;

std::optional<MatrixSize> sizeOfStacked(const Tensor* tensor) {
    if (!tensor || tensor->dims.size() != 3) return std::nullopt;
    return std::minmax(tensor->dims[1], tensor->dims[2]);
}

// weights[expert_of_token] copies a matrix for each token, which a batch of one-row matmuls reads.
Found gatheredWeights(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    std::multimap<MatrixSize, const GroupStats*> gathers;
    for (const GroupStats& stats : breakdown.groups) {
        const OpOutline& op = input.ops.outline(stats.id);
        if (const auto size = sizeOfStacked(op.group->args.tensor(0)); size && op.is(Trait::Index))
            gathers.emplace(*size, &stats);
    }
    std::set<const GroupStats*> covered;
    std::int64_t tokens = 0, experts = 0;
    for (const GroupStats& stats : breakdown.groups) {
        const auto& matmul = input.ops.outline(stats.id).matmul;
        if (!matmul || !matmul->isBatched || std::min(matmul->m, matmul->n) != 1) continue;
        const auto size = sizeOfStacked(matmul->m == 1 ? matmul->b : matmul->a);
        if (!size) continue;
        for (auto [gather, last] = gathers.equal_range(*size); gather != last; ++gather) {
            const std::int64_t stacked = breakdown.group(*gather->second).args.tensor(0)->dims[0];
            if (gather->second->calls != stats.calls || matmul->batch <= stacked) continue;
            covered.insert({&stats, gather->second});
            if (tokens == 0) std::tie(tokens, experts) = std::pair(matmul->batch, stacked);
        }
    }
    const Groups groups = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup&) {
        return covered.contains(&stats);
    });
    if (groups.empty()) return {};

    Finding finding = coverGroups(breakdown, groups);
    finding.subject = "Working on a copy of an expert's weights for each token";
    finding.title = prose("The weights of {} experts are copied out for each of {} rows{}", experts,
                          tokens, inMainSite(finding));
    finding.evidence = {
        "An index op gathers a whole weight matrix for each token and chosen expert, and a batch "
        "of one-row matmuls then reads those copies."};
    listGroups(finding, breakdown, groups);
    KernelFix fix(input.breakdown);
    const double distinct = static_cast<double>(experts) / static_cast<double>(tokens);
    for (const GroupStats* stats : groups) {
        const bool multiplies = input.ops.outline(stats->id).matmul.has_value();
        fix.shorten(*stats, multiplies ? Remaining{distinct, (1 + distinct) / 2, 1}
                                       : Remaining{0, 0.1, 0.3});
    }
    fix.giveTo(finding,
               "Assumes that sorting the tokens takes the gathers' place, and that at best each "
               "expert is read once.");
    finding.pathA = prose(
        "Sort the tokens by expert, and multiply each expert's rows by its weights where they lie: "
        "with `torch._grouped_mm`, a fused MoE kernel, or a loop over the experts.");
    finding.pathB = compileAdvice(input, groups.front()->paths.front(),
                                  "can read the weights through the index without copying them");
    return {finding};
}

}  // namespace

const FindingRule kGatheredWeightsRule{
    .name = "gathered-weights",
    .category = Category::Elementwise,
    .needs = {Capability::Shapes},
    .outranks = {&kSlowElementwiseRule, &kSlowGemmRule},
    .find = gatheredWeights,
};

}  // namespace roofwalk
