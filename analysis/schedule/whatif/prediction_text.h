#pragma once

#include "analysis/schedule/whatif/step_model.h"

// The words in which every page and view gives a prediction.
namespace roofwalk {

std::string_view stepNoun(const StepModel& model);      // "step", or else "run" or "range"
std::string estimateText(const Estimate<Nanos>& time);  // "930 µs (880 µs to 1.15 ms)"

std::string_view stepLimitKey(StepLimit limit);   // "gpu"
std::string_view stepLimitName(StepLimit limit);  // "the GPU"

// What to say beside any prediction, as sentences: that it is of profiled time, and what it rests
// on. Of a model that is withheld, why there is none.
std::vector<std::string> predictionNotes(const StepModel& model);

}  // namespace roofwalk
