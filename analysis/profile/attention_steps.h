#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// Splits the groups of paged attention by what their steps' marks say that each call did, and costs
// them. Needs the profile's calls, and comes before its groups get ids.
void costAttentionByStep(Profile& profile);

}  // namespace roofwalk
