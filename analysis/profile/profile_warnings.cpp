#include "analysis/profile/profile_warnings.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/profile/launch_links.h"
#include "analysis/triton/source_reading.h"

namespace roofwalk {
namespace {

using namespace std::chrono_literals;

// Covers rounding in files with whole microseconds.
constexpr Nanos kSkewTolerance = 2us;
// Kernels on one stream overlap by a few microseconds under dependent launch.
constexpr Nanos kOverrunTolerance = 100us;

class WarningList {
public:
    explicit WarningList(const Profile& profile, std::vector<Warning> earlier = {})
        : m_profile(profile), m_warnings(std::move(earlier)) {
        for (const Call& call : profile.calls) m_gpuTime += call.time;
    }

    void add(std::string kind, std::int64_t count, std::string message) {
        if (count > 0) m_warnings.push_back({std::move(kind), std::move(message), count});
    }

    // In `message`, {} becomes "12 GPU events (3.40 ms, 5.1% of GPU time)". `advice` follows it.
    template <typename Predicate>
    void addForCalls(std::string kind, fmt::format_string<std::string> message, const Prose& advice,
                     Predicate affects) {
        Tally tally;
        for (const Call& call : m_profile.calls) {
            if (affects(call)) tally += {.events = call.eventCount, .time = call.time};
        }
        const std::string problem = fmt::format(
            message,
            fmt::format("{} ({}, {} of GPU time)", counted(tally.events, "GPU event"),
                        formatTime(tally.time), formatPercent(share(tally.time, m_gpuTime))));
        add(std::move(kind), tally.events, problem + " " + advice.plain());
    }

    std::vector<Warning> take() { return std::move(m_warnings); }

private:
    const Profile& m_profile;
    std::vector<Warning> m_warnings;
    Nanos m_gpuTime{};
};

Owner ownerOfCall(const Profile& profile, const Call& call) {
    return profile.groups[profile.paths[call.path].group].owner;
}

Prose recordOrAttach(const Prose& option) {
    return prose("Record with {}, or attach a run that has them (--capture).", option);
}

bool isCostedFromSource(const OpGroup& group) {
    return group.source && group.source->work;
}

void warnOfMissingOps(const Profile& profile, WarningList& warnings) {
    const bool hasOps = std::ranges::any_of(profile.trace.threads,
                                            [](const Thread& t) { return t.ops.size() > 0; });
    if (!hasOps && !profile.supports(Capability::Ops)) {
        const std::string problem =
            std::ranges::any_of(profile.groups, isCostedFromSource)
                ? "The trace has no ops, so kernels have no shapes or call stacks, and only those "
                  "whose Triton source was read have a roofline. "
                : "The trace has no ops, so kernels have no shapes, call stacks or roofline. ";
        warnings.add("no-ops", 1, problem + recordOrAttach(profile.trace.recorder.ops).plain());
    }
    // One op without shapes is no fault of the recording; none with shapes is.
    if (std::ranges::none_of(profile.groups, [](const OpGroup& g) {
            return g.args.shapes != Shapes::NotRecorded;
        })) {
        warnings.addForCalls(
            "no-shapes", "Shapes were not recorded, so there is no roofline for {}.",
            recordOrAttach(profile.trace.recorder.shapes), [&](const Call& call) {
                const OpGroup& group = profile.groups[profile.paths[call.path].group];
                return group.owner == Owner::Op && !isCostedFromSource(group);
            });
    }
}

void warnOfGraphs(const Profile& profile, WarningList& warnings) {
    const auto isWhole = [&](const Call& call) {
        return profile.trace.isWholeGraph(profile.callEvents[call.firstEvent]);
    };
    warnings.addForCalls(
        "whole-graph",
        "Graph replays were recorded whole, as {}, which hides their kernels and the gaps between "
        "them.",
        prose("Record with {} to see inside.", profile.trace.recorder.graphKernels), isWhole);
    warnings.addForCalls("graph-replay", "Graph replay hides the ops and shapes of {}.",
                         "Record the graph's capture, or the same program without graphs, and "
                         "attach it (--capture).",
                         [&](const Call& call) {
                             return ownerOfCall(profile, call) == Owner::GraphReplay &&
                                    !isWhole(call);
                         });
}

void warnOfMissingLaunches(const Profile& profile, WarningList& warnings) {
    const bool hasCalls = std::ranges::any_of(profile.trace.threads,
                                              [](const Thread& t) { return t.runtime.size() > 0; });
    warnings.addForCalls(
        "kernel-without-launch",
        "No launch call was recorded for {}, so that work counts but has no op, shapes or step.",
        hasCalls ? prose("It was most likely launched before recording began: call {} first.",
                         profile.trace.recorder.synchronize)
                 : profile.howToGet(Capability::Launches),
        [&](const Call& call) { return ownerOfCall(profile, call) == Owner::NoLaunch; });
}

void warnOfTwin(const CaptureMatch& match, WarningList& warnings) {
    if (match.byTwin == Nanos{}) return;
    std::string message = fmt::format(
        "Ops are borrowed from '{}', with its shapes and stacks if it has them, for {} of the GPU "
        "time that lacked them. The times are this run's.",
        match.name, formatPercent(share(match.lent, match.lacking)));
    if (match.otherSizes > Nanos{}) {
        message += fmt::format(" It ran {} with other grids or times, and lends that nothing.",
                               formatPercent(share(match.otherSizes, match.lacking)));
    }
    if (match.unchecked > Nanos{}) {
        message += fmt::format(
            " For {} no grids could be compared, so make sure that both ran the same batch size.",
            formatPercent(share(match.unchecked, match.lacking)));
    }
    warnings.add("borrowed-ops", 1, std::move(message));
}

void warnOfClockSkew(const Profile& profile, WarningList& warnings) {
    std::int64_t early = 0;
    Nanos worst{};
    for (const EventId event : profile.links.ids()) {
        const EventLinks& links = profile.links[event];
        if (links.thread == kNone<ThreadId>) continue;
        const Nanos lead = profile.trace.threads[links.thread].runtime.start[links.launch] -
                           profile.trace.gpu.start[event];
        early += lead > kSkewTolerance;
        worst = std::max(worst, lead);
    }
    warnings.add(
        "clock-skew", early,
        fmt::format("The clocks disagree: {} started up to {} before being launched. "
                    "Durations and owners hold, but do not trust what idle gaps are blamed on.",
                    counted(early, "GPU event"), formatTime(worst)));
}

// Events that end well after the next two on their stream have ended. Branches of a graph may.
std::int64_t countOverruns(const Profile& profile) {
    const Trace& trace = profile.trace;
    Table<StreamId, std::array<Nanos, 2>> lastEnds(trace.streams.size(),
                                                   {Nanos::min(), Nanos::min()});
    std::int64_t overruns = 0;
    for (const EventId event : trace.gpu.ids()) {
        if (profile.launchRoleOf(event) == RuntimeRole::GraphLaunch) continue;
        auto& [older, newer] = lastEnds[trace.gpu.stream[event]];
        overruns += older > std::max(newer, trace.gpu.end[event]) + kOverrunTolerance;
        older = std::exchange(newer, trace.gpu.end[event]);
    }
    return overruns;
}

}  // namespace

std::vector<Warning> profileWarnings(const Profile& profile, std::int64_t ambiguousLaunches) {
    WarningList warnings(profile, profile.trace.warnings);
    if (!profile.supports(Capability::GpuWork)) {
        warnings.add("no-gpu-work", 1,
                     "The trace has no GPU work, so ops show CPU time only. " +
                         profile.howToGet(Capability::GpuWork).plain());
    } else {
        warnOfMissingOps(profile, warnings);
        warnOfGraphs(profile, warnings);
        warnOfMissingLaunches(profile, warnings);
    }
    if (profile.capture) warnOfTwin(*profile.capture, warnings);
    const std::int64_t lost = countLaunches(profile).lost;
    warnings.add("launch-without-kernel", lost,
                 fmt::format("No kernel was recorded for {}, so GPU time is too low. Call "
                             "{} before the profiler stops, or record fewer steps.",
                             counted(lost, "launch", "launches"),
                             profile.trace.recorder.synchronize.plain()));
    warnings.add("shared-correlation", ambiguousLaunches,
                 fmt::format("Several launches share the correlation id of {}, as in merged ranks. "
                             "Totals hold; owners were chosen by external id and time. Open the "
                             "ranks' own files to be sure.",
                             counted(ambiguousLaunches, "GPU event")));
    warnOfClockSkew(profile, warnings);
    const std::int64_t overruns = countOverruns(profile);
    warnings.add("suspect-duration", overruns,
                 fmt::format("{} ran far past the next events on the same stream, which cannot "
                             "happen. GPU time may be too high; record again to check.",
                             counted(overruns, "GPU event")));
    return warnings.take();
}

void restateMissingOps(Profile& profile) {
    WarningList list(profile);
    warnOfMissingOps(profile, list);
    const std::vector<Warning> restated = list.take();
    for (const std::string_view kind : {"no-ops", "no-shapes"}) {
        const auto old = std::ranges::find(profile.warnings, kind, &Warning::kind);
        if (old == profile.warnings.end()) continue;
        if (const auto now = std::ranges::find(restated, kind, &Warning::kind);
            now != restated.end()) {
            *old = *now;
        } else {
            profile.warnings.erase(old);
        }
    }
}

const Warning* warningOfKind(const Profile& profile, std::string_view kind) {
    const auto found = std::ranges::find(profile.warnings, kind, &Warning::kind);
    return found == profile.warnings.end() ? nullptr : &*found;
}

}  // namespace roofwalk
