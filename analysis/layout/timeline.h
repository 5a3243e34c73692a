#pragma once

#include <memory>

#include "analysis/layout/lanes.h"
#include "analysis/profile/host_run.h"
#include "analysis/schedule/pace.h"

// A run laid out in time, apart from how it is drawn. It does not depend on any query.
namespace roofwalk {

// Says which table a track's rows index.
enum class TrackKind : std::uint8_t {
    Steps,                 // Profile::steps, as the host ran them
    GpuSteps,              // Track::steps: their windows on one device
    GpuAnnotations,        // Track::runs: from the first event that each launched there to the last
    Stream,                // Trace::gpu
    ExposedCommunication,  // Track::stretches: a collective runs and no other kernel does
    Idle,                  // Track::stretches: the device's gaps, split where the cause changes
    Annotations,           // the thread's columns, as are all the rest
    Ops,
    Runtime,
    Frames,
    // The same frames, shown in their place:
    FoldedFrames,  // one for each chain of wrappers
    OwnFrames,     // without the framework's
};

constexpr bool holdsFrames(TrackKind kind) {
    return kind >= TrackKind::Frames;
}

// Spans that the trace does not hold as such, in order.
struct Stretches {
    std::vector<Nanos> start;
    std::vector<Nanos> end;
    std::vector<EventId> event;    // the collective, or the event that closes the gap
    std::vector<IdleCause> cause;  // on an idle track
};

// What one run of an annotation launched on one GPU.
struct AnnotationRun {
    HostSpan annotation;
    TimeRange range;
    Nanos time{};  // GPU time
    std::int64_t events = 0;
};

struct Track {
    TrackKind kind = TrackKind::Steps;
    std::string title;
    ThreadId thread = kNone<ThreadId>;
    DeviceId device = kNone<DeviceId>;
    std::unique_ptr<const Stretches> stretches;
    std::vector<StepTiming> steps;
    std::vector<AnnotationRun> runs;
    std::vector<std::uint16_t> wrappers;  // of folded frames, by row: how many each stands for
    TimeColumns times;
    std::vector<Lane> lanes;  // at least one
};

enum class TrackId : std::uint32_t {};  // Timeline::tracks

// Tracks that fold together: a GPU, a thread, or a thread's Python frames.
struct Section {
    std::string title;  // empty for the steps, which do not fold
    std::vector<TrackId> tracks;
    std::optional<TimeRange> backlog;  // when a GPU runs work launched before recording began
};

// One span of a timeline.
struct SpanRef {
    TrackId track = kNone<TrackId>;
    std::uint32_t row = 0;

    bool operator==(const SpanRef&) const = default;
};

struct ThreadTracks {
    TrackId annotations = kNone<TrackId>;
    TrackId ops = kNone<TrackId>;
    TrackId runtime = kNone<TrackId>;
    TrackId frames = kNone<TrackId>;  // all of them
    // By row. Of an op's several calls, the longest; of a launch's several events, the first.
    std::vector<CallId> callOfOp;
    std::vector<EventId> eventOfLaunch;
};

struct Timeline {
    std::shared_ptr<const Profile> profile;
    Table<TrackId, Track> tracks;
    // Steps, GPUs, threads, and last the Python frames, whose depth would push the rest away.
    std::vector<Section> sections;
    Table<ThreadId, ThreadTracks> threads;
    Table<StreamId, TrackId> streams;
    Table<DeviceId, TrackId> idle;   // kNone for a device with no gaps
    Table<DeviceId, TrackId> steps;  // kNone for a device that is no step's busiest

    TimeRange range(SpanRef span) const { return tracks[span.track].times.range(span.row); }
};

Timeline timelineOf(std::shared_ptr<const Profile> profile, const Job& job = {});

// The whole run, unless most of it holds nothing but runtime calls.
TimeRange openingRange(const Timeline& timeline);

// "thread 17 (python3)", and its process if work is done in several.
std::string threadTitle(const Profile& profile, const Thread& thread);

// The number of its track's lanes, if the track leaves that row out.
std::size_t laneOf(const Timeline& timeline, SpanRef span);

SpanRef spanOf(const Timeline& timeline, EventId event);
// A call's first GPU event, or its op if it has none.
SpanRef spanOf(const Timeline& timeline, CallId call);
// Nothing if the launch was not recorded.
std::optional<SpanRef> launchOf(const Timeline& timeline, EventId event);
std::optional<SpanRef> gapAt(const Timeline& timeline, DeviceId device, Nanos time);

// Of a span on an idle track.
IdleSlice sliceOf(const Timeline& timeline, SpanRef span);
// The gap that it is part of. Nothing closes one that follows all of a device's work.
Gap gapOf(const Timeline& timeline, SpanRef span);
// The step in whose window it ends, or null.
const StepTiming* stepAround(const Timeline& timeline, SpanRef span);

// Where the host ran an annotation that is drawn on a GPU. Any other span is itself.
SpanRef onHost(const Timeline& timeline, SpanRef span);

// The row of Profile::steps that a span on either track of steps stands for.
std::uint32_t stepRowOf(const Timeline& timeline, SpanRef span);

// The GPU event that a span is, launched, stands for or waits for, and the call that it belongs
// to. Each is kNone where there is none.
EventId eventOf(const Timeline& timeline, SpanRef span);
CallId callOf(const Timeline& timeline, SpanRef span);

// The name of a span on a thread or a stream, as recorded; the empty string on other tracks.
StringId recordedName(const Timeline& timeline, SpanRef span);

}  // namespace roofwalk
