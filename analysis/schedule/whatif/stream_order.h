#pragma once

#include <map>

#include "analysis/schedule/whatif/step_graph.h"

// What a wait can have been waiting for.
namespace roofwalk {

// The work that a wait names, as far as the trace tells.
struct WaitTarget {
    std::uint32_t launchedBefore = 0;  // a GPU node
    std::int64_t stream = kNoNumber;   // its number, or any
};

// The GPU nodes so far, stream by stream, with their recorded ends.
class StreamOrder {
public:
    explicit StreamOrder(const Trace& trace) : m_trace(trace), m_ends(trace.streams.size()) {}

    void add(StreamId stream, std::uint32_t node, Nanos end);
    // The last of the stream's nodes to end, or kNoNode.
    std::uint32_t lastOn(StreamId stream) const;
    // Appends each stream's last node that fits the target and had ended by `time`. Work that ended
    // later was not waited for, whatever the trace says.
    void addFinished(std::vector<std::uint32_t>& nodes, WaitTarget target, Nanos time) const;

private:
    struct End {
        std::uint32_t node = 0;
        Nanos time{};
    };

    const Trace& m_trace;
    Table<StreamId, std::vector<End>> m_ends;  // rising in both fields
    std::vector<StreamId> m_recent;            // the latest last
};

// Follows the calls that record events and wait for them, to say what each wait's target is.
class WaitTargets {
public:
    WaitTargets(const Trace& trace, const HostLane& lane);

    // `launched` is how many GPU nodes there are so far.
    void recordEvent(const LaneCall& call, std::uint32_t launched);
    void makeStreamWait(const LaneCall& call, std::uint32_t launched);
    WaitTarget ofHost(const LaneCall& call, std::uint32_t launched) const;
    // What the next work on this stream, from this thread, has been told to wait for.
    std::vector<WaitTarget> take(ThreadId thread, StreamId stream);

private:
    const SyncRecord* recordOf(const LaneCall& call) const;
    WaitTarget ofEvent(const SyncRecord* record, std::uint32_t launched) const;

    const Trace& m_trace;
    std::vector<StringId> m_processes;                   // of the lane's devices
    std::map<std::int64_t, std::uint32_t> m_launchedAt;  // by a RecordEvent's correlation id
    std::optional<std::uint32_t> m_launchedAtLatest;     // RecordEvent
    std::map<std::int64_t, std::vector<WaitTarget>> m_ofStream;  // by number
    std::map<ThreadId, WaitTarget> m_ofThread;                   // where the stream is not recorded
};

}  // namespace roofwalk
