#include "analysis/report/markdown/category_facts.h"

#include <algorithm>

#include "analysis/base/format.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

constexpr double kSignificantShare = 0.05;  // of GPU time

Standing standingOf(std::span<const GroupStats* const> groups) {
    Standing standing;
    for (const GroupStats* stats : groups) {
        if (!stats->efficiency) {
            standing.unjudged += stats->time;
        } else if (stats->efficiency->bound == Bound::Latency) {
            standing.latency += stats->time;
        } else {
            (stats->efficiency->bound == Bound::Compute ? standing.compute : standing.memory) +=
                stats->time;
            // Saturates, as absurd shapes have an ideal time that no limit on the input bounds.
            standing.ideal = fromSeconds(toSeconds(standing.ideal) +
                                         toSeconds(stats->time) * stats->efficiency->ofPeak);
            standing.achievable +=
                scaled(stats->time, std::min(stats->efficiency->ofAchievable, 1.0));
            standing.bytesInDoubt |= stats->efficiency->ofPeakAtMost.has_value();
        }
    }
    return standing;
}

void sortFinding(CategoryFacts& facts, std::size_t row) {
    const Finding& finding = facts.ranked()[row];
    if (finding.category == facts.category) return facts.own.push_back(row);
    if (finding.onlyInforms) return;
    Nanos here{};
    for (const auto& [group, time] : coverageOf(facts.breakdown(), finding)) {
        if (facts.profile().groups[group].category == facts.category) here += time;
    }
    if (share(here, facts.time) >= kWorthMentioning) facts.related.push_back({row, here});
}

}  // namespace

std::string Standing::reached(Nanos best) const {
    return (bytesInDoubt ? "at least " : "") +
           md::text(formatPercent(share(best, compute + memory)));
}

bool CategoryFacts::isSignificant() const {
    return share(time, breakdown().weight(breakdown().total)) >= kSignificantShare;
}

std::string CategoryFacts::partText(Nanos part) const {
    return md::text(formatPercent(share(part, time)));
}

CategoryFacts categoryFactsOf(const Page& page) {
    const Category category = *page.category;
    CategoryFacts facts{page, category, groupsIn(page.breakdown, category),
                        categoryTotal(page.breakdown, category)};
    facts.time = page.breakdown.weight(facts.total);
    facts.standing = standingOf(facts.groups);
    for (std::size_t row = 0; row < facts.ranked().size(); ++row) sortFinding(facts, row);
    std::ranges::stable_sort(facts.related, std::greater{}, &CategoryFacts::Related::time);
    return facts;
}

}  // namespace roofwalk
