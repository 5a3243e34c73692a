#pragma once

#include "analysis/compare/compare.h"

namespace roofwalk {

// Fills in `findings`, unsorted, and `rulesNotCompared`.
void addFindingChanges(Comparison& comparison, const Job& job);

}  // namespace roofwalk
