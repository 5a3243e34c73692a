#pragma once

#include "analysis/profile/forward_ops.h"
#include "analysis/profile/launch_context.h"
#include "analysis/profile/stack_walker.h"

namespace roofwalk {

// The context that these surroundings give work on `thread`, without the launch call's own fields.
LaunchContext contextOf(const Thread& thread, const Surroundings& here,
                        const ForwardOps& forwardOps);

// Each op's duration, less that of the ops directly inside it.
std::vector<Nanos> selfTimes(const Ops& ops);

}  // namespace roofwalk
