#include "analysis/profile/launch_links.h"

#include <tuple>

#include "analysis/trace/call_index.h"

namespace roofwalk {
namespace {

// Best is a real launch, with the event's external id, made shortly before the event started.
const CorrelatedCall& likeliestLaunch(const Trace& trace, const RuntimeRoles& roles, EventId event,
                                      std::span<const CorrelatedCall> candidates) {
    return *std::ranges::max_element(candidates, {}, [&](const CorrelatedCall& call) {
        const RuntimeCalls& calls = trace.threads[call.thread].runtime;
        const Nanos delay = trace.gpu.start[event] - calls.start[call.row];
        return std::tuple(startsGpuWork(roles[calls.name[call.row]]),
                          calls.externalId[call.row] == trace.gpu.externalId[event],
                          delay >= Nanos{}, -std::chrono::abs(delay));
    });
}

}  // namespace

LaunchLinks linkLaunches(const Trace& trace, const RuntimeRoles& roles, const Job& job) {
    const CallIndex calls(trace, job);
    const auto isLaunch = [&](const CorrelatedCall& call) {
        return startsGpuWork(roles[trace.threads[call.thread].runtime.name[call.row]]);
    };
    LaunchLinks result{.links = Table<EventId, EventLinks>(trace.gpu.size())};
    for (const EventId event : trace.gpu.ids()) {
        job.checkStop();
        const std::span<const CorrelatedCall> candidates =
            calls.withId(trace.gpu.correlation[event]);
        if (candidates.empty()) continue;
        const CorrelatedCall& launch = likeliestLaunch(trace, roles, event, candidates);
        if (std::ranges::count_if(candidates, isLaunch) > 1) ++result.ambiguous;
        result.links[event] = {.thread = launch.thread, .launch = launch.row};
    }
    return result;
}

LaunchCount countLaunches(const Profile& profile, std::optional<TimeRange> during) {
    const Trace& trace = profile.trace;
    Table<ThreadId, std::vector<bool>> ran;
    for (const Thread& thread : trace.threads) ran.emplace_back(thread.runtime.size());
    for (const EventLinks& links : profile.links) {
        if (links.thread != kNone<ThreadId>) ran[links.thread][links.launch] = true;
    }
    const std::vector<CaptureWindow> captures = captureWindows(trace, profile.roles);
    LaunchCount count;
    for (const ThreadId id : trace.threads.ids()) {
        const RuntimeCalls& calls = trace.threads[id].runtime;
        for (std::size_t row = 0; row < calls.size(); ++row) {
            const RuntimeRole role = profile.roles[calls.name[row]];
            if (role != RuntimeRole::KernelLaunch && role != RuntimeRole::GraphLaunch) continue;
            if (during && !during->contains(calls.start[row])) continue;
            const auto capturesIt = [&](const CaptureWindow& window) {
                return window.process == trace.threads[id].process &&
                       window.range.contains(calls.start[row]);
            };
            count.ran += ran[id][row];
            count.lost += !ran[id][row] && std::ranges::none_of(captures, capturesIt);
        }
    }
    return count;
}

}  // namespace roofwalk
