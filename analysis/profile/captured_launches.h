#pragma once

#include "analysis/profile/launch_context.h"

namespace roofwalk {

// One launch that was recorded into a graph.
struct CapturedLaunch {
    LaunchContext context;
    std::uint32_t run = 0;  // the same for launches of one run of an op
    GpuEventKind kind = GpuEventKind::Kernel;
    std::string kernel;  // empty when the launch call does not name it, as on NVIDIA
};

using CapturedGraph = std::vector<CapturedLaunch>;  // in order of launch, and never empty

// The graphs that a trace records being captured. Copies their strings and stacks into the profile.
std::vector<CapturedGraph> graphsCapturedIn(const Trace& capture, Profile& profile);

}  // namespace roofwalk
