#include "analysis/schedule/pace.h"

#include <set>

#include "analysis/base/median.h"
#include "analysis/schedule/step_spread.h"

namespace roofwalk {
namespace {

using DeviceSlices = Table<DeviceId, std::vector<IdleSlice>>;

// A device's gaps, and the idle time of the steps before its first event and after its last.
DeviceSlices slicesOfDevices(const Profile& profile, const Table<DeviceId, DeviceUse>& devices,
                             std::span<const StepWindow> windows) {
    Table<DeviceId, TimeRange> extents;
    for (const DeviceUse& device : devices) extents.add(device.span);
    for (const StepWindow& step : windows)
        extents[step.device] = hull(extents[step.device], step.window);
    const IdleJudge judge(profile, devices);
    DeviceSlices slices(devices.size());
    for (const DeviceId id : devices.ids()) {
        const DeviceUse& device = devices[id];
        slices[id].reserve(device.gaps.size() * 9 / 8 + 2);  // a few gaps are split
        if (extents[id].start < device.span.start)
            judge.split({{extents[id].start, device.span.start}, kNone<EventId>, device.firstEvent},
                        slices[id]);
        for (const Gap& gap : device.gaps) judge.split(gap, slices[id]);
        if (extents[id].end > device.span.end)
            judge.split({{device.span.end, extents[id].end}, device.lastEvent, kNone<EventId>},
                        slices[id]);
    }
    return slices;
}

// Most slices are queued, and no rule looks at those.
void appendUnqueuedIn(std::vector<IdleSlice>& to, const std::vector<IdleSlice>& slices,
                      TimeRange range) {
    if (range.duration() == Nanos{}) return;
    for (const IdleSlice& slice : stretchesIn(slices, range, &IdleSlice::range)) {
        if (slice.cause != IdleCause::Queued)
            to.push_back({clipped(slice.range, range), slice.next, slice.cause, slice.sync});
    }
}

// There is about one for each GPU event, so the first device's are not copied.
void moveSlicesIn(std::vector<IdleSlice>& to, std::vector<IdleSlice> slices, TimeRange range) {
    std::erase_if(slices,
                  [&](const IdleSlice& slice) { return overlap(slice.range, range) <= Nanos{}; });
    for (IdleSlice& slice : slices) slice.range = clipped(slice.range, range);
    if (to.empty()) {
        to = std::move(slices);
    } else {
        to.insert(to.end(), slices.begin(), slices.end());
    }
}

TimeSplit splitOf(const DeviceUse& device, const std::vector<IdleSlice>& slices, TimeRange range) {
    TimeSplit split{range.duration(), timeIn(device.exposedCommunication, range),
                    timeIn(device.exposedTransfers, range)};
    for (const IdleSlice& slice : stretchesIn(slices, range, &IdleSlice::range))
        split.idle[slice.cause] += overlap(slice.range, range);
    return split;
}

// Part of a step has no step time, so a range keeps only the steps that lie wholly in it.
bool isStepIn(const Profile& profile, const Window& window, const StepWindow& step) {
    const std::int64_t number = profile.steps[step.row].number;
    return (!window.steps || window.steps->contains(number)) &&
           (!window.range || hull(*window.range, step.window) == *window.range);
}

StepState stateOf(const StepWindow& step, const TimeSplit& split) {
    if (share(split.idle[IdleCause::WarmUp], split.whole) > kColdShare) return StepState::Cold;
    if (step.isCutOff) return StepState::CutOff;
    return step.isFirst ? StepState::First : StepState::Warm;
}

std::int64_t distinctNumbers(const Profile& profile, std::span<StepTiming* const> steps) {
    std::set<std::int64_t> numbers;
    for (const StepTiming* step : steps) numbers.insert(profile.steps[step->row].number);
    return std::ssize(numbers);
}

std::optional<double> tokensPerSecondOf(const Profile& profile,
                                        std::span<StepTiming* const> steps) {
    double tokens = 0;
    Nanos time{};
    for (const StepTiming* step : steps) {
        const std::optional<Batch>& batch = profile.steps[step->row].batch;
        if (!batch || !batch->tokens) return std::nullopt;
        tokens += static_cast<double>(*batch->tokens);
        time += step->window.duration();
    }
    return time > Nanos{} ? std::optional(tokens / toSeconds(time)) : std::nullopt;
}

// Also marks which of these steps, all of one kind, are judged and which are slow.
StepTime judgeSteps(const Profile& profile, std::vector<StepTiming*> steps) {
    StepTime typical{.count = distinctNumbers(profile, steps)};
    const auto isNotWarm = [](const StepTiming* step) { return step->state != StepState::Warm; };
    if (!std::ranges::all_of(steps, isNotWarm)) {
        std::erase_if(steps, isNotWarm);
        typical.warm = distinctNumbers(profile, steps);
    }
    std::vector<Nanos> windows, host, gpu;
    for (const StepTiming* step : steps) {
        windows.push_back(step->window.duration());
        host.push_back(profile.steps[step->row].hostTime);
        gpu.push_back(step->gpuTime);
    }
    std::tie(typical.low, typical.high) = spreadOfSteps(windows);
    typical.time = medianOf(windows);
    typical.host = medianOf(host);
    typical.gpu = medianOf(gpu);
    typical.tokensPerSecond = tokensPerSecondOf(profile, steps);
    for (StepTiming* step : steps) {
        step->isJudged = true;
        // Prefills differ by their tokens.
        const std::optional<Batch>& batch = profile.steps[step->row].batch;
        const bool isAlike = !batch || batch->kind == BatchKind::Decode;
        step->isSlow = isAlike && step->window.duration() > scaled(typical.time, kSlowStepFactor);
    }
    return typical;
}

std::vector<StepTime> judgeByKind(const Profile& profile, std::vector<StepTiming>& steps) {
    std::map<std::optional<BatchKind>, std::vector<StepTiming*>> byKind;
    for (StepTiming& step : steps) {
        const std::optional<Batch>& batch = profile.steps[step.row].batch;
        byKind[batch ? std::optional(batch->kind) : std::nullopt].push_back(&step);
    }
    std::vector<StepTime> times;
    for (const auto& [kind, ofKind] : byKind)
        times.emplace_back(judgeSteps(profile, ofKind)).kind = kind;
    std::ranges::stable_sort(times, std::greater(), [](const StepTime& typical) {
        return std::tuple(typical.warm > 0, typical.count, typical.time);
    });
    // A kind that has no warm step keeps its time, but has no say in the verdict if another has.
    if (!times.empty() && times.front().warm > 0) {
        for (StepTiming& step : steps) step.isJudged = step.state == StepState::Warm;
    }
    return times;
}

void sumJudgedSteps(Pace& pace, const Profile& profile, const DeviceSlices& slices) {
    pace.steadySteps = 0;
    pace.isStepJudged.resize(profile.steps.size());
    pace.steadySlices.reserve(profile.trace.gpu.size());  // unused room takes no memory
    for (const StepTiming& step : pace.steps) {
        if (!step.isJudged) continue;
        pace.isStepJudged[step.row] = true;
        ++pace.steadySteps;
        pace.steady += step.split;
        pace.steadyGpuTime += step.gpuTime;
        appendUnqueuedIn(pace.steadySlices, slices[step.device], step.window);
    }
}

}  // namespace

std::string_view stepStateKey(StepState state) {
    constexpr std::string_view kKeys[] = {"warm", "first", "cold", "cut-off"};
    return kKeys[indexOf(state)];
}

Pace paceOf(const Profile& profile, const Table<DeviceId, DeviceUse>& devices, const Window& window,
            const Activity& activity) {
    Pace pace;
    if (activity.events == 0) return pace;
    const std::vector<StepWindow> windows = stepWindowsOf(profile, devices, window.device);
    DeviceSlices slices = slicesOfDevices(profile, devices, windows);
    Table<DeviceId, std::optional<TimeRange>> extents = activity.spans;
    for (const StepWindow& step : windows) {
        if (!isStepIn(profile, window, step)) continue;
        const TimeSplit split = splitOf(devices[step.device], slices[step.device], step.window);
        pace.steps.push_back({step, split, stateOf(step, split)});
        extents[step.device] = hull(extents[step.device].value_or(step.window), step.window);
    }
    pace.times = judgeByKind(profile, pace.steps);
    if (!pace.steps.empty()) sumJudgedSteps(pace, profile, slices);
    TimeSplit whole;
    for (const DeviceId device : devices.ids()) {
        if (!extents[device]) continue;
        whole += splitOf(devices[device], slices[device], *extents[device]);
        if (pace.steps.empty())
            appendUnqueuedIn(pace.steadySlices, slices[device], *extents[device]);
        moveSlicesIn(pace.slices, std::move(slices[device]), *extents[device]);
    }
    pace.idle = whole.idle;
    pace.extent = whole.whole;
    if (pace.steps.empty()) {
        pace.steady = whole;
        pace.steadyGpuTime = activity.time;
    }
    if (window.warmOnly) {
        pace.slices = pace.steadySlices;
        pace.idle = pace.steady.idle;
        pace.extent = pace.steady.whole;
    }
    pace.verdict = verdictOf(pace.steady, profile.supports(Capability::Launches));
    return pace;
}

Pace statedPace(const Activity& activity) {
    Pace pace{.extent = activity.span, .steadyGpuTime = activity.time, .verdict = Verdict::Unknown};
    if (!activity.hasSpan) return pace;
    pace.steady = {activity.span, activity.exposedCommunication, activity.exposedTransfers};
    pace.steady.idle[IdleCause::Queued] = activity.idle;  // as for work with no recorded launch
    pace.verdict = verdictOf(pace.steady, false);
    return pace;
}

}  // namespace roofwalk
