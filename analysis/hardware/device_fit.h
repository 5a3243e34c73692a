#pragma once

#include "analysis/hardware/detect_gpu.h"

// How well a GPU of the table fits the device that a trace describes.
namespace roofwalk {

std::string architectureOf(const DeviceProperties& device);  // "9.0"
double memoryGibOf(const DeviceProperties& device);

// As fractions; 0 when the trace does not say.
double memoryMismatch(const GpuSpec& gpu, const DeviceProperties& device);
double unitMismatch(const GpuSpec& gpu, const DeviceProperties& device);

}  // namespace roofwalk
