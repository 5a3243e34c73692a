#pragma once

#include "analysis/schedule/pace.h"

// Which part of a run is modelled.
namespace roofwalk {

// With more GPU events than this to replay, a prediction would no longer be instant.
constexpr std::int64_t kMostModelledEvents = 200'000;
// The median of fewer steps than this is at the mercy of one.
constexpr std::int64_t kEnoughSteps = 3;

struct SampledStep {
    std::uint32_t row = kNone<std::uint32_t>;  // of Profile::steps; none for a whole run
    TimeRange window;
    bool counts = true;  // towards the step time; the others only lead up to those that do
    bool runsToMark = false;
};

// Steps of one process, each of whose windows starts where the one before ends.
struct StepSample {
    StringId process{};
    DeviceId device{};                       // the busiest
    std::optional<std::int64_t> onlyDevice;  // the number of the device whose work ends a step
    TimeRange launches;                      // on the host
    std::vector<SampledStep> steps;
    std::int64_t events = 0;
    double unrecordedShare = 0;  // of the steps that count: see IdleCause::Unrecorded
    double warmUpShare = 0;

    TimeRange extent() const { return hull(steps.front().window, steps.back().window); }
};

// A few steps whose median is as near as can be to the step time. `pace` must have one.
StepSample sampleOfSteps(const Profile& profile, const Pace& pace, const Window& window);

// The longest of the devices' spans, as one step. Nothing if none of its launches is recorded.
std::optional<StepSample> sampleOfWholeRun(const Profile& profile, const Pace& pace,
                                           const Activity& activity);

}  // namespace roofwalk
