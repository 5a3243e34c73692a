#pragma once

#include "analysis/findings/finding.h"
#include "analysis/profile/replayable.h"

// Choosing what a replay runs.
namespace roofwalk {

struct ReplayedCall {
    GroupId group{};
    PathId path{};
    Nanos time{};  // of one call in the trace
};

struct ReplayPlan {
    std::string kind;  // "op", "triton", or a fusion finding's rule
    std::string title;
    std::vector<ReplayedCall> calls;  // one, or a fusion finding's sequence
};

// These throw Error with the reason. Unless both its forms can be replayed, a finding is replayed
// as its longest op that can be.
ReplayPlan planReplay(const Breakdown& breakdown, const GroupStats& stats);
ReplayPlan planReplay(const Breakdown& breakdown, const Finding& finding);

// The full name of the kernel on a path; empty on a CPU-only trace.
std::string_view kernelNameOn(const Profile& profile, PathId path);

}  // namespace roofwalk
