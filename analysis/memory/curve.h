#pragma once

#include "analysis/profile/profile.h"

// A pool's total over time.
namespace roofwalk {

// The state of a pool just after one of its events.
struct MemoryPoint {
    PoolId pool{};
    std::uint32_t row = 0;

    bool operator==(const MemoryPoint&) const = default;
};

// The last event up to this time; nothing before the first.
std::optional<MemoryPoint> pointAt(const Profile& profile, PoolId pool, Nanos time);
// The first of the highest totals in a range, of which the one that it starts with counts too. It
// takes much the same time for any range. Nothing if the range ends before the first event.
std::optional<MemoryPoint> highestIn(const Profile& profile, PoolId pool, TimeRange range);

Nanos timeOf(const Profile& profile, MemoryPoint point);
Bytes allocatedAt(const Profile& profile, MemoryPoint point);
// The host's allocator, and the files of 2021, report none.
std::optional<Bytes> reservedAt(const Profile& profile, MemoryPoint point);
Bytes allocatedAtStart(const Profile& profile, PoolId pool);  // before its first event

// From the first event of the trace to the last, memory events included.
TimeRange extentWithMemory(const Profile& profile);
std::optional<Bytes> capacityOf(const Profile& profile, PoolId pool);
// "GPU 0", "Host"; with its process if another pool would have the same name.
std::string poolName(const Profile& profile, PoolId pool);
// Whether it is of the kind that the run's figures are of: a GPU's, or with no GPU work the host's.
bool isMainPool(const Profile& profile, PoolId pool);

}  // namespace roofwalk
