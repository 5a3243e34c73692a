#pragma once

#include <map>
#include <set>

#include "analysis/profile/captured_launches.h"

namespace roofwalk {

// Finds the captured graph that a replay runs.
class CapturedGraphs {
public:
    // Both must outlive this.
    CapturedGraphs(const std::vector<CapturedGraph>& graphs, const Profile& profile);

    // The captured launch, or null, for each event of one replay. All are null unless one graph
    // fits nearly all of them, and the step's `batch` or the graph replayed before rules out every
    // different graph that fits as well. So ask in order of launch.
    std::vector<const CapturedLaunch*> align(std::span<const EventId> replay, const Batch& batch);

private:
    using Alignment = std::vector<const CapturedLaunch*>;
    using Rows = std::vector<std::size_t>;

    struct GraphFacts {
        std::size_t family = 0;
        std::set<std::int64_t> leadingSizes;  // of its ops' tensors
        std::int64_t size = 0;                // the commonest of them: its batch, most likely
    };
    struct Rivals {
        Rows families;                               // that fit a replay best, in order
        std::map<std::int64_t, std::size_t> chosen;  // a graph, or none, by the step's tokens
    };

    GraphFacts factsOf(const CapturedGraph& graph) const;
    void indexFamilies();
    std::set<std::size_t> familiesThatMayFit(std::span<const EventId> replay) const;

    bool fits(const CapturedLaunch& launch, EventId event) const;
    Alignment alignWith(const CapturedGraph& graph, std::span<const EventId> replay) const;
    Rows bestFamilies(std::span<const EventId> replay) const;
    Rows graphsForBatch(const Rows& families, const Batch& batch) const;
    std::size_t agreedGraph(const Rows& graphs, std::span<const EventId> replay) const;
    std::size_t nextPiece(const Rivals& rivals, const Batch& batch) const;

    const std::vector<CapturedGraph>& m_graphs;
    const Profile& m_profile;
    std::vector<GraphFacts> m_facts;
    // Graphs that differ only in ops and shapes, so that a replay fits all of them or none.
    std::vector<Rows> m_families;
    // Rows of m_families: under kernels of which a replay must run one, else under their length.
    std::map<std::string, Rows, std::less<>> m_byKernel;
    std::map<std::size_t, Rows> m_byLength;
    std::set<std::size_t> m_kernelNameLengths;         // of the keys of m_byKernel
    std::map<std::vector<StringId>, Rivals> m_rivals;  // by the replay's kernel names
    std::size_t m_lastGraph = kNone<std::size_t>;
    Batch m_lastBatch;
};

}  // namespace roofwalk
