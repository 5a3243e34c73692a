#pragma once

#include "analysis/memory/curve.h"

// Who holds memory at one moment.
namespace roofwalk {

struct BlockTally {
    std::int64_t blocks = 0;
    Bytes bytes = 0;
    Bytes largest = 0;

    void add(Bytes block) { *this += {1, block, block}; }
    BlockTally& operator+=(const BlockTally& other) {
        blocks += other.blocks;
        bytes += other.bytes;
        largest = std::max(largest, other.largest);
        return *this;
    }
};
using OriginTallies = Table<OriginId, BlockTally>;

// Some blocks of one op, call site and phase.
struct Holder : BlockTally {
    std::vector<OriginId> origins;  // largest first
    std::vector<PathId> paths;      // of those, sorted
};

// Largest first.
std::vector<Holder> holdersOf(const Profile& profile, const OriginTallies& tallies);
// It stands for all of the holder's.
const Origin& mainOrigin(const Profile& profile, const Holder& holder);
std::string opText(const Profile& profile, const Origin& origin);  // "aten::mm", "(no op)"
const CallSite& siteOf(const Profile& profile, const Origin& origin);

// The blocks that are alive at a point.
OriginTallies aliveAt(const Profile& profile, MemoryPoint point);

struct MemoryMoment {
    MemoryPoint point;
    Bytes allocated = 0;
    // What no block accounts for: that from before recording, and any whose events were lost.
    Bytes earlier = 0;
    std::vector<Holder> holders;
};
// If `listed` is not empty, only blocks on those paths have holders.
MemoryMoment momentAt(const Profile& profile, MemoryPoint point,
                      const Table<PathId, bool>& listed = {});

}  // namespace roofwalk
