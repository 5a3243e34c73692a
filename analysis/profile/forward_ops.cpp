#include "analysis/profile/forward_ops.h"

#include <tuple>

#include "analysis/base/sort_runs.h"

namespace roofwalk {
namespace {

constexpr auto kForwardOrder = [](const auto& entry) {
    return std::tuple(entry.process, entry.sequence, entry.start);
};

}  // namespace

ForwardOps::ForwardOps(const Trace& trace, Stacks& stacks, const Job& job) {
    const bool trains = std::ranges::any_of(trace.threads, [](const Thread& thread) {
        return std::ranges::find(thread.ops.isBackward, true) != thread.ops.isBackward.end();
    });
    if (!trains) return;
    for (const Thread& thread : trace.threads) {
        StackWalker walker(thread, trace.strings, stacks);
        for (std::size_t row = 0; row < thread.ops.size(); ++row) {
            if (thread.ops.sequence[row] == kNoNumber || thread.ops.isBackward[row]) continue;
            job.checkStop();
            const Surroundings here = walker.ofOp(row);
            m_entries.push_back({thread.process,
                                 thread.ops.sequence[row],
                                 thread.ops.start[row],
                                 {here.stack, thread.ops.name[row], thread.ops.facts[row]},
                                 here.backwardDepth > 0});
        }
    }
    sortRuns(
        m_entries,
        [](const Entry& a, const Entry& b) { return kForwardOrder(a) < kForwardOrder(b); }, job);
}

ForwardOps::Op ForwardOps::find(const Thread& thread, const Surroundings& here) const {
    if (here.backwardNode == kNone<std::uint32_t>) return {};
    const std::int64_t sequence = thread.ops.sequence[here.backwardNode];
    const std::tuple node(thread.process, sequence, thread.ops.start[here.backwardNode]);

    // Several ops share a number, and the last to start made the node. The autograd thread counts
    // by itself, and its recomputed ops make only the nodes of a nested backward pass.
    auto entry = std::ranges::upper_bound(m_entries, node, {}, kForwardOrder);
    while (entry != m_entries.begin()) {
        --entry;
        if (entry->process != thread.process || entry->sequence != sequence) break;
        if (entry->isRecompute == (here.backwardDepth > 1)) return entry->op;
    }
    return {};
}

}  // namespace roofwalk
