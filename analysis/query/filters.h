#pragma once

#include "analysis/profile/profile.h"
#include "analysis/query/query.h"

namespace roofwalk {

// The paths that pass every filter.
Table<PathId, bool> matchingPaths(const Profile& profile, std::span<const Filter> filters);

// Sorted.
std::vector<EventId> eventsOnPaths(const Profile& profile, const Table<PathId, bool>& paths);

}  // namespace roofwalk
