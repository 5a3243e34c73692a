#pragma once

#include "analysis/schedule/host_spans.h"
#include "analysis/schedule/whatif/step_sample.h"

// The runtime calls of a sample of steps, and the GPU events that each of them launched.
namespace roofwalk {

enum class Launched : std::uint8_t {
    Singly,
    InGraph,
    Unseen,   // its launch is not recorded, so it keeps its place among its neighbours
    Earlier,  // before the sample, so it stays where it was
};

struct LaneCall {
    ThreadId thread = kNone<ThreadId>;
    std::uint32_t row = kNone<std::uint32_t>;  // of that thread's runtime calls
    TimeRange range;
};

struct LaneEvent {
    EventId event{};
    std::uint32_t call = 0;
    Launched launched = Launched::Singly;
};

// The threads that launch share one lane. The autograd thread and its caller take turns, and a
// thread in a lane of its own would keep its recorded pace whatever became of the others.
struct HostLane {
    // By start, with driver calls folded into the runtime call around them. The first is no call:
    // it marks the start, and stands for the launches of earlier work.
    std::vector<LaneCall> calls;
    std::vector<LaneEvent> events;  // by call, and then by start
    std::vector<ThreadId> threads;  // sorted
    Ranges loadingData;
};

HostLane hostLaneOf(const Profile& profile, const StepSample& sample);

}  // namespace roofwalk
