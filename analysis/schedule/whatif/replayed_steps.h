#pragma once

#include "analysis/schedule/whatif/step_graph.h"

// Running a step graph.
namespace roofwalk {

struct ReplayedStep {
    TimeRange window;
    std::uint32_t last = kNoNode;  // the GPU node that ends it; none if its mark does
    Nanos hostTime{};              // without the waiting
    Nanos longestStream{};
};

// When everything happens, row for row with the graph.
struct ReplayedSteps {
    std::vector<TimeRange> host;
    std::vector<TimeRange> gpu;
    std::vector<ReplayedStep> steps;
};

ReplayedSteps replaySteps(const Trace& trace, const StepGraph& graph, const Timings& timings);

// What a stretch of the critical path runs through.
enum class Edge : std::uint8_t {
    Work,     // of a GPU node
    Gap,      // before a GPU node
    Latency,  // of a GPU node's launch
    Call,     // of a host node
    Return,   // of a host node, from its wait
    Lead,     // of a host node
};

struct BindingEdge {
    Edge edge = Edge::Work;
    std::uint32_t node = 0;
    Nanos time{};
};

// The chain of edges that decide when a step ends, the last first. They add up to its window.
std::vector<BindingEdge> bindingEdges(const StepGraph& graph, const Timings& timings,
                                      const ReplayedSteps& replay, const ReplayedStep& step);

}  // namespace roofwalk
