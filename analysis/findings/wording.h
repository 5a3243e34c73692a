#pragma once

#include "analysis/base/format.h"
#include "analysis/base/prose.h"
#include "analysis/findings/cover.h"
#include "analysis/findings/thresholds.h"

// Phrases that several rules share.
namespace roofwalk {

// "`aten::mm` on `bf16[8,4] × [4,2]`".
Prose nameGroup(const OpGroup& group);
// "80 blocks of 256 threads, 25% occupancy (limited by registers)"; empty when not recorded.
std::string describeLaunch(const Profile& profile, KernelId kernel);

// What the title calls these groups: "`aten::mm`", or "`aten::mm` and 2 other ops".
Prose nameOps(const Breakdown& breakdown, const Groups& groups);
// " in `BertSelfAttention`", for the finding's main call site; empty without one.
Prose inMainSite(const Finding& finding);

// "threshold 15%", for a kind of waiting. It says so where that is not of the whole step.
std::string waitingThresholdText(const Breakdown& breakdown, double threshold);

}  // namespace roofwalk
