#pragma once

#include "analysis/findings/wording.h"
#include "analysis/triton/source_reading.h"

// What the Triton rules share.
namespace roofwalk {

// Null unless its source was read, and told that.
const KernelWork* workFromSource(const OpGroup& group);

// Of the group's longest path.
TritonOrigin tritonOriginOf(const Breakdown& breakdown, const GroupStats& stats);

// "Launched with `XBLOCK=2`, 8 warps and 64 blocks of 512 threads, from `Block`." Empty if unknown.
Prose describeTritonLaunch(const Breakdown& breakdown, const GroupStats& stats, KernelId kernel);

// That, and what may slow it.
std::vector<Prose> launchHints(const Breakdown& breakdown, const GroupStats& stats,
                               KernelId kernel);

// Every run of the kernels of this one's name.
Finding coverKernel(const Breakdown& breakdown, KernelId kernel);

// What to record so that a kernel has shapes; empty if it has them.
Prose howToGetShapes(const OpGroup& group, const Recorder& recorder);

// `does` is what the script does: "sweeps tile sizes".
Prose replayTriton(const Breakdown& breakdown, const OpGroup& group,
                   std::string_view does = "sweeps tile sizes, warps and stages");

}  // namespace roofwalk
