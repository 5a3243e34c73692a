#include "analysis/query/window.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

void requireSteps(const Profile& profile, StepRange wanted) {
    std::set<std::int64_t> numbers;
    for (const Step& step : profile.steps) numbers.insert(step.number);
    if (numbers.empty()) {
        throw UsageError(fmt::format(
            "'{}' has no steps. {}{}", profile.name, profile.howToGet(Capability::Steps).plain(),
            profile.supports(Capability::Launches) ? " Or give --step-count or --step-by." : ""));
    }
    const auto first = numbers.lower_bound(wanted.first);
    if (first != numbers.end() && *first <= wanted.last) return;
    throw UsageError(fmt::format(
        "'{}' has no such step; it has {}.", profile.name,
        numbers.size() == 1 ? fmt::format("only step {}", *numbers.begin())
                            : fmt::format("steps {} to {}", *numbers.begin(), *numbers.rbegin())));
}

void requireDevice(const Profile& profile, std::int64_t wanted) {
    std::set<std::int64_t> numbers;
    for (const Device& device : profile.trace.devices) numbers.insert(device.number);
    if (numbers.contains(wanted)) return;
    std::vector<std::string> names;
    for (const std::int64_t number : numbers) names.push_back(fmt::format("device {}", number));
    throw UsageError(fmt::format("'{}' has no work on device {}{}.", profile.name, wanted,
                                 names.empty() ? "" : "; it uses " + listInWords(names)));
}

bool isInWindow(const Profile& profile, const Window& window, CallId id) {
    const Call& call = profile.calls[id];
    if (window.steps) {
        if (call.step == kNone<std::uint32_t>) return false;
        const std::int64_t number = profile.steps[call.step].number;
        if (!window.steps->contains(number)) return false;
    }
    const Trace& trace = profile.trace;
    if (call.eventCount == 0) {
        return !window.range ||
               window.range->contains(trace.threads[call.thread].ops.start[call.op]);
    }
    const EventId first = profile.callEvents[call.firstEvent];
    return (!window.range || window.range->contains(trace.gpu.start[first])) &&
           (!window.device || trace.devices[trace.deviceOf(first)].number == *window.device);
}

}  // namespace

std::vector<CallId> callsIn(const Profile& profile, const Window& window) {
    if (window.steps || window.warmOnly)
        requireSteps(profile, window.steps.value_or(StepRange{INT64_MIN, INT64_MAX}));
    if (window.device) requireDevice(profile, *window.device);
    std::vector<CallId> calls;
    for (const CallId call : profile.calls.ids()) {
        if (isInWindow(profile, window, call)) calls.push_back(call);
    }
    return calls;
}

}  // namespace roofwalk
