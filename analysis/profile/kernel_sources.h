#pragma once

#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"
#include "analysis/triton/triton_source.h"

namespace roofwalk {

// The group must have a TritonLaunch, or a generated kernel.
TritonSourceQuery tritonSourceQuery(const Profile& profile, PathId path);

// Reads the source of the kernels that Inductor generated. Their groups get a `source`, their costs
// from it unless a user's rule gives one, and the model's line as their call site.
void readKernelSources(Profile& profile, const SourcePlaces& places, const Rules& rules,
                       const Job& job = {});

}  // namespace roofwalk
