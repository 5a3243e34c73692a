#pragma once

#include <span>
#include <vector>

#include "analysis/base/ids.h"
#include "analysis/base/units.h"

// What a fix does to a step, as plain data.
namespace roofwalk {

// A figure that is not known exactly.
template <typename Value>
struct Estimate {
    Value low{};
    Value likely{};
    Value high{};

    bool operator==(const Estimate&) const = default;
};

// What becomes of one GPU event.
struct WorkEdit {
    EventId event{};
    Estimate<float> remaining{1, 1, 1};  // the share of its time that it still takes
    // Fused into a neighbour, or removed: its launch goes, and the host's time before that.
    bool losesLaunch = false;
    bool stopsBlocking = false;  // a copy that the host no longer waits for

    // Takes in another edit to the same event: whichever leaves less of it wins.
    void absorb(const WorkEdit& other);
};

// Time in which the launching thread does something that the fix moves away or removes.
struct HostCut {
    ThreadId thread{};
    TimeRange range;
};

struct Change {
    bool capturesGraph = false;
    bool compiles = false;
    bool dropsSyncs = false;
    bool dropsLoader = false;
    bool dropsWaiting = false;   // of collectives for a later rank, as the ranks' traces show it
    std::vector<WorkEdit> work;  // sorted by event, each once
    std::vector<HostCut> host;
};

// Both at once.
Change combined(const Change& one, const Change& other);

// The same edit to each of `events`, which must be sorted; the edit's own event is ignored.
Change changeOfEvents(std::span<const EventId> events, const WorkEdit& edit);

}  // namespace roofwalk
