#pragma once

#include "analysis/compare/compare.h"

namespace roofwalk {

// What `roofwalk compare --json` prints. `regression` is why --fail-above tripped, if it did.
std::string compareJson(const Comparison& comparison, const std::optional<std::string>& regression);

}  // namespace roofwalk
