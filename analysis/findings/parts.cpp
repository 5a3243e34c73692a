#include "analysis/findings/parts.h"

#include "analysis/findings/coverage.h"
#include "analysis/findings/predictions.h"

namespace roofwalk {
namespace {

constexpr double kNearlyAllOfPart = 0.8;

using Coverage = std::map<GroupId, Nanos>;

Nanos timeIn(const Coverage& coverage, GroupId group) {
    const auto found = coverage.find(group);
    return found == coverage.end() ? Nanos{} : found->second;
}

Nanos timeInBoth(const Breakdown& breakdown, const Finding& one, const Finding& other) {
    Nanos time{};
    if (!breakdown.supports(Capability::Timestamps)) {
        const Coverage ofOther = coverageOf(breakdown, other);
        for (const GroupId group : one.groups) time += timeIn(ofOther, group);
    }
    std::vector<EventId> both;
    std::ranges::set_intersection(one.events, other.events, std::back_inserter(both));
    for (const EventId event : both) time += breakdown.profile->trace.gpu.duration(event);
    return time;
}

bool isPartOf(const Breakdown& breakdown, const Finding& part, const Finding& whole) {
    if (!outranks(*whole.rule, *part.rule) || part.coversIdle != whole.coversIdle) return false;
    if (part.curedBy == whole.rule) return true;
    if (part.coversIdle) return part.sharesItsIdle;
    return share(timeInBoth(breakdown, part, whole), part.time) >= kNearlyAllOfPart;
}

// The row of the outermost finding that this one is part of; its own, if there is none.
std::size_t wholeOf(const Breakdown& breakdown, const std::vector<Finding>& ranked,
                    std::size_t row) {
    const auto whole = std::ranges::find_if(
        ranked, [&](const Finding& other) { return isPartOf(breakdown, ranked[row], other); });
    // Rules never outrank each other in a circle, so this ends.
    return whole == ranked.end() ? row : wholeOf(breakdown, ranked, whole - ranked.begin());
}

}  // namespace

Groups leftByOutranking(const RuleInput& input, Groups groups) {
    if (groups.empty()) return groups;
    Coverage byAny;
    for (const Finding* finding : input.outranking) {
        const Coverage coverage = coverageOf(input.breakdown, *finding);
        Nanos covered{};
        for (const GroupStats* stats : groups) {
            covered += timeIn(coverage, stats->id);
            byAny[stats->id] += timeIn(coverage, stats->id);
        }
        if (share(covered, timeOf(groups)) < kNearlyAllOfPart) continue;
        std::erase_if(groups, [&](const GroupStats* stats) {
            return timeIn(coverage, stats->id) == Nanos{};
        });
        return groups;
    }
    std::erase_if(groups, [&](const GroupStats* stats) {
        return timeIn(byAny, stats->id) * 2 > stats->time;
    });
    return groups;
}

void joinFixesOfOneCure(std::vector<Finding>& findings, const Breakdown& breakdown) {
    for (const Finding& part : findings) {
        const auto whole = std::ranges::find(findings, part.curedBy, &Finding::rule);
        if (whole == findings.end() || !whole->fix || !part.fix ||
            timeInBoth(breakdown, part, *whole) > Nanos{})
            continue;
        whole->fix = combined(*whole->fix, *part.fix);
        addPrediction(*whole, breakdown);
    }
}

void nestParts(std::vector<Finding>& ranked, const Breakdown& breakdown) {
    std::vector<std::size_t> wholes;
    for (std::size_t row = 0; row < ranked.size(); ++row)
        wholes.push_back(wholeOf(breakdown, ranked, row));
    std::vector<Finding> nested;
    for (std::size_t whole = 0; whole < ranked.size(); ++whole) {
        if (wholes[whole] != whole) continue;
        const std::size_t newRow = nested.size();
        nested.push_back(std::move(ranked[whole]));
        for (std::size_t part = 0; part < ranked.size(); ++part) {
            if (part != whole && wholes[part] == whole)
                nested.emplace_back(std::move(ranked[part])).partOf = newRow;
        }
    }
    ranked = std::move(nested);
}

}  // namespace roofwalk
