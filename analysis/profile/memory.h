#pragma once

#include "analysis/classify/category.h"
#include "analysis/trace/trace.h"

// A trace's memory events, paired into blocks and charged to the code that allocated them.
namespace roofwalk {

// Where blocks are allocated.
struct Origin {
    StringId op{};  // the nearest that does more than allocate; empty outside every op
    StackId stack = kNone<StackId>;
    StackId forwardStack = kNone<StackId>;  // of the forward op, in a backward pass
    Phase phase = Phase::Unknown;
    PathId path = kNone<PathId>;  // of the launch that fills the block, if that op makes one

    StackId siteStack() const { return forwardStack == kNone<StackId> ? stack : forwardStack; }
};

// Where a pool's events fall short of a whole account.
struct MemoryGaps {
    bool lacksTotals = false;          // so its curve starts from the least that it can have
    bool lacksAddresses = false;       // so blocks are paired by size
    std::int64_t breaks = 0;           // totals that do not follow from the one before
    Bytes unexplained = 0;             // by which they do not, up and down together
    std::int64_t earlierReleases = 0;  // of blocks that were not seen to be allocated
    Bytes releasedEarlier = 0;
};

// More columns for a MemoryPool. A block goes by the row of its allocation.
struct PoolBlocks {
    static constexpr std::uint32_t kNeverReleased = UINT32_MAX;
    static constexpr std::size_t kRowsInChunk = 256;

    std::vector<std::uint32_t> until;  // the row of a block's release; 0 in any other row
    // Of the block that a row allocates, fails to, or releases. None if only half of it was seen.
    std::vector<OriginId> origin;
    std::vector<std::uint32_t> highestOfChunk;  // the first row with each chunk's highest total
    MemoryGaps gaps;

    bool isAliveAfter(std::size_t block, std::size_t row) const {
        return block <= row && row < until[block];
    }
};

struct Memory {
    Table<PoolId, PoolBlocks> pools;
    Table<OriginId, Origin> origins;
};

}  // namespace roofwalk
