#pragma once

#include "analysis/compare/gate.h"

namespace roofwalk {

// What `roofwalk compare --json` prints.
std::string compareJson(const Comparison& comparison, const GateResult& gate);
// The same for runs that have nothing to compare: only the gate's result and the warnings.
std::string gateJson(const GateResult& gate, std::span<const Warning> warnings);

}  // namespace roofwalk
