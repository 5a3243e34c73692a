// Between a timeline's spans and the profile's events and calls.

#include "analysis/layout/timeline.h"

namespace roofwalk {

std::size_t laneOf(const Timeline& timeline, SpanRef span) {
    const std::vector<Lane>& lanes = timeline.tracks[span.track].lanes;
    const auto holdsSpan = [&](const Lane& lane) {
        return std::ranges::binary_search(lane.rows(), span.row);
    };
    return std::ranges::find_if(lanes, holdsSpan) - lanes.begin();
}

SpanRef spanOf(const Timeline& timeline, EventId event) {
    return {timeline.streams[timeline.profile->trace.gpu.stream[event]],
            static_cast<std::uint32_t>(event)};
}

SpanRef spanOf(const Timeline& timeline, CallId call) {
    const Profile& profile = *timeline.profile;
    if (!profile.eventsOf(call).empty()) return spanOf(timeline, profile.eventsOf(call).front());
    return {timeline.threads[profile.calls[call].thread].ops, profile.calls[call].op};
}

std::optional<SpanRef> launchOf(const Timeline& timeline, EventId event) {
    const EventLinks& links = timeline.profile->links[event];
    if (links.thread == kNone<ThreadId>) return std::nullopt;
    return SpanRef{timeline.threads[links.thread].runtime, links.launch};
}

std::optional<SpanRef> gapAt(const Timeline& timeline, DeviceId device, Nanos time) {
    const TrackId track = timeline.idle[device];
    if (track == kNone<TrackId>) return std::nullopt;
    const auto row = timeline.tracks[track].lanes.front().rowAt(time);
    return row ? std::optional(SpanRef{track, *row}) : std::nullopt;
}

IdleSlice sliceOf(const Timeline& timeline, SpanRef span) {
    const Stretches& slices = *timeline.tracks[span.track].stretches;
    return {timeline.range(span), slices.event[span.row], slices.cause[span.row]};
}

Gap gapOf(const Timeline& timeline, SpanRef span) {
    const Stretches& slices = *timeline.tracks[span.track].stretches;
    const auto goesOn = [&](std::size_t row) {
        return row + 1 < slices.start.size() && slices.end[row] == slices.start[row + 1] &&
               slices.event[row] == slices.event[row + 1];
    };
    std::size_t first = span.row;
    std::size_t last = span.row;
    while (first > 0 && goesOn(first - 1)) --first;
    while (goesOn(last)) ++last;
    const TimeRange range{slices.start[first], slices.end[last]};
    const EventId near = slices.event[span.row];
    if (timeline.profile->trace.gpu.start[near] <= range.start)
        return {range, near, kNone<EventId>};
    return {range, kNone<EventId>, near};
}

const StepTiming* stepAround(const Timeline& timeline, SpanRef span) {
    const TrackId id = timeline.steps[timeline.tracks[span.track].device];
    if (id == kNone<TrackId>) return nullptr;
    const Track& track = timeline.tracks[id];
    for (const Lane& lane : track.lanes) {
        if (const auto row = lane.rowAt(timeline.range(span).end - Nanos{1}))
            return &track.steps[*row];
    }
    return nullptr;
}

SpanRef onHost(const Timeline& timeline, SpanRef span) {
    const Track& track = timeline.tracks[span.track];
    if (track.kind != TrackKind::GpuAnnotations) return span;
    const HostSpan annotation = track.runs[span.row].annotation;
    return {timeline.threads[annotation.thread].annotations, annotation.row};
}

std::uint32_t stepRowOf(const Timeline& timeline, SpanRef span) {
    const Track& track = timeline.tracks[span.track];
    return track.kind == TrackKind::GpuSteps ? track.steps[span.row].row : span.row;
}

EventId eventOf(const Timeline& timeline, SpanRef span) {
    const Track& track = timeline.tracks[span.track];
    if (track.stretches) return track.stretches->event[span.row];
    if (track.kind == TrackKind::Stream) return static_cast<EventId>(span.row);
    if (track.kind == TrackKind::Runtime) {
        return timeline.threads[track.thread].eventOfLaunch[span.row];
    }
    return kNone<EventId>;
}

CallId callOf(const Timeline& timeline, SpanRef span) {
    const Track& track = timeline.tracks[span.track];
    if (track.kind == TrackKind::Ops) return timeline.threads[track.thread].callOfOp[span.row];
    const EventId event = eventOf(timeline, span);
    return event == kNone<EventId> ? kNone<CallId> : timeline.profile->links[event].call;
}

StringId recordedName(const Timeline& timeline, SpanRef span) {
    const Trace& trace = timeline.profile->trace;
    const Track& track = timeline.tracks[span.track];
    switch (track.kind) {
    case TrackKind::Stream: return trace.gpu.name[static_cast<EventId>(span.row)];
    case TrackKind::GpuAnnotations: return recordedName(timeline, onHost(timeline, span));
    case TrackKind::Annotations: return trace.threads[track.thread].annotations.name[span.row];
    case TrackKind::Ops: return trace.threads[track.thread].ops.name[span.row];
    case TrackKind::Runtime: return trace.threads[track.thread].runtime.name[span.row];
    case TrackKind::Frames:
    case TrackKind::FoldedFrames:
    case TrackKind::OwnFrames: return trace.threads[track.thread].frames.name[span.row];
    default: return {};
    }
}

}  // namespace roofwalk
