#include "analysis/schedule/whatif/stream_order.h"

#include <set>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// A wait looks at the streams that were used last, so that thousands of them do not cost n².
constexpr std::size_t kMostAwaitedStreams = 32;

}  // namespace

void StreamOrder::add(StreamId stream, std::uint32_t node, Nanos end) {
    std::vector<End>& ends = m_ends[stream];
    if (ends.empty() || end >= ends.back().time) ends.push_back({node, end});
    if (!m_recent.empty() && m_recent.back() == stream) return;
    std::erase(m_recent, stream);
    if (m_recent.size() == kMostAwaitedStreams) m_recent.erase(m_recent.begin());
    m_recent.push_back(stream);
}

std::uint32_t StreamOrder::lastOn(StreamId stream) const {
    return m_ends[stream].empty() ? kNoNode : m_ends[stream].back().node;
}

void StreamOrder::addFinished(std::vector<std::uint32_t>& nodes, WaitTarget target,
                              Nanos time) const {
    for (const StreamId stream : m_recent) {
        if (target.stream != kNoNumber && target.stream != m_trace.streams[stream].number) continue;
        const auto later = std::ranges::partition_point(m_ends[stream], [&](const End& end) {
            return end.node < target.launchedBefore && end.time <= time;
        });
        if (later != m_ends[stream].begin()) nodes.push_back((later - 1)->node);
    }
}

WaitTargets::WaitTargets(const Trace& trace, const HostLane& lane) : m_trace(trace) {
    if (trace.syncs.empty()) return;
    std::set<StringId> processes;
    for (const LaneEvent& one : lane.events)
        processes.insert(trace.devices[trace.deviceOf(one.event)].process);
    m_processes.assign(processes.begin(), processes.end());
}

// Merged ranks can share a correlation id.
const SyncRecord* WaitTargets::recordOf(const LaneCall& call) const {
    const std::int64_t id = m_trace.threads[call.thread].runtime.correlation[call.row];
    if (id == kNoNumber) return nullptr;
    for (auto record = std::ranges::lower_bound(m_trace.syncs, id, {}, &SyncRecord::correlation);
         record != m_trace.syncs.end() && record->correlation == id; ++record) {
        if (std::ranges::binary_search(m_processes, record->process)) return &*record;
    }
    return nullptr;
}

// With no record of which event it is, it was recorded no later than the latest.
WaitTarget WaitTargets::ofEvent(const SyncRecord* record, std::uint32_t launched) const {
    WaitTarget target{m_launchedAtLatest.value_or(launched)};
    if (!record) return target;
    target.stream = record->awaitedStream;
    if (const auto found = m_launchedAt.find(record->awaitedRecord); found != m_launchedAt.end())
        target.launchedBefore = found->second;
    return target;
}

void WaitTargets::recordEvent(const LaneCall& call, std::uint32_t launched) {
    m_launchedAtLatest = launched;
    const std::int64_t id = m_trace.threads[call.thread].runtime.correlation[call.row];
    if (!m_trace.syncs.empty() && id != kNoNumber) m_launchedAt[id] = launched;
}

void WaitTargets::makeStreamWait(const LaneCall& call, std::uint32_t launched) {
    const SyncRecord* record = recordOf(call);
    if (record && record->stream != kNoNumber) {
        m_ofStream[record->stream].push_back(ofEvent(record, launched));
    } else {
        m_ofThread[call.thread] = ofEvent(nullptr, launched);
    }
}

WaitTarget WaitTargets::ofHost(const LaneCall& call, std::uint32_t launched) const {
    const SyncRecord* record = recordOf(call);
    const StringId name = m_trace.threads[call.thread].runtime.name[call.row];
    if (contains(m_trace.strings[name], "EventSynchronize")) return ofEvent(record, launched);
    return {launched, record ? record->stream : kNoNumber};
}

std::vector<WaitTarget> WaitTargets::take(ThreadId thread, StreamId stream) {
    std::vector<WaitTarget> targets;
    if (auto waits = m_ofStream.extract(m_trace.streams[stream].number))
        targets = std::move(waits.mapped());
    if (const auto wait = m_ofThread.extract(thread)) targets.push_back(wait.mapped());
    return targets;
}

}  // namespace roofwalk
