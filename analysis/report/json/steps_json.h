#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/json/json_document.h"

namespace roofwalk {

// Adds "step", "steps", "idle" and "notes" to a summary.
void addStepsJson(OutputJson& summary, const Breakdown& breakdown);

}  // namespace roofwalk
