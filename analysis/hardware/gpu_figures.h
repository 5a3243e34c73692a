#pragma once

#include "analysis/base/warning.h"
#include "analysis/hardware/gpu_spec.h"

// Whether a GPU's figures can be right, and which unit they were probably typed in if not.
namespace roofwalk {

enum class GpuFigure : std::uint8_t { Bandwidth, Link, Cache, Peak };

// For a figure in a GPU file's unit that no GPU has: "it looks like TB/s, so write 3350".
// Empty if it is plausible, or no other unit would make it so.
std::string unitSlip(GpuFigure figure, double typed);

// FLOP/byte. Work of lower intensity is memory-bound on any GPU.
double leastRidge(Math math);

// Names every figure that is implausible.
std::optional<Warning> checkGpuFigures(const GpuSpec& gpu);

}  // namespace roofwalk
