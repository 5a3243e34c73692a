
#include "analysis/base/unicode.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"

namespace roofwalk {
namespace {

constexpr std::int64_t kLeastUnstableCalls = 10;
constexpr std::int64_t kUnstableRatio = 2;  // 95th percentile over median
// Below this, doubling is the timer's resolution or a cold cache.
constexpr Nanos kLeastUnstableTime = std::chrono::microseconds(15);

// Only calls with the same recorded shapes do the same work, and not if routing decides it.
bool isUnstable(const GroupStats& stats, const OpGroup& group) {
    return group.knownCost() && !group.knownCost()->isInferred &&
           stats.calls >= kLeastUnstableCalls && stats.spread &&
           stats.spread->p95 > stats.spread->median * kUnstableRatio &&
           stats.spread->p95 > kLeastUnstableTime;
}

// Some work on another stream of its GPU that ran beside this event, if there is any.
std::optional<EventId> rivalOf(const Trace& trace, EventId event) {
    for (const EventId other : trace.gpu.ids()) {
        if (trace.gpu.start[other] >= trace.gpu.end[event]) break;
        if (trace.gpu.stream[other] != trace.gpu.stream[event] &&
            trace.deviceOf(other) == trace.deviceOf(event) &&
            overlap(trace.gpu.range(other), trace.gpu.range(event)) * 2 > trace.gpu.duration(event))
            return other;
    }
    return std::nullopt;
}

Prose erraticAdvice(const Profile& profile, CallId worst) {
    const auto duration = [&](EventId event) { return profile.trace.gpu.duration(event); };
    const auto rival =
        rivalOf(profile.trace, std::ranges::max(profile.eventsOf(worst), {}, duration));
    if (!rival) {
        return "Nothing in the trace ran beside the worst call. Look for another process on the "
               "GPU, for throttling, and for work that depends on the data.";
    }
    return prose(
        "The worst call ran beside `{}`, which takes bandwidth and blocks from it. That can be the "
        "price of useful overlap, so change it only if the step gets shorter.",
        elide(opLabel(profile.groups[profile.groupOf(*rival)]), 60));
}

Found unstableTime(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Profile& profile = input.profile;
    const Groups groups = groupsWhere(breakdown, isUnstable);
    if (groups.empty()) return {};

    std::vector<CallId> slowCalls;
    KernelFix fix(breakdown);
    for (const GroupStats* stats : groups) {
        for (const CallId call : stats->callIds) {
            if (profile.calls[call].time <= stats->spread->median * kUnstableRatio) continue;
            slowCalls.push_back(call);
            const double atMedian = share(stats->spread->median, profile.calls[call].time);
            fix.shorten(profile.eventsOf(call), {atMedian, (1 + atMedian) / 2, 1});
        }
    }
    Finding finding = coverCalls(breakdown, slowCalls);
    finding.subject = "Erratic work";
    finding.title = prose("{} of {} took over twice the median",
                          counted(finding.occurrences, "call"), nameOps(breakdown, groups));
    finding.evidence = {
        prose("These groups have {} or more calls of the same shapes, and a 95th percentile over "
              "{} times their median.",
              kLeastUnstableCalls, kUnstableRatio)};
    listGroups(finding, breakdown, groups, [&](const GroupStats& stats) {
        const Spread& spread = *stats.spread;
        return prose("Median {}, 95th percentile {}; the worst takes {}, at {} into the trace.",
                     spread.median, spread.p95, spread.max,
                     profile.trace.gpu.start[profile.eventsOf(spread.slowest).front()] -
                         profile.trace.extent.start);
    });
    fix.giveTo(finding, "The largest saving assumes that every slow call runs at the median.");
    finding.pathA = erraticAdvice(profile, groups.front()->spread->slowest);
    finding.pathB = replayAdvice(breakdown, breakdown.group(*groups.front()),
                                 "to see whether it is steady alone");
    finding.limits = {
        prose("The trace does not record clocks, power or other processes on the GPU.")};
    return {finding};
}

}  // namespace

const FindingRule kUnstableTimeRule{
    .name = "unstable-time",
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes},
    .find = unstableTime,
};

}  // namespace roofwalk
