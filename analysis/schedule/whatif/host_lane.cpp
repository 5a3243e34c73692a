#include "analysis/schedule/whatif/host_lane.h"

#include <map>
#include <set>

namespace roofwalk {
namespace {

// Work that is still running when the sample starts is looked for among this many events before.
constexpr std::size_t kEventsLookedBack = 256;
constexpr std::uint32_t kNoCall = kNone<std::uint32_t>;

std::size_t firstRowFrom(const std::vector<Nanos>& starts, Nanos time) {
    return std::ranges::lower_bound(starts, time) - starts.begin();
}

// Nothing for work that is another process's, or is launched after the sample.
std::optional<Launched> howLaunched(const Profile& profile, const StepSample& sample,
                                    EventId event) {
    const EventLinks& links = profile.links[event];
    if (links.thread == kNone<ThreadId>) return Launched::Unseen;
    const Thread& thread = profile.trace.threads[links.thread];
    const Nanos launch = thread.runtime.start[links.launch];
    if (thread.process != sample.process || launch >= sample.launches.end) return std::nullopt;
    if (launch < sample.launches.start) return Launched::Earlier;
    return profile.launchRoleOf(event) == RuntimeRole::GraphLaunch ? Launched::InGraph
                                                                   : Launched::Singly;
}

bool hasLaunchInLane(const LaneEvent& event) {
    return event.launched == Launched::Singly || event.launched == Launched::InGraph;
}

// By start.
std::vector<LaneEvent> eventsDuring(const Profile& profile, const StepSample& sample) {
    const Trace& trace = profile.trace;
    const Nanos from = std::min(sample.launches.start, sample.extent().start);
    const std::size_t first = firstRowFrom(trace.gpu.start, from);
    const std::size_t end = firstRowFrom(trace.gpu.start, sample.extent().end + Nanos{1});
    std::vector<LaneEvent> events;
    Table<DeviceId, bool> isUsed(trace.devices.size());
    for (std::size_t row = first - std::min(first, kEventsLookedBack); row < end; ++row) {
        const auto event = static_cast<EventId>(row);
        const std::optional<Launched> launched = howLaunched(profile, sample, event);
        if (!launched || trace.gpu.end[event] < from) continue;
        events.push_back({event, kNoCall, *launched});
        if (launched != Launched::Unseen) isUsed[trace.deviceOf(event)] = true;
    }
    std::erase_if(events, [&](const LaneEvent& one) { return !isUsed[trace.deviceOf(one.event)]; });
    return events;
}

std::vector<ThreadId> launchingThreads(const Profile& profile, std::span<const LaneEvent> events) {
    std::set<ThreadId> threads;
    for (const LaneEvent& event : events) {
        if (hasLaunchInLane(event)) threads.insert(profile.links[event.event].thread);
    }
    return {threads.begin(), threads.end()};
}

void addOuterCalls(std::vector<LaneCall>& lane, ThreadId thread, const RuntimeCalls& calls,
                   TimeRange during) {
    Nanos outerEnd = Nanos::min();
    const std::size_t end = firstRowFrom(calls.start, during.end);
    for (std::size_t row = firstRowFrom(calls.start, during.start); row < end; ++row) {
        if (calls.start[row] < outerEnd && calls.end[row] <= outerEnd) continue;
        lane.push_back({thread, static_cast<std::uint32_t>(row), calls.range(row)});
        outerEnd = calls.end[row];
    }
}

void addLoaderSpans(Ranges& loading, const Trace& trace, const Thread& thread, TimeRange during) {
    Table<StringId, std::optional<bool>> isLoader(trace.strings.size());
    for (const Spans* spans :
         std::initializer_list<const Spans*>{&thread.frames, &thread.annotations, &thread.ops}) {
        const std::size_t end = firstRowFrom(spans->start, during.end);
        for (std::size_t row = firstRowFrom(spans->start, during.start); row < end; ++row) {
            std::optional<bool>& loads = isLoader[spans->name[row]];
            if (!loads) loads = isLoaderFrame(trace.strings[spans->name[row]]);
            if (*loads) loading.push_back(spans->range(row));
        }
    }
}

void findLaunches(const Profile& profile, HostLane& lane) {
    std::map<ThreadId, std::vector<std::uint32_t>> callsOfThread;
    for (std::uint32_t call = 1; call < lane.calls.size(); ++call)
        callsOfThread[lane.calls[call].thread].push_back(call);
    const auto rowOf = [&](std::uint32_t call) { return lane.calls[call].row; };
    for (LaneEvent& event : lane.events) {
        if (event.launched == Launched::Earlier) event.call = 0;
        if (!hasLaunchInLane(event)) continue;
        const EventLinks& links = profile.links[event.event];
        const std::vector<std::uint32_t>& calls = callsOfThread[links.thread];
        event.call = *(std::ranges::upper_bound(calls, links.launch, {}, rowOf) - 1);
    }
}

// Work with no recorded launch goes with the host's call of the time, as far as the order of its
// stream allows. What precedes all the launches of its stream is taken for earlier work.
void placeUnseenLaunches(const Trace& trace, HostLane& lane) {
    std::map<StreamId, std::uint32_t> neighbour;
    for (auto event = lane.events.rbegin(); event != lane.events.rend(); ++event) {
        const StreamId stream = trace.gpu.stream[event->event];
        if (event->launched != Launched::Unseen) {
            neighbour[stream] = event->call;
        } else if (neighbour.contains(stream)) {
            event->call = neighbour[stream];
        }
    }
    neighbour.clear();
    const auto startOf = [](const LaneCall& call) { return call.range.start; };
    for (LaneEvent& event : lane.events) {
        std::uint32_t& before = neighbour[trace.gpu.stream[event.event]];
        if (event.launched == Launched::Unseen) {
            const auto later = std::ranges::upper_bound(lane.calls.begin() + 1, lane.calls.end(),
                                                        trace.gpu.start[event.event], {}, startOf);
            const auto current = static_cast<std::uint32_t>(later - lane.calls.begin() - 1);
            const bool precedesLaunches = before == 0 && event.call != kNoCall;
            event.call = precedesLaunches ? 0 : std::max(before, std::min(current, event.call));
            if (event.call == 0) event.launched = Launched::Earlier;
        }
        before = event.call;
    }
}

}  // namespace

HostLane hostLaneOf(const Profile& profile, const StepSample& sample) {
    const Trace& trace = profile.trace;
    HostLane lane{.calls = {{.range = {sample.launches.start, sample.launches.start}}},
                  .events = eventsDuring(profile, sample)};
    lane.threads = launchingThreads(profile, lane.events);
    for (const ThreadId thread : lane.threads) {
        addOuterCalls(lane.calls, thread, trace.threads[thread].runtime, sample.launches);
        addLoaderSpans(lane.loadingData, trace, trace.threads[thread], sample.launches);
    }
    lane.loadingData = mergedRanges(std::move(lane.loadingData));
    std::ranges::stable_sort(lane.calls, {}, [](const LaneCall& call) { return call.range.start; });
    findLaunches(profile, lane);
    placeUnseenLaunches(trace, lane);
    std::ranges::stable_sort(lane.events, {}, &LaneEvent::call);
    return lane;
}

}  // namespace roofwalk
