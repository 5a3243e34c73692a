#include "analysis/trace/lost_timestamps.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/sort_runs.h"
#include "analysis/base/text.h"
#include "analysis/trace/call_index.h"

namespace roofwalk {
namespace {

constexpr Nanos kTooFar = std::chrono::hours(24);
// In a trace that counts from its own beginning, 0 is a real time, give or take the clocks' skew.
constexpr Nanos kTooFarFromZero = std::chrono::seconds(1);

bool isBlankStamp(Nanos start) {
    return start == Nanos{} || start == kLostStamp;
}

struct LostEvents {
    std::vector<std::pair<Nanos, EventId>> byLaunch;  // every event that has one, lost or not
    Table<EventId, bool> isLost;
    std::vector<EventId> unlaunched;  // the lost ones that have none
};

class StampJudge {
public:
    StampJudge(const Trace& trace, const Job& job)
        : m_trace(trace), m_job(job), m_calls(trace, job), m_usual(usualTimes()) {}

    LostEvents findLost() const {
        LostEvents found{.isLost = Table<EventId, bool>(m_trace.gpu.size())};
        for (const EventId event : m_trace.gpu.ids()) {
            m_job.checkStop();
            const Nanos start = m_trace.gpu.start[event];
            if (const auto launch = launchThatAgrees(event)) {
                found.byLaunch.emplace_back(*launch, event);
                continue;
            }
            const std::optional<Nanos> usual = m_usual[m_trace.deviceOf(event)];
            const std::optional<Nanos> launch = launchNear(event, usual);
            found.isLost[event] = start == kLostStamp ||
                                  (usual && std::chrono::abs(start - *usual) > kTooFar) ||
                                  (start == Nanos{} && launch >= kTooFarFromZero);
            if (launch) {
                found.byLaunch.emplace_back(*launch, event);
            } else if (found.isLost[event]) {
                found.unlaunched.push_back(event);
            }
        }
        return found;
    }

private:
    // When the event was launched, if that was within a day of `time`.
    std::optional<Nanos> launchNear(EventId event, std::optional<Nanos> time) const {
        std::optional<Nanos> found;
        for (const CorrelatedCall& call : m_calls.withId(m_trace.gpu.correlation[event])) {
            const RuntimeCalls& calls = m_trace.threads[call.thread].runtime;
            if (time && std::chrono::abs(calls.start[call.row] - *time) > kTooFar) continue;
            if (!found || calls.externalId[call.row] == m_trace.gpu.externalId[event])
                found = calls.start[call.row];
        }
        return found;
    }

    // Two clocks that agree are right, however long the recording, unless both lost their stamp.
    std::optional<Nanos> launchThatAgrees(EventId event) const {
        const Nanos start = m_trace.gpu.start[event];
        return isBlankStamp(start) ? std::nullopt : launchNear(event, start);
    }

    // The median start of the events that their launches bear out, or failing those of all that
    // have one. It is per device, because merged ranks can have clocks that are months apart.
    Table<DeviceId, std::optional<Nanos>> usualTimes() const {
        Table<DeviceId, std::vector<Nanos>> borneOut(m_trace.devices.size()), others = borneOut;
        for (const EventId event : m_trace.gpu.ids()) {
            m_job.checkStop();
            if (const Nanos start = m_trace.gpu.start[event]; !isBlankStamp(start)) {
                (launchThatAgrees(event) ? borneOut : others)[m_trace.deviceOf(event)].push_back(
                    start);
            }
        }
        Table<DeviceId, std::optional<Nanos>> usual(m_trace.devices.size());
        for (const DeviceId device : usual.ids()) {
            std::vector<Nanos>& starts = (borneOut[device].empty() ? others : borneOut)[device];
            if (starts.empty()) continue;
            const auto middle = starts.begin() + std::ssize(starts) / 2;
            std::ranges::nth_element(starts, middle);
            usual[device] = *middle;
        }
        return usual;
    }

    const Trace& m_trace;
    const Job& m_job;
    CallIndex m_calls;
    Table<DeviceId, std::optional<Nanos>> m_usual;
};

void moveGpuEvent(GpuEvents& gpu, EventId event, Nanos start) {
    gpu.end[event] = start + gpu.duration(event);
    gpu.start[event] = start;
}

// A stream runs its work in the order of launch, so an event waits for those launched before it.
void placeAtLaunches(Trace& trace, LostEvents& lost, const Job& job) {
    GpuEvents& gpu = trace.gpu;
    sortRuns(lost.byLaunch, std::less{}, job);
    Table<StreamId, Nanos> freeFrom(trace.streams.size(), Nanos::min());
    for (const auto& [launch, event] : lost.byLaunch) {
        Nanos& free = freeFrom[gpu.stream[event]];
        if (lost.isLost[event]) moveGpuEvent(gpu, event, std::max(launch, free));
        free = std::max(free, gpu.end[event]);
    }
}

// Work without a launch is mostly from before the recording. There it adds no idle time, and
// hides none.
void placeBeforeTheRest(Trace& trace, const std::vector<EventId>& unlaunched) {
    GpuEvents& gpu = trace.gpu;
    Table<DeviceId, Nanos> first(trace.devices.size(), Nanos::max());
    for (const EventId event : gpu.ids()) {
        Nanos& start = first[trace.deviceOf(event)];
        if (!std::ranges::binary_search(unlaunched, event))
            start = std::min(start, gpu.start[event]);
    }
    for (auto event = unlaunched.rbegin(); event != unlaunched.rend(); ++event) {
        Nanos& start = first[trace.deviceOf(*event)];
        if (start == Nanos::max()) start = {};  // the device has no other work
        start -= gpu.duration(*event);
        moveGpuEvent(gpu, *event, start);
    }
}

Warning lostTimestampWarning(std::int64_t lost, std::int64_t unlaunched) {
    std::vector<std::string> places;
    if (lost > unlaunched) places.push_back(formatCount(lost - unlaunched) + " at the launch");
    if (unlaunched > 0)
        places.push_back(formatCount(unlaunched) + ", with no launch, before the other work");
    return {"lost-timestamp",
            fmt::format("Moved {} stamped at zero or more than a day from the rest: {}. GPU time "
                        "holds, but idle time and overlap are estimates.",
                        counted(lost, "GPU event"), join(places, "; ")),
            lost};
}

}  // namespace

Table<DeviceId, TimeRange> deviceSpans(const Trace& trace) {
    Table<DeviceId, TimeRange> spans(trace.devices.size(), {Nanos::max(), Nanos::min()});
    for (const EventId event : trace.gpu.ids()) {
        TimeRange& span = spans[trace.deviceOf(event)];
        span = {std::min(span.start, trace.gpu.start[event]),
                std::max(span.end, trace.gpu.end[event])};
    }
    return spans;
}

void placeLostTimestamps(Trace& trace, const Job& job) {
    const auto isSuspect = [](TimeRange span) {
        return span.duration() > kTooFar || isBlankStamp(span.start);
    };
    if (std::ranges::none_of(deviceSpans(trace), isSuspect)) return;

    LostEvents lost = StampJudge(trace, job).findLost();
    const std::int64_t count = std::count(lost.isLost.begin(), lost.isLost.end(), true);
    if (count == 0) return;
    placeAtLaunches(trace, lost, job);
    placeBeforeTheRest(trace, lost.unlaunched);
    trace.warnings.push_back(lostTimestampWarning(count, std::ssize(lost.unlaunched)));
}

}  // namespace roofwalk
