#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/blocks.h"
#include "analysis/schedule/whatif/critical_path.h"
#include "analysis/schedule/whatif/what_if.h"

namespace roofwalk {

// The path's shares by kind, and its longest parts. Nothing for an empty path.
doc::Blocks criticalPathBlocks(const StepModel& model, const CriticalPath& path,
                               std::size_t mostRows);

// What `roofwalk whatif` prints.
doc::Blocks whatIfPage(const Breakdown& breakdown, const WhatIf& answer);

}  // namespace roofwalk
