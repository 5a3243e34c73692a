#pragma once

#include <functional>
#include <unordered_map>

#include "analysis/profile/twin.h"

namespace roofwalk {

// Other traces of the same program: of its graphs being captured, or twins, which ran without
// graphs or were recorded with shapes.
struct Capture {
    std::string name;                            // of their file or folder
    std::vector<std::function<Trace()>> traces;  // read one at a time, as there may be many
    bool wasFound = false;
};

// Gives GPU events that lack them the ops, shapes and stacks that they have in a capture, and
// counts in Profile::capture how much that is.
class BorrowedOps {
public:
    // The profile's launches must be linked.
    BorrowedOps(const Capture& capture, Profile& profile, const Rules& rules, const Job& job);

    // Fills in what `context` lacks. If that is the op, the result is a key that the events of one
    // run of it share, and no op's row can be; else it is none. Ask once for each event.
    std::uint32_t lend(EventId event, LaunchContext& context);
    // Some events of a lent run have been asked about, and some have not.
    bool isInsideRun() const { return !m_openRuns.empty(); }

    // Throws Error, with the likely cause, if too little was lent.
    void requireFit() const;

private:
    void alignGraphs(std::span<const RanEvent> events);
    bool lacksOp(const LaunchContext& context, const TwinMatch& match) const;
    const OpArgs& inputsOf(const LaunchContext& context) const;
    bool hasShapes(const LaunchContext& context) const;
    bool lendOp(EventId event, LaunchContext& context, const LaunchContext& other);
    bool lendShapes(LaunchContext& context, const LaunchContext& other);
    StackId underOwnFrames(StackId own, StackId other);
    StackId underOwnAnnotations(StackId own, StackId other);

    Profile& m_profile;
    LendingTraces m_lenders;
    Table<EventId, TwinMatch> m_matches;
    Table<EventId, bool> m_isFromGraph;
    bool m_recordsOps = false;
    bool m_recordsLaunches = false;
    bool m_recordsFrames = false;
    std::unordered_map<std::uint32_t, std::uint32_t> m_openRuns;  // events so far
    Memo<2, StackId> m_framedStacks;
    Memo<2, StackId> m_stacks;
};

}  // namespace roofwalk
