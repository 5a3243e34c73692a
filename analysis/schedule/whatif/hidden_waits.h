#pragma once

#include "analysis/schedule/whatif/modelled_steps.h"

// A serving engine's launching thread often waits for the GPU through another thread or process,
// and then no call of its own shows it.
namespace roofwalk {

// A host that never lets the GPU run dry, and yet never gains on it, is being held back. If so,
// this makes its longest pause in each step a wait for the work that had just ended, and returns
// true.
bool addHiddenWaits(ModelledSteps& steps);

}  // namespace roofwalk
