#include "analysis/query/scope.h"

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
            "'{}' has no steps. Record with a schedule, and call step() on the profiler.",
            profile.name));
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

bool isInScope(const Profile& profile, const Query& query, CallId id) {
    const Call& call = profile.calls[id];
    if (query.steps) {
        if (call.step == kNone<std::uint32_t>) return false;
        const std::int64_t number = profile.steps[call.step].number;
        if (number < query.steps->first || number > query.steps->last) return false;
    }
    const Trace& trace = profile.trace;
    if (call.eventCount == 0) {
        return !query.range || query.range->contains(trace.threads[call.thread].ops.start[call.op]);
    }
    const EventId first = profile.callEvents[call.firstEvent];
    return (!query.range || query.range->contains(trace.gpu.start[first])) &&
           (!query.device || trace.devices[trace.deviceOf(first)].number == *query.device);
}

}  // namespace

std::vector<CallId> callsInScope(const Profile& profile, const Query& query) {
    if (query.steps) requireSteps(profile, *query.steps);
    if (query.device) requireDevice(profile, *query.device);
    std::vector<CallId> calls;
    for (const CallId call : profile.calls.ids()) {
        if (isInScope(profile, query, call)) calls.push_back(call);
    }
    return calls;
}

}  // namespace roofwalk
