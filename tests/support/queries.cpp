#include "tests/support/queries.h"

#include <algorithm>
#include <stdexcept>

#include "analysis/findings/rule_list.h"

namespace roofwalk::test {

std::vector<std::string> warningKinds(std::span<const Warning> warnings) {
    std::vector<std::string> kinds;
    for (const Warning& warning : warnings) kinds.push_back(warning.kind);
    return kinds;
}

const OpGroup& longestGroupOf(const Breakdown& breakdown) {
    return breakdown.group(breakdown.groups.front());
}

const GroupStats& groupNamed(const Breakdown& breakdown, std::string_view name) {
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).name == name) return stats;
    }
    throw std::out_of_range("no group named " + std::string(name));
}

const FindingRule* ruleNamed(std::string_view name) {
    const auto found = std::ranges::find(findingRules(), name, &FindingRule::name);
    if (found == findingRules().end())
        throw std::out_of_range("no rule named " + std::string(name));
    return *found;
}

std::optional<Finding> findingOf(const TraceBuilder& trace, std::string_view rule) {
    const Findings findings = findingsOf(breakDown(trace.profile()));
    const auto found = std::ranges::find(findings.ranked, ruleNamed(rule), &Finding::rule);
    return found == findings.ranked.end() ? std::nullopt : std::optional(*found);
}

std::string wordsOf(const Finding& finding) {
    std::string words = finding.title.plain() + '\n';
    for (const Prose& line : evidenceLines(finding)) words += line.plain() + '\n';
    words += finding.pathA.plain() + '\n' + finding.pathB.plain() + '\n';
    for (const Prose& line : finding.limits) words += line.plain() + '\n';
    return words;
}

}  // namespace roofwalk::test
