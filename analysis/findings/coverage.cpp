#include "analysis/findings/coverage.h"

#include <algorithm>

namespace roofwalk {

std::map<GroupId, Nanos> coverageOf(const Breakdown& breakdown, const Finding& finding) {
    const Profile& profile = *breakdown.profile;
    std::map<GroupId, Nanos> covered;
    for (const EventId event : finding.events) {
        covered[profile.groupOf(event)] += profile.trace.gpu.duration(event);
    }
    if (profile.supports(Capability::Timestamps) || finding.coversIdle) return covered;
    for (const GroupId group : finding.groups) {
        if (const GroupStats* stats = breakdown.find(group)) covered[group] = stats->time;
    }
    return covered;
}

std::map<GroupId, Covered> coverageOfRule(const Breakdown& breakdown, const Findings& findings,
                                          const FindingRule& rule) {
    std::map<GroupId, Covered> covered;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        if (findings.ranked[row].rule != &rule) continue;
        for (const auto& [group, time] : coverageOf(breakdown, findings.ranked[row]))
            covered.try_emplace(group, Covered{row}).first->second.time += time;
    }
    return covered;
}

std::vector<Covered> coverageOfCategory(const Breakdown& breakdown, const Findings& findings,
                                        Category category) {
    std::vector<Covered> covered;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        const Finding& finding = findings.ranked[row];
        if (finding.category == category || finding.onlyInforms) continue;
        Nanos here{};
        for (const auto& [group, time] : coverageOf(breakdown, finding)) {
            if (breakdown.profile->groups[group].category == category) here += time;
        }
        if (here > Nanos{}) covered.push_back({row, here});
    }
    std::ranges::stable_sort(covered, std::greater{}, &Covered::time);
    return covered;
}

std::vector<Category> reportedCategories(const Breakdown& breakdown, const Findings& findings) {
    const auto timeOf = [&](Category category) {
        return breakdown.weight(categoryTotal(breakdown, category));
    };
    std::vector<Category> reported;
    for (const Category category : kCategories) {
        const bool hasFinding = std::ranges::any_of(
            findings.ranked, [&](const Finding& finding) { return finding.category == category; });
        if (hasFinding || categoryTotal(breakdown, category).calls > 0)
            reported.push_back(category);
    }
    std::ranges::stable_sort(reported, std::greater{}, timeOf);
    return reported;
}

}  // namespace roofwalk
