#pragma once

#include "analysis/base/units.h"
#include "analysis/ops/cost/cost.h"

namespace roofwalk {

enum class Bound : std::uint8_t { Compute, Memory, Latency };
std::string_view boundKey(Bound bound);  // "memory"

// How one call stands against a GPU's roofs.
struct Efficiency {
    double ofPeak = 0;        // ideal time at data-sheet rates over measured; can exceed 1
    double ofAchievable = 0;  // the same at achievable rates
    Bound bound = Bound::Memory;
    bool underComputeRoof = false;       // which roof applies, also when latency-bound
    std::optional<double> ofPeakAtMost;  // if the cost is a range
};

// The most work of a range, or else the one figure.
Cost upperEndOf(const Cost& cost);

// False if the GPU has no peak for this maths, unless the work is memory-bound on any GPU.
bool hasRoof(const Cost& cost, const GpuSpec& gpu);

// Nothing for a call that took no time, has no work or has no roof.
std::optional<Efficiency> efficiencyOf(const Cost& cost, double secondsPerCall, const GpuSpec& gpu);

// The time that this work takes at achievable rates; nothing if it has no roof.
std::optional<double> achievableSeconds(const Cost& cost, const GpuSpec& gpu);

// Why an op can be above 100%, as a sentence.
std::string explainAboveRoof(const Cost& cost, const GpuSpec& gpu);

}  // namespace roofwalk
