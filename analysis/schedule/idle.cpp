#include "analysis/schedule/idle.h"

#include "analysis/profile/profile_warnings.h"
#include "analysis/schedule/warm_up.h"

namespace roofwalk {
namespace {

// bytes/s: staging through pageable memory is several times as fast.
constexpr double kSlowestCopy = 1e9;

// Hands out the parts of one gap, each to the first cause that claims it.
class GapClaims {
public:
    GapClaims(TimeRange gap, EventId next, std::vector<IdleSlice>& slices)
        : m_gap(gap), m_slices(slices), m_first(slices.size()), m_left(gap.duration()) {
        slices.push_back({gap, next, kUnclaimed});
    }

    void claim(const Ranges& ranges, IdleCause cause) {
        const std::span<const TimeRange> inside = stretchesIn(ranges, m_gap);
        if (inside.empty() || m_left == Nanos{}) return;
        const std::vector<IdleSlice> before(own().begin(), own().end());
        m_slices.resize(m_first);
        for (const IdleSlice& slice : before) {
            Nanos from = slice.range.start;
            if (slice.cause == kUnclaimed) {
                for (const TimeRange range : stretchesIn(ranges, slice.range)) {
                    add({{from, range.start}, slice.next, kUnclaimed});
                    const TimeRange taken = clipped(range, slice.range);
                    add({taken, slice.next, cause});
                    m_left -= taken.duration();
                    from = taken.end;
                }
            }
            add({{from, slice.range.end}, slice.next, slice.cause});
        }
    }

    Nanos left() const { return m_left; }

    void claimRest(IdleCause cause, std::uint32_t sync = 0) {
        for (IdleSlice& slice : own()) {
            if (slice.cause == kUnclaimed) slice = {slice.range, slice.next, cause, sync};
        }
    }

private:
    static constexpr IdleCause kUnclaimed = IdleCause::Host;  // which only the rest can be

    std::span<IdleSlice> own() { return std::span(m_slices).subspan(m_first); }
    void add(const IdleSlice& slice) {
        if (slice.range.start < slice.range.end) m_slices.push_back(slice);
    }

    TimeRange m_gap;
    std::vector<IdleSlice>& m_slices;
    std::size_t m_first;
    Nanos m_left;
};

// Where the host waited in a synchronise, or in a copy too small to explain it, and no GPU work
// shows. A shorter wait is only the time that such a call takes to return.
Ranges waitsForNothing(const Profile& profile, TimeRange gap, EventId near) {
    if (gap.duration() < kLongGap) return {};
    const EventLinks& links = profile.links[near];
    const RuntimeCalls& calls = profile.trace.threads[links.thread].runtime;
    const double bytes = profile.kernels[profile.paths[links.path].kernel].bytes.value_or(0);
    Ranges waits;
    std::size_t row = std::ranges::lower_bound(calls.start, gap.end) - calls.start.begin();
    while (row-- > 0 && calls.end[row] > gap.start) {
        const RuntimeRole role = profile.roles[calls.name[row]];
        const Nanos waited = overlap(calls.range(row), gap);
        const bool isCopy = role == RuntimeRole::Memcpy;
        // A copy that is queued behind the awaited work has not begun, whatever its size.
        const bool onlyWaits = role == RuntimeRole::Synchronize || (isCopy && row > links.launch);
        const bool isSmallCopy = isCopy && row == links.launch && bytes > 0;
        if ((onlyWaits && waited >= kLongGap) ||
            (isSmallCopy && waited >= kLongGap + fromSeconds(bytes / kSlowestCopy))) {
            waits.push_back(calls.range(row));
        }
    }
    return mergedRanges(std::move(waits));
}

// From the first to the last kernel that the process launched in the gap and that never shows.
Ranges lostLaunches(const Profile& profile, TimeRange gap, StringId process) {
    if (gap.duration() < kLongGap || !warningOfKind(profile, "launch-without-kernel")) return {};
    std::optional<TimeRange> lost;
    for (const Thread& thread : profile.trace.threads) {
        if (thread.process != process) continue;
        const RuntimeCalls& calls = thread.runtime;
        std::size_t row = std::ranges::lower_bound(calls.start, gap.start) - calls.start.begin();
        for (; row < calls.size() && calls.end[row] < gap.end; ++row) {
            if (profile.roles[calls.name[row]] == RuntimeRole::KernelLaunch)
                lost = hull(lost.value_or(calls.range(row)), calls.range(row));
        }
    }
    return lost ? Ranges{*lost} : Ranges{};
}

// The first call in which the launching thread waited for the GPU, and which returned after the gap
// had begun.
std::optional<std::uint32_t> syncBefore(const Profile& profile, Nanos gapStart, EventId next) {
    const EventLinks& links = profile.links[next];
    const RuntimeCalls& calls = profile.trace.threads[links.thread].runtime;
    std::optional<std::uint32_t> first;
    for (std::uint32_t row = links.launch; row-- > 0 && calls.end[row] >= gapStart;) {
        if (blocksHost(profile.roles[calls.name[row]], profile.text(calls.name[row]))) first = row;
    }
    return first;
}

}  // namespace

IdleJudge::IdleJudge(const Profile& profile, const Table<DeviceId, DeviceUse>& devices)
    : m_profile(profile),
      m_host(hostSpansOf(profile)),
      m_warmUp(warmUpOf(profile, m_host, devices)),
      m_profiler(mergedRanges(profile.trace.profilerWork)) {}

void IdleJudge::split(const Gap& gap, std::vector<IdleSlice>& slices) const {
    const bool isClosed = gap.next != kNone<EventId>;
    const EventId near = isClosed ? gap.next : gap.before;
    const EventLinks& links = m_profile.links[near];
    if (links.thread == kNone<ThreadId>)
        return slices.push_back({gap.range, near, IdleCause::Queued});
    const Nanos launched =
        isClosed ? m_profile.trace.threads[links.thread].runtime.end[links.launch] : gap.range.end;
    if (launched <= gap.range.start) return slices.push_back({gap.range, near, IdleCause::Queued});

    GapClaims claims(gap.range, near, slices);
    // With several devices, the host may well be waiting for recorded work on another.
    const IdleCause unseen =
        m_profile.trace.devices.size() > 1 ? IdleCause::Queued : IdleCause::Unrecorded;
    // Work that starts this long after its launch was waiting for something other than the host.
    if (const TimeRange late{launched, gap.range.end}; late.duration() >= kLongGap) {
        claims.claim(waitsForNothing(m_profile, late, near), unseen);
        claims.claim({late}, IdleCause::Queued);
    }
    claims.claim(m_profiler, IdleCause::Profiler);
    // The autograd thread and its caller take turns, and can do so inside a gap.
    const ThreadId earlier =
        gap.before == kNone<EventId> ? kNone<ThreadId> : m_profile.links[gap.before].thread;
    const bool changesThread = earlier != kNone<ThreadId> && earlier != links.thread;
    claims.claim(m_warmUp[links.thread], IdleCause::WarmUp);
    if (changesThread) claims.claim(m_warmUp[earlier], IdleCause::WarmUp);
    claims.claim(m_host[links.thread].allocating, IdleCause::Allocator);
    if (changesThread) claims.claim(m_host[earlier].allocating, IdleCause::Allocator);
    claims.claim(waitsForNothing(m_profile, gap.range, near), unseen);
    const Thread& thread = m_profile.trace.threads[links.thread];
    const TimeRange beforeLaunch{gap.range.start,
                                 isClosed ? thread.runtime.start[links.launch] : gap.range.end};
    claims.claim(lostLaunches(m_profile, beforeLaunch, thread.process), unseen);
    claims.claim(m_host[links.thread].loadingData, IdleCause::Data);
    if (claims.left() >= kLongGap) return claims.claimRest(IdleCause::Host);
    const auto sync = isClosed ? syncBefore(m_profile, gap.range.start, gap.next) : std::nullopt;
    claims.claimRest(sync ? IdleCause::Sync : IdleCause::Launch, sync.value_or(0));
}

}  // namespace roofwalk
