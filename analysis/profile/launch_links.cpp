#include "analysis/profile/launch_links.h"

#include <tuple>

#include "analysis/trace/call_index.h"
#include "analysis/trace/rank_label.h"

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

// Intel records a launch twice under one id: in the runtime, and inside that in the driver.
bool repeatsCall(const RuntimeCalls& calls, std::size_t inner, std::size_t outer) {
    return outer < inner && calls.correlation[inner] == calls.correlation[outer] &&
           calls.start[inner] < calls.end[outer] && calls.end[inner] <= calls.end[outer];
}

// Finds the calls that can have launched a GPU event.
class LaunchCandidates {
public:
    LaunchCandidates(const Trace& trace, const RuntimeRoles& roles, const Job& job)
        : m_trace(trace), m_roles(roles), m_calls(trace, job) {
        StringPool labels;
        for (const Thread& thread : trace.threads)
            m_rankOfThread.add(labels.intern(rankLabelOf(trace.strings[thread.process])));
        for (const Device& device : trace.devices)
            m_rankOfDevice.add(labels.intern(rankLabelOf(trace.strings[device.process])));
    }

    // Valid until the next question.
    std::span<const CorrelatedCall> of(EventId event) {
        m_found.clear();
        for (const CorrelatedCall& call : m_calls.withId(m_trace.gpu.correlation[event])) {
            if (m_rankOfThread[call.thread] != m_rankOfDevice[m_trace.deviceOf(event)]) continue;
            if (m_found.empty() || !repeatsLaunch(call, m_found.back())) m_found.push_back(call);
        }
        return m_found;
    }

    bool isLaunch(const CorrelatedCall& call) const {
        return startsGpuWork(m_roles[m_trace.threads[call.thread].runtime.name[call.row]]);
    }

private:
    bool repeatsLaunch(const CorrelatedCall& call, const CorrelatedCall& earlier) const {
        return call.thread == earlier.thread && isLaunch(earlier) &&
               repeatsCall(m_trace.threads[call.thread].runtime, call.row, earlier.row);
    }

    const Trace& m_trace;
    const RuntimeRoles& m_roles;
    CallIndex m_calls;
    Table<ThreadId, StringId> m_rankOfThread;  // all alike, unless the file labels merged ranks
    Table<DeviceId, StringId> m_rankOfDevice;
    std::vector<CorrelatedCall> m_found;
};

}  // namespace

LaunchLinks linkLaunches(const Trace& trace, const RuntimeRoles& roles, const Job& job) {
    LaunchCandidates calls(trace, roles, job);
    const auto isLaunch = [&](const CorrelatedCall& call) { return calls.isLaunch(call); };
    LaunchLinks result{.links = Table<EventId, EventLinks>(trace.gpu.size())};
    for (const EventId event : trace.gpu.ids()) {
        job.checkStop();
        const std::span<const CorrelatedCall> candidates = calls.of(event);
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
        std::size_t lastLaunch = calls.size();
        for (std::size_t row = 0; row < calls.size(); ++row) {
            const RuntimeRole role = profile.roles[calls.name[row]];
            if (role != RuntimeRole::KernelLaunch && role != RuntimeRole::GraphLaunch) continue;
            if (repeatsCall(calls, row, lastLaunch)) continue;
            lastLaunch = row;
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
