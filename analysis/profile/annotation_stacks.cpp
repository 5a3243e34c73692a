#include "analysis/profile/annotation_stacks.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

// What a thread does in training. The counts are of its outermost ops.
struct ThreadDuties {
    bool runsTheLoop = false;
    std::int64_t forward = 0;
    std::int64_t backward = 0;
    std::int64_t all = 0;

    // The engine's callbacks can run a few ops outside any node.
    bool isAutograd() const { return !runsTheLoop && backward > 10 * forward; }
    auto claimToWait() const { return std::tuple(runsTheLoop, forward, all); }
};

ThreadDuties dutiesOf(const Thread& thread, const StringPool& strings) {
    ThreadDuties duties;
    duties.runsTheLoop = std::ranges::any_of(thread.annotations.name, [&](StringId name) {
        return stepNumber(strings[name]) || strings[name].starts_with("Optimizer.zero_grad");
    });
    const Ops& ops = thread.ops;
    Nanos openUntil = Nanos::min();
    for (std::size_t row = 0; row < ops.size(); ++row) {
        if (ops.start[row] < openUntil) continue;
        openUntil = ops.end[row];
        ++duties.all;
        if (isAutogradWork(ops, row, strings)) {
            ++duties.backward;
        } else if (ops.sequence[row] != kNoNumber) {
            ++duties.forward;
        }
    }
    return duties;
}

// A thread with another's annotations and nothing else, for a StackWalker to sweep.
Thread annotationsAlone(const Trace& trace, ThreadId id) {
    Thread alone;
    if (id != kNone<ThreadId>) alone.annotations = trace.threads[id].annotations;
    return alone;
}

}  // namespace

bool isAutogradWork(const Ops& ops, std::size_t row, const StringPool& strings) {
    return ops.isBackward[row] || strings[ops.name[row]].starts_with("autograd::engine::");
}

Table<ThreadId, ThreadId> findWaitingThreads(const Trace& trace) {
    Table<ThreadId, ThreadDuties> duties;
    std::map<StringId, ThreadId> waiterOfProcess;
    for (const Thread& thread : trace.threads) {
        const ThreadId id = duties.add(dutiesOf(thread, trace.strings));
        if (duties[id].isAutograd() || thread.ops.size() + thread.annotations.size() == 0) continue;
        ThreadId& waiter = waiterOfProcess.try_emplace(thread.process, id).first->second;
        if (duties[id].claimToWait() > duties[waiter].claimToWait()) waiter = id;
    }
    Table<ThreadId, ThreadId> waiting(trace.threads.size(), kNone<ThreadId>);
    for (const ThreadId id : trace.threads.ids()) {
        const auto waiter = waiterOfProcess.find(trace.threads[id].process);
        if (duties[id].isAutograd() && waiter != waiterOfProcess.end())
            waiting[id] = waiter->second;
    }
    return waiting;
}

AnnotationStacks::AnnotationStacks(Profile& profile)
    : m_profile(profile), m_turns(profile.trace.threads.size()) {
    for (const ThreadId id : profile.trace.threads.ids()) findTurns(id);
}

StackId AnnotationStacks::ofEvent(EventId event, StackId stack) {
    const EventLinks& link = m_profile.links[event];
    if (link.thread == kNone<ThreadId>) return kNone<StackId>;
    const StackId launching = at(link.thread, link.launch);
    return m_profile.launchRoleOf(event) == RuntimeRole::GraphLaunch ? joined(launching, stack)
                                                                     : launching;
}

void AnnotationStacks::findTurns(ThreadId id) {
    const Trace& trace = m_profile.trace;
    const Thread own = annotationsAlone(trace, id);
    const Thread waiting = annotationsAlone(trace, m_profile.waitingThread[id]);
    StackWalker ownWalker(own, trace.strings, m_profile.stacks);
    StackWalker waitingWalker(waiting, trace.strings, m_profile.stacks);
    const std::vector<Nanos>& starts =
        trace.gpu.size() == 0 ? trace.threads[id].ops.start : trace.threads[id].runtime.start;
    for (auto next = starts.begin(); next != starts.end();) {
        const TimeRange moment{*next, *next + Nanos{1}};
        const StackId outer = waitingWalker.around(moment).stack;
        const StackId inner = ownWalker.around(moment).stack;
        m_turns[id].push_back({static_cast<std::uint32_t>(next - starts.begin()),
                               outer == kNone<StackId> ? inner : joined(outer, inner)});
        next = std::lower_bound(next + 1, starts.end(),
                                std::min(ownWalker.nextChange(), waitingWalker.nextChange()));
    }
}

StackId AnnotationStacks::at(ThreadId thread, std::uint32_t row) const {
    return std::prev(std::ranges::upper_bound(m_turns[thread], row, {}, &Turn::row))->annotations;
}

// `outer`, then those annotations of `inner` that it does not have already.
StackId AnnotationStacks::joined(StackId outer, StackId inner) {
    const auto join = [&] {
        Stacks& stacks = m_profile.stacks;
        std::set<StringId> open;
        for (const StackId id : stacks.chain(outer)) open.insert(stacks[id].name);
        StackId both = outer;
        for (const StackId id : stacks.chain(inner)) {
            const StackNode node = stacks[id];
            if (node.kind == FrameKind::Annotation && !open.contains(node.name))
                both = stacks.child(both, node.name, node.kind);
        }
        return both;
    };
    return m_joined.get(join, outer, inner);
}

}  // namespace roofwalk
