#pragma once

#include <array>

#include "analysis/hardware/detect_gpu.h"

namespace roofwalk {

// How a kernel was launched.
struct LaunchShape {
    std::array<std::int64_t, 3> grid{1, 1, 1};  // in blocks, on both vendors
    std::array<std::int64_t, 3> block{1, 1, 1};
    std::optional<std::int64_t> registers;     // per thread
    std::optional<std::int64_t> sharedMemory;  // bytes per block

    double blocks() const;
    double threadsPerBlock() const;
};

enum class OccupancyLimit : std::uint8_t { Blocks, Warps, Registers, SharedMemory };
std::string_view occupancyLimitLabel(OccupancyLimit limit);  // "shared memory"

struct Occupancy {
    double fraction = 0;  // resident warps over the SM's limit
    OccupancyLimit limit = OccupancyLimit::Warps;
    bool isUpperBound = false;  // the trace has no register count
    double waves = 0;           // blocks over (SMs × resident blocks)
};

// " (limited by registers)"; empty at full occupancy.
std::string limitNote(const Occupancy& occupancy);

// Nothing when the architecture's limits are unknown.
std::optional<Occupancy> occupancyOf(const LaunchShape& launch, const DetectedGpu& gpu);

}  // namespace roofwalk
