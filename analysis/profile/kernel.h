#pragma once

#include "analysis/classify/kernel_name.h"
#include "analysis/hardware/occupancy.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// One kernel (or memcpy, or memset) with one launch shape.
struct Kernel {
    KernelNameId name{};
    GpuEventKind kind = GpuEventKind::Kernel;
    TritonOrigin triton = TritonOrigin::None;
    std::optional<LaunchShape> launch;
    std::optional<double> bytes;  // of a memcpy or memset
    Copy copy;
};

// All that the trace says of one launch.
struct KernelEvidence {
    KernelNameId id;
    const KernelName& name;
    GpuEventKind kind;
    const LaunchFacts& onEvent;
    std::string_view launchCall;  // "hipExtModuleLaunchKernel"; empty when not recorded
    const LaunchFacts& onLaunch;
    bool opSaysTriton;     // the op around the launch has a TritonLaunch
    bool stackSaysTriton;  // a frame of Triton's launcher encloses the launch
    bool hasPythonStack;
    Vendor vendor;
};

Kernel describeKernel(const KernelEvidence& evidence);

}  // namespace roofwalk
