#pragma once

#include <map>

#include "analysis/findings/finding.h"

// How the findings lie across op groups and categories.
namespace roofwalk {

// How much of each op group's time a finding covers.
std::map<GroupId, Nanos> coverageOf(const Breakdown& breakdown, const Finding& finding);

struct Covered {
    std::size_t row = 0;  // of Findings::ranked
    Nanos time{};
};

// What all the findings of one rule cover of each group, with the first of them that does.
std::map<GroupId, Covered> coverageOfRule(const Breakdown& breakdown, const Findings& findings,
                                          const FindingRule& rule);

// The faults filed elsewhere that cover some of a category's kernels, longest there first.
std::vector<Covered> coverageOfCategory(const Breakdown& breakdown, const Findings& findings,
                                        Category category);

// The categories with time, longest first, then those with only a finding.
std::vector<Category> reportedCategories(const Breakdown& breakdown, const Findings& findings);

}  // namespace roofwalk
