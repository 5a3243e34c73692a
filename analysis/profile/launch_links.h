#pragma once

#include "analysis/base/job.h"
#include "analysis/profile/profile.h"
#include "analysis/profile/runtime_calls.h"

namespace roofwalk {

struct LaunchLinks {
    Table<EventId, EventLinks> links;  // with thread and launch filled in
    std::int64_t ambiguous = 0;        // GPU events whose correlation id several launches use
};

// Ties each GPU event to the runtime call with its correlation id. External ids are wrong in too
// many files to link by; they only help to choose between launches that share an id.
LaunchLinks linkLaunches(const Trace& trace, const RuntimeRoles& roles, const Job& job);

// Launches of kernels and graphs. Those made into a graph capture run nothing, and are in neither.
struct LaunchCount {
    std::int64_t ran = 0;
    std::int64_t lost = 0;  // the trace has no GPU event for them
};
LaunchCount countLaunches(const Profile& profile, std::optional<TimeRange> during = {});

}  // namespace roofwalk
