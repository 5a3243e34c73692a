#pragma once

#include <functional>

#include "analysis/profile/stacks.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// The number of a "ProfilerStep#N" annotation.
std::optional<std::int64_t> stepNumber(std::string_view annotation);

// What encloses a moment on one thread. Rows are of that thread's columns.
struct Surroundings {
    StackId stack = kNone<StackId>;
    std::uint32_t op = kNone<std::uint32_t>;          // the innermost
    std::uint32_t annotation = kNone<std::uint32_t>;  // the innermost that is no step
    // The innermost autograd node, unless a module runs inside it (a checkpoint's recompute).
    std::uint32_t backwardNode = kNone<std::uint32_t>;
    int backwardDepth = 0;  // of the autograd engine: 2 inside a reentrant checkpoint
};

// Sweeps one thread's frames, annotations and ops in time order, and adds to the call tree only
// the stacks that are asked for. Spans that cross are fine: each is in or out by itself.
class StackWalker {
public:
    StackWalker(const Thread& thread, const StringPool& strings, Stacks& stacks)
        : m_thread(thread), m_strings(strings), m_stacks(stacks) {}

    // Questions must come in order of start.
    Surroundings around(TimeRange moment) { return walkTo(moment, m_thread.ops.size()); }
    Surroundings ofOp(std::size_t row) { return walkTo(m_thread.ops.range(row), row + 1); }
    // Of a runtime call. One that outlasts the op in which it starts need not be that op's.
    Surroundings ofCall(std::size_t row);

    // Of an instant, with the innermost op that is no mere helper, or else the outermost.
    Surroundings passingOver(Nanos time, const std::function<bool(StringId op)>& isHelper);

    // When the next span starts or an open one ends.
    Nanos nextChange() const;

private:
    struct OpenSpan {
        TimeRange range;
        std::uint32_t row = 0;
        StringId name{};
        FrameKind kind = FrameKind::Python;
        Surroundings inside;
        Nanos firstEnd{};  // of this span and those outside it
    };

    Surroundings walkTo(TimeRange moment, std::size_t opLimit);
    void open(const Spans& spans, FrameKind kind, std::size_t& cursor, std::size_t limit,
              TimeRange moment);
    Surroundings enter(Surroundings outside, const OpenSpan& span);

    const Thread& m_thread;
    const StringPool& m_strings;
    Stacks& m_stacks;
    std::vector<OpenSpan> m_open;  // outermost first
    std::size_t m_nextFrame = 0;
    std::size_t m_nextAnnotation = 0;
    std::size_t m_nextOp = 0;
};

}  // namespace roofwalk
