#include "analysis/trace/trace_writer.h"

#include "analysis/base/error.h"
#include "analysis/trace/lost_timestamps.h"
#include "analysis/trace/sort_columns.h"

namespace roofwalk {

void TraceWriter::appendSpan(Spans& spans, StringId name, TimeRange range) {
    m_time.add(range.duration());
    spans.start.push_back(range.start);
    spans.end.push_back(range.end);
    spans.name.push_back(name);
}

ThreadId TraceWriter::thread(std::string_view process, std::string_view tid) {
    // A thread's events nearly always come together.
    if (m_lastThread != kNone<ThreadId>) {
        const Thread& last = m_trace.threads[m_lastThread];
        if (m_trace.strings[last.tid] == tid && m_trace.strings[last.process] == process)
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
    ops.facts.push_back(op.facts);
    ops.sequence.push_back(op.sequence);
    ops.isBackward.push_back(op.isBackward);
    ops.externalId.push_back(op.externalId);
}

void TraceWriter::addRuntimeCall(ThreadId thread, const LaunchSpan& call) {
    RuntimeCalls& calls = m_trace.threads[thread].runtime;
    appendSpan(calls, call.name, call.range);
    calls.facts.push_back(call.facts);
    calls.externalId.push_back(call.externalId);
    calls.correlation.push_back(call.correlation);
}

void TraceWriter::addGpuEvent(StreamId stream, GpuEventKind kind, const LaunchSpan& event) {
    m_time.add(event.range.duration());
    GpuEvents& gpu = m_trace.gpu;
    gpu.start.push_back(event.range.start);
    gpu.end.push_back(event.range.end);
    gpu.name.push_back(event.name);
    gpu.facts.push_back(event.facts);
    gpu.kind.push_back(kind);
    gpu.stream.push_back(stream);
    gpu.externalId.push_back(event.externalId);
    gpu.correlation.push_back(event.correlation);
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
