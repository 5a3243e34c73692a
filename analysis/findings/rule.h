#pragma once

#include "analysis/findings/finding.h"
#include "analysis/findings/patterns/op_sequence.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/run_facts.h"

// What a rule is given. Each is one file under rules/, which ends with its FindingRule.
namespace roofwalk {

struct RuleInput {
    const FindingRule& rule;
    const Breakdown& breakdown;  // with no search
    const Profile& profile;
    const OpSequence& ops;
    const RunFacts& run;
    std::vector<const Finding*> outranking;  // of the rules that say they outrank this one

    // A finding's id is its rule's name. A rule that can find several gives each one of these,
    // with a word for its subject that depends on no measurement.
    std::string idFor(std::string_view subject) const {
        return std::string(rule.name) + '.' + std::string(subject);
    }

    // The first finding of one of those rules, or null.
    const Finding* findingOf(const FindingRule& other) const {
        const auto found = std::ranges::find(outranking, &other, &Finding::rule);
        return found == outranking.end() ? nullptr : *found;
    }
};

}  // namespace roofwalk
