#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

// Fills in the rates and efficiency of a group whose totals are known.
void setRates(GroupStats& stats, const OpGroup& group, const std::optional<GpuSpec>& gpu);

// The group must have calls.
Spread spreadOf(const GroupStats& stats);

}  // namespace roofwalk
