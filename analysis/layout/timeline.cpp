#include "analysis/layout/timeline.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/layout/annotation_lanes.h"
#include "analysis/layout/wrappers.h"
#include "analysis/profile/stack_walker.h"
#include "analysis/query/window.h"
#include "analysis/schedule/device_use.h"

namespace roofwalk {
namespace {

void addStretch(Stretches& stretches, TimeRange range, EventId event) {
    stretches.start.push_back(range.start);
    stretches.end.push_back(range.end);
    stretches.event.push_back(event);
}

// What goes into one GPU's section.
struct DeviceParts {
    std::vector<StreamId> streams;
    std::vector<StepTiming> steps;
    std::vector<AnnotationRun> runs;
    Stretches exposure;
    Stretches gaps;
};

// A run's streams come one after the other.
void addToRuns(std::vector<AnnotationRun>& runs, const AnnotationWork& work) {
    if (runs.empty() || runs.back().annotation != work.annotation)
        runs.push_back({work.annotation, work.onGpu});
    runs.back().range = hull(runs.back().range, work.onGpu);
    runs.back().time += work.time;
    runs.back().events += work.events;
}

// The work that a device runs before any whose launch was recorded.
std::optional<TimeRange> backlogOf(const Profile& profile, DeviceId device) {
    const GpuEvents& gpu = profile.trace.gpu;
    std::optional<TimeRange> backlog;
    for (const EventId event : gpu.ids()) {
        if (profile.trace.deviceOf(event) != device) continue;
        if (profile.links[event].thread != kNone<ThreadId>) {
            if (backlog) backlog->end = std::min(backlog->end, gpu.start[event]);
            return backlog;
        }
        backlog = hull(backlog.value_or(gpu.range(event)), gpu.range(event));
    }
    return std::nullopt;
}

// By number. A trace's own order is that in which its file happens to mention them.
std::vector<DeviceId> devicesInOrder(const Trace& trace) {
    std::vector<DeviceId> order;
    for (const DeviceId id : trace.devices.ids()) order.push_back(id);
    std::ranges::stable_sort(order, {}, [&](DeviceId id) {
        const Device& device = trace.devices[id];
        return std::pair(device.number, parseInteger(trace.strings[device.process]).value_or(0));
    });
    return order;
}

class TimelineBuilder {
public:
    TimelineBuilder(Timeline& timeline, const Job& job)
        : m_timeline(timeline),
          m_profile(*timeline.profile),
          m_trace(m_profile.trace),
          m_job(job),
          m_deviceOrder(devicesInOrder(m_trace)) {}

    void addSteps() {
        Stretches steps;
        for (const Step& step : m_profile.steps) addStretch(steps, step.range, kNone<EventId>);
        m_timeline.sections.emplace_back();
        addStretches({.kind = TrackKind::Steps, .title = "Steps on host"}, std::move(steps));
    }

    void addDevices() {
        const TimeColumns times{m_trace.gpu.start, m_trace.gpu.end};
        Table<StreamId, LanePacker> packers(m_trace.streams.size(), LanePacker(times));
        for (const EventId event : m_trace.gpu.ids()) {
            packers[m_trace.gpu.stream[event]].add(static_cast<std::uint32_t>(event));
        }
        m_timeline.streams.resize(m_trace.streams.size());
        m_timeline.steps.resize(m_trace.devices.size());
        m_timeline.idle.resize(m_trace.devices.size());
        Table<DeviceId, DeviceParts> devices = deviceParts();
        for (const DeviceId device : m_deviceOrder) {
            DeviceParts& parts = devices[device];
            m_timeline.sections.push_back(
                {.title = deviceTitle(device), .backlog = backlogOf(m_profile, device)});
            m_timeline.steps[device] = addGpuSteps(device, std::move(parts.steps));
            addGpuAnnotations(device, std::move(parts.runs));
            for (const StreamId stream : parts.streams) {
                m_timeline.streams[stream] =
                    addTrack({.kind = TrackKind::Stream,
                              .title = fmt::format("Stream {}", m_trace.streams[stream].number),
                              .device = device,
                              .times = times,
                              .lanes = packers[stream].finish(m_job)});
            }
            addStretches({.kind = TrackKind::ExposedCommunication,
                          .title = "Exposed comms",
                          .device = device},
                         std::move(parts.exposure));
            m_timeline.idle[device] =
                addStretches({.kind = TrackKind::Idle, .title = "Idle", .device = device},
                             std::move(parts.gaps));
        }
    }

    void addThreads() {
        linkThreads();
        const Table<ThreadId, std::size_t> places = placesOfLaunchedDevices();
        // Threads that only wait would otherwise come between those that do the work.
        std::vector<ThreadId> order;
        for (const ThreadId id : m_trace.threads.ids()) order.push_back(id);
        std::ranges::stable_sort(order, {}, [&](ThreadId id) {
            const Thread& thread = m_trace.threads[id];
            if (thread.ops.size() > 0) return std::tuple(0, places[id], thread.ops.start.front());
            return std::tuple(thread.runtime.size() > 0 ? 1 : 2, places[id], Nanos{});
        });
        for (const ThreadId id : order) addOpsSection(id);
        Table<StringId, FrameSort> sorts;
        for (std::size_t name = 0; name < m_trace.strings.size(); ++name)
            sorts.add(sortOfFrame(m_profile.text(static_cast<StringId>(name))));
        for (const ThreadId id : order) addPythonSection(id, sorts);
    }

private:
    // For each thread, the first GPU that its process uses, so that ranks' threads and GPUs come
    // in one order. Processes that use none come last.
    Table<ThreadId, std::size_t> placesOfLaunchedDevices() const {
        Table<DeviceId, std::size_t> placeOfDevice(m_deviceOrder.size());
        for (std::size_t place = 0; place < m_deviceOrder.size(); ++place)
            placeOfDevice[m_deviceOrder[place]] = place;
        Table<StringId, std::size_t> placeOfProcess(m_trace.strings.size(), m_deviceOrder.size());
        for (const EventId event : m_trace.gpu.ids()) {
            const ThreadId thread = m_profile.links[event].thread;
            if (thread == kNone<ThreadId>) continue;
            std::size_t& place = placeOfProcess[m_trace.threads[thread].process];
            place = std::min(place, placeOfDevice[m_trace.deviceOf(event)]);
        }
        Table<ThreadId, std::size_t> places;
        for (const Thread& thread : m_trace.threads) places.add(placeOfProcess[thread.process]);
        return places;
    }

    Table<DeviceId, DeviceParts> deviceParts() const {
        Table<DeviceId, DeviceParts> devices(m_trace.devices.size());
        for (const StreamId stream : m_trace.streams.ids()) {
            devices[m_trace.streams[stream].device].streams.push_back(stream);
        }
        for (DeviceParts& device : devices) {
            std::ranges::sort(device.streams, {},
                              [&](StreamId stream) { return m_trace.streams[stream].number; });
        }
        for (const AnnotationWork& work : annotationWork(m_profile, m_job))
            addToRuns(devices[m_trace.streams[work.stream].device].runs, work);
        const Table<DeviceId, DeviceUse> uses = deviceUseOf(m_profile);
        for (const DeviceId device : devices.ids()) {
            for (const Exposure& exposure : uses[device].exposedCommunication)
                addStretch(devices[device].exposure, exposure.range, exposure.event);
        }
        m_job.checkStop();
        const Pace pace =
            paceOf(m_profile, uses, {}, activityOf(m_profile, uses, callsIn(m_profile, {})));
        for (const StepTiming& step : pace.steps) devices[step.device].steps.push_back(step);
        for (const IdleSlice& slice : pace.slices) {
            Stretches& gaps = devices[m_trace.deviceOf(slice.next)].gaps;
            addStretch(gaps, slice.range, slice.next);
            gaps.cause.push_back(slice.cause);
        }
        return devices;
    }

    TrackId addGpuSteps(DeviceId device, std::vector<StepTiming> steps) {
        std::ranges::stable_sort(steps, {},
                                 [](const StepTiming& step) { return step.window.start; });
        Stretches windows;
        for (const StepTiming& step : steps) addStretch(windows, step.window, kNone<EventId>);
        return addStretches({.kind = TrackKind::GpuSteps,
                             .title = "Steps",
                             .device = device,
                             .steps = std::move(steps)},
                            std::move(windows));
    }

    void addGpuAnnotations(DeviceId device, std::vector<AnnotationRun> runs) {
        std::ranges::stable_sort(runs, {},
                                 [](const AnnotationRun& run) { return run.range.start; });
        auto ranges = std::make_unique<Stretches>();
        for (const AnnotationRun& run : runs) addStretch(*ranges, run.range, kNone<EventId>);
        const TimeColumns times{ranges->start, ranges->end};
        std::vector<Lane> lanes = annotationLanes(m_profile, runs, times, m_job);
        addTrack({.kind = TrackKind::GpuAnnotations,
                  .title = "Annotations",
                  .device = device,
                  .stretches = std::move(ranges),
                  .runs = std::move(runs),
                  .times = times,
                  .lanes = std::move(lanes)});
    }

    std::string deviceTitle(DeviceId id) const {
        const Device& device = m_trace.devices[id];
        std::string title = fmt::format("GPU {}", device.number);
        if (std::ranges::count(m_trace.devices, device.number, &Device::number) > 1) {
            title += fmt::format(" · process {}", m_profile.text(device.process));
        }
        return title;
    }

    void linkThreads() {
        for (const Thread& thread : m_trace.threads) {
            ThreadTracks& links = m_timeline.threads.emplace_back();
            links.callOfOp.assign(thread.ops.size(), kNone<CallId>);
            links.eventOfLaunch.assign(thread.runtime.size(), kNone<EventId>);
        }
        for (const CallId id : m_profile.calls.ids()) {
            const Call& call = m_profile.calls[id];
            if (call.op == kNone<std::uint32_t>) continue;
            CallId& longest = m_timeline.threads[call.thread].callOfOp[call.op];
            if (longest == kNone<CallId> || call.time > m_profile.calls[longest].time) longest = id;
        }
        for (const EventId event : m_trace.gpu.ids()) {
            const EventLinks& links = m_profile.links[event];
            if (links.thread == kNone<ThreadId>) continue;
            EventId& first = m_timeline.threads[links.thread].eventOfLaunch[links.launch];
            first = std::min(first, event);
        }
    }

    void addOpsSection(ThreadId id) {
        const Thread& thread = m_trace.threads[id];
        const auto all = [](std::uint32_t) { return true; };
        m_timeline.sections.push_back({"CPU · " + threadTitle(m_profile, thread)});
        ThreadTracks& tracks = m_timeline.threads[id];
        tracks.annotations =
            addSpans({TrackKind::Annotations, "Annotations", id}, thread.annotations,
                     [&](std::uint32_t row) { return !isOnStepsTrack(thread.annotations, row); });
        tracks.ops = addSpans({TrackKind::Ops, "Ops", id}, thread.ops, all);
        tracks.runtime = addSpans({TrackKind::Runtime, "Launches", id}, thread.runtime, all);
    }

    void addPythonSection(ThreadId id, const Table<StringId, FrameSort>& sorts) {
        const Thread& thread = m_trace.threads[id];
        m_timeline.sections.push_back({"Python · " + threadTitle(m_profile, thread)});
        m_timeline.threads[id].frames = addSpans({TrackKind::Frames, "Frames", id}, thread.frames,
                                                 [](std::uint32_t) { return true; });
        FoldedFrames folded = foldWrappers(thread.frames, sorts, m_job);
        addSpans({.kind = TrackKind::FoldedFrames,
                  .title = "Frames",
                  .thread = id,
                  .wrappers = std::move(folded.standsFor)},
                 thread.frames, [&](std::uint32_t row) { return !folded.isHidden[row]; });
        addSpans({TrackKind::OwnFrames, "Frames", id}, thread.frames, [&](std::uint32_t row) {
            const StringId name = thread.frames.name[row];
            return !m_isFramework.get([&] { return isFrameworkFrame(m_profile.text(name)); }, name);
        });
    }

    bool isOnStepsTrack(const Annotations& annotations, std::uint32_t row) const {
        const auto number = stepNumber(m_profile.text(annotations.name[row]));
        if (!number) return false;
        const auto startOf = [](const Step& step) { return step.range.start; };
        const Nanos start = annotations.start[row];
        const auto first = std::ranges::lower_bound(m_profile.steps, start, {}, startOf);
        const auto last = std::ranges::upper_bound(m_profile.steps, start, {}, startOf);
        return std::any_of(first, last, [&](const Step& step) {
            return step.number == *number && step.range == annotations.range(row);
        });
    }

    template <typename Columns, typename Keep>
    TrackId addSpans(Track track, const Columns& columns, Keep keep) {
        constexpr std::uint32_t kRowsPerCheck = 1 << 16;
        track.times = {columns.start, columns.end};
        LanePacker packer(track.times);
        for (std::uint32_t row = 0; row < columns.start.size(); ++row) {
            if (row % kRowsPerCheck == 0) m_job.checkStop();
            if (keep(row)) packer.add(row);
        }
        track.lanes = packer.finish(m_job);
        return addTrack(std::move(track));
    }

    TrackId addStretches(Track track, Stretches stretches) {
        track.stretches = std::make_unique<Stretches>(std::move(stretches));
        const Stretches& columns = *track.stretches;
        return addSpans(std::move(track), columns, [](std::uint32_t) { return true; });
    }

    // To the latest section, unless it is empty.
    TrackId addTrack(Track track) {
        if (track.lanes.empty()) return kNone<TrackId>;
        return m_timeline.sections.back().tracks.emplace_back(
            m_timeline.tracks.add(std::move(track)));
    }

    Timeline& m_timeline;
    const Profile& m_profile;
    const Trace& m_trace;
    const Job& m_job;
    const std::vector<DeviceId> m_deviceOrder;
    Memo<1, bool> m_isFramework;
};

}  // namespace

std::string threadTitle(const Profile& profile, const Thread& thread) {
    std::string title = thread.name == StringId{}
                            ? fmt::format("thread {}", profile.text(thread.tid))
                            : std::string(profile.text(thread.name));
    if (std::ranges::any_of(profile.trace.threads, [&](const Thread& other) {
            return other.process != thread.process && other.ops.size() + other.runtime.size() > 0;
        })) {
        title += fmt::format(" · process {}", profile.text(thread.process));
    }
    return title;
}

TimeRange openingRange(const Timeline& timeline) {
    const TimeRange all = timeline.profile->trace.extent;
    if (!timeline.profile->supports(Capability::GpuWork)) return all;
    TimeRange work = timeline.profile->trace.gpu.range(EventId{});
    if (const auto launch = launchOf(timeline, EventId{}))
        work = hull(work, timeline.range(*launch));
    for (const Track& track : timeline.tracks) {
        if (track.kind == TrackKind::Runtime) continue;
        for (const Lane& lane : track.lanes)
            work = hull(work, {track.times.start[lane.rows().front()],
                               track.times.end[lane.rows().back()]});
    }
    if (work.duration() > all.duration() / 4) return all;
    const Nanos margin = work.duration() / 20;
    return clipped({work.start - margin, work.end + margin}, all);
}

Timeline timelineOf(std::shared_ptr<const Profile> profile, const Job& job) {
    Timeline timeline{std::move(profile)};
    TimelineBuilder builder(timeline, job);
    builder.addSteps();
    builder.addDevices();
    builder.addThreads();
    std::erase_if(timeline.sections, [](const Section& section) { return section.tracks.empty(); });
    return timeline;
}

}  // namespace roofwalk
