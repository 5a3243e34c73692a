#pragma once

#include "analysis/findings/finding.h"

namespace roofwalk {

// Makes findings that cover the same kernels, or the same idle time, name each other.
void markOverlaps(std::vector<Finding>& findings);

// Counts each kernel once, for the finding that saves the most of it. Nothing if none saves.
std::optional<Saving> totalSaving(const Breakdown& breakdown, std::span<const Finding> findings);
// The same in one judged step, if there are steps.
std::optional<Saving> totalStepSaving(const Breakdown& breakdown,
                                      std::span<const Finding> findings);

}  // namespace roofwalk
