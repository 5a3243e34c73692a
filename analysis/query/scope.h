#pragma once

#include "analysis/profile/profile.h"
#include "analysis/query/query.h"

namespace roofwalk {

// The calls within a query's range, steps and device. Throws UsageError if the run has no such
// steps or device.
std::vector<CallId> callsInScope(const Profile& profile, const Query& query);

}  // namespace roofwalk
