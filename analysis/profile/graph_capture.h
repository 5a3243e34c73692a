#pragma once

#include <map>
#include <set>

#include "analysis/profile/captured_launches.h"

namespace roofwalk {

// A trace that recorded graphs being captured.
struct Capture {
    std::string name;  // its file's
    Trace trace;
};

// Gives replayed GPU events the ops, shapes and stacks that they had when they were captured.
class CapturedGraphs {
public:
    // Copies what it needs into the profile's strings and stacks. Throws Error if there is no
    // graph.
    CapturedGraphs(const Capture& capture, Profile& profile);

    // The captured launch, or null, for each event of one replay. All are null unless one graph
    // fits nearly all of them and no different graph fits as well.
    const std::vector<const CapturedLaunch*>& align(std::span<const EventId> replay);

private:
    using Alignment = std::vector<const CapturedLaunch*>;
    // Graphs that differ only in ops and shapes, so that a replay fits all of them or none.
    using Family = std::vector<CapturedGraph>;

    void addFamilies(std::vector<CapturedGraph> graphs);
    void indexFamilies();
    std::set<std::size_t> familiesThatMayFit(std::span<const EventId> replay) const;

    bool fits(const CapturedLaunch& launch, EventId event) const;
    Alignment alignWith(const CapturedGraph& graph, std::span<const EventId> replay) const;
    Alignment bestAlignment(std::span<const EventId> replay) const;

    const Profile& m_profile;
    std::vector<Family> m_families;
    // Rows of m_families: under kernels of which a replay must run one, else under their length.
    std::map<std::string, std::vector<std::size_t>, std::less<>> m_byKernel;
    std::map<std::size_t, std::vector<std::size_t>> m_byLength;
    std::set<std::size_t> m_kernelNameLengths;                // of the keys of m_byKernel
    std::map<std::vector<StringId>, Alignment> m_alignments;  // by the replay's kernel names
};

}  // namespace roofwalk
