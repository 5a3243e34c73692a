#pragma once

#include "analysis/replay/replay_plan.h"
#include "analysis/report/kernel_files.h"
#include "analysis/triton/triton_source.h"

namespace roofwalk {

// The text of case.json, which docs/replay.md describes and replay.py reads.
std::string replayCaseJson(const Breakdown& breakdown, const ReplayPlan& plan,
                           const std::optional<TritonSource>& source,
                           const std::vector<LeftoverFile>& leftovers);

}  // namespace roofwalk
