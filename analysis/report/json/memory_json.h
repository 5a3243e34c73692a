#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/json/json_document.h"

namespace roofwalk {

// What `roofwalk memory --json` prints.
std::string memoryJson(const Breakdown& breakdown);

// What these paths allocate, and hold at the peak. Nothing on a run without memory events.
void addPathMemory(OutputJson& row, const Breakdown& breakdown, std::span<const PathId> paths);

}  // namespace roofwalk
