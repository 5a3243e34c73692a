#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// Inductor's fp32 matmul templates do not say whether they use TF32. Gives them that roof where
// the run shows that they do. Needs the profile's calls.
void recogniseTf32(Profile& profile);

}  // namespace roofwalk
