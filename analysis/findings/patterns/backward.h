#pragma once

#include "analysis/findings/patterns/matcher.h"

namespace roofwalk {

// Appends the backward pass of each occurrence, as an occurrence of its own. Autograd's sequence
// numbers link the two, so the backward ops need match no pattern.
void addBackwardPasses(const RuleInput& input, std::vector<Occurrence>& occurrences);

}  // namespace roofwalk
