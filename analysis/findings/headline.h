#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

struct Findings;
struct RunFacts;

// A run in a few sentences.
struct Headline {
    std::string verdict;  // "GPU-bound."; empty if the input cannot tell
    std::string rest;     // "Unfused attention takes 82% of GPU time."
    std::string outlook;  // "Fixing that would bring the step to about…"; empty with no prediction

    std::string text() const;
    bool operator==(const Headline&) const = default;
};

Headline headlineOf(const Breakdown& breakdown, const Findings& findings, const RunFacts& run);

}  // namespace roofwalk
