#include "analysis/import/kineto/event_store.h"

#include <map>

#include "analysis/base/text.h"
#include "analysis/import/stream/defects.h"
#include "analysis/trace/lost_timestamps.h"
#include "analysis/trace/sort_columns.h"

namespace roofwalk {
namespace {

// GPU rows are labelled "7" or "stream 7".
std::int64_t numberInLabel(std::string_view label) {
    label = trim(label);
    return parseInteger(label.substr(label.rfind(' ') + 1)).value_or(0);
}

}  // namespace

Thread& EventStore::threadOf(const RawEvent& event) {
    StringPool& strings = m_trace.strings;
    if (m_lastThread != kNone<ThreadId>) {
        Thread& last = m_trace.threads[m_lastThread];
        if (strings[last.tid] == event.tid && strings[last.process] == event.pid) return last;
    }
    const StringId process = strings.intern(event.pid);
    const StringId tid = strings.intern(event.tid);
    m_lastThread = m_threads.get(
        [&] { return m_trace.threads.add({.process = process, .tid = tid}); }, process, tid);
    return m_trace.threads[m_lastThread];
}

StreamId EventStore::streamOf(const RawEvent& event) {
    const StringId process = m_trace.strings.intern(event.pid);
    const std::int64_t number = event.device == kNoNumber ? numberInLabel(event.pid) : event.device;
    const std::int64_t stream = event.stream == kNoNumber ? numberInLabel(event.tid) : event.stream;
    const DeviceId device = m_devices.get(
        [&] {
            return m_trace.devices.add({process, number});
        },
        process, number);
    return m_streams.get([&] { return m_trace.streams.add({device, stream}); }, device, stream);
}

void EventStore::addSpan(Spans& spans, const RawEvent& event) {
    spans.start.push_back(event.range.start);
    spans.end.push_back(event.range.end);
    spans.name.push_back(intern(event.name));
}

void EventStore::addGpuEvent(const RawEvent& event, GpuEventKind kind) {
    GpuEvents& gpu = m_trace.gpu;
    gpu.start.push_back(event.range.start);
    gpu.end.push_back(event.range.end);
    gpu.name.push_back(intern(event.name));
    gpu.args.push_back(intern(event.args));
    gpu.kind.push_back(kind);
    gpu.stream.push_back(streamOf(event));
    gpu.externalId.push_back(event.externalId);
    gpu.correlation.push_back(event.correlation);
}

void EventStore::add(std::span<const RawEvent> events) {
    for (const RawEvent& event : events) {
        m_time.add(event.range.duration());
        switch (event.kind) {
        case RawKind::Frame: addSpan(threadOf(event).frames, event); break;
        case RawKind::Annotation: {
            Annotations& annotations = threadOf(event).annotations;
            addSpan(annotations, event);
            annotations.args.push_back(intern(event.args));
            break;
        }
        case RawKind::Op: {
            Ops& ops = threadOf(event).ops;
            addSpan(ops, event);
            ops.args.push_back(intern(event.args));
            ops.sequence.push_back(event.sequence);
            ops.isBackward.push_back(event.isBackward);
            break;
        }
        case RawKind::Runtime: {
            RuntimeCalls& calls = threadOf(event).runtime;
            addSpan(calls, event);
            calls.args.push_back(intern(event.args));
            calls.externalId.push_back(event.externalId);
            calls.correlation.push_back(event.correlation);
            break;
        }
        case RawKind::Kernel: addGpuEvent(event, GpuEventKind::Kernel); break;
        case RawKind::Memcpy: addGpuEvent(event, GpuEventKind::Memcpy); break;
        case RawKind::Memset: addGpuEvent(event, GpuEventKind::Memset); break;
        case RawKind::ThreadName:
            m_threadNames.push_back({m_trace.strings.intern(event.pid),
                                     m_trace.strings.intern(event.tid), intern(event.name)});
            break;
        case RawKind::Ignored: break;
        }
    }
}

void EventStore::finish(const Job& job) {
    // A thread can be named twice, and the later name is the specific one.
    std::map<std::pair<StringId, StringId>, StringId> names;
    for (const ThreadName& entry : m_threadNames) names[{entry.process, entry.tid}] = entry.name;
    for (Thread& thread : m_trace.threads) thread.name = names[{thread.process, thread.tid}];

    requireTimesToAddUp();
    placeLostTimestamps(m_trace, job);
    // Idle time is summed as well, over all devices.
    for (const TimeRange span : deviceSpans(m_trace)) m_time.add(span.duration());
    requireTimesToAddUp();
    sortColumns(m_trace, job);
}

void EventStore::requireTimesToAddUp() const {
    if (m_time.isTooLong()) throw Unreadable(TimeTotal::refusal());
}

}  // namespace roofwalk
