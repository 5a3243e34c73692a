#pragma once

#include "analysis/schedule/whatif/host_lane.h"

// The dependency graph of a few steps. Every edge points to something that was launched earlier, so
// it has no cycles, and one pass in the host's order replays it.
namespace roofwalk {

constexpr std::uint32_t kNoNode = kNone<std::uint32_t>;

// Rows [first, end) of a table.
struct NodeRows {
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - first; }
};

enum class HostWait : std::uint8_t { None, Synchronize, Copy, Free };

// A call that launches or waits. Other calls are part of the time between these.
struct HostNode {
    LaneCall call;  // of no thread, for the start and for the end of a mark
    HostWait wait = HostWait::None;
    bool startsStep = false;       // it makes a step's first launch
    std::uint32_t step = kNoNode;  // of StepGraph::steps: that of this launch, or of the next
    NodeRows launches;             // of StepGraph::gpu
    NodeRows awaited;              // of StepGraph::awaited
};

struct GpuNode {
    EventId event{};
    Launched launched = Launched::Singly;
    bool isFusable = false;
    std::uint32_t call = 0;
    std::uint32_t step = kNoNode;      // of StepGraph::steps, if the event is part of one
    std::uint32_t previous = kNoNode;  // on its stream
    float overlap = 0;                 // the share of `previous` that is yet to run when it starts
    NodeRows awaited;                  // of StepGraph::awaited: work on other streams
};

struct HostTiming {
    Nanos lead{};  // from the end of the node before to its start
    Nanos cost{};  // from its start, or from the end of what it waits for, to its end
    bool waits = false;
};

struct GpuTiming {
    Nanos delay{};  // from the start of its launch, at the least
    Nanos gap{};    // from the end of the work that it follows, at the least
    Nanos duration{};
};

// The lengths of a graph's nodes and edges. A change edits these, and never the graph.
struct Timings {
    std::vector<HostTiming> host;
    std::vector<GpuTiming> gpu;
};

struct StepGraph {
    std::vector<SampledStep> steps;
    std::vector<HostNode> host;
    std::vector<GpuNode> gpu;            // by launch
    std::vector<std::uint32_t> awaited;  // rows of `gpu`
    std::vector<std::uint32_t> byEvent;  // the same, in the order of their ids
    std::vector<ThreadId> threads;       // sorted
    Ranges loadingData;
    Timings recorded;
    Nanos start{};                   // of the first host node, by the GPU's clock
    Nanos latency{};                 // of a launch, usually
    std::uint32_t opener = kNoNode;  // the GPU node with whose start the first window starts

    std::span<const std::uint32_t> awaitedIn(NodeRows rows) const {
        return std::span(awaited).subspan(rows.first, rows.size());
    }
    // The recorded time between a host node and the one before. Not for the first.
    TimeRange leadOf(std::uint32_t node) const {
        return {host[node - 1].call.range.end, host[node].call.range.start};
    }
};

StepGraph stepGraphOf(const Profile& profile, const StepSample& sample);

}  // namespace roofwalk
