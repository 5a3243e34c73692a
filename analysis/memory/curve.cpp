#include "analysis/memory/curve.h"

#include <fmt/format.h>

namespace roofwalk {

std::optional<MemoryPoint> pointAt(const Profile& profile, PoolId pool, Nanos time) {
    const std::vector<Nanos>& times = profile.trace.pools[pool].time;
    const auto after = std::ranges::upper_bound(times, time);
    if (after == times.begin()) return std::nullopt;
    return MemoryPoint{pool, static_cast<std::uint32_t>(after - times.begin() - 1)};
}

std::optional<MemoryPoint> highestIn(const Profile& profile, PoolId pool, TimeRange range) {
    constexpr std::size_t kChunk = PoolBlocks::kRowsInChunk;
    const std::optional<MemoryPoint> last = pointAt(profile, pool, range.end - Nanos{1});
    if (!last) return std::nullopt;
    const std::vector<Bytes>& totals = profile.trace.pools[pool].allocated;
    MemoryPoint highest =
        pointAt(profile, pool, range.start - Nanos{1}).value_or(MemoryPoint{pool});
    for (std::size_t row = highest.row; row <= last->row;) {
        const bool isWholeChunk = row % kChunk == 0 && row + kChunk <= last->row;
        const std::size_t candidate =
            isWholeChunk ? profile.memory.pools[pool].highestOfChunk[row / kChunk] : row;
        if (totals[candidate] > totals[highest.row])
            highest.row = static_cast<std::uint32_t>(candidate);
        row += isWholeChunk ? kChunk : 1;
    }
    return highest;
}

Nanos timeOf(const Profile& profile, MemoryPoint point) {
    return profile.trace.pools[point.pool].time[point.row];
}

Bytes allocatedAt(const Profile& profile, MemoryPoint point) {
    return profile.trace.pools[point.pool].allocated[point.row];
}

std::optional<Bytes> reservedAt(const Profile& profile, MemoryPoint point) {
    const Bytes reserved =
        profile.trace.factsOf(profile.trace.pools[point.pool], point.row).reserved;
    return reserved > 0 ? std::optional(reserved) : std::nullopt;
}

Bytes allocatedAtStart(const Profile& profile, PoolId id) {
    const MemoryPool& pool = profile.trace.pools[id];
    return std::max<Bytes>(pool.allocated.front() - profile.trace.factsOf(pool, 0).change(), 0);
}

TimeRange extentWithMemory(const Profile& profile) {
    TimeRange extent = profile.trace.extent;
    for (const MemoryPool& pool : profile.trace.pools)
        extent = hull(extent, {pool.time.front(), pool.time.back() + Nanos{1}});
    return extent;
}

std::optional<Bytes> capacityOf(const Profile& profile, PoolId pool) {
    for (const DeviceProperties& device : profile.trace.deviceProperties) {
        if (device.id == profile.trace.pools[pool].device && device.memoryBytes > 0)
            return device.memoryBytes;
    }
    return std::nullopt;
}

std::string poolName(const Profile& profile, PoolId id) {
    const MemoryPool& pool = profile.trace.pools[id];
    std::string name = pool.device ? fmt::format("GPU {}", *pool.device) : "Host";
    if (std::ranges::count(profile.trace.pools, pool.device, &MemoryPool::device) == 1) return name;
    return fmt::format("{}, process {}", name, profile.text(pool.process));
}

bool isMainPool(const Profile& profile, PoolId pool) {
    const auto& pools = profile.trace.pools;
    return profile.supports(Capability::Memory) &&
           pools[pool].device.has_value() == pools.front().device.has_value();
}

}  // namespace roofwalk
