#pragma once

#include <span>

#include "analysis/import/kineto/raw_event.h"
#include "analysis/trace/trace_writer.h"

namespace roofwalk {

// Hands parsed events to the writer in file order, so that ids do not depend on the thread count.
// Each distinct text of arguments is turned into facts once.
class EventStore {
public:
    explicit EventStore(TraceWriter& writer) : m_writer(writer) {}

    void add(const RawEvent& event);

private:
    ThreadId threadOf(const RawEvent& event) { return m_writer.thread(event.pid, event.tid); }
    StreamId streamOf(const RawEvent& event);
    OpFactsId opFactsOf(const RawEvent& event);
    LaunchSpan launchSpanOf(const RawEvent& event, StringId name);

    TraceWriter& m_writer;
    StringPool m_arguments;
    Memo<1, OpFactsId> m_opFacts;
    Memo<2, LaunchFactsId> m_launchFacts;
};

}  // namespace roofwalk
