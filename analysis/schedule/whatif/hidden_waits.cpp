#include "analysis/schedule/whatif/hidden_waits.h"

#include "analysis/base/median.h"

namespace roofwalk {
namespace {

// Both the host's pace against the GPU's, and its part in the critical path, as shares of the step.
constexpr double kInStepTolerance = 0.05;

Nanos hostTimeOnPath(const ModelledSteps& steps, std::uint32_t step) {
    Nanos time{};
    for (const BindingEdge& edge : bindingEdges(steps.graph, steps.graph.recorded, steps.unchanged,
                                                steps.unchanged.steps[step])) {
        if (edge.edge != Edge::Work && edge.edge != Edge::Gap) time += edge.time;
    }
    return time;
}

bool keepsPaceUnseen(const ModelledSteps& steps) {
    const auto median = [&](auto timeOf) { return medianOf(steps.ofCounted(timeOf)); };
    const Nanos window = median([&](std::uint32_t step) { return steps.unchangedTime(step); });
    const Nanos host =
        median([&](std::uint32_t step) { return steps.unchanged.steps[step].hostTime; });
    return steps.counted.size() > 1 && std::abs(share(host - window, window)) < kInStepTolerance &&
           share(median([&](std::uint32_t step) { return hostTimeOnPath(steps, step); }), window) <
               kInStepTolerance;
}

// The host node after each step's longest pause. Loading data is work, and no pause.
std::vector<std::uint32_t> longestPauses(const StepGraph& graph) {
    std::vector<std::pair<Nanos, std::uint32_t>> longest(graph.steps.size(), {kLongGap, kNoNode});
    for (std::uint32_t node = 1; node < graph.host.size(); ++node) {
        const std::uint32_t step = graph.host[node].step;
        const Nanos pause =
            graph.recorded.host[node].lead - timeIn(graph.loadingData, graph.leadOf(node));
        if (step != kNoNode && pause > longest[step].first) longest[step] = {pause, node};
    }
    std::vector<std::uint32_t> nodes;
    for (const auto& [pause, node] : longest) {
        if (node != kNoNode) nodes.push_back(node);
    }
    return nodes;
}

// The wait goes to the node before, as a node launches first and waits then.
bool makePauseWait(StepGraph& graph, const ReplayedSteps& replay, std::uint32_t node) {
    HostTiming& before = graph.recorded.host[node - 1];
    const Nanos latest = replay.host[node].start - before.cost;
    std::uint32_t awaited = kNoNode;
    Nanos end = replay.host[node - 1].end;
    for (std::uint32_t work = 0; work < graph.host[node].launches.first; ++work) {
        if (replay.gpu[work].end <= end || replay.gpu[work].end > latest) continue;
        awaited = work;
        end = replay.gpu[work].end;
    }
    if (awaited == kNoNode) return false;
    const auto row = static_cast<std::uint32_t>(graph.awaited.size());
    graph.awaited.push_back(awaited);
    graph.host[node - 1].awaited = {row, row + 1};
    before.waits = true;
    graph.recorded.host[node].lead = latest - end;
    return true;
}

}  // namespace

bool addHiddenWaits(ModelledSteps& steps) {
    if (!keepsPaceUnseen(steps)) return false;
    bool addedAny = false;
    for (const std::uint32_t node : longestPauses(steps.graph))
        addedAny |= makePauseWait(steps.graph, steps.unchanged, node);
    steps.unchanged = replaySteps(steps.profile->trace, steps.graph, steps.graph.recorded);
    return addedAny;
}

}  // namespace roofwalk
