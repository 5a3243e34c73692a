#pragma once

#include "analysis/profile/profile.h"
#include "analysis/query/query.h"

namespace roofwalk {

// The paths that a filter's text names, whether it keeps them or leaves them out. None for a
// filter on one run or step, which shares its paths with the others.
Table<PathId, bool> pathsNamedBy(const Profile& profile, const Filter& filter);

// Whether `frame` is a module's, and its instance or its class fits the pattern.
bool isModuleFitting(std::string_view pattern, std::string_view frame);

}  // namespace roofwalk
