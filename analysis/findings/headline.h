#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

struct Finding;

// A run in a sentence or two.
struct Headline {
    std::string verdict;  // "GPU-bound."; empty if the input cannot tell
    std::string rest;     // "Unfused attention takes 82% of GPU time."

    std::string text() const;
    bool operator==(const Headline&) const = default;
};

Headline headlineOf(const Breakdown& breakdown, const std::vector<Finding>& ranked);

}  // namespace roofwalk
