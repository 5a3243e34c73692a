#include "analysis/findings/rule_list.h"

#include <functional>
#include <stdexcept>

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

}  // namespace roofwalk
