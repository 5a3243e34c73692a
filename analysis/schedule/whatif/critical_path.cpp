#include "analysis/schedule/whatif/critical_path.h"

#include "analysis/schedule/host_work.h"
#include "analysis/schedule/whatif/modelled_steps.h"

namespace roofwalk {
namespace {

std::vector<BindingEdge> edgesOfStep(const ModelledSteps& steps, std::uint32_t step) {
    return bindingEdges(steps.graph, steps.graph.recorded, steps.unchanged,
                        steps.unchanged.steps[step]);
}

// The recorded time that a host edge stands for: the walk reaches each from its end.
TimeRange recordedRangeOf(const StepGraph& graph, const BindingEdge& edge) {
    const TimeRange call = graph.host[edge.node].call.range;
    const Nanos end = edge.edge == Edge::Lead ? call.start : call.end;
    return {end - edge.time, end};
}

// The start and the end of a mark have no thread, and take the first that launches.
ThreadId threadOfNode(const StepGraph& graph, std::uint32_t node) {
    const ThreadId thread = graph.host[node].call.thread;
    return thread != kNone<ThreadId> || graph.threads.empty() ? thread : graph.threads.front();
}

PathKind pathKindOf(const OpGroup& group) {
    if (group.kind == Kind::Communication) return PathKind::Communication;
    return group.kind == Kind::Memory ? PathKind::Transfer : PathKind::Compute;
}

// Sums edges by what they run through.
class PathTally {
public:
    explicit PathTally(const ModelledSteps& steps)
        : m_profile(*steps.profile), m_graph(steps.graph) {}

    void add(const BindingEdge& edge) {
        m_whole += edge.time;
        switch (edge.edge) {
        case Edge::Work:
            m_groups[m_profile.groupOf(m_graph.gpu[edge.node].event)] += edge.time;
            return;
        case Edge::Gap: return add(PathKind::Latency, "Gaps between kernels", edge.time);
        case Edge::Latency: return add(PathKind::Latency, "From launch to start", edge.time);
        case Edge::Return: return add(PathKind::Latency, "Returning from waits", edge.time);
        case Edge::Call: return add(PathKind::Host, callName(edge.node), edge.time);
        case Edge::Lead: return addLead(edge);
        }
    }

    // In proportion, so that the parts add up to `step`.
    void writeTo(CriticalPath& path, Nanos step) {
        const double factor = share(step, m_whole);
        for (const auto& [id, time] : m_groups) {
            add(pathKindOf(m_profile.groups[id]), operationName(m_profile.groups[id]), time);
            path.groups[id] = scaled(time, factor);
        }
        const std::string stallName = nameOfStalls();
        add(PathKind::Host, stallName, m_stalled);
        for (const auto& [key, time] : m_parts)
            path.parts.push_back({key.first, std::string(key.second), scaled(time, factor)});
        std::ranges::stable_sort(path.parts, std::greater(), &CriticalPath::Part::time);
    }

private:
    void add(PathKind kind, std::string_view name, Nanos time) {
        if (time > Nanos{}) m_parts[{kind, name}] += time;
    }

    std::string_view callName(std::uint32_t node) const {
        const LaneCall& call = m_graph.host[node].call;
        return m_profile.text(m_profile.trace.threads[call.thread].runtime.name[call.row]);
    }

    void addLead(const BindingEdge& edge) {
        const TimeRange range = recordedRangeOf(m_graph, edge);
        const Nanos loading = timeIn(m_graph.loadingData, range);
        const Nanos rest = edge.time - loading;
        add(PathKind::Host, "Data loader", loading);
        if (rest < kLongGap) return add(PathKind::Host, "Host code between launches", rest);
        m_stalled += rest;
        // A slice names its thread by an event that the thread launched.
        const std::uint32_t launches = m_graph.host[edge.node].launches.first;
        if (loading == Nanos{} && !m_graph.gpu.empty())
            m_stalls.push_back(
                {range,
                 m_graph.gpu[std::min<std::size_t>(launches, m_graph.gpu.size() - 1)].event});
    }

    std::string nameOfStalls() const {
        const HostWork work = hostWorkDuring(m_profile, m_stalls);
        const BusyFrame* frame = frameToBlame(m_profile, work);
        if (!frame || frame->time * 2 <= m_stalled) return "Long stretches of host code";
        return "Host, mostly in " + frameText(m_profile.text(frame->name));
    }

    const Profile& m_profile;
    const StepGraph& m_graph;
    std::map<std::pair<PathKind, std::string_view>, Nanos> m_parts;
    std::map<GroupId, Nanos> m_groups;
    std::vector<IdleSlice> m_stalls;
    Nanos m_stalled{};
    Nanos m_whole{};
};

void addPieces(CriticalPath& path, const StepGraph& graph, std::span<const BindingEdge> edges) {
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
        if (edge->edge == Edge::Work) path.events.push_back(graph.gpu[edge->node].event);
        if (edge->edge == Edge::Work || edge->edge == Edge::Gap || edge->edge == Edge::Latency)
            continue;
        const ThreadId thread = threadOfNode(graph, edge->node);
        const TimeRange range = recordedRangeOf(graph, *edge);
        if (!path.host.empty() && path.host.back().thread == thread &&
            path.host.back().range.end >= range.start) {
            path.host.back().range = hull(path.host.back().range, range);
        } else if (thread != kNone<ThreadId>) {
            path.host.push_back({thread, range});
        }
    }
}

}  // namespace

std::string_view pathKindKey(PathKind kind) {
    constexpr std::string_view kKeys[] = {"compute", "communication", "transfer", "host",
                                          "latency"};
    return kKeys[indexOf(kind)];
}

CriticalPath criticalPathOf(const StepModel& model) {
    CriticalPath path;
    if (!model.predicts()) return path;
    const ModelledSteps& steps = *model.modelled;
    PathTally tally(steps);
    for (const std::uint32_t step :
         steps.middleSteps([&](std::uint32_t row) { return steps.unchangedTime(row); })) {
        for (const BindingEdge& edge : edgesOfStep(steps, step)) tally.add(edge);
    }
    tally.writeTo(path, *model.step);

    for (const std::uint32_t step : steps.counted) {
        path.windows.push_back(steps.graph.steps[step].window);
        addPieces(path, steps.graph, edgesOfStep(steps, step));
    }
    std::ranges::sort(path.events);
    path.events.erase(std::unique(path.events.begin(), path.events.end()), path.events.end());
    return path;
}

}  // namespace roofwalk
