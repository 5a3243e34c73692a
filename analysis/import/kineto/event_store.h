#pragma once

#include <span>

#include "analysis/base/job.h"
#include "analysis/base/time_total.h"
#include "analysis/import/kineto/raw_event.h"

namespace roofwalk {

// Fills a Trace's columns. Ids follow file order, so they do not depend on the thread count.
class EventStore {
public:
    explicit EventStore(Trace& trace) : m_trace(trace) {}

    void add(std::span<const RawEvent> events);
    bool empty() const { return m_trace.threads.empty() && m_trace.gpu.size() == 0; }

    // Sorts the columns, names the threads and sets the extent. Throws Unreadable if the times are
    // too long to add up.
    void finish(const Job& job);

private:
    StringId intern(const HashedText& text) { return m_trace.strings.intern(text.text, text.hash); }
    Thread& threadOf(const RawEvent& event);
    StreamId streamOf(const RawEvent& event);
    void addSpan(Spans& spans, const RawEvent& event);
    void addGpuEvent(const RawEvent& event, GpuEventKind kind);
    void requireTimesToAddUp() const;

    struct ThreadName {
        StringId process;
        StringId tid;
        StringId name;
    };

    Trace& m_trace;
    Memo<2, ThreadId> m_threads;
    Memo<2, DeviceId> m_devices;
    Memo<2, StreamId> m_streams;
    TimeTotal m_time;
    ThreadId m_lastThread = kNone<ThreadId>;
    std::vector<ThreadName> m_threadNames;
};

}  // namespace roofwalk
