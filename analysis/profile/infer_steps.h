#pragma once

#include "analysis/profile/launch_sequence.h"

// Steps from repetition. They come without numbers or a process.
namespace roofwalk {

// None unless three repeats or more cover nearly all of the beats, and they are not layers.
std::vector<Step> inferSteps(std::span<const Beat> beats);

// `count` like steps. Throws UsageError, saying what does repeat, if there are not that many.
std::vector<Step> splitIntoSteps(std::span<const Beat> beats, std::int64_t count);

}  // namespace roofwalk
