#pragma once

#include <span>

#include "analysis/base/warning.h"
#include "analysis/hardware/gpu_spec.h"

namespace roofwalk {

// How a trace describes one GPU. A number that the file leaves out is 0.
struct DeviceProperties {
    std::int64_t id = 0;
    std::string name;
    std::int64_t memoryBytes = 0;
    int computeMajor = 0;
    int computeMinor = 0;
    int units = 0;  // SMs or CUs
    int warpSize = 0;
    int maxThreadsPerUnit = 0;
    int sharedMemoryPerUnit = 0;  // bytes, as is the next
    int sharedMemoryPerBlockOptIn = 0;
    std::int64_t bandwidth = 0;  // of its memory, in bytes/s
};

// The GPU that a run used, as far as its input says.
struct DetectedGpu {
    std::string name;  // as the input gives it; may be empty
    Vendor vendor = Vendor::Unknown;
    std::optional<DeviceProperties> properties;
    std::optional<GpuSpec> spec;
    std::vector<Warning>
        warnings;  // unknown, or identified without its name; moot once one is chosen
};

// By name, else by architecture, unit count and memory. Any field of `device` may be missing.
DetectedGpu identifyGpu(const DeviceProperties& device);
// Of the devices that a run used, which may be none.
DetectedGpu detectGpu(std::span<const DeviceProperties> used);

// A warning if the trace shows that it did not run on `chosen`.
std::optional<Warning> checkGpuChoice(const DetectedGpu& detected, const GpuSpec& chosen);

}  // namespace roofwalk
