#pragma once

#include "analysis/base/job.h"
#include "analysis/profile/profile.h"

// One run of an annotation, a frame or an op, and the GPU work that it launched. Work belongs to
// what launched it, whenever it ran, and an autograd thread launches for the thread that waits.
namespace roofwalk {

enum class SpanKind : std::uint8_t { Frame, Annotation, Op, Runtime };
inline constexpr std::array kSpanKinds{SpanKind::Frame, SpanKind::Annotation, SpanKind::Op,
                                       SpanKind::Runtime};
const Spans& spansOf(const Thread& thread, SpanKind kind);

// One row of a thread's columns.
struct HostSpan {
    ThreadId thread{};
    SpanKind kind = SpanKind::Annotation;
    std::uint32_t row = 0;

    bool operator==(const HostSpan&) const = default;
};
TimeRange rangeOfSpan(const Trace& trace, HostSpan span);
std::string_view nameOfSpan(const Trace& trace, HostSpan span);

// The spans with this name, by start.
std::vector<HostSpan> runsNamed(const Trace& trace, std::string_view name);

// A stretch of the host's time, and the threads whose launches then belong to it.
struct HostRun {
    TimeRange range;
    std::vector<ThreadId> threads;

    bool operator==(const HostRun&) const = default;
};
// A step, like its "ProfilerStep#N", holds every thread of its process.
HostRun runOfSpan(const Profile& profile, HostSpan span);
HostRun runOfStep(const Profile& profile, const Step& step);

// Tells the work that some runs launched.
class LaunchedWork {
public:
    LaunchedWork(const Profile& profile, std::span<const HostRun> runs);

    bool holds(const EventLinks& event) const {
        return event.thread != kNone<ThreadId> && holdsRow(event.thread, event.launch);
    }
    // Of a trace with no GPU work, where a call is an op.
    bool holds(const Call& call) const { return holdsRow(call.thread, call.op); }

private:
    bool holdsRow(ThreadId thread, std::uint32_t row) const {
        return !m_rows[thread].empty() && m_rows[thread][row];
    }

    Table<ThreadId, std::vector<bool>> m_rows;  // of runtime calls, or of those ops
};

// What one run of an annotation launched on one stream.
struct AnnotationWork {
    HostSpan annotation;
    StreamId stream{};
    TimeRange onGpu;  // from its first event's start to its last one's end, gaps included
    Nanos time{};     // GPU time
    std::int64_t events = 0;
};
// By thread, row and stream. Steps, and runs that launched nothing, are left out.
std::vector<AnnotationWork> annotationWork(const Profile& profile, const Job& job = {});

}  // namespace roofwalk
