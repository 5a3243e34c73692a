#pragma once

#include "analysis/profile/forward_ops.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

// Fills Memory::origins, and PoolBlocks::origin for blocks that are paired already. A memory event
// has no id, so it belongs to what was open on its thread at its time.
void findOrigins(Profile& profile, const ForwardOps& forwardOps, const Job& job);

}  // namespace roofwalk
