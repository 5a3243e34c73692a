#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// Whether an op is an autograd node, or the engine's wrapper around one.
bool isAutogradWork(const Ops& ops, std::size_t row, const StringPool& strings);

// See Profile::waitingThread. No trace says which thread that is, so it is the one of the same
// process that steps the profiler or an optimiser, else the one that ran the most forward ops.
Table<ThreadId, ThreadId> findWaitingThreads(const Trace& trace);

// The annotations that were open at each launch, as stacks that hold nothing else. On an autograd
// thread, the waiting thread's come first. Steps are left out, as they are from every stack.
class AnnotationStacks {
public:
    explicit AnnotationStacks(Profile& profile);

    // `stack` is the event's own. A replayed kernel has it from the capture, and is inside the
    // annotations there as well.
    StackId ofEvent(EventId event, StackId stack);
    // On a trace with no GPU work.
    StackId ofOp(ThreadId thread, std::uint32_t row) const { return at(thread, row); }

private:
    struct Turn {
        std::uint32_t row = 0;  // from which it holds
        StackId annotations{};
    };

    void findTurns(ThreadId id);
    StackId at(ThreadId thread, std::uint32_t row) const;
    StackId joined(StackId outer, StackId inner);

    Profile& m_profile;
    Table<ThreadId, std::vector<Turn>> m_turns;
    Memo<2, StackId> m_joined;
};

}  // namespace roofwalk
