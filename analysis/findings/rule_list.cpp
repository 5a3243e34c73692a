#include "analysis/findings/rule_list.h"

#include <functional>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

std::vector<const FindingRule*> rulesInRunningOrder() {
    std::vector<std::reference_wrapper<const FindingRule>> waiting{ROOFWALK_FINDING_RULES};
    const auto isReady = [&](const FindingRule& rule) {
        return std::ranges::none_of(
            waiting, [&](const FindingRule& other) { return outranks(other, rule); });
    };
    std::vector<const FindingRule*> ordered;
    while (!waiting.empty()) {
        const auto next = std::ranges::find_if(waiting, isReady);
        if (next == waiting.end()) throw std::logic_error("rules outrank each other in a circle");
        ordered.push_back(&next->get());
        waiting.erase(next);
    }
    return ordered;
}

}  // namespace

const std::vector<const FindingRule*>& findingRules() {
    static const std::vector<const FindingRule*> kOrdered = rulesInRunningOrder();
    return kOrdered;
}

bool outranks(const FindingRule& rule, const FindingRule& other) {
    return std::ranges::find(rule.outranks, &other) != rule.outranks.end();
}

bool findsAlike(const FindingRule& rule, Capabilities one, Capabilities other) {
    const auto agreeOn = [&](Capabilities some) {
        return one.lacking(some) == other.lacking(some);
    };
    const bool ordered = one.has(Capability::Timestamps) && other.has(Capability::Timestamps);
    return agreeOn({Capability::GpuWork}) && agreeOn(rule.needs) && agreeOn(rule.uses) &&
           (ordered || agreeOn(rule.usesWithoutOrder)) &&
           std::ranges::all_of(findingRules(), [&](const FindingRule* above) {
               return !outranks(*above, rule) || findsAlike(*above, one, other);
           });
}

std::string notRunText(const Findings& findings, Capabilities unsaid) {
    std::map<Capability, std::vector<std::string>> namesByLack;
    for (const auto& [rule, lacking] : findings.notRun) {
        if (!unsaid.has(lacking)) namesByLack[lacking].emplace_back(rule->name);
    }
    std::vector<std::string> sentences;
    for (const auto& [lacking, names] : namesByLack) {
        const bool isAll = names.size() == findingRules().size();
        sentences.push_back(fmt::format("Not run, for lack of {}: {}. {}", capabilityNoun(lacking),
                                        isAll ? "all rules" : listInWords(names),
                                        howToGet(lacking, findings.recorder).plain()));
    }
    return join(sentences, " ");
}

}  // namespace roofwalk
