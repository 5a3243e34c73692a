#pragma once

#include "analysis/query/query.h"
#include "analysis/schedule/activity.h"
#include "analysis/schedule/idle.h"
#include "analysis/schedule/step_windows.h"
#include "analysis/schedule/verdict.h"

// How long a step takes, and why.
namespace roofwalk {

// A step is cold if warm-up is more than this share of its window.
constexpr double kColdShare = 0.1;
// A warm step is slow if it takes this many times the median of its kind.
constexpr double kSlowStepFactor = 1.5;
// The spread of up to this many steps takes in all of them, and that of more the middle half.
constexpr std::int64_t kMostForFullSpread = 5;

enum class StepState : std::uint8_t { Warm, First, Cold, CutOff };
std::string_view stepStateKey(StepState state);  // "cut-off"

struct StepTiming : StepWindow {
    TimeSplit split;
    StepState state = StepState::Warm;
    bool isJudged = false;  // it is warm, or no step is
    bool isSlow = false;
};

// The typical step of one kind. Times are medians of the judged steps.
struct StepTime {
    std::optional<BatchKind> kind;  // when serving
    std::int64_t count = 0;         // merged ranks count once, as in the next
    std::int64_t warm = 0;
    Nanos time{};  // of the window
    Nanos host{};
    Nanos gpu{};
    Nanos low{};  // of the spread
    Nanos high{};
    std::optional<double> tokensPerSecond;
};

struct Pace {
    std::vector<StepTiming> steps;  // those in the query's window, in the order of Profile::steps
    std::vector<StepTime> times;    // by kind, the commonest first; none without steps

    // Over the span and the steps' windows: by device, and then in order.
    std::vector<IdleSlice> slices;
    IdleTimes idle;
    Nanos extent{};  // of all that, summed over devices

    // The judged steps together. Without steps, the whole span stands in for one.
    TimeSplit steady;
    std::vector<IdleSlice> steadySlices;  // less those that are queued
    std::int64_t steadySteps = 1;
    Nanos steadyGpuTime{};
    std::vector<bool> isStepJudged;  // by row of Profile::steps; empty without steps
    Verdict verdict = Verdict::NoGpuWork;

    const StepTime* step() const { return times.empty() ? nullptr : &times.front(); }
    // Whether this call's time is part of `steady`.
    bool judges(const Call& call) const {
        return times.empty() || (call.step != kNone<std::uint32_t> && isStepJudged[call.step]);
    }
};

// `activity` is that of the calls in `window`.
Pace paceOf(const Profile& profile, const Table<DeviceId, DeviceUse>& devices, const Window& window,
            const Activity& activity);

// Of a run that has no timestamps, and so no steps or causes.
Pace statedPace(const Activity& activity);

}  // namespace roofwalk
