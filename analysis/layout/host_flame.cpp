#include "analysis/layout/host_flame.h"

#include <map>
#include <set>

#include "analysis/layout/timeline.h"
#include "analysis/profile/stack_walker.h"
#include "analysis/schedule/whatif/usual_times.h"

namespace roofwalk {
namespace {

using ThreadRanges = std::map<ThreadId, Ranges>;

Ranges hostRangesOf(const Breakdown& breakdown, StringId process) {
    const Profile& profile = *breakdown.profile;
    const Window& window = breakdown.query.window;
    const TimeRange bounds = window.range.value_or(profile.trace.extent);
    if (!window.steps && !window.warmOnly) return {bounds};
    const std::vector<bool>& isJudged = breakdown.pace.isStepJudged;
    std::vector<TimeRange> ranges;
    for (std::size_t row = 0; row < profile.steps.size(); ++row) {
        const Step& step = profile.steps[row];
        if (step.process != process || overlap(step.range, bounds) == Nanos{}) continue;
        if (window.steps && !window.steps->contains(step.number)) continue;
        if (window.warmOnly && !isJudged.empty() && !isJudged[row]) continue;
        ranges.push_back(clipped(step.range, bounds));
    }
    return mergedRanges(std::move(ranges));
}

// Threads that only watch or wait would each add the whole run's length.
ThreadRanges rangesOfWholeRun(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    const Table<ThreadId, Thread>& threads = profile.trace.threads;
    const auto isWorking = [](const Thread& thread) {
        return thread.ops.size() + thread.runtime.size() > 0;
    };
    const bool anyIsWorking = std::ranges::any_of(threads, isWorking);
    Table<ThreadId, bool> launches(threads.size());
    for (const CallId call : breakdown.calls) {
        if (const ThreadId id = profile.calls[call].thread; id != kNone<ThreadId>)
            launches[id] = true;
    }
    ThreadRanges ranges;
    for (const ThreadId id : threads.ids()) {
        if (breakdown.query.window.device ? launches[id] : isWorking(threads[id]) || !anyIsWorking)
            ranges[id] = hostRangesOf(breakdown, threads[id].process);
    }
    return ranges;
}

// kNone if the GPU is not waiting for the host, or the trace cannot tell.
ThreadId awaitedThread(const Profile& profile, const IdleSlice& slice) {
    return slice.cause == IdleCause::Queued ? kNone<ThreadId> : profile.links[slice.next].thread;
}

ThreadRanges rangesOfIdleTime(const Breakdown& breakdown) {
    ThreadRanges ranges;
    for (const IdleSlice& slice : breakdown.pace.slices) {
        const ThreadId thread = awaitedThread(*breakdown.profile, slice);
        if (thread != kNone<ThreadId>) ranges[thread].push_back(slice.range);
    }
    // Several GPUs can wait for one thread at once, and its time counts only once.
    for (auto& [thread, gaps] : ranges) gaps = mergedRanges(std::move(gaps));
    return ranges;
}

// When a thread launched work on each path, or began an op on a trace with no GPU work. In order.
using LaunchMoments = std::vector<std::pair<Nanos, PathId>>;

LaunchMoments launchMomentsOf(const Profile& profile, ThreadId id) {
    const Thread& thread = profile.trace.threads[id];
    LaunchMoments moments;
    moments.reserve(std::ranges::count(profile.links, id, &EventLinks::thread));
    for (const EventLinks& links : profile.links) {
        if (links.thread == id)
            moments.emplace_back(thread.runtime.start[links.launch], links.path);
    }
    for (const Call& call : profile.calls) {
        if (call.thread == id && call.eventCount == 0)
            moments.emplace_back(thread.ops.start[call.op], call.path);
    }
    std::ranges::sort(moments);
    return moments;
}

// By row of a thread's runtime calls. An "Async" copy that is under way before a long call returns
// has held the host, as one to pageable memory does until all earlier work has run.
std::vector<bool> blockingCopiesOf(const Profile& profile, ThreadId id) {
    const RuntimeCalls& calls = profile.trace.threads[id].runtime;
    std::vector<bool> blocks(calls.size());
    for (const EventId event : profile.trace.gpu.ids()) {
        const EventLinks& links = profile.links[event];
        if (links.thread != id || profile.roles[calls.name[links.launch]] != RuntimeRole::Memcpy)
            continue;
        const TimeRange call = calls.range(links.launch);
        if (call.duration() > kLongestLatency && profile.trace.gpu.start[event] < call.end)
            blocks[links.launch] = true;
    }
    return blocks;
}

SpanKind spanKindOf(FrameKind kind) {
    if (kind == FrameKind::Annotation) return SpanKind::Annotation;
    return kind == FrameKind::Op ? SpanKind::Op : SpanKind::Frame;
}

HostFunction describeSpan(const Profile& profile, SpanKind kind, StringId id) {
    const std::string name(profile.text(id));
    if (kind == SpanKind::Annotation) return {HostRole::Annotation, name};
    if (kind == SpanKind::Op) return {HostRole::Op, name};
    if (kind == SpanKind::Runtime) {
        if (profile.roles[id] == RuntimeRole::Allocate) return {HostRole::Allocator, name};
        return {blocksHost(profile.roles[id], name) ? HostRole::Sync : HostRole::Runtime, name};
    }
    const FrameSort sort = sortOfFrame(name);
    if (sort == FrameSort::Module) return {HostRole::Module, std::string(moduleClass(name))};
    if (sort == FrameSort::Own) return {HostRole::Own, name};
    // "<built-in method add of Tensor object at 0x7f3a>" is one method, whatever the object.
    const std::size_t address = name.starts_with('<') ? name.rfind(" at 0x") : std::string::npos;
    return {HostRole::Plumbing,
            address == std::string::npos ? name : name.substr(0, address) + ">"};
}

FrameSort sortOfRole(HostRole role) {
    switch (role) {
    case HostRole::Own: return FrameSort::Own;
    case HostRole::Module: return FrameSort::Module;
    case HostRole::Plumbing: return FrameSort::Plumbing;
    default: return FrameSort::Other;
    }
}

class HostFlameBuilder {
public:
    HostFlameBuilder(const Profile& profile, HostScope scope, const Job& job)
        : m_profile(profile), m_job(job), m_flame{scope} {
        addNode(kNone<NodeId>, functionFor({HostRole::Heading, {}}));
    }

    void addThread(ThreadId id, const Ranges& ranges, bool needsHeading) {
        m_isBlockingCopy = blockingCopiesOf(m_profile, id);
        ThreadSweep sweep(*this, id, needsHeading);
        for (const TimeRange range : ranges) sweep.add(range);
        for (const SpanKind kind : kSpanKinds) countCalls(id, kind, ranges);
    }

    HostFlame finish() {
        for (std::size_t row = m_nodes.size(); row-- > 0;) {
            const auto id = static_cast<NodeId>(row);
            m_nodes[id].time += m_flame.self[id];
            if (id != kRootNode) m_nodes[m_nodes[id].parent].time += m_nodes[id].time;
        }
        m_flame.layout = layOutFlame(m_nodes, false, m_job);
        m_flame.launches.assign(m_launches.begin(), m_launches.end());
        sumFunctions();
        return std::move(m_flame);
    }

private:
    // Goes through one thread's time in order, and gives each moment to the innermost span.
    class ThreadSweep {
    public:
        ThreadSweep(HostFlameBuilder& builder, ThreadId id, bool needsHeading)
            : m_builder(builder),
              m_thread(builder.m_profile.trace.threads[id]),
              m_walker(m_thread, builder.m_profile.trace.strings, m_stacks),
              m_moments(launchMomentsOf(builder.m_profile, id)),
              m_top(needsHeading ? kNone<NodeId> : kRootNode) {}

        void add(TimeRange range) {
            const RuntimeCalls& calls = m_thread.runtime;
            for (Nanos time = range.start; time < range.end;) {
                m_builder.m_job.checkStop();
                const StackId stack = m_walker.around({time, time + Nanos{1}}).stack;
                Nanos until = std::min(m_walker.nextChange(), range.end);
                while (m_call < calls.size() && calls.end[m_call] <= time) ++m_call;
                const bool isInCall = m_call < calls.size() && calls.start[m_call] <= time;
                if (m_call < calls.size())
                    until = std::min(until, isInCall ? calls.end[m_call] : calls.start[m_call]);
                if (const NodeId node = innermost(stack, isInCall); node != kNone<NodeId>)
                    credit(node, {time, until});
                time = until;
            }
        }

    private:
        NodeId innermost(StackId stack, bool isInCall) {
            while (m_nodeOf.size() < m_stacks.size()) {
                const StackNode& span = m_stacks[static_cast<StackId>(m_nodeOf.size())];
                m_nodeOf.add(m_builder.child(
                    nodeOf(span.parent), m_builder.functionFor(spanKindOf(span.kind), span.name)));
            }
            if (isInCall) {
                const StringId name = m_thread.runtime.name[m_call];
                return m_builder.child(nodeOf(stack),
                                       m_builder.functionOfRow(SpanKind::Runtime, name, m_call));
            }
            if (stack != kNone<StackId>) return nodeOf(stack);
            // Between spans a thread may be asleep, unless a GPU is known to wait for it.
            if (m_builder.m_flame.scope == HostScope::WholeRun) return kNone<NodeId>;
            return m_builder.child(
                nodeOf(stack),
                m_builder.functionFor({HostRole::Unrecorded, "Between recorded calls"}));
        }

        NodeId nodeOf(StackId stack) {
            if (stack != kNone<StackId>) return m_nodeOf[stack];
            if (m_top == kNone<NodeId>) {
                const std::string title = threadTitle(m_builder.m_profile, m_thread);
                m_top =
                    m_builder.child(kRootNode, m_builder.functionFor({HostRole::Heading, title}));
            }
            return m_top;
        }

        void credit(NodeId node, TimeRange range) {
            m_builder.m_flame.self[node] += range.duration();
            for (; m_moment < m_moments.size() && m_moments[m_moment].first < range.end;
                 ++m_moment) {
                if (m_moments[m_moment].first >= range.start)
                    m_builder.m_launches.insert({node, m_moments[m_moment].second});
            }
        }

        HostFlameBuilder& m_builder;
        const Thread& m_thread;
        Stacks m_stacks;
        StackWalker m_walker;
        Table<StackId, NodeId> m_nodeOf;
        const LaunchMoments m_moments;
        NodeId m_top;  // kNone until the thread's heading is needed
        std::size_t m_call = 0;
        std::size_t m_moment = 0;
    };

    FunctionId functionFor(const HostFunction& function) {
        const auto [known, isNew] = m_functionIds.try_emplace({function.role, function.name});
        if (isNew) known->second = m_flame.functions.add(function);
        return known->second;
    }

    FunctionId functionFor(SpanKind kind, StringId name) {
        return m_functionOfName.get(
            [&] { return functionFor(describeSpan(m_profile, kind, name)); }, kind, name);
    }

    // Of the thread that is being added.
    FunctionId functionOfRow(SpanKind kind, StringId name, std::size_t row) {
        if (kind != SpanKind::Runtime || !m_isBlockingCopy[row]) return functionFor(kind, name);
        return functionFor({HostRole::Sync, std::string(m_profile.text(name))});
    }

    NodeId addNode(NodeId parent, FunctionId function) {
        m_flame.functionOf.add(function);
        m_flame.self.add({});
        return m_nodes.add({parent, {}, sortOfRole(m_flame.functions[function].role)});
    }

    NodeId child(NodeId parent, FunctionId function) {
        return m_children.get([&] { return addNode(parent, function); }, parent, function);
    }

    void countCalls(ThreadId thread, SpanKind kind, const Ranges& ranges) {
        const Spans& spans = spansOf(m_profile.trace.threads[thread], kind);
        m_job.checkStop();
        auto range = ranges.begin();
        for (std::uint32_t row = 0; row < spans.size(); ++row) {
            while (range != ranges.end() && range->end <= spans.start[row]) ++range;
            if (range == ranges.end()) return;
            if (range->start >= spans.end[row]) continue;
            const FunctionId function = functionOfRow(kind, spans.name[row], row);
            ++m_flame.functions[function].calls;
            m_longestCall.resize(m_flame.functions.size());
            if (spans.range(row).duration() <= m_longestCall[function]) continue;
            if (const Nanos time = timeIn(ranges, spans.range(row));
                time > m_longestCall[function]) {
                m_longestCall[function] = time;
                m_flame.functions[function].longest = {thread, kind, row};
            }
        }
    }

    // From left to right, a node that starts inside an earlier one of its function lies under it.
    void sumFunctions() {
        const FlameLayout& layout = m_flame.layout;
        std::vector<NodeId> leftFirst;
        for (const NodeId id : m_nodes.ids()) leftFirst.push_back(id);
        std::ranges::stable_sort(leftFirst, {}, [&](NodeId id) { return layout.start[id]; });
        Table<FunctionId, Nanos> reached(m_flame.functions.size());
        for (const NodeId id : leftFirst) {
            const FunctionId function = m_flame.functionOf[id];
            m_flame.functions[function].self += m_flame.self[id];
            if (layout.start[id] < reached[function]) continue;
            m_flame.functions[function].total += m_nodes[id].time;
            reached[function] = layout.end[id];
        }
        for (const FunctionId id : m_flame.functions.ids()) {
            const HostFunction& function = m_flame.functions[id];
            if (function.role != HostRole::Heading && function.total > Nanos{})
                m_flame.bySelfTime.push_back(id);
        }
        std::ranges::stable_sort(m_flame.bySelfTime, std::greater(),
                                 [&](FunctionId id) { return m_flame.functions[id].self; });
    }

    const Profile& m_profile;
    const Job& m_job;
    HostFlame m_flame;
    Table<NodeId, FlameNode> m_nodes;
    Table<FunctionId, Nanos> m_longestCall;
    std::vector<bool> m_isBlockingCopy;
    Memo<2, NodeId> m_children;
    Memo<2, FunctionId> m_functionOfName;
    std::map<std::pair<HostRole, std::string>, FunctionId> m_functionIds;
    std::set<std::pair<NodeId, PathId>> m_launches;
};

}  // namespace

std::string_view hostRoleLabel(HostRole role) {
    constexpr std::string_view kLabels[] = {"Python",
                                            "Module",
                                            "Framework or library",
                                            "Annotation",
                                            "Op",
                                            "Runtime call",
                                            "Waiting for the GPU",
                                            "Allocator",
                                            "Not recorded",
                                            ""};
    return kLabels[indexOf(role)];
}

HostFlame hostFlameOf(const Breakdown& breakdown, HostScope scope, const Job& job) {
    const bool isIdle = scope == HostScope::GpuIdle;
    const ThreadRanges threads = isIdle ? rangesOfIdleTime(breakdown) : rangesOfWholeRun(breakdown);
    HostFlameBuilder builder(*breakdown.profile, scope, job);
    for (const auto& [thread, ranges] : threads)
        builder.addThread(thread, ranges, threads.size() > 1);
    HostFlame flame = builder.finish();
    if (!isIdle) return flame;
    flame.notWaitingForHost = breakdown.pace.idle.total();
    for (const IdleSlice& slice : breakdown.pace.slices) {
        if (awaitedThread(*breakdown.profile, slice) != kNone<ThreadId>)
            flame.notWaitingForHost -= slice.range.duration();
    }
    return flame;
}

}  // namespace roofwalk
