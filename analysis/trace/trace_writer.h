#pragma once

#include "analysis/base/job.h"
#include "analysis/base/time_total.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// Rows to add. Names come from TraceWriter::intern, and facts from TraceWriter::add.
struct OpSpan {
    StringId name{};
    TimeRange range;
    OpFactsId facts{};
    std::int64_t sequence = kNoNumber;
    bool isBackward = false;
    std::int64_t externalId = kNoNumber;
};

// A GPU event is linked to the runtime call that has its correlation id.
struct LaunchSpan {
    StringId name{};
    TimeRange range;
    LaunchFactsId facts{};
    std::int64_t correlation = kNoNumber;
    std::int64_t externalId = kNoNumber;
};

// An allocation, or with bytes below 0 a release. The totals are those after it.
struct MemoryEvent {
    Nanos time{};
    std::optional<std::int64_t> device;  // none for the host's memory
    Bytes bytes = 0;
    std::int64_t address = kNoNumber;
    Bytes allocated = kNoNumber;
    Bytes reserved = kNoNumber;
    bool hasFailed = false;
};

// How an importer fills a Trace. Events may come in any order, and ids follow the order in which
// things are first named.
class TraceWriter {
public:
    StringId intern(std::string_view text) { return m_trace.strings.intern(text); }
    StringId intern(std::string_view text, std::uint64_t hash) {
        return m_trace.strings.intern(text, hash);
    }
    OpFactsId add(OpFacts facts) { return m_trace.opFacts.add(std::move(facts)); }
    LaunchFactsId add(LaunchFacts facts) { return m_trace.launchFacts.add(std::move(facts)); }

    ThreadId thread(std::string_view process, std::string_view tid);
    StreamId stream(std::string_view process, std::int64_t device, std::int64_t stream);
    // The latest name holds. A thread with no events is left out, named or not.
    void nameThread(std::string_view process, std::string_view tid, StringId name);

    void addFrame(ThreadId thread, StringId name, TimeRange range);
    void addAnnotation(ThreadId thread, StringId name, TimeRange range, OpFactsId facts = {});
    void addOp(ThreadId thread, const OpSpan& op);
    void addRuntimeCall(ThreadId thread, const LaunchSpan& call);
    void addGpuEvent(StreamId stream, GpuEventKind kind, const LaunchSpan& event);
    // Those of one time must come in the order in which they happened. A size that no machine
    // has counts as lost.
    void addMemoryEvent(std::string_view process, std::string_view tid, const MemoryEvent& event);
    void addSync(const SyncRecord& sync) { m_trace.syncs.push_back(sync); }
    void addProfilerWork(TimeRange range) { m_trace.profilerWork.push_back(range); }
    void addModuleLoad(TimeRange range) { m_trace.moduleLoads.push_back(range); }
    // Counts an event of a kind that nothing uses.
    void ignore(StringId kind) { ++m_ignored[kind]; }

    // For what describes the whole run: its devices, rank and warnings.
    Trace& header() { return m_trace; }
    bool empty() const { return m_trace.threads.empty() && m_trace.gpu.size() == 0; }

    // Places GPU events that lost their timestamp, sorts the columns and sets the extent. Throws
    // Unreadable if the times are too long to add up.
    Trace finish(const Job& job);

private:
    void appendSpan(Spans& spans, StringId name, TimeRange range);
    void requireTimesToAddUp() const;

    Trace m_trace;
    TimeTotal m_time;
    Memo<2, ThreadId> m_threads;
    Memo<2, DeviceId> m_devices;
    Memo<2, StreamId> m_streams;
    ThreadId m_lastThread = kNone<ThreadId>;
    std::map<std::pair<StringId, StringId>, StringId> m_threadNames;  // by process and tid
    std::map<StringId, std::int64_t> m_ignored;
    Memo<3, PoolId> m_pools;
    Memo<6, MemoryFactsId> m_memoryFacts;
    Bytes m_memoryBytes = 0;  // of all events together
};

}  // namespace roofwalk
