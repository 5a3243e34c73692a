#include "analysis/report/pages/category_facts.h"

#include "analysis/base/format.h"

namespace roofwalk {

bool CategoryFacts::isSignificant() const {
    constexpr double kSignificantShare = 0.05;  // of GPU time
    return share(time, breakdown.weight(breakdown.total)) >= kSignificantShare;
}

std::string CategoryFacts::partText(Nanos part) const {
    return formatPercent(share(part, time));
}

std::string CategoryFacts::reachedText(Nanos best) const {
    return (standing.bytesInDoubt ? "at least " : "") +
           formatPercent(share(best, standing.compute + standing.memory));
}

CategoryFacts categoryFactsOf(const ReportedRun& run, Category category) {
    CategoryFacts facts{run, category, groupsIn(run.breakdown, category),
                        categoryTotal(run.breakdown, category)};
    facts.time = run.breakdown.weight(facts.total);
    facts.standing = standingOf(facts.groups);
    for (std::size_t row = 0; row < run.findings.ranked.size(); ++row) {
        const Finding& finding = run.findings.ranked[row];
        if (finding.category == category)
            (finding.isDismissed ? facts.dismissed : facts.own).push_back(row);
    }
    facts.related = coverageOfCategory(run.breakdown, run.findings, category);
    std::erase_if(facts.related, [&](const Covered& covered) {
        return share(covered.time, facts.time) < kWorthMentioning;
    });
    const std::size_t dismissedElsewhere = std::erase_if(
        facts.related,
        [&](const Covered& covered) { return run.findings.ranked[covered.row].isDismissed; });
    facts.isInDismissed = dismissedElsewhere > 0 || !facts.dismissed.empty();
    return facts;
}

}  // namespace roofwalk
