#include "analysis/profile/memory_blocks.h"

#include <unordered_map>

#include "analysis/profile/block_origins.h"

namespace roofwalk {
namespace {

// The total before the first event. With no total anywhere, it is the least that the releases need.
Bytes totalAtStart(const Trace& trace, const MemoryPool& pool) {
    Bytes sum = 0;
    Bytes lowest = 0;
    for (std::size_t row = 0; row < pool.size(); ++row) {
        sum += trace.factsOf(pool, row).change();
        if (pool.allocated[row] != kNoNumber) return pool.allocated[row] - sum;
        lowest = std::min(lowest, sum);
    }
    return -lowest;
}

void completeTotals(const Trace& trace, MemoryPool& pool, MemoryGaps& gaps) {
    gaps.lacksTotals = std::ranges::count(pool.allocated, kNoNumber) == std::ssize(pool);
    Bytes total = totalAtStart(trace, pool);
    for (std::size_t row = 0; row < pool.size(); ++row) {
        const Bytes expected = total + trace.factsOf(pool, row).change();
        if (pool.allocated[row] == kNoNumber) pool.allocated[row] = std::max<Bytes>(expected, 0);
        total = pool.allocated[row];
        if (total == expected) continue;
        ++gaps.breaks;
        gaps.unexplained = std::min(gaps.unexplained + std::abs(total - expected), INT64_MAX / 2);
    }
}

// Pairs releases with allocations. A block whose release was lost is left out, as nothing says how
// long it lived: it shows when its address is allocated again, or released with another size.
class BlockPairer {
public:
    BlockPairer(const Trace& trace, const MemoryPool& pool, PoolBlocks& blocks)
        : m_trace(trace), m_pool(pool), m_blocks(blocks) {}

    void add(std::uint32_t row) {
        const Bytes bytes = bytesOf(row);
        if (bytes == 0) return;
        const std::optional<std::uint32_t> holder = takeHolder(row);
        if (bytes < 0 && holder && bytesOf(*holder) == -bytes) {
            m_blocks.until[*holder] = row;
            return;
        }
        if (holder) m_blocks.until[*holder] = 0;
        if (bytes < 0) {
            ++m_blocks.gaps.earlierReleases;
            m_blocks.gaps.releasedEarlier -= bytes;
            return;
        }
        m_blocks.until[row] = PoolBlocks::kNeverReleased;
        if (m_pool.address[row] == kNoNumber) {
            m_blocks.gaps.lacksAddresses = true;
            m_bySize[bytes].push_back(row);
        } else {
            m_byAddress.emplace(m_pool.address[row], row);
        }
    }

private:
    Bytes bytesOf(std::uint32_t row) const { return m_trace.factsOf(m_pool, row).change(); }

    // The live block at this row's address. Without one, a release takes the latest of its size.
    std::optional<std::uint32_t> takeHolder(std::uint32_t row) {
        if (m_pool.address[row] != kNoNumber) {
            const auto node = m_byAddress.extract(m_pool.address[row]);
            return node ? std::optional(node.mapped()) : std::nullopt;
        }
        const auto sameSize = m_bySize.find(-bytesOf(row));
        if (sameSize == m_bySize.end() || sameSize->second.empty()) return std::nullopt;
        const std::uint32_t latest = sameSize->second.back();
        sameSize->second.pop_back();
        return latest;
    }

    const Trace& m_trace;
    const MemoryPool& m_pool;
    PoolBlocks& m_blocks;
    std::unordered_map<std::int64_t, std::uint32_t> m_byAddress;
    std::unordered_map<Bytes, std::vector<std::uint32_t>> m_bySize;
};

std::vector<std::uint32_t> highestOfChunks(std::span<const Bytes> totals) {
    std::vector<std::uint32_t> rows;
    for (std::size_t first = 0; first < totals.size(); first += PoolBlocks::kRowsInChunk) {
        const auto chunk =
            totals.subspan(first, std::min(PoolBlocks::kRowsInChunk, totals.size() - first));
        rows.push_back(
            static_cast<std::uint32_t>(first + (std::ranges::max_element(chunk) - chunk.begin())));
    }
    return rows;
}

PoolBlocks blocksOf(const Trace& trace, MemoryPool& pool, const Job& job) {
    PoolBlocks blocks{.until = std::vector<std::uint32_t>(pool.size())};
    completeTotals(trace, pool, blocks.gaps);
    blocks.highestOfChunk = highestOfChunks(pool.allocated);
    BlockPairer pairer(trace, pool, blocks);
    for (std::uint32_t row = 0; row < pool.size(); ++row) {
        job.checkStop();
        pairer.add(row);
    }
    pool.address = std::vector<std::int64_t>();
    return blocks;
}

}  // namespace

void linkMemory(Profile& profile, const ForwardOps& forwardOps, const Job& job) {
    if (profile.trace.pools.empty()) return;
    for (MemoryPool& pool : profile.trace.pools)
        profile.memory.pools.add(blocksOf(profile.trace, pool, job));
    findOrigins(profile, forwardOps, job);
}

}  // namespace roofwalk
