#include "analysis/memory/holders.h"

namespace roofwalk {

std::vector<Holder> holdersOf(const Profile& profile, const OriginTallies& tallies) {
    std::vector<OriginId> origins;
    for (const OriginId id : tallies.ids()) {
        if (tallies[id].bytes > 0) origins.push_back(id);
    }
    std::ranges::stable_sort(origins, std::greater(),
                             [&](OriginId id) { return tallies[id].bytes; });

    std::vector<Holder> holders;
    Memo<3, std::size_t> rows;
    const auto addHolder = [&] {
        holders.emplace_back();
        return holders.size() - 1;
    };
    for (const OriginId id : origins) {
        const Origin& origin = profile.memory.origins[id];
        const std::size_t row =
            rows.get(addHolder, origin.op, profile.sites.idOf(origin.siteStack()), origin.phase);
        holders[row] += tallies[id];
        holders[row].origins.push_back(id);
        if (origin.path != kNone<PathId>) holders[row].paths.push_back(origin.path);
    }
    for (Holder& holder : holders) std::ranges::sort(holder.paths);
    std::ranges::stable_sort(holders, std::greater(), &Holder::bytes);
    return holders;
}

const Origin& mainOrigin(const Profile& profile, const Holder& holder) {
    return profile.memory.origins[holder.origins.front()];
}

std::string opText(const Profile& profile, const Origin& origin) {
    return std::string(origin.op == StringId{} ? "(no op)" : profile.text(origin.op));
}

const CallSite& siteOf(const Profile& profile, const Origin& origin) {
    return profile.sites[origin.siteStack()];
}

OriginTallies aliveAt(const Profile& profile, MemoryPoint point) {
    const MemoryPool& pool = profile.trace.pools[point.pool];
    const PoolBlocks& blocks = profile.memory.pools[point.pool];
    OriginTallies alive(profile.memory.origins.size());
    for (std::size_t block = 0; block <= point.row; ++block) {
        if (blocks.isAliveAfter(block, point.row))
            alive[blocks.origin[block]].add(profile.trace.factsOf(pool, block).bytes);
    }
    return alive;
}

MemoryMoment momentAt(const Profile& profile, MemoryPoint point,
                      const Table<PathId, bool>& listed) {
    OriginTallies alive = aliveAt(profile, point);
    const Bytes allocated = allocatedAt(profile, point);
    Bytes inBlocks = 0;
    for (const OriginId id : alive.ids()) {
        inBlocks += alive[id].bytes;
        const PathId path = profile.memory.origins[id].path;
        if (!listed.empty() && (path == kNone<PathId> || !listed[path])) alive[id] = {};
    }
    return {point, allocated, std::max<Bytes>(allocated - inBlocks, 0), holdersOf(profile, alive)};
}

}  // namespace roofwalk
