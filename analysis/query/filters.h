#pragma once

#include "analysis/profile/profile.h"
#include "analysis/query/query.h"

// What passes every one of some filters. Each throws UsageError for a search that is not valid.
namespace roofwalk {

// A call matches a filter if any of its events does, so that its time stays with its cost.
Table<CallId, bool> matchingCalls(const Profile& profile, std::span<const Filter> filters);
// For a run without calls, whose groups match as a whole in the same way.
Table<GroupId, bool> matchingGroups(const Profile& profile, std::span<const Filter> filters);
// Each by itself. Sorted.
std::vector<EventId> matchingEvents(const Profile& profile, std::span<const Filter> filters);

// Throws UsageError, listing what is there, if no annotation or module of any of these runs has a
// name that one of the filters asks for.
void requireNamedPlaces(std::span<const Profile* const> profiles, std::span<const Filter> filters);

}  // namespace roofwalk
