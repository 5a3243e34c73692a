#pragma once

#include "analysis/findings/wording.h"

// What the Triton rules share.
namespace roofwalk {

// Of the group's longest path.
TritonOrigin tritonOriginOf(const Breakdown& breakdown, const GroupStats& stats);

// "Launched with `XBLOCK=2`, 8 warps and 64 blocks of 512 threads, from `Block`." Empty if unknown.
Prose describeTritonLaunch(const Breakdown& breakdown, const GroupStats& stats, KernelId kernel);

// That, and what the launch says about how well it fills the GPU.
std::vector<Prose> launchHints(const Breakdown& breakdown, const GroupStats& stats,
                               KernelId kernel);

// Every run of the kernels of this one's name.
Finding coverKernel(const Breakdown& breakdown, KernelId kernel);

// What to record so that a kernel has shapes; empty if it has them.
Prose howToGetShapes(const OpGroup& group);

Prose replayTriton(const Breakdown& breakdown, const OpGroup& group);

}  // namespace roofwalk
