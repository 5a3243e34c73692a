#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// The paths on which `text` occurs, as Query::search defines it.
Table<PathId, bool> matchingPaths(const Profile& profile, std::string_view text);

}  // namespace roofwalk
