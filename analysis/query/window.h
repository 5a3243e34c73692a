#pragma once

#include "analysis/profile/profile.h"
#include "analysis/query/query.h"

namespace roofwalk {

// The calls in a window, warm or not. Throws UsageError if the run has no such
// steps or device.
std::vector<CallId> callsIn(const Profile& profile, const Window& window);

}  // namespace roofwalk
