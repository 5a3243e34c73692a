#pragma once

#include "analysis/breakdown/breakdown.h"

// What the whole-run figures leave out. Each is a sentence, or empty when it would not matter.
namespace roofwalk {

// The run's FLOP rate counts only the ops that have a cost.
std::string rateCaveat(const Breakdown& breakdown);

// A warning if some ops have a cost but no efficiency, because the GPU lacks their peak.
std::optional<Warning> checkPeaksInUse(const Breakdown& breakdown);

}  // namespace roofwalk
