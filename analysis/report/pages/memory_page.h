#pragma once

#include "analysis/report/pages/reported_run.h"

namespace roofwalk {

// Why there is no peak of the run's main memory, and how to get one. Empty if there is.
Prose whyNoMemory(const Breakdown& breakdown);

// What `roofwalk memory` prints. `mostRows` caps each list of holders.
doc::Blocks memoryPage(const ReportedRun& run, std::size_t mostRows);
// For the summary, around a picture of the curve. Nothing without a peak.
doc::Blocks memorySection(const ReportedRun& run, doc::Blocks picture);

// A line for each finding that bears on this pool, with a link to it.
std::vector<Prose> memoryFindingLines(const Findings& findings, PoolId pool);

}  // namespace roofwalk
