#include "analysis/import/kineto/event_store.h"

#include "analysis/base/text.h"
#include "analysis/import/kineto/arguments.h"

namespace roofwalk {
namespace {

// GPU rows are labelled "7" or "stream 7".
std::int64_t numberInLabel(std::string_view label) {
    label = trim(label);
    return parseInteger(label.substr(label.rfind(' ') + 1)).value_or(0);
}

}  // namespace

StreamId EventStore::streamOf(const RawEvent& event) {
    return m_writer.stream(event.pid,
                           event.device == kNoNumber ? numberInLabel(event.pid) : event.device,
                           event.stream == kNoNumber ? numberInLabel(event.tid) : event.stream);
}

OpFactsId EventStore::opFactsOf(const RawEvent& event) {
    if (event.args.text.empty()) return {};
    return m_opFacts.get([&] { return m_writer.add(parseOpFacts(event.args.text)); },
                         m_arguments.intern(event.args.text, event.args.hash));
}

LaunchSpan EventStore::launchSpanOf(const RawEvent& event, StringId name) {
    const auto parse = [&] {
        return m_writer.add(parseLaunchFacts(event.name.text, event.args.text));
    };
    const LaunchFactsId facts =
        m_launchFacts.get(parse, name, m_arguments.intern(event.args.text, event.args.hash));
    return {name, event.range, facts, event.correlation, event.externalId};
}

void EventStore::add(const RawEvent& event) {
    const StringId name = m_writer.intern(event.name.text, event.name.hash);
    const auto addGpuEvent = [&](GpuEventKind kind) {
        m_writer.addGpuEvent(streamOf(event), kind, launchSpanOf(event, name));
    };
    switch (event.kind) {
    case RawKind::Frame: return m_writer.addFrame(threadOf(event), name, event.range);
    case RawKind::Annotation:
        return m_writer.addAnnotation(threadOf(event), name, event.range, opFactsOf(event));
    case RawKind::Op:
        return m_writer.addOp(threadOf(event), {name, event.range, opFactsOf(event), event.sequence,
                                                event.isBackward, event.externalId});
    case RawKind::Runtime:
        return m_writer.addRuntimeCall(threadOf(event), launchSpanOf(event, name));
    case RawKind::Kernel: return addGpuEvent(GpuEventKind::Kernel);
    case RawKind::Memcpy: return addGpuEvent(GpuEventKind::Memcpy);
    case RawKind::Memset: return addGpuEvent(GpuEventKind::Memset);
    case RawKind::Sync:
        return m_writer.addSync({event.correlation, m_writer.intern(event.pid), event.stream,
                                 event.awaitedStream, event.awaitedRecord});
    case RawKind::ProfilerWork: return m_writer.addProfilerWork(event.range);
    case RawKind::ModuleLoad: return m_writer.addModuleLoad(event.range);
    case RawKind::Memory: return m_writer.addMemoryEvent(event.pid, event.tid, *event.memory);
    case RawKind::ThreadName: return m_writer.nameThread(event.pid, event.tid, name);
    case RawKind::Ignored: return m_writer.ignore(name);
    }
}

}  // namespace roofwalk
