#pragma once

#include "analysis/schedule/pace.h"

namespace roofwalk {

// The low and high ends of the spread of some steps' times. There must be one.
inline std::pair<Nanos, Nanos> spreadOfSteps(std::vector<Nanos> times) {
    std::ranges::sort(times);
    const std::size_t outer = std::ssize(times) <= kMostForFullSpread ? 0 : times.size() / 4;
    return {times[outer], times[times.size() - 1 - outer]};
}

}  // namespace roofwalk
