#include "analysis/profile/stack_walker.h"

#include <algorithm>
#include <tuple>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// With whole microseconds, a span can end at the instant that the next one's work starts.
bool reaches(Nanos spanEnd, TimeRange moment) {
    return spanEnd > moment.start || spanEnd >= moment.end;
}

// Whether an op that is open at a runtime call's start made that call. The two are timed by
// different clocks, so a call can seem to start in the last moments of the op before it.
bool madeCall(const Thread& thread, std::size_t op, std::size_t row) {
    const RuntimeCalls& calls = thread.runtime;
    const TimeRange call = calls.range(row);
    if (thread.ops.end[op] >= call.end) return true;
    // In some files a call's external id only repeats its correlation id.
    const std::int64_t id = calls.externalId[row];
    if (id > 0 && id != calls.correlation[row] && thread.ops.externalId[op] > 0)
        return id == thread.ops.externalId[op];
    return 2 * (thread.ops.end[op] - call.start) >= call.duration();
}

}  // namespace

std::optional<std::int64_t> stepNumber(std::string_view annotation) {
    constexpr std::string_view kPrefix = "ProfilerStep#";
    if (!annotation.starts_with(kPrefix)) return std::nullopt;
    return parseInteger(annotation.substr(kPrefix.size()));
}

Surroundings StackWalker::walkTo(TimeRange moment, std::size_t opLimit) {
    const auto hasEnded = [&](const OpenSpan& span) { return !reaches(span.range.end, moment); };
    auto firstEnded = m_open.end();
    while (firstEnded != m_open.begin() && !reaches(std::prev(firstEnded)->firstEnd, moment))
        --firstEnded;
    const std::size_t unchanged = firstEnded - m_open.begin();
    m_open.erase(std::remove_if(firstEnded, m_open.end(), hasEnded), m_open.end());

    const auto survivors = std::ssize(m_open);
    const Thread& thread = m_thread;
    open(thread.frames, FrameKind::Python, m_nextFrame, thread.frames.size(), moment);
    open(thread.annotations, FrameKind::Annotation, m_nextAnnotation, thread.annotations.size(),
         moment);
    open(thread.ops, FrameKind::Op, m_nextOp, opLimit, moment);
    std::ranges::sort(m_open.begin() + survivors, m_open.end(), {}, [](const OpenSpan& span) {
        return std::tuple(span.range.start, -span.range.end, span.kind, span.row);
    });

    for (std::size_t depth = unchanged; depth < m_open.size(); ++depth) {
        OpenSpan& span = m_open[depth];
        const OpenSpan* outer = depth == 0 ? nullptr : &m_open[depth - 1];
        span.inside = enter(outer ? outer->inside : Surroundings{}, span);
        span.firstEnd = outer ? std::min(outer->firstEnd, span.range.end) : span.range.end;
    }
    return m_open.empty() ? Surroundings{} : m_open.back().inside;
}

Surroundings StackWalker::ofCall(std::size_t row) {
    Surroundings here = around(m_thread.runtime.range(row));
    std::size_t depth = m_open.size();
    while (here.op != kNone<std::uint32_t> && !madeCall(m_thread, here.op, row)) {
        --depth;
        here = depth == 0 ? Surroundings{} : m_open[depth - 1].inside;
    }
    return here;
}

Surroundings StackWalker::passingOver(Nanos time, const std::function<bool(StringId)>& isHelper) {
    Surroundings here = around({time, time});
    for (auto span = m_open.rbegin(); span != m_open.rend(); ++span) {
        if (span->inside.op == kNone<std::uint32_t>) break;
        if (span->kind != FrameKind::Op) continue;
        here.op = span->row;
        if (!isHelper(span->name)) break;
    }
    return here;
}

Nanos StackWalker::nextChange() const {
    Nanos next = m_open.empty() ? Nanos::max() : m_open.back().firstEnd;
    const auto consider = [&](const Spans& spans, std::size_t cursor) {
        if (cursor < spans.size()) next = std::min(next, spans.start[cursor]);
    };
    consider(m_thread.frames, m_nextFrame);
    consider(m_thread.annotations, m_nextAnnotation);
    consider(m_thread.ops, m_nextOp);
    return next;
}

void StackWalker::open(const Spans& spans, FrameKind kind, std::size_t& cursor, std::size_t limit,
                       TimeRange moment) {
    // Nearly all spans are passed over, so this loop keeps its state in registers.
    const Nanos* start = spans.start.data();
    const Nanos* end = spans.end.data();
    std::size_t row = cursor;
    for (; row < limit && start[row] <= moment.start; ++row) {
        if (!reaches(end[row], moment)) continue;
        m_open.push_back(
            {spans.range(row), static_cast<std::uint32_t>(row), spans.name[row], kind});
    }
    cursor = row;
}

Surroundings StackWalker::enter(Surroundings outside, const OpenSpan& span) {
    Surroundings inside = outside;
    const std::string_view name = m_strings[span.name];
    FrameKind kind = span.kind;
    if (kind == FrameKind::Annotation) {
        // Steps stay out of stacks, so that each step's stacks merge with the others'.
        if (stepNumber(name)) return inside;
        inside.annotation = span.row;
    } else if (kind == FrameKind::Op) {
        inside.op = span.row;
        if (name.starts_with("autograd::engine::evaluate_function")) ++inside.backwardDepth;
        if (m_thread.ops.isBackward[span.row]) {
            inside.backwardNode = span.row;
            inside.backwardDepth = std::max(inside.backwardDepth, 1);
        }
    } else if (isModuleFrame(name)) {
        kind = FrameKind::Module;
        inside.backwardNode = kNone<std::uint32_t>;
    }
    inside.stack = m_stacks.child(outside.stack, span.name, kind);
    return inside;
}

}  // namespace roofwalk
