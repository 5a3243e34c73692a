#pragma once

#include "analysis/findings/rule.h"

// Why an op group is far under its roof, and what to do about that.
namespace roofwalk {

struct SlowCause {
    std::string_view key;  // ends the finding's id
    std::vector<Category> categories;
    std::optional<Prose> (*evidence)(const Breakdown&, const GroupStats&);
    std::string_view because;  // ends the title
    Prose (*advice)(const RuleInput&, const GroupStats&);
};

// The likeliest. The group's category must be one of those with a `slow-` rule of this kind.
const SlowCause& slowCauseOf(const Breakdown& breakdown, const GroupStats& stats);

}  // namespace roofwalk
