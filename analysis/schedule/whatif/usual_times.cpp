#include "analysis/schedule/whatif/usual_times.h"

#include "analysis/base/median.h"

namespace roofwalk {
namespace {

// For a lane in which nothing is ever queued.
constexpr Nanos kAssumedGap = std::chrono::microseconds(1);

struct SeenDelays {
    std::vector<Nanos> toIdleStream;  // from launch to start
    Nanos least = Nanos::max();       // of all launches
    std::vector<Nanos> gaps;
};

SeenDelays delaysIn(const Trace& trace, const HostLane& lane) {
    SeenDelays seen;
    Table<StreamId, std::optional<Nanos>> streamEnds(trace.streams.size());
    for (const LaneEvent& one : lane.events) {
        const TimeRange range = trace.gpu.range(one.event);
        const TimeRange launch = lane.calls[one.call].range;
        const auto before = std::exchange(streamEnds[trace.gpu.stream[one.event]], range.end);
        if (one.launched != Launched::Singly) continue;
        seen.least = std::min(seen.least, range.start - launch.start);
        if (!before || range.start - *before > kQueuedGap) {
            seen.toIdleStream.push_back(range.start - launch.start);
        } else if (launch.end < *before && *before <= range.start) {
            seen.gaps.push_back(range.start - *before);
        }
    }
    return seen;
}

// Twice the lower quartile: where the launch queue is full, most calls can be held up.
std::map<StringId, Nanos> usualCallsIn(const Trace& trace, const HostLane& lane) {
    std::map<StringId, std::vector<Nanos>> durations;
    for (const LaneCall& call : std::span(lane.calls).subspan(1))
        durations[trace.threads[call.thread].runtime.name[call.row]].push_back(
            call.range.duration());
    std::map<StringId, Nanos> usual;
    for (auto& [name, times] : durations) {
        const auto quartile = times.begin() + std::ssize(times) / 4;
        std::ranges::nth_element(times, quartile);
        usual[name] = *quartile * 2;
    }
    return usual;
}

}  // namespace

UsualTimes usualTimesOf(const Trace& trace, const HostLane& lane) {
    const SeenDelays seen = delaysIn(trace, lane);
    UsualTimes usual{.gap = seen.gaps.empty() ? kAssumedGap : medianOf(seen.gaps),
                     .calls = usualCallsIn(trace, lane)};
    if (seen.toIdleStream.empty()) return usual;
    const Nanos delay = medianOf(seen.toIdleStream);
    // A long delay is the clocks' doing only if it is always the same. Otherwise it is a queue.
    const bool isSteady =
        std::ssize(seen.toIdleStream) >= kEnoughSteps && delay - seen.least < kLongestLatency;
    const Nanos shown = delay < Nanos{} || isSteady ? delay : seen.least;
    usual.latency = std::clamp(shown, Nanos{}, kLongestLatency);
    if (shown < Nanos{} || isSteady) usual.skew = shown - usual.latency;
    return usual;
}

}  // namespace roofwalk
