#pragma once

#include <span>
#include <vector>

#include "analysis/base/warning.h"

namespace roofwalk {

struct Profile;
class Rules;

// A rule of the user's that did not do to a run what it asks for.
struct UnusedRule {
    std::size_t rule = 0;  // its place in the file
    std::string message;   // why, and the likely slip; empty after the first few
};

// In the order of the file.
std::vector<UnusedRule> findUnusedRules(const Profile& profile, const Rules& rules);

// One file serves several runs or ranks, and a rule that any of them uses is no mistake. Keeps
// those that are unused in the other run as well.
void keepUnusedInBoth(std::vector<UnusedRule>& unused, std::span<const UnusedRule> other);

constexpr std::string_view kUnusedRuleKind = "unused-rule";
void warnOfUnusedRules(std::span<const UnusedRule> unused, std::vector<Warning>& warnings);

}  // namespace roofwalk
