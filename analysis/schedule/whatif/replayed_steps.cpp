#include "analysis/schedule/whatif/replayed_steps.h"

namespace roofwalk {
namespace {

// When something can go on, and the GPU node that decides it, if one does.
struct Release {
    Nanos time{};
    std::uint32_t by = kNoNode;

    void awaitNode(std::uint32_t node, Nanos end) {
        if (end >= time) *this = {end, node};
    }
};

Nanos overlapWithPrevious(const GpuNode& node, const Timings& timings) {
    return node.overlap > 0 ? scaled(timings.gpu[node.previous].duration, node.overlap) : Nanos{};
}

Release startOfWork(const StepGraph& graph, const Timings& timings, const ReplayedSteps& replay,
                    std::uint32_t row) {
    const GpuNode& node = graph.gpu[row];
    const GpuTiming& timing = timings.gpu[row];
    Release start{replay.host[node.call].start + timing.delay};
    for (const std::uint32_t other : graph.awaitedIn(node.awaited))
        start.awaitNode(other, replay.gpu[other].end + timing.gap);
    if (node.previous != kNoNode) {
        start.awaitNode(node.previous, replay.gpu[node.previous].end + timing.gap -
                                           overlapWithPrevious(node, timings));
    }
    return start;
}

Release endOfWait(const StepGraph& graph, const Timings& timings, const ReplayedSteps& replay,
                  std::uint32_t row) {
    Release end{replay.host[row].start};
    if (!timings.host[row].waits) return end;
    for (const std::uint32_t work : graph.awaitedIn(graph.host[row].awaited))
        end.awaitNode(work, replay.gpu[work].end);
    return end;
}

void addWindows(const StepGraph& graph, ReplayedSteps& replay) {
    replay.steps.resize(graph.steps.size());
    for (std::uint32_t row = 0; row < graph.gpu.size(); ++row) {
        if (graph.gpu[row].step == kNoNode) continue;
        std::uint32_t& last = replay.steps[graph.gpu[row].step].last;
        if (last == kNoNode || replay.gpu[row].end >= replay.gpu[last].end) last = row;
    }
    Nanos start =
        graph.opener == kNoNode ? graph.steps.front().window.start : replay.gpu[graph.opener].start;
    for (std::size_t row = 0; row < graph.steps.size(); ++row) {
        ReplayedStep& step = replay.steps[row];
        Nanos end = step.last == kNoNode ? start : replay.gpu[step.last].end;
        if (graph.steps[row].runsToMark && replay.host.back().end > end) {
            end = replay.host.back().end;
            step.last = kNoNode;
        }
        // A step that only leads in may now end before its recorded start.
        if (row > 0 || graph.steps[row].counts) end = std::max(start, end);
        step.window = {std::min(start, end), end};
        start = end;
    }
}

void addBusyTimes(const Trace& trace, const StepGraph& graph, const Timings& timings,
                  ReplayedSteps& replay) {
    for (std::size_t row = 0; row < graph.host.size(); ++row) {
        if (const std::uint32_t step = graph.host[row].step; step != kNoNode)
            replay.steps[step].hostTime += timings.host[row].lead + timings.host[row].cost;
    }
    // Steps are launched one after another, so each stream is summed for one at a time.
    Table<StreamId, std::pair<std::uint32_t, Nanos>> sums(trace.streams.size());
    for (std::size_t row = 0; row < graph.gpu.size(); ++row) {
        const GpuNode& node = graph.gpu[row];
        if (node.step == kNoNode) continue;
        auto& [step, sum] = sums[trace.gpu.stream[node.event]];
        if (std::exchange(step, node.step) != node.step) sum = {};
        sum += std::max(Nanos{}, timings.gpu[row].duration - overlapWithPrevious(node, timings));
        replay.steps[step].longestStream = std::max(replay.steps[step].longestStream, sum);
    }
}

// Walks back from the end of a step, giving each moment of its window to one edge.
class BindingWalk {
public:
    BindingWalk(const StepGraph& graph, const Timings& timings, const ReplayedSteps& replay,
                TimeRange window)
        : m_graph(graph), m_timings(timings), m_replay(replay), m_left(window) {}

    std::vector<BindingEdge> from(std::uint32_t work) {
        if (work == kNoNode) work = backThroughHost(lastHostNode());
        while (work != kNoNode && m_left.duration() > Nanos{}) work = backThroughWork(work);
        take(Edge::Lead, 0, m_left.start);
        return std::move(m_edges);
    }

private:
    std::uint32_t lastHostNode() const {
        return static_cast<std::uint32_t>(m_graph.host.size() - 1);
    }

    void take(Edge edge, std::uint32_t node, Nanos from) {
        from = std::max(from, m_left.start);
        if (from >= m_left.end) return;
        m_edges.push_back({edge, node, m_left.end - from});
        m_left.end = from;
    }

    // Both return the GPU node that the path goes on through, if any.
    std::uint32_t backThroughWork(std::uint32_t node) {
        take(Edge::Work, node, m_replay.gpu[node].start);
        if (const Release start = startOfWork(m_graph, m_timings, m_replay, node);
            start.by != kNoNode) {
            take(Edge::Gap, node, m_replay.gpu[start.by].end);
            return start.by;
        }
        const std::uint32_t call = m_graph.gpu[node].call;
        const Nanos launch = m_replay.host[call].start;
        take(Edge::Latency, node, launch + std::max(Nanos{}, m_timings.host[call].cost));
        take(Edge::Call, call, launch);
        take(Edge::Lead, call, launch - m_timings.host[call].lead);
        return call == 0 ? kNoNode : backThroughHost(call - 1);
    }

    std::uint32_t backThroughHost(std::uint32_t node) {
        for (; node > 0 && m_left.duration() > Nanos{}; --node) {
            if (const Release end = endOfWait(m_graph, m_timings, m_replay, node);
                end.by != kNoNode) {
                // A free or a copy has work of its own to do once the GPU has caught up.
                const bool onlyWaits = m_graph.host[node].wait == HostWait::Synchronize;
                take(onlyWaits ? Edge::Return : Edge::Call, node, end.time);
                return end.by;
            }
            take(Edge::Call, node, m_replay.host[node].start);
            take(Edge::Lead, node, m_replay.host[node - 1].end);
        }
        return kNoNode;
    }

    const StepGraph& m_graph;
    const Timings& m_timings;
    const ReplayedSteps& m_replay;
    TimeRange m_left;
    std::vector<BindingEdge> m_edges;
};

}  // namespace

ReplayedSteps replaySteps(const Trace& trace, const StepGraph& graph, const Timings& timings) {
    ReplayedSteps replay{std::vector<TimeRange>(graph.host.size()),
                         std::vector<TimeRange>(graph.gpu.size())};
    Nanos now = graph.start;
    for (std::uint32_t row = 0; row < graph.host.size(); ++row) {
        TimeRange& call = replay.host[row];
        call.start = now + timings.host[row].lead;
        const NodeRows launches = graph.host[row].launches;
        for (std::uint32_t work = launches.first; work < launches.end; ++work) {
            const Nanos start = startOfWork(graph, timings, replay, work).time;
            replay.gpu[work] = {start, start + timings.gpu[work].duration};
        }
        const Nanos end = endOfWait(graph, timings, replay, row).time + timings.host[row].cost;
        now = call.end = std::max(call.start, end);
    }
    addWindows(graph, replay);
    addBusyTimes(trace, graph, timings, replay);
    return replay;
}

std::vector<BindingEdge> bindingEdges(const StepGraph& graph, const Timings& timings,
                                      const ReplayedSteps& replay, const ReplayedStep& step) {
    return BindingWalk(graph, timings, replay, step.window).from(step.last);
}

}  // namespace roofwalk
