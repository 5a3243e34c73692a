#include "analysis/hardware/occupancy.h"

#include <algorithm>
#include <cmath>

#include "analysis/base/ids.h"

namespace roofwalk {
namespace {

// Of one SM or CU. Shared memory is in bytes.
struct UnitLimits {
    Vendor vendor;
    int major;
    int minor;
    double warps;
    double blocks;
    double shared;
    double sharedReserved;  // per block, by the driver
    double sharedUnit;
};

constexpr double kKib = 1024;
// AMD's block limits are not confirmed. They matter only below 128 threads a block.
constexpr std::array<UnitLimits, 13> kUnitLimits{{
    {Vendor::Nvidia, 7, 0, 64, 32, 96 * kKib, 0, 256},
    {Vendor::Nvidia, 7, 5, 32, 16, 64 * kKib, 0, 256},
    {Vendor::Nvidia, 8, 0, 64, 32, 164 * kKib, 1024, 128},
    {Vendor::Nvidia, 8, 6, 48, 16, 100 * kKib, 1024, 128},
    {Vendor::Nvidia, 8, 9, 48, 24, 100 * kKib, 1024, 128},
    {Vendor::Nvidia, 9, 0, 64, 32, 228 * kKib, 1024, 128},
    {Vendor::Nvidia, 10, 0, 64, 32, 228 * kKib, 1024, 128},
    {Vendor::Nvidia, 10, 3, 64, 32, 228 * kKib, 1024, 128},
    {Vendor::Nvidia, 12, 0, 48, 24, 100 * kKib, 1024, 128},
    {Vendor::Nvidia, 12, 1, 48, 24, 100 * kKib, 1024, 128},
    {Vendor::Amd, 9, 0, 32, 32, 64 * kKib, 0, 512},
    {Vendor::Amd, 9, 4, 32, 32, 64 * kKib, 0, 512},
    {Vendor::Amd, 9, 5, 32, 32, 160 * kKib, 0, 1280},
}};

double roundUpTo(double value, double unit) {
    return std::ceil(value / unit) * unit;
}

double volumeOf(const std::array<std::int64_t, 3>& sizes) {
    return static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) *
           static_cast<double>(sizes[2]);
}

std::optional<UnitLimits> unitLimitsOf(Vendor vendor, const DeviceProperties& device) {
    for (UnitLimits limits : kUnitLimits) {
        if (limits.vendor != vendor || limits.major != device.computeMajor ||
            limits.minor != device.computeMinor) {
            continue;
        }
        if (device.sharedMemoryPerUnit > 0) limits.shared = device.sharedMemoryPerUnit;
        return limits;
    }
    return std::nullopt;
}

// The register file is in four parts, and each warp takes its registers from one of them.
double warpsByRegisters(Vendor vendor, double perThread) {
    if (vendor == Vendor::Amd) return 4 * std::floor(512 / roundUpTo(perThread, 8));
    return 4 * std::floor(16384 / roundUpTo(32 * perThread, 256));
}

}  // namespace

double LaunchShape::blocks() const {
    return volumeOf(grid);
}

double LaunchShape::threadsPerBlock() const {
    return volumeOf(block);
}

std::string_view occupancyLimitLabel(OccupancyLimit limit) {
    constexpr std::array<std::string_view, 4> kLabels{"block slots", "warp slots", "registers",
                                                      "shared memory"};
    return kLabels[indexOf(limit)];
}

std::string limitNote(const Occupancy& occupancy) {
    if (occupancy.fraction >= 1) return {};
    return " (limited by " + std::string(occupancyLimitLabel(occupancy.limit)) + ")";
}

std::optional<Occupancy> occupancyOf(const LaunchShape& launch, const DetectedGpu& gpu) {
    const auto limits = gpu.properties ? unitLimitsOf(gpu.vendor, *gpu.properties) : std::nullopt;
    if (!limits || launch.threadsPerBlock() < 1) return std::nullopt;
    const double warps =
        std::ceil(launch.threadsPerBlock() / (gpu.vendor == Vendor::Amd ? 64 : 32));

    Occupancy occupancy{.isUpperBound = !(launch.registers > 0)};
    double resident = std::floor(limits->warps / warps);
    const auto limitTo = [&](double blocks, OccupancyLimit limit) {
        if (std::floor(blocks) >= resident) return;
        resident = std::floor(blocks);
        occupancy.limit = limit;
    };
    limitTo(limits->blocks, OccupancyLimit::Blocks);
    if (launch.registers > 0) {
        limitTo(warpsByRegisters(gpu.vendor, static_cast<double>(*launch.registers)) / warps,
                OccupancyLimit::Registers);
    }
    const double shared =
        static_cast<double>(launch.sharedMemory.value_or(0)) + limits->sharedReserved;
    if (shared > 0) {
        limitTo(limits->shared / roundUpTo(shared, limits->sharedUnit),
                OccupancyLimit::SharedMemory);
    }
    const int units =
        gpu.properties->units > 0 || !gpu.spec ? gpu.properties->units : gpu.spec->units;
    // The kernel ran, so if no block fits then the recorded figures are wrong.
    if (resident < 1 || units <= 0) return std::nullopt;

    occupancy.fraction = resident * warps / limits->warps;
    occupancy.waves = launch.blocks() / (units * resident);
    return occupancy;
}

}  // namespace roofwalk
