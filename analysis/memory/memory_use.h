#pragma once

#include "analysis/memory/holders.h"
#include "analysis/query/query.h"
#include "analysis/schedule/pace.h"

// Memory under a query. Its times are the host's: when a block was asked for, not when it was used.
namespace roofwalk {

struct PoolUse {
    PoolId pool{};
    std::vector<TimeRange> ranges;  // that the window takes in, in order
    MemoryMoment peak;
    bool isLeast = false;  // the file has no totals, so `peak` is the least that it can have been
    Bytes mostInRun = 0;   // whatever the window, and with what was there before the first event
    std::optional<Bytes> peakReserved;
    std::optional<Bytes> capacity;
    std::vector<MemoryPoint> failures;
};

// Of the blocks that some work allocated.
struct PathMemory {
    Bytes allocated = 0;  // in the window, whether or not they were released again
    Bytes atPeak = 0;
};

struct MemoryUse {
    std::vector<PoolUse> pools;          // those with an event by the window's end
    std::optional<std::size_t> fullest;  // row of the main pool with the highest peak
    Table<PathId, PathMemory> paths;     // in the main pools; empty without any
    Table<PathId, bool> listed;          // by the filters; empty if there is none

    const PoolUse* main() const { return fullest ? &pools[*fullest] : nullptr; }
    std::optional<PathMemory> sumOf(std::span<const PathId> some) const;
};

// The filters choose, through `listed`, only whose blocks are listed.
MemoryUse memoryUseOf(const Profile& profile, const Window& window, const Pace& pace,
                      Table<PathId, bool> listed);

// What some blocks add to a peak. Without them, another moment may be the highest.
struct PeakRelief {
    OriginTallies held;  // at the peak
    Bytes heldBytes = 0;
    Bytes peak = 0;
    Bytes peakWithout = 0;
};
// `isTaken` is asked about the row of each block.
PeakRelief reliefOf(const Profile& profile, const PoolUse& use,
                    const std::function<bool(std::size_t block)>& isTaken);

}  // namespace roofwalk
