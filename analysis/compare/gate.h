#pragma once

#include "analysis/compare/compare.h"

// What --fail-above decides. It never passes a run that it could not judge.
namespace roofwalk {

// At most one is set, as a sentence; with neither, the run passes.
struct GateResult {
    std::optional<std::string> regression;
    std::optional<std::string> cannotJudge;
};

// Is the second run more than `percent` worse than the first, beyond noise, in step time or in GPU
// time per step? Of whole runs, launched GPU time is judged. More GPU time is forgiven if the step,
// or the span, fell by more than `percent`. Where a run has lost work, only a regression that the
// loss cannot explain is one.
GateResult gateOn(const Comparison& comparison, double percent);

// The result for runs that compareRuns refuses, as only one of them has GPU work.
std::optional<GateResult> gateOnUnlikeRuns(const Breakdown& before, const Breakdown& after);

}  // namespace roofwalk
