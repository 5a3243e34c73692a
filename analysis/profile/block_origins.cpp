#include "analysis/profile/block_origins.h"

#include "analysis/ops/traits.h"
#include "analysis/profile/host_context.h"
#include "analysis/profile/stack_facts.h"

namespace roofwalk {
namespace {

// One thread's paths, by the row of the runtime call; with no GPU work, by the row of the op.
using PathsByRow = std::vector<std::pair<std::uint32_t, PathId>>;

Table<ThreadId, PathsByRow> pathsByRow(const Profile& profile) {
    Table<ThreadId, PathsByRow> paths(profile.trace.threads.size());
    for (const EventLinks& event : profile.links) {
        if (event.thread != kNone<ThreadId>)
            paths[event.thread].emplace_back(event.launch, event.path);
    }
    for (const Call& call : profile.calls) {
        if (call.eventCount == 0) paths[call.thread].emplace_back(call.op, call.path);
    }
    for (PathsByRow& ofThread : paths) std::ranges::sort(ofThread);
    return paths;
}

class OriginFinder {
public:
    OriginFinder(Profile& profile, const ForwardOps& forwardOps)
        : m_profile(profile),
          m_trace(profile.trace),
          m_forwardOps(forwardOps),
          m_stackFacts(profile),
          m_paths(pathsByRow(profile)) {}

    void addPool(PoolId id, const Job& job) {
        const MemoryPool& pool = m_trace.pools[id];
        PoolBlocks& blocks = m_profile.memory.pools[id];
        std::map<StringId, std::pair<ThreadId, StackWalker>> walkers;  // by tid
        for (const ThreadId thread : m_trace.threads.ids()) {
            const Thread& spans = m_trace.threads[thread];
            if (spans.process == pool.process)
                walkers.try_emplace(spans.tid, thread,
                                    StackWalker(spans, m_trace.strings, m_profile.stacks));
        }
        blocks.origin.assign(pool.size(), kNone<OriginId>);
        for (std::size_t row = 0; row < pool.size(); ++row) {
            const MemoryFacts& facts = m_trace.factsOf(pool, row);
            if (blocks.until[row] == 0 && !facts.hasFailed) continue;
            job.checkStop();
            const auto walker = walkers.find(facts.tid);
            blocks.origin[row] =
                idOf(walker == walkers.end()
                         ? Origin{}
                         : originAt(walker->second.first, walker->second.second, pool.time[row]));
            if (blocks.until[row] > row && blocks.until[row] < pool.size())
                blocks.origin[blocks.until[row]] = blocks.origin[row];
        }
    }

private:
    Origin originAt(ThreadId id, StackWalker& walker, Nanos time) {
        const Thread& thread = m_trace.threads[id];
        const Surroundings here = walker.passingOver(time, [this](StringId op) {
            return m_onlyAllocates.get(
                [&] { return traitsOf(m_trace.strings[op]).has(Trait::Allocate); }, op);
        });
        const LaunchContext context = contextOf(thread, here, m_forwardOps);
        return {context.opName, m_stackFacts.withCallers(context.stack, context.opFacts),
                context.forwardStack, m_stackFacts.phaseOf(context),
                here.op == kNone<std::uint32_t> ? kNone<PathId> : fillerOf(id, here.op, time)};
    }

    // The op's next launch after this time, or else its last.
    PathId fillerOf(ThreadId id, std::uint32_t op, Nanos time) const {
        const PathsByRow& paths = m_paths[id];
        const Thread& thread = m_trace.threads[id];
        if (m_trace.gpu.size() == 0) return paths[op].second;
        const auto startOf = [&](const auto& launch) { return thread.runtime.start[launch.first]; };
        const auto next = std::ranges::lower_bound(paths, time, {}, startOf);
        if (next != paths.end() && startOf(*next) < thread.ops.end[op]) return next->second;
        const bool hasLaunched = next != paths.begin() && startOf(next[-1]) >= thread.ops.start[op];
        return hasLaunched ? next[-1].second : kNone<PathId>;
    }

    OriginId idOf(const Origin& origin) {
        return m_ids.get([&] { return m_profile.memory.origins.add(origin); }, origin.op,
                         origin.stack, origin.forwardStack, origin.phase, origin.path);
    }

    Profile& m_profile;
    const Trace& m_trace;
    const ForwardOps& m_forwardOps;
    StackFacts m_stackFacts;
    Table<ThreadId, PathsByRow> m_paths;
    Memo<1, bool> m_onlyAllocates;
    Memo<5, OriginId> m_ids;
};

}  // namespace

void findOrigins(Profile& profile, const ForwardOps& forwardOps, const Job& job) {
    OriginFinder finder(profile, forwardOps);
    for (const PoolId pool : profile.trace.pools.ids()) finder.addPool(pool, job);
}

}  // namespace roofwalk
