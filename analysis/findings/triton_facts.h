#pragma once

#include "analysis/findings/wording.h"

// What the Triton rules share.
namespace roofwalk {

// Of the group's longest path.
TritonOrigin tritonOriginOf(const Breakdown& breakdown, const GroupStats& stats);

// "Launched with `XBLOCK=2`, 8 warps and 64 blocks of 512 threads, from `Block`." Empty if unknown.
Prose describeTritonLaunch(const Breakdown& breakdown, const GroupStats& stats, KernelId kernel);

Prose replayTriton(const Breakdown& breakdown, const OpGroup& group);

}  // namespace roofwalk
