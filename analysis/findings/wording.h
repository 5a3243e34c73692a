#pragma once

#include "analysis/base/format.h"
#include "analysis/base/prose.h"
#include "analysis/findings/cover.h"
#include "analysis/findings/thresholds.h"

// Phrases that several rules share.
namespace roofwalk {

// How many groups, shapes or kernels a finding lists before it sums up the rest.
constexpr std::size_t kListed = 5;

// "`aten::mm` on `bf16[8,4] × [4,2]`".
Prose nameGroup(const OpGroup& group);
// "660 GB/s, 20% of peak bandwidth"; empty without a cost.
std::string describeRate(const Breakdown& breakdown, const GroupStats& stats);
// "80 blocks of 256 threads, 25% occupancy (limited by registers)"; empty when not recorded.
std::string describeLaunch(const Profile& profile, KernelId kernel);

// A line of evidence for each of the longest groups, ending in what `remark` adds, then the rest.
using Remark = std::function<Prose(const GroupStats&)>;
void listGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups,
                const Remark& remark = {});
// The same for the kernels on some paths.
void listKernels(Finding& finding, const Breakdown& breakdown, std::span<const PathId> paths);

// What the title calls these groups: "`aten::mm`", or "`aten::mm` and 2 other ops".
Prose nameOps(const Breakdown& breakdown, const Groups& groups);
// " in `BertSelfAttention`", for the finding's main call site; empty without one.
Prose inMainSite(const Finding& finding);

// "Replay it with `roofwalk replay TRACE --op ID -o replay`", with the options in force.
Prose replayOp(const Breakdown& breakdown, const OpGroup& group);
// The same for the whole pattern that the finding of this id covers.
Prose replayBothForms(const Breakdown& breakdown, std::string_view findingId);

}  // namespace roofwalk
