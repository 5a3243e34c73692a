#include "model/spotlight.h"

#include "analysis/base/sort_runs.h"
#include "model/idle_findings.h"

namespace roofwalk {
namespace {

class SpotlightBuilder {
public:
    explicit SpotlightBuilder(const Timeline& timeline)
        : m_timeline(timeline),
          m_profile(*timeline.profile),
          m_events(m_profile.links.size()),
          m_calls(m_profile.calls.size()),
          m_gapEnds(m_profile.links.size()) {}

    void lightGaps(const Finding& finding) {
        for (const EventId event : finding.gapEnds) m_gapEnds[event] = true;
        for (const IdleCause cause : kIdleCauses)
            m_causes[indexOf(cause)] = isAboutCause(finding, cause);
        m_matchKind = TrackKind::Idle;
    }

    // The events of a finding are exact: the paths through them can hold others too.
    void lightCalls(const Breakdown& breakdown, const Selection& selection,
                    std::span<const EventId> only) {
        Table<PathId, bool> wanted(m_profile.paths.size(), selection.groups.empty());
        for (const PathId path : selectedPaths(breakdown, selection)) wanted[path] = true;
        for (const GroupStats& group : breakdown.groups) {
            if (!selection.groups.empty() && !selection.contains(group.id)) continue;
            for (const CallId call : group.callIds) lightCall(call, wanted, only);
        }
        m_matchKind = m_profile.supports(Capability::GpuWork) ? TrackKind::Stream : TrackKind::Ops;
    }

    Spotlight finish(bool fades, const Job& job) const {
        Spotlight spotlight;
        for (const TrackId id : m_timeline.tracks.ids()) {
            job.checkStop();
            std::vector<Lane> lit = litLanes(id);
            if (m_timeline.tracks[id].kind == m_matchKind) addMatches(spotlight, id, lit);
            spotlight.lanes.add(fades ? std::move(lit) : std::vector<Lane>{});
        }
        const auto startsFirst = [&](SpanRef a, SpanRef b) {
            return m_timeline.range(a).start < m_timeline.range(b).start;
        };
        sortRuns(spotlight.matches, startsFirst, job);
        return spotlight;
    }

private:
    void lightCall(CallId call, const Table<PathId, bool>& wanted, std::span<const EventId> only) {
        if (!m_profile.supports(Capability::GpuWork))
            m_calls[call] = wanted[m_profile.calls[call].path];
        for (const EventId event : m_profile.eventsOf(call)) {
            if (!wanted[m_profile.links[event].path]) continue;
            if (!only.empty() && !std::ranges::binary_search(only, event)) continue;
            m_events[event] = true;
            m_calls[call] = true;
        }
    }

    bool isLit(TrackKind kind, SpanRef span) const {
        if (kind == TrackKind::Ops) {
            const CallId call = callOf(m_timeline, span);
            return call != kNone<CallId> && m_calls[call];
        }
        const EventId event = eventOf(m_timeline, span);
        if (event == kNone<EventId>) return false;
        if (kind != TrackKind::Idle) return m_events[event];
        return m_gapEnds[event] && m_causes[indexOf(sliceOf(m_timeline, span).cause)];
    }

    // Steps, annotations and frames are the context that one reads the rest by, so they never fade.
    bool canFade(TrackKind kind) const {
        if (m_matchKind == TrackKind::Idle) return kind == TrackKind::Idle;
        return kind == TrackKind::Stream || kind == TrackKind::ExposedCommunication ||
               kind == TrackKind::Ops || kind == TrackKind::Runtime;
    }

    std::vector<Lane> litLanes(TrackId id) const {
        const Track& track = m_timeline.tracks[id];
        std::vector<Lane> lanes;
        if (!canFade(track.kind)) return lanes;
        for (const Lane& lane : track.lanes) {
            lanes.push_back(lane.filtered([&](std::uint32_t row) {
                return isLit(track.kind, {id, row});
            }));
        }
        return lanes;
    }

    void addMatches(Spotlight& spotlight, TrackId id, std::span<const Lane> lanes) const {
        for (const Lane& lane : lanes) {
            for (const std::uint32_t row : lane.rows()) addMatch(spotlight.matches, {id, row});
        }
    }

    // A gap is one match however many of its parts are lit, and the longest stands for it.
    void addMatch(std::vector<SpanRef>& matches, SpanRef span) const {
        const bool isSameGap = m_matchKind == TrackKind::Idle && !matches.empty() &&
                               eventOf(m_timeline, matches.back()) == eventOf(m_timeline, span);
        if (!isSameGap) {
            matches.push_back(span);
        } else if (m_timeline.range(span).duration() >
                   m_timeline.range(matches.back()).duration()) {
            matches.back() = span;
        }
    }

    const Timeline& m_timeline;
    const Profile& m_profile;
    Table<EventId, bool> m_events;
    Table<CallId, bool> m_calls;
    Table<EventId, bool> m_gapEnds;
    std::array<bool, kIdleCauses.size()> m_causes{};
    TrackKind m_matchKind = TrackKind::Stream;
};

// The kind of the thread's spans that a track's rows index. Nothing for a track of no thread.
std::optional<SpanKind> spanKindOf(TrackKind kind) {
    switch (kind) {
    case TrackKind::Annotations: return SpanKind::Annotation;
    case TrackKind::Ops: return SpanKind::Op;
    case TrackKind::Runtime: return SpanKind::Runtime;
    case TrackKind::Frames:
    case TrackKind::FoldedFrames:
    case TrackKind::OwnFrames: return SpanKind::Frame;
    default: return std::nullopt;
    }
}

// For stepping through the runs of a span that launched nothing.
std::vector<SpanRef> namesakeSpans(const Timeline& timeline, HostSpan span) {
    const Trace& trace = timeline.profile->trace;
    std::vector<SpanRef> spans;
    for (const HostSpan run : runsNamed(trace, nameOfSpan(trace, span))) {
        if (const auto found = spanOnTimeline(timeline, run)) spans.push_back(*found);
    }
    return spans;
}

// Tells which spans a critical path runs through.
class PathMembers {
public:
    PathMembers(const Timeline& timeline, const CriticalPath& path)
        : m_timeline(timeline), m_events(path.events), m_host(timeline.threads.size()) {
        for (const auto& [thread, range] : path.host) m_host[thread].push_back(range);
        for (std::vector<TimeRange>& ranges : m_host)
            std::ranges::sort(ranges, {}, &TimeRange::end);
    }

    // Steps, annotations and gaps are what one reads the path by.
    static bool canFade(TrackKind kind) {
        return kind != TrackKind::Steps && kind != TrackKind::GpuSteps &&
               kind != TrackKind::GpuAnnotations && kind != TrackKind::Annotations &&
               kind != TrackKind::Idle;
    }

    bool holds(SpanRef span) const {
        const Track& track = m_timeline.tracks[span.track];
        if (!canFade(track.kind)) return true;
        if (track.thread == kNone<ThreadId>)
            return std::ranges::binary_search(m_events, eventOf(m_timeline, span));
        const TimeRange range = m_timeline.range(span);
        const std::vector<TimeRange>& stretches = m_host[track.thread];
        const auto next = std::ranges::upper_bound(stretches, range.start, {}, &TimeRange::end);
        return next != stretches.end() && next->start < range.end;
    }

private:
    const Timeline& m_timeline;
    std::span<const EventId> m_events;
    Table<ThreadId, std::vector<TimeRange>> m_host;
};

}  // namespace

Spotlight narrowedToPath(Spotlight spotlight, const Timeline& timeline, const CriticalPath& path,
                         const Job& job) {
    const PathMembers members(timeline, path);
    if (spotlight.lanes.empty() && spotlight.matches.empty()) {
        for (const EventId event : path.events)
            spotlight.matches.push_back(spanOf(timeline, event));
        std::ranges::stable_sort(spotlight.matches, {},
                                 [&](SpanRef span) { return timeline.range(span).start; });
    }
    std::erase_if(spotlight.matches, [&](SpanRef span) { return !members.holds(span); });
    spotlight.lanes.resize(timeline.tracks.size());
    for (const TrackId id : timeline.tracks.ids()) {
        job.checkStop();
        if (!PathMembers::canFade(timeline.tracks[id].kind)) continue;
        std::vector<Lane>& lit = spotlight.lanes[id];
        std::vector<Lane> narrowed;
        for (const Lane& lane : lit.empty() ? timeline.tracks[id].lanes : lit)
            narrowed.push_back(lane.filtered([&](std::uint32_t row) {
                return members.holds({id, row});
            }));
        lit = std::move(narrowed);
    }
    return spotlight;
}

Spotlight spotlightOf(const Timeline& timeline, const Snapshot& snapshot,
                      const Selection& selection, const Job& job) {
    const Query& query = snapshot.breakdown->query;
    const bool isFiltered = !query.filters.empty() || query.window.steps || query.window.warmOnly ||
                            query.window.device;
    if (selection.empty() && selection.span) {
        return {spotlightOf(timeline, snapshot, {}, job).lanes,
                namesakeSpans(timeline, *selection.span)};
    }
    if (selection.empty() && !isFiltered) return {};

    SpotlightBuilder builder(timeline);
    const Finding* finding =
        selection.finding ? &snapshot.findings->ranked[*selection.finding] : nullptr;
    if (finding && finding->coversIdle) {
        builder.lightGaps(*finding);
        return builder.finish(true, job);
    }
    if (selection.run && selection.call == kNone<CallId>) {
        builder.lightCalls(narrowedTo(*snapshot.breakdown, *selection.run), selection, {});
        return builder.finish(true, job);
    }
    if (selection.call == kNone<CallId>) {
        builder.lightCalls(*snapshot.breakdown, selection,
                           finding ? std::span(finding->events) : std::span<const EventId>{});
        return builder.finish(true, job);
    }
    // What the search and the filters light stays lit while one looks at its events one by one.
    builder.lightCalls(*snapshot.breakdown, selectionOfGroups(selection.groups), {});
    return {spotlightOf(timeline, snapshot, {}, job).lanes, builder.finish(false, job).matches};
}

Selection selectionOfSpan(const Timeline& timeline, SpanRef span, std::string title) {
    const Profile& profile = *timeline.profile;
    if (const EventId event = eventOf(timeline, span); event != kNone<EventId>) {
        return selectionOfEvent(profile, event);
    }
    if (const CallId call = callOf(timeline, span); call != kNone<CallId>) {
        return selectionOfCall(profile, call);
    }
    const Track& track = timeline.tracks[span.track];
    if (track.kind == TrackKind::Steps || track.kind == TrackKind::GpuSteps)
        return selectionOfStep(profile, profile.steps[stepRowOf(timeline, span)], std::move(title));
    const std::optional<SpanKind> kind = spanKindOf(track.kind);
    if (!kind) return {};
    return selectionOfHostSpan(profile, {track.thread, *kind, span.row}, std::move(title));
}

std::optional<SpanRef> spanOnTimeline(const Timeline& timeline, HostSpan span) {
    for (const TrackId id : timeline.tracks.ids()) {
        const Track& track = timeline.tracks[id];
        if (track.thread != span.thread || spanKindOf(track.kind) != span.kind) continue;
        const auto holdsIt = [&](const Lane& lane) {
            return std::ranges::binary_search(lane.rows(), span.row);
        };
        if (std::ranges::any_of(track.lanes, holdsIt)) return SpanRef{id, span.row};
    }
    return std::nullopt;
}

}  // namespace roofwalk
