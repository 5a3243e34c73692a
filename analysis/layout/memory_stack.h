#pragma once

#include "analysis/breakdown/breakdown.h"

// A pool's curve as bands, one on top of the other.
namespace roofwalk {

enum class StackBy : std::uint8_t { Module, Phase, Op };
inline constexpr std::array kStackChoices{StackBy::Module, StackBy::Phase, StackBy::Op};
std::string_view stackByLabel(StackBy by);  // "Module"
// By module if the run has any.
StackBy usualStacking(const Profile& profile);

// The top of an axis that holds a pool's curves. It takes in the capacity unless that would flatten
// them.
Bytes axisTopOf(const Profile& profile, PoolId pool);

// The part of its ranges that is worth looking at first: all, unless nearly all the events and the
// peak lie in a small part.
TimeRange livelyRangeOf(const Profile& profile, const PoolUse& use);

class MemoryStack {
public:
    // The first band is the memory from before recording, and the last may gather the smallest.
    static constexpr std::size_t kMostBands = 9;
    using Heights = std::array<Bytes, kMostBands>;
    struct Band {
        std::string name;
        std::uint32_t color = 0;  // 0xRRGGBB
    };

    MemoryStack(std::shared_ptr<const Profile> profile, PoolId pool, StackBy by,
                const Job& job = {});

    const Profile& profile() const { return *m_profile; }
    PoolId pool() const { return m_pool; }
    StackBy stacking() const { return m_by; }
    const std::vector<Band>& bands() const { return m_bands; }
    Bytes axisTop() const { return m_axisTop; }
    std::size_t bandOf(OriginId origin) const { return m_bandOf[origin]; }

    // A slice of time, at its highest, so that no peak is lost however far one zooms out.
    struct Column {
        Heights heights{};  // which add up to the total then
        std::optional<Bytes> reserved;
    };
    // It takes much the same time for any slice.
    Column columnOf(TimeRange slice) const;
    Heights heightsAt(MemoryPoint point) const;

private:
    void chooseBands(const Job& job);
    void addRow(Heights& heights, std::size_t row) const;

    std::shared_ptr<const Profile> m_profile;
    PoolId m_pool;
    StackBy m_by;
    Bytes m_axisTop;
    std::vector<Band> m_bands;
    Table<OriginId, std::uint8_t> m_bandOf;
    std::vector<Heights> m_beforeChunk;  // of the blocks alone
};

}  // namespace roofwalk
