#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// Sets the profile's steps, from the first source that has any, and puts each call in its step.
// Throws UsageError, listing what is there, for a choice that does not fit the trace.
void findSteps(Profile& profile, const StepChoice& choice);

// Patterns for the annotations that could start a step, with how many fit each: the most first.
std::vector<std::pair<std::string, std::int64_t>> annotationCounts(const Trace& trace);

}  // namespace roofwalk
