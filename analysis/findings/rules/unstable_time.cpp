#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr std::int64_t kLeastUnstableCalls = 10;
constexpr std::int64_t kUnstableRatio = 2;  // 95th percentile over median
// Below this, doubling is the timer's resolution or a cold cache.
constexpr Nanos kLeastUnstableTime = std::chrono::microseconds(15);

// Only calls with the same recorded shapes do the same work.
bool isUnstable(const GroupStats& stats, const OpGroup& group) {
    return group.knownCost() && stats.calls >= kLeastUnstableCalls && stats.spread &&
           stats.spread->p95 > stats.spread->median * kUnstableRatio &&
           stats.spread->p95 > kLeastUnstableTime;
}

Found unstableTime(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Profile& profile = input.profile;
    const Groups groups = groupsWhere(breakdown, isUnstable);
    if (groups.empty()) return {};

    std::vector<CallId> slowCalls;
    Nanos excess{};
    for (const GroupStats* stats : groups) {
        for (const CallId call : stats->callIds) {
            if (profile.calls[call].time <= stats->spread->median * kUnstableRatio) continue;
            slowCalls.push_back(call);
            excess += profile.calls[call].time - stats->spread->median;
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
    finding.saving =
        Saving{Nanos{}, excess,
               prose("The top of the range assumes that every slow call runs at the median.")};
    finding.pathA = prose(
        "Open the worst call on the timeline, and see what runs beside it. A collective or a copy "
        "on another stream takes bandwidth and blocks from it.");
    finding.pathB = prose(
        "{}. If it is steady alone, the cause is contention or throttling, and not the kernel.",
        replayOp(breakdown, breakdown.group(*groups.front())));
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
