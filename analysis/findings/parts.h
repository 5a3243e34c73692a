#pragma once

#include "analysis/findings/cover.h"
#include "analysis/findings/rule.h"

// One cause, one finding: what another finding's fix removes is shown as part of that one.
namespace roofwalk {

// For a rule on groups. If one outranking finding covers nearly all of them, those stay, and become
// a part of it. Otherwise the groups that such findings mostly cover are left to those.
Groups leftByOutranking(const RuleInput& input, Groups groups);

// A fix that also cures other kernels than its own finding's is predicted with what those gain.
void joinFixesOfOneCure(std::vector<Finding>& findings, const Breakdown& breakdown);

// Sets `partOf`, and moves each part to just after its whole. The order is otherwise kept.
void nestParts(std::vector<Finding>& ranked, const Breakdown& breakdown);

}  // namespace roofwalk
