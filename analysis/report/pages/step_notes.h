#pragma once

#include "analysis/breakdown/breakdown.h"

// A run's steps in words, the same on every page and in the window.
namespace roofwalk {

// "median of 6 warm steps, 880 µs to 915 µs".
std::string stepBasisText(const StepTime& step);
// "52.0 tokens/s, 77.0 ms per output token"; empty unless serving.
std::string servingRateText(const StepTime& step);
// "warm", "cold", "first, so left out", "slow".
std::string stepStateText(const StepTiming& step);

// What the step time and the verdict rest on, and what could overturn them: a sentence each.
std::vector<std::string> stepNotes(const Breakdown& breakdown);

}  // namespace roofwalk
