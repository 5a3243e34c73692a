#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// A checkpoint runs its modules again inside the backward pass, without their callers. This puts
// that work under the frames that called them in the forward pass, so that a layer is in one place.
void placeRecomputedWork(Profile& profile);

}  // namespace roofwalk
