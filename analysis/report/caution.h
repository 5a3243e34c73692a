#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

// For files with no room for more: "Synthetic data. Warnings: truncated." Empty if neither holds.
std::string cautionText(const Breakdown& breakdown);

}  // namespace roofwalk
