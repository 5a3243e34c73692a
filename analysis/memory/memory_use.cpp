#include "analysis/memory/memory_use.h"

namespace roofwalk {
namespace {

std::vector<TimeRange> hostRangesOf(const Profile& profile, const Window& window, const Pace& pace,
                                    StringId process) {
    const TimeRange whole = window.range.value_or(extentWithMemory(profile));
    if (!window.steps && !window.warmOnly) return {whole};
    std::vector<TimeRange> ranges;
    for (std::size_t row = 0; row < profile.steps.size(); ++row) {
        const Step& step = profile.steps[row];
        const bool isWarm = pace.isStepJudged.empty() || pace.isStepJudged[row];
        if (step.process == process && (!window.steps || window.steps->contains(step.number)) &&
            (!window.warmOnly || isWarm) && overlap(step.range, whole) > Nanos{})
            ranges.push_back(clipped(step.range, whole));
    }
    return ranges;
}

// The rows whose times are in a range: the first, and the one after the last.
std::pair<std::uint32_t, std::uint32_t> rowsIn(const MemoryPool& pool, TimeRange range) {
    const auto rowAt = [&](Nanos time) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(pool.time, time) -
                                          pool.time.begin());
    };
    return {rowAt(range.start), rowAt(range.end)};
}

std::optional<MemoryPoint> peakOf(const Profile& profile, const PoolUse& use) {
    std::optional<MemoryPoint> peak;
    for (const TimeRange range : use.ranges) {
        const std::optional<MemoryPoint> highest = highestIn(profile, use.pool, range);
        if (highest && (!peak || allocatedAt(profile, *highest) > allocatedAt(profile, *peak)))
            peak = highest;
    }
    return peak;
}

// `paths` is null for a pool that they are not of.
void tallyEvents(const Profile& profile, PoolUse& use, Table<PathId, PathMemory>* paths) {
    const MemoryPool& pool = profile.trace.pools[use.pool];
    const PoolBlocks& blocks = profile.memory.pools[use.pool];
    const auto pathOf = [&](std::size_t block) {
        return paths && blocks.until[block] > 0 ? profile.memory.origins[blocks.origin[block]].path
                                                : kNone<PathId>;
    };
    use.peakReserved = reservedAt(profile, use.peak.point);
    for (const TimeRange range : use.ranges) {
        for (auto [row, end] = rowsIn(pool, range); row < end; ++row) {
            const MemoryFacts& facts = profile.trace.factsOf(pool, row);
            if (facts.reserved > use.peakReserved.value_or(0)) use.peakReserved = facts.reserved;
            if (facts.hasFailed) use.failures.push_back({use.pool, row});
            if (const PathId path = pathOf(row); path != kNone<PathId>)
                (*paths)[path].allocated += facts.bytes;
        }
    }
    for (std::size_t block = 0; block <= use.peak.point.row; ++block) {
        if (blocks.isAliveAfter(block, use.peak.point.row) && pathOf(block) != kNone<PathId>)
            (*paths)[pathOf(block)].atPeak += profile.trace.factsOf(pool, block).bytes;
    }
}

}  // namespace

std::optional<PathMemory> MemoryUse::sumOf(std::span<const PathId> some) const {
    if (paths.empty()) return std::nullopt;
    PathMemory sum;
    for (const PathId path : some) {
        sum.allocated += paths[path].allocated;
        sum.atPeak += paths[path].atPeak;
    }
    return sum;
}

MemoryUse memoryUseOf(const Profile& profile, const Window& window, const Pace& pace,
                      Table<PathId, bool> listed) {
    MemoryUse memory{.listed = std::move(listed)};
    for (const PoolId id : profile.trace.pools.ids()) {
        const MemoryPool& pool = profile.trace.pools[id];
        if (window.device && pool.device && pool.device != window.device) continue;
        PoolUse use{.pool = id,
                    .ranges = hostRangesOf(profile, window, pace, pool.process),
                    .isLeast = profile.memory.pools[id].gaps.lacksTotals,
                    .capacity = capacityOf(profile, id)};
        const std::optional<MemoryPoint> peak = peakOf(profile, use);
        if (!peak) continue;
        use.peak = momentAt(profile, *peak, memory.listed);
        use.mostInRun =
            std::max(allocatedAtStart(profile, id),
                     allocatedAt(profile, *highestIn(profile, id, extentWithMemory(profile))));
        const bool isMain = isMainPool(profile, id);
        if (isMain) {
            memory.paths.resize(profile.paths.size());
            if (!memory.main() || use.peak.allocated > memory.main()->peak.allocated)
                memory.fullest = memory.pools.size();
        }
        tallyEvents(profile, use, isMain ? &memory.paths : nullptr);
        memory.pools.push_back(std::move(use));
    }
    return memory;
}

PeakRelief reliefOf(const Profile& profile, const PoolUse& use,
                    const std::function<bool(std::size_t)>& isTaken) {
    const MemoryPool& pool = profile.trace.pools[use.pool];
    const PoolBlocks& blocks = profile.memory.pools[use.pool];
    PeakRelief relief{.held = OriginTallies(profile.memory.origins.size()),
                      .peak = use.peak.allocated};
    std::vector<bool> releasesTaken(pool.size());
    Bytes taken = 0;
    auto range = use.ranges.begin();
    for (std::size_t row = 0; row < pool.size(); ++row) {
        const Bytes bytes = profile.trace.factsOf(pool, row).change();
        if (releasesTaken[row]) taken += bytes;
        if (blocks.until[row] > 0 && isTaken(row)) {
            taken += bytes;
            if (blocks.until[row] < pool.size()) releasesTaken[blocks.until[row]] = true;
            if (blocks.isAliveAfter(row, use.peak.point.row)) {
                relief.held[blocks.origin[row]].add(bytes);
                relief.heldBytes += bytes;
            }
        }
        while (range != use.ranges.end() && range->end <= pool.time[row]) ++range;
        if (row == use.peak.point.row ||
            (range != use.ranges.end() && range->contains(pool.time[row])))
            relief.peakWithout = std::max(relief.peakWithout, pool.allocated[row] - taken);
    }
    return relief;
}

}  // namespace roofwalk
