#include "analysis/trace/trace_writer.h"

#include "analysis/base/error.h"
#include "analysis/base/scan.h"
#include "analysis/trace/lost_timestamps.h"
#include "analysis/trace/sort_columns.h"

namespace roofwalk {
namespace {

// A column grows fourfold. Room that is not yet used takes no memory, whereas each move takes time,
// and leaves a block behind that the allocator keeps.
template <typename Value>
void appendTo(std::vector<Value>& column, Value value) {
    if (column.size() == column.capacity()) column.reserve(column.size() * 4);
    column.push_back(value);
}

}  // namespace

void TraceWriter::appendSpan(Spans& spans, StringId name, TimeRange range) {
    m_time.add(range.duration());
    appendTo(spans.start, range.start);
    appendTo(spans.end, range.end);
    appendTo(spans.name, name);
}

ThreadId TraceWriter::thread(std::string_view process, std::string_view tid) {
    // A thread's events nearly always come together.
    if (m_lastThread != kNone<ThreadId>) {
        const Thread& last = m_trace.threads[m_lastThread];
        if (scan::equal(m_trace.strings[last.tid], tid) &&
            scan::equal(m_trace.strings[last.process], process))
            return m_lastThread;
    }
    const StringId processId = intern(process);
    const StringId tidId = intern(tid);
    const auto addThread = [&] {
        return m_trace.threads.add({.process = processId, .tid = tidId});
    };
    return m_lastThread = m_threads.get(addThread, processId, tidId);
}

StreamId TraceWriter::stream(std::string_view process, std::int64_t device, std::int64_t stream) {
    const StringId processId = intern(process);
    const auto addDevice = [&] { return m_trace.devices.add({processId, device}); };
    const DeviceId deviceId = m_devices.get(addDevice, processId, device);
    return m_streams.get([&] { return m_trace.streams.add({deviceId, stream}); }, deviceId, stream);
}

void TraceWriter::nameThread(std::string_view process, std::string_view tid, StringId name) {
    const StringId processId = intern(process);
    m_threadNames[{processId, intern(tid)}] = name;
}

void TraceWriter::addFrame(ThreadId thread, StringId name, TimeRange range) {
    appendSpan(m_trace.threads[thread].frames, name, range);
}

void TraceWriter::addAnnotation(ThreadId thread, StringId name, TimeRange range, OpFactsId facts) {
    Annotations& annotations = m_trace.threads[thread].annotations;
    appendSpan(annotations, name, range);
    annotations.facts.push_back(facts);
}

void TraceWriter::addOp(ThreadId thread, const OpSpan& op) {
    Ops& ops = m_trace.threads[thread].ops;
    appendSpan(ops, op.name, op.range);
    appendTo(ops.facts, op.facts);
    appendTo(ops.sequence, op.sequence);
    ops.isBackward.push_back(op.isBackward);
    appendTo(ops.externalId, op.externalId);
}

void TraceWriter::addRuntimeCall(ThreadId thread, const LaunchSpan& call) {
    RuntimeCalls& calls = m_trace.threads[thread].runtime;
    appendSpan(calls, call.name, call.range);
    appendTo(calls.facts, call.facts);
    appendTo(calls.externalId, call.externalId);
    appendTo(calls.correlation, call.correlation);
}

void TraceWriter::addGpuEvent(StreamId stream, GpuEventKind kind, const LaunchSpan& event) {
    m_time.add(event.range.duration());
    GpuEvents& gpu = m_trace.gpu;
    appendTo(gpu.start, event.range.start);
    appendTo(gpu.end, event.range.end);
    appendTo(gpu.name, event.name);
    appendTo(gpu.facts, event.facts);
    appendTo(gpu.kind, kind);
    appendTo(gpu.stream, stream);
    appendTo(gpu.externalId, event.externalId);
    appendTo(gpu.correlation, event.correlation);
}

void TraceWriter::addMemoryEvent(std::string_view process, std::string_view tid,
                                 const MemoryEvent& event) {
    constexpr Bytes kLargest = Bytes{1} << 46;     // 70 TB
    constexpr Bytes kMostSummed = Bytes{1} << 60;  // so that sums of a few sums fit in 64 bits
    if (event.bytes > kLargest || event.bytes < -kLargest || m_memoryBytes > kMostSummed)
        return ignore(intern("memory event of impossible size"));
    m_memoryBytes += std::abs(event.bytes);
    const auto ifPossible = [](Bytes total) { return total <= kLargest ? total : kNoNumber; };

    const StringId processId = intern(process);
    const auto addPool = [&] { return m_trace.pools.add({processId, event.device}); };
    MemoryPool& pool = m_trace.pools[m_pools.get(addPool, processId, event.device.has_value(),
                                                 event.device.value_or(0))];
    const MemoryFacts facts{event.bytes, ifPossible(event.reserved), intern(tid), event.hasFailed};
    appendTo(pool.time, event.time);
    appendTo(pool.facts, m_memoryFacts.get([&] { return m_trace.memoryFacts.add(facts); },
                                           facts.bytes, facts.bytes >> 32, facts.reserved,
                                           facts.reserved >> 32, facts.tid, facts.hasFailed));
    appendTo(pool.allocated, ifPossible(event.allocated));
    appendTo(pool.address, event.address);
}

Trace TraceWriter::finish(const Job& job) {
    for (Thread& thread : m_trace.threads)
        thread.name = m_threadNames[{thread.process, thread.tid}];
    for (const auto& [kind, count] : m_ignored)
        m_trace.ignored.emplace(m_trace.strings[kind], count);
    requireTimesToAddUp();
    placeLostTimestamps(m_trace, job);
    // Idle time is summed as well, over all devices.
    for (const TimeRange span : deviceSpans(m_trace)) m_time.add(span.duration());
    requireTimesToAddUp();
    sortColumns(m_trace, job);
    return std::move(m_trace);
}

void TraceWriter::requireTimesToAddUp() const {
    if (m_time.isTooLong()) throw Unreadable(TimeTotal::refusal());
}

}  // namespace roofwalk
