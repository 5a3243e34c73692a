#include "analysis/schedule/step_windows.h"

#include "analysis/base/median.h"

namespace roofwalk {
namespace {

// A step at either end of the recording with fewer of a typical step's events is cut off. One
// other step is a poor guide, as a first step has set-up in it.
constexpr double kWholeShare = 0.9;
constexpr double kWholeShareOfOneOther = 0.5;

struct StepWork {
    std::map<DeviceId, Nanos> times;
    std::optional<TimeRange> span;
    std::int64_t events = 0;
};

std::vector<StepWork> workOfSteps(const Profile& profile,
                                  std::optional<std::int64_t> deviceNumber) {
    const Trace& trace = profile.trace;
    std::vector<StepWork> work(profile.steps.size());
    for (const CallId id : profile.calls.ids()) {
        const Call& call = profile.calls[id];
        if (call.step == kNone<std::uint32_t> || call.eventCount == 0) continue;
        const DeviceId device = trace.deviceOf(profile.callEvents[call.firstEvent]);
        if (deviceNumber && trace.devices[device].number != *deviceNumber) continue;
        StepWork& step = work[call.step];
        step.times[device] += call.time;
        step.events += call.eventCount;
        for (const EventId event : profile.eventsOf(id)) {
            const TimeRange range = trace.gpu.range(event);
            step.span = hull(step.span.value_or(range), range);
        }
    }
    return work;
}

// Whether the host's time before a step's first launch is known to belong to it.
bool startsAtItsMark(StepSource source) {
    return source == StepSource::Profiler || source == StepSource::Annotation;
}

// For a step that follows none: at its mark, or when earlier work ends if that is later.
Nanos startOfFirstWindow(const Profile& profile, const Step& step, const DeviceUse& device,
                         Nanos firstEvent) {
    if (!startsAtItsMark(profile.stepSource) || firstEvent <= step.range.start) return firstEvent;
    if (firstEvent <= device.span.start) return step.range.start;
    const auto gaps = stretchesIn(device.gaps, {firstEvent - Nanos{1}, firstEvent}, &Gap::range);
    return gaps.empty() ? firstEvent : std::max(gaps.front().range.start, step.range.start);
}

// Serving steps are left alone, as their work differs with the batch.
void markCutOff(const Profile& profile, StepWindow& end, std::span<StepWindow* const> others) {
    if (others.empty() || profile.steps[end.row].batch) return;
    std::vector<double> events;
    for (const StepWindow* other : others) events.push_back(static_cast<double>(other->events));
    const double least =
        medianOf(events) * (others.size() == 1 ? kWholeShareOfOneOther : kWholeShare);
    if (static_cast<double>(end.events) < least) end.isCutOff = true;
}

void judgeEnds(const Profile& profile, std::span<StepWindow* const> steps) {
    constexpr std::size_t kLeastToSpareOne = 3;
    StepWindow& first = *steps.front();
    first.isFirst = steps.size() >= kLeastToSpareOne;
    markCutOff(profile, *steps.back(),
               steps.first(steps.size() - 1).subspan(first.isFirst ? 1 : 0));
    markCutOff(profile, first, steps.subspan(1));
    if (steps.size() > 1 || !startsAtItsMark(profile.stepSource)) return;
    first.runsToMark = true;
    first.window.end = std::max(first.window.end, profile.steps[first.row].range.end);
}

}  // namespace

std::vector<StepWindow> stepWindowsOf(const Profile& profile,
                                      const Table<DeviceId, DeviceUse>& devices,
                                      std::optional<std::int64_t> deviceNumber) {
    const std::vector<StepWork> work = workOfSteps(profile, deviceNumber);
    std::vector<StepWindow> windows;
    windows.reserve(work.size());  // `ofProcess` points into it
    std::map<StringId, std::vector<StepWindow*>> ofProcess;
    for (std::uint32_t row = 0; row < work.size(); ++row) {
        if (!work[row].span) continue;
        const Step& step = profile.steps[row];
        StepWindow timed{.row = row, .events = work[row].events, .isCutOff = step.isCutOff};
        timed.device = std::ranges::max_element(work[row].times, {}, [](const auto& entry) {
                           return entry.second;
                       })->first;
        for (const auto& [device, time] : work[row].times) timed.gpuTime += time;

        std::vector<StepWindow*>& earlier = ofProcess[step.process];
        const Nanos earlierEnd = earlier.empty() ? Nanos::min() : earlier.back()->window.end;
        // After a step that ran nothing, or was not recorded, the wait is not this step's.
        const bool follows =
            !earlier.empty() && profile.steps[earlier.back()->row].number == step.number - 1;
        const Nanos start =
            follows ? earlierEnd
                    : std::max(earlierEnd, startOfFirstWindow(profile, step, devices[timed.device],
                                                              work[row].span->start));
        timed.window = {start, std::max(start, work[row].span->end)};
        earlier.push_back(&windows.emplace_back(timed));
    }
    for (const auto& [process, steps] : ofProcess) judgeEnds(profile, steps);
    return windows;
}

}  // namespace roofwalk
