#include "analysis/breakdown/efficiency.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/hardware/gpu_figures.h"

namespace roofwalk {
namespace {

// Below both, a kernel's time is the fixed cost of running one, whatever its work.
constexpr double kLatencyIdealSeconds = 2e-6;
constexpr double kLatencyMeasuredSeconds = 15e-6;

// For work that has a roof but no rate, that roof is the bandwidth.
double secondsAtRate(const Cost& cost, std::optional<double> rate) {
    return rate ? cost.flops.value_or(0) / *rate : 0;
}

bool canStayInCache(double bytes, const GpuSpec& gpu) {
    return gpu.cacheBytes && bytes <= 2 * *gpu.cacheBytes;
}

}  // namespace

std::string_view boundKey(Bound bound) {
    if (bound == Bound::Latency) return "latency";
    return bound == Bound::Compute ? "compute" : "memory";
}

Cost upperEndOf(const Cost& cost) {
    return {.flops = cost.flopsAtMost ? cost.flopsAtMost : cost.flops,
            .bytes = cost.bytesAtMost.value_or(cost.bytes),
            .math = cost.math};
}

bool hasRoof(const Cost& cost, const GpuSpec& gpu) {
    return peakRate(gpu, cost.math) ||
           cost.flopsAtMost.value_or(cost.flops.value_or(0)) <= cost.bytes * leastRidge(cost.math);
}

std::optional<double> achievableSeconds(const Cost& cost, const GpuSpec& gpu) {
    if (!hasRoof(cost, gpu)) return std::nullopt;
    return std::max(secondsAtRate(cost, achievableRate(gpu, cost.math)),
                    cost.bytes / achievableBandwidth(gpu));
}

std::optional<Efficiency> efficiencyOf(const Cost& cost, double secondsPerCall,
                                       const GpuSpec& gpu) {
    const std::optional<double> achievable = achievableSeconds(cost, gpu);
    if (!achievable || secondsPerCall <= 0 || gpu.bandwidth <= 0) return std::nullopt;
    const double computing = secondsAtRate(cost, peakRate(gpu, cost.math));
    const double moving = cost.bytes / gpu.bandwidth;
    const double ideal = std::max(computing, moving);
    if (ideal <= 0) return std::nullopt;

    Efficiency efficiency{.ofPeak = ideal / secondsPerCall,
                          .ofAchievable = *achievable / secondsPerCall,
                          .bound = computing > moving ? Bound::Compute : Bound::Memory,
                          .underComputeRoof = computing > moving};
    const Cost most = upperEndOf(cost);
    const double longest =
        std::max(secondsAtRate(most, peakRate(gpu, cost.math)), most.bytes / gpu.bandwidth);
    // An inferred range can start at next to no work, which says nothing of what bounds the call.
    if ((cost.isInferred ? longest : ideal) < kLatencyIdealSeconds &&
        secondsPerCall < kLatencyMeasuredSeconds) {
        efficiency.bound = Bound::Latency;
    }
    if (cost.bytesAtMost || cost.flopsAtMost) {
        // What would beat the roof cannot be what it did, unless the cache served it.
        const bool mayBeatRoof = !cost.isInferred && canStayInCache(most.bytes, gpu);
        const double possible = mayBeatRoof ? longest : std::max(ideal, secondsPerCall);
        efficiency.ofPeakAtMost = std::min(longest, possible) / secondsPerCall;
    }
    return efficiency;
}

std::string explainAboveRoof(const Cost& cost, const GpuSpec& gpu) {
    if (secondsAtRate(cost, peakRate(gpu, cost.math)) > cost.bytes / gpu.bandwidth) {
        return fmt::format(
            "It beats the {} roof: the kernel may need fewer FLOPs than the direct "
            "method (Winograd, FFT, masking), or the GPU may not be a {}.",
            mathLabel(cost.math), gpu.name);
    }
    if (canStayInCache(cost.bytes, gpu)) {
        return fmt::format(
            "It beats the bandwidth roof because much of its {} can stay in the {} cache.",
            formatBytes(cost.bytes), formatBytes(*gpu.cacheBytes));
    }
    return fmt::format(
        "It beats the bandwidth roof: the kernel may touch only part of its "
        "tensors, or the GPU may not be a {}.",
        gpu.name);
}

}  // namespace roofwalk
