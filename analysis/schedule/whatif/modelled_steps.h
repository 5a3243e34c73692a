#pragma once

#include "analysis/schedule/whatif/replayed_steps.h"

namespace roofwalk {

// The inside of a StepModel.
struct ModelledSteps {
    std::shared_ptr<const Profile> profile;
    StepGraph graph;
    ReplayedSteps unchanged;
    std::vector<std::uint32_t> counted;  // rows of the graph's steps that the step time rests on

    template <typename TimeOf>
    std::vector<Nanos> ofCounted(TimeOf timeOf) const {
        std::vector<Nanos> times;
        for (const std::uint32_t step : counted) times.push_back(timeOf(step));
        return times;
    }
    // The one or two counted steps whose times make the median.
    template <typename TimeOf>
    std::vector<std::uint32_t> middleSteps(TimeOf timeOf) const {
        std::vector<std::uint32_t> steps = counted;
        std::ranges::stable_sort(steps, {}, timeOf);
        return {steps.begin() + (std::ssize(steps) - 1) / 2,
                steps.begin() + std::ssize(steps) / 2 + 1};
    }
    Nanos unchangedTime(std::uint32_t step) const {
        return unchanged.steps[step].window.duration();
    }
};

}  // namespace roofwalk
