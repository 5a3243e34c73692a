#pragma once

#include "analysis/classify/rule_list.h"
#include "analysis/profile/profile.h"

// What someone probably meant by a pattern that matches nothing.
namespace roofwalk {

// A phrase that names the slip, the pattern to write, and a name of this run that it would match.
// Empty if there is no sign of one.
std::string patternSlip(const Rule& rule, const Profile& profile);

// Whether a pattern fits any of the names that a kernel goes by.
bool matchesKernel(const std::vector<std::string>& patterns, const KernelName& kernel);

// A name or pattern as messages give it: in quotes, and not too long.
std::string quotedName(std::string_view name);

}  // namespace roofwalk
