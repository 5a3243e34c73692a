#pragma once

#include "analysis/schedule/change.h"
#include "analysis/schedule/whatif/step_graph.h"

namespace roofwalk {

// Which figure of each estimate to take.
enum class Outlook : std::uint8_t { Low, Likely, High };

// What a Change makes of a graph's timings.
class ChangedSteps {
public:
    ChangedSteps(const Profile& profile, const StepGraph& graph, const Change& change);

    Timings timings(Outlook outlook) const;
    // As if only the kernels changed, and launches, waits and the host's work stayed as they were.
    Timings timingsOfWorkAlone(Outlook outlook) const;

    bool editsWork() const { return m_editsWork; }
    bool editsHost() const { return m_editsHost; }
    bool slowsWork() const { return m_slowsWork; }
    bool isRemoved(std::uint32_t node) const { return m_edits[node].remaining.likely == 0; }
    // How many stretches of launches in a step become graphs.
    std::int64_t graphsIn(std::uint32_t step) const;

private:
    void takeEdits(std::span<const WorkEdit> edits);
    void fuseRuns();
    void fuseRun(std::span<const std::uint32_t> run);
    void dropWaiting(const Peers& peers);
    void cutHostTime(const Change& change);
    void dropSyncs();
    void unblockCopies();
    void stopWaiting(std::uint32_t call);
    void dropLostLaunches();
    void captureGraphs();
    void capture(NodeRows calls);
    bool canBeCaptured(std::uint32_t call) const;
    bool launchesAnything(std::uint32_t call) const;
    const Kernel& kernelOf(std::uint32_t node) const;
    Nanos loadingBefore(std::uint32_t call) const;
    void scaleWork(Timings& timings, Outlook outlook) const;

    const Profile& m_profile;
    const StepGraph& m_graph;
    Timings m_timings;               // with every edit that has no range
    std::vector<WorkEdit> m_edits;   // by GPU node
    std::vector<NodeRows> m_graphs;  // the GPU nodes of each new graph
    bool m_keepsLoader = true;
    bool m_editsWork = false;
    bool m_editsHost = false;
    bool m_slowsWork = false;
};

}  // namespace roofwalk
