#include "analysis/layout/memory_stack.h"

#include "analysis/memory/memory_text.h"

namespace roofwalk {
namespace {

// Neighbours differ in lightness as well as in hue.
constexpr std::array<std::uint32_t, MemoryStack::kMostBands - 2> kBandColors{
    0x4A7FD6, 0xE8A33D, 0x2F9A8F, 0xE58BB4, 0x8467C9, 0xA3C85F, 0xC4593B};
constexpr std::uint32_t kEarlierColor = 0x8C9BB2;
constexpr std::uint32_t kSmallestColor = 0xB9AA94;

std::string bandName(const Profile& profile, const Origin& origin, StackBy by) {
    if (by == StackBy::Op) return opText(profile, origin);
    if (by == StackBy::Phase) return std::string(phaseLabel(origin.phase));
    const std::string_view module = siteOf(profile, origin).modules.innermost();
    if (!module.empty()) return std::string(module);
    return origin.phase == Phase::Optimizer ? "(optimiser)" : "(no module)";
}

}  // namespace

std::string_view stackByLabel(StackBy by) {
    constexpr std::array kLabels{"Module", "Phase", "Op"};
    return kLabels[indexOf(by)];
}

StackBy usualStacking(const Profile& profile) {
    return profile.stacks.has(FrameKind::Module) ? StackBy::Module : StackBy::Op;
}

Bytes axisTopOf(const Profile& profile, PoolId id) {
    constexpr Bytes kMostHeadroom = 2;
    const MemoryPool& pool = profile.trace.pools[id];
    Bytes top = std::max<Bytes>(allocatedAtStart(profile, id), 1);
    for (std::size_t row = 0; row < pool.size(); ++row)
        top = std::max({top, pool.allocated[row], profile.trace.factsOf(pool, row).reserved});
    const Bytes capacity = capacityOf(profile, id).value_or(0);
    if (capacity <= top * kMostHeadroom) top = std::max(top, capacity);
    return top + top / 16;
}

TimeRange livelyRangeOf(const Profile& profile, const PoolUse& use) {
    constexpr std::ptrdiff_t kOneStrayIn = 50;
    constexpr int kSmallPart = 3;  // one in this many
    const TimeRange whole = hull(use.ranges.front(), use.ranges.back());
    const std::vector<Nanos>& times = profile.trace.pools[use.pool].time;
    const auto first = std::ranges::lower_bound(times, whole.start);
    const std::ptrdiff_t count = std::ranges::lower_bound(times, whole.end) - first;
    if (count < kOneStrayIn) return whole;
    const Nanos peak = timeOf(profile, use.peak.point);
    const TimeRange most =
        hull({first[count / kOneStrayIn], first[count - 1 - count / kOneStrayIn]},
             {peak, peak + Nanos{1}});
    const Nanos margin = most.duration() / 4;
    return most.duration() * kSmallPart > whole.duration()
               ? whole
               : clipped({most.start - margin, most.end + margin}, whole);
}

MemoryStack::MemoryStack(std::shared_ptr<const Profile> profile, PoolId pool, StackBy by,
                         const Job& job)
    : m_profile(std::move(profile)),
      m_pool(pool),
      m_by(by),
      m_axisTop(axisTopOf(*m_profile, pool)) {
    chooseBands(job);
    Heights heights{};
    for (std::size_t row = 0; row < m_profile->trace.pools[pool].size(); ++row) {
        if (row % PoolBlocks::kRowsInChunk == 0) m_beforeChunk.push_back(heights);
        addRow(heights, row);
    }
}

// Those that ever hold most get a band each, the largest lowest.
void MemoryStack::chooseBands(const Job& job) {
    const Profile& profile = *m_profile;
    StringPool names;
    Table<OriginId, StringId> nameOf;
    for (const Origin& origin : profile.memory.origins)
        nameOf.add(names.intern(bandName(profile, origin, m_by)));

    job.checkStop();
    const MemoryPool& pool = profile.trace.pools[m_pool];
    Table<StringId, Bytes> held(names.size());
    Table<StringId, Bytes> most(names.size());
    for (std::size_t row = 0; row < pool.size(); ++row) {
        const OriginId origin = profile.memory.pools[m_pool].origin[row];
        if (origin == kNone<OriginId>) continue;
        const StringId name = nameOf[origin];
        most[name] = std::max(most[name], held[name] += profile.trace.factsOf(pool, row).change());
    }
    std::vector<StringId> ranked;
    for (const StringId name : most.ids()) {
        if (most[name] > 0) ranked.push_back(name);
    }
    std::ranges::stable_sort(ranked, std::greater(), [&](StringId name) { return most[name]; });

    Table<StringId, std::uint8_t> bandOfName(names.size());
    m_bands = {{std::string(kEarlierMemoryName), kEarlierColor}};
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
        if (rank < kBandColors.size())
            m_bands.push_back({std::string(names[ranked[rank]]), kBandColors[rank]});
        if (rank == kBandColors.size()) m_bands.push_back({"All others", kSmallestColor});
        bandOfName[ranked[rank]] = static_cast<std::uint8_t>(m_bands.size() - 1);
    }
    for (const StringId name : nameOf) m_bandOf.add(bandOfName[name]);
}

void MemoryStack::addRow(Heights& heights, std::size_t row) const {
    const Trace& trace = m_profile->trace;
    const OriginId origin = m_profile->memory.pools[m_pool].origin[row];
    if (origin != kNone<OriginId>)
        heights[m_bandOf[origin]] += trace.factsOf(trace.pools[m_pool], row).change();
}

MemoryStack::Column MemoryStack::columnOf(TimeRange slice) const {
    const std::optional<MemoryPoint> point = highestIn(*m_profile, m_pool, slice);
    if (!point) return {.heights = {allocatedAtStart(*m_profile, m_pool)}};
    return {heightsAt(*point), reservedAt(*m_profile, *point)};
}

MemoryStack::Heights MemoryStack::heightsAt(MemoryPoint point) const {
    const std::size_t chunk = point.row / PoolBlocks::kRowsInChunk;
    Heights heights = m_beforeChunk[chunk];
    for (std::size_t row = chunk * PoolBlocks::kRowsInChunk; row <= point.row; ++row)
        addRow(heights, row);

    // Where a release was lost, the blocks can come to more than the total, which is what holds.
    Bytes room = allocatedAt(*m_profile, point);
    for (Bytes& height : heights) {
        height = std::min(height, room);
        room -= height;
    }
    heights.front() = room;
    return heights;
}

}  // namespace roofwalk
