#include "analysis/findings/reductions.h"

#include "analysis/breakdown/category_details.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/ops/traits.h"

namespace roofwalk {

BandwidthBands bandwidthBandsOf(const Breakdown& breakdown) {
    BandwidthBands bands;
    for (const GroupStats* stats : groupsIn(breakdown, Category::Reduce)) {
        if (!stats->efficiency) continue;
        const double reached = stats->efficiency->ofPeak;
        Nanos& band = stats->efficiency->bound == Bound::Latency ? bands.tooSmall
                      : reached < kHealthyReductionLow           ? bands.below
                      : reached <= kHealthyReductionHigh         ? bands.within
                                                                 : bands.above;
        band += stats->time;
    }
    return bands;
}

std::vector<SoftmaxUse> softmaxUses(const Breakdown& breakdown, const Findings& findings) {
    const auto attention = coverageOfRule(breakdown, findings, kUnfusedAttentionRule);
    std::vector<SoftmaxUse> uses;
    for (const GroupStats* stats : groupsIn(breakdown, Category::Reduce)) {
        if (!traitsOf(breakdown.group(*stats).name).has(Trait::Softmax)) continue;
        uses.push_back({stats});
        if (attention.contains(stats->id)) uses.back().inAttention = attention.at(stats->id);
    }
    return uses;
}

NormStatistics normStatisticsOf(const Breakdown& breakdown, const Findings& findings) {
    const auto norms = coverageOfRule(breakdown, findings, kUnfusedNormRule);
    if (norms.empty()) return {};
    NormStatistics statistics{.covered = {norms.begin()->second.row}};
    for (const GroupStats* stats : groupsIn(breakdown, Category::Reduce)) {
        if (!norms.contains(stats->id)) continue;
        statistics.groups.push_back(stats);
        statistics.covered.time += norms.at(stats->id).time;
    }
    return statistics;
}

}  // namespace roofwalk
