#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

struct Capture;

// Links each GPU event to its launch and owner, then groups, places and costs the ops. With a
// capture, kernels borrow the ops and shapes that they lack; throws Error if none can.
Profile buildProfile(Trace trace, const Rules& rules = {}, const Job& job = {},
                     const Capture* capture = nullptr, const StepChoice& steps = {});

}  // namespace roofwalk
