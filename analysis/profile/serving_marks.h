#pragma once

#include "analysis/profile/step.h"

namespace roofwalk {

// An annotation with which vLLM or SGLang marks a forward pass.
struct ServingMark {
    Batch batch;
    int detail = 0;  // of two marks for one step, the higher wins
};
std::optional<ServingMark> parseServingMark(std::string_view annotation);

}  // namespace roofwalk
