#include "analysis/profile/traced_gpu.h"

#include <algorithm>

namespace roofwalk {
namespace {

Vendor vendorOfRuntime(const Trace& trace) {
    for (const Thread& thread : trace.threads) {
        if (thread.runtime.size() == 0) continue;
        const std::string_view call = trace.strings[thread.runtime.name.front()];
        if (call.starts_with("hip")) return Vendor::Amd;
        if (call.starts_with("cu")) return Vendor::Nvidia;
    }
    return Vendor::Unknown;
}

// The properties of the devices that ran something, or failing that the first listed.
std::vector<DeviceProperties> devicesInUse(const Trace& trace) {
    std::vector<DeviceProperties> used;
    for (const DeviceProperties& properties : trace.deviceProperties) {
        if (std::ranges::count(trace.devices, properties.id, &Device::number) > 0) {
            used.push_back(properties);
        }
    }
    if (used.empty() && !trace.deviceProperties.empty()) used.push_back(trace.deviceProperties[0]);
    return used;
}

}  // namespace

DetectedGpu gpuOf(const Trace& trace) {
    DetectedGpu detected = detectGpu(devicesInUse(trace));
    if (detected.vendor == Vendor::Unknown) detected.vendor = vendorOfRuntime(trace);
    if (trace.gpu.size() == 0) detected.warnings.clear();
    return detected;
}

}  // namespace roofwalk
