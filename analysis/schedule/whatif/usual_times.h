#pragma once

#include <map>

#include "analysis/schedule/whatif/host_lane.h"

namespace roofwalk {

// Work that starts within this of the work before it was queued behind that.
constexpr Nanos kQueuedGap = std::chrono::microseconds(10);
// A launch takes no longer than this to make, or to reach an idle GPU, unless something holds it.
constexpr Nanos kLongestLatency = std::chrono::microseconds(50);

// What things take in one lane when nothing holds them up. A recording shows the length of an edge
// only where it binds, and these stand in for the others.
struct UsualTimes {
    Nanos skew{};     // how far the GPU's clock is ahead of the host's, beyond doubt
    Nanos latency{};  // from the start of a launch to that of its work, less the skew
    Nanos gap{};      // between events that are queued on one stream
    std::map<StringId, Nanos> calls;  // by name
};

UsualTimes usualTimesOf(const Trace& trace, const HostLane& lane);

}  // namespace roofwalk
