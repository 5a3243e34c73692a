#include "analysis/hardware/device_fit.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace roofwalk {

double memoryGibOf(const DeviceProperties& device) {
    return static_cast<double>(device.memoryBytes) / (1 << 30);
}

std::string architectureOf(const DeviceProperties& device) {
    return fmt::format("{}.{}", device.computeMajor, device.computeMinor);
}

double memoryMismatch(const GpuSpec& gpu, const DeviceProperties& device) {
    if (device.memoryBytes <= 0) return 0;
    double least = INFINITY;
    for (const double gib : gpu.identity.memoryGib) {
        least = std::min(least, std::abs(memoryGibOf(device) / gib - 1));
    }
    return least;
}

double unitMismatch(const GpuSpec& gpu, const DeviceProperties& device) {
    if (device.units <= 0 || gpu.units <= 0) return 0;
    return std::abs(static_cast<double>(device.units) / gpu.units - 1);
}

}  // namespace roofwalk
