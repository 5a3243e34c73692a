#pragma once

#include "analysis/base/job.h"
#include "analysis/profile/launch_context.h"

// What another trace of the same program has to lend.
namespace roofwalk {

// One launch of that trace. Its ids are the profile's.
struct CapturedLaunch {
    LaunchContext context;
    std::uint32_t run = 0;  // the same for launches of one run of an op
    GpuEventKind kind = GpuEventKind::Kernel;
    std::string kernel;  // empty when the launch call does not name it, as on NVIDIA
    StringId work{};     // the same for launches with one op and the same arguments
};

using CapturedGraph = std::vector<CapturedLaunch>;  // in order of launch, and never empty

// What can be compared of a GPU event in two runs.
struct RanEvent {
    EventId event{};
    StringId name{};
    GpuEventKind kind = GpuEventKind::Kernel;
    std::uint32_t size = 0;  // a hash of its grid and block, or of its bytes; 0 if not recorded
    std::int64_t tokens = kNoNumber;  // of the serving step that launched it
    Nanos time{};
};

// A trace's GPU events, device by device in order of launch. Those launched before recording began
// are left out, unless no launch is recorded at all.
std::vector<RanEvent> ranEventsOf(const Trace& trace, const Table<EventId, EventLinks>& links,
                                  const Job& job);

// An event of a twin: the same program, run without graphs or recorded with shapes.
struct TwinEvent {
    RanEvent ran;
    std::optional<CapturedLaunch> launch;  // none if the twin replayed it too
};

class LendingTraces {
public:
    // Copies the trace's strings, facts and stacks into the profile, so that it can be dropped.
    void add(const Trace& trace, Profile& profile, const Job& job);

    std::vector<CapturedGraph> graphs;  // in order of capture
    std::vector<TwinEvent> twin;

private:
    StringPool m_works;
    std::uint32_t m_runs = 0;
};

}  // namespace roofwalk
