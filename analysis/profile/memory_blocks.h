#pragma once

#include "analysis/profile/forward_ops.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

// Fills Profile::memory. Call once every launch has its path, and before the call tree is finished.
void linkMemory(Profile& profile, const ForwardOps& forwardOps, const Job& job);

}  // namespace roofwalk
