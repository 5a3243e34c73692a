#include "analysis/profile/host_run.h"

#include <algorithm>
#include <map>

#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

HostRun runOfProcess(const Trace& trace, StringId process, TimeRange range) {
    HostRun run{range};
    for (const ThreadId id : trace.threads.ids()) {
        if (trace.threads[id].process == process) run.threads.push_back(id);
    }
    return run;
}

// The first row that starts in `range`, and the one after the last.
std::pair<std::ptrdiff_t, std::ptrdiff_t> rowsStartingIn(const Spans& spans, TimeRange range) {
    return {std::ranges::lower_bound(spans.start, range.start) - spans.start.begin(),
            std::ranges::lower_bound(spans.start, range.end) - spans.start.begin()};
}

using EventsByLaunch = Table<ThreadId, std::vector<EventId>>;

EventsByLaunch eventsByLaunch(const Profile& profile) {
    EventsByLaunch events(profile.trace.threads.size());
    for (const EventId event : profile.callEvents) {
        const ThreadId thread = profile.links[event].thread;
        if (thread != kNone<ThreadId>) events[thread].push_back(event);
    }
    for (std::vector<EventId>& ofThread : events)
        std::ranges::stable_sort(ofThread, {}, [&](EventId e) { return profile.links[e].launch; });
    return events;
}

std::map<StreamId, AnnotationWork> workByStream(const Profile& profile,
                                                const EventsByLaunch& events, HostSpan annotation) {
    const GpuEvents& gpu = profile.trace.gpu;
    const HostRun run = runOfSpan(profile, annotation);
    const auto rowOf = [&](EventId event) -> std::ptrdiff_t { return profile.links[event].launch; };
    std::map<StreamId, AnnotationWork> streams;
    for (const ThreadId thread : run.threads) {
        const auto [first, end] = rowsStartingIn(profile.trace.threads[thread].runtime, run.range);
        for (const EventId event :
             std::span(std::ranges::lower_bound(events[thread], first, {}, rowOf),
                       std::ranges::lower_bound(events[thread], end, {}, rowOf))) {
            const AnnotationWork fresh{annotation, gpu.stream[event], gpu.range(event)};
            AnnotationWork& work = streams.try_emplace(fresh.stream, fresh).first->second;
            work.onGpu = hull(work.onGpu, fresh.onGpu);
            work.time += gpu.duration(event);
            ++work.events;
        }
    }
    return streams;
}

}  // namespace

const Spans& spansOf(const Thread& thread, SpanKind kind) {
    const std::array<const Spans*, kSpanKinds.size()> all{&thread.frames, &thread.annotations,
                                                          &thread.ops, &thread.runtime};
    return *all[indexOf(kind)];
}

TimeRange rangeOfSpan(const Trace& trace, HostSpan span) {
    return spansOf(trace.threads[span.thread], span.kind).range(span.row);
}

std::string_view nameOfSpan(const Trace& trace, HostSpan span) {
    return trace.strings[spansOf(trace.threads[span.thread], span.kind).name[span.row]];
}

std::vector<HostSpan> runsNamed(const Trace& trace, std::string_view name) {
    std::size_t wanted = 0;
    while (wanted < trace.strings.size() && trace.strings[static_cast<StringId>(wanted)] != name)
        ++wanted;
    std::vector<HostSpan> runs;
    for (const ThreadId thread : trace.threads.ids()) {
        for (const SpanKind kind : kSpanKinds) {
            const std::vector<StringId>& names = spansOf(trace.threads[thread], kind).name;
            for (std::uint32_t row = 0; row < names.size(); ++row) {
                if (indexOf(names[row]) == wanted) runs.push_back({thread, kind, row});
            }
        }
    }
    std::ranges::stable_sort(runs, {}, [&](HostSpan run) { return rangeOfSpan(trace, run).start; });
    return runs;
}

HostRun runOfSpan(const Profile& profile, HostSpan span) {
    const Trace& trace = profile.trace;
    const TimeRange range = rangeOfSpan(trace, span);
    if (span.kind == SpanKind::Annotation && stepNumber(nameOfSpan(trace, span)))
        return runOfProcess(trace, trace.threads[span.thread].process, range);
    HostRun run{range};
    for (const ThreadId id : trace.threads.ids()) {
        if (id == span.thread || profile.waitingThread[id] == span.thread)
            run.threads.push_back(id);
    }
    return run;
}

HostRun runOfStep(const Profile& profile, const Step& step) {
    return runOfProcess(profile.trace, step.process, step.range);
}

LaunchedWork::LaunchedWork(const Profile& profile, std::span<const HostRun> runs)
    : m_rows(profile.trace.threads.size()) {
    const SpanKind kind = profile.supports(Capability::GpuWork) ? SpanKind::Runtime : SpanKind::Op;
    for (const HostRun& run : runs) {
        for (const ThreadId thread : run.threads) {
            const Spans& spans = spansOf(profile.trace.threads[thread], kind);
            const auto [first, end] = rowsStartingIn(spans, run.range);
            std::vector<bool>& rows = m_rows[thread];
            rows.resize(spans.size());
            std::fill(rows.begin() + first, rows.begin() + end, true);
        }
    }
}

std::vector<AnnotationWork> annotationWork(const Profile& profile, const Job& job) {
    const Trace& trace = profile.trace;
    std::optional<EventsByLaunch> events;  // many traces need none
    std::vector<AnnotationWork> all;
    for (const ThreadId thread : trace.threads.ids()) {
        for (std::uint32_t row = 0; row < trace.threads[thread].annotations.size(); ++row) {
            job.checkStop();
            const HostSpan annotation{thread, SpanKind::Annotation, row};
            if (stepNumber(nameOfSpan(trace, annotation))) continue;
            if (!events) events = eventsByLaunch(profile);
            for (const auto& [stream, work] : workByStream(profile, *events, annotation))
                all.push_back(work);
        }
    }
    return all;
}

}  // namespace roofwalk
