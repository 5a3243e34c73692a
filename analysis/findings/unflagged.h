#pragma once

#include "analysis/findings/finding.h"

namespace roofwalk {

// A sentence on each category, and each cause of idle time, that takes a tenth of the step or more
// outside every finding. So a reader knows that it was seen, and whether it could be judged.
std::vector<Prose> unflaggedTime(const Breakdown& breakdown, std::span<const Finding> findings);

}  // namespace roofwalk
