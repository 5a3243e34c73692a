#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

// Used when the trace has no ordinary launch to measure.
constexpr Nanos kTypicalLaunch = std::chrono::microseconds(5);

struct Replays {
    std::vector<CallId> calls;
    std::int64_t launches = 0;
    std::int64_t judgedLaunches = 0;
    Nanos launchTime{};
};

Replays findReplays(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    Replays replays;
    const EventLinks* previous = nullptr;
    for (const CallId call : breakdown.calls) {
        const EventId first = profile.eventsOf(call).front();
        if (profile.launchRoleOf(first) != RuntimeRole::GraphLaunch) continue;
        const EventLinks& links = profile.links[first];
        replays.calls.push_back(call);
        if (previous && previous->thread == links.thread && previous->launch == links.launch)
            continue;
        previous = &links;
        ++replays.launches;
        if (breakdown.pace.judges(profile.calls[call])) ++replays.judgedLaunches;
        replays.launchTime +=
            profile.trace.threads[links.thread].runtime.range(links.launch).duration();
    }
    return replays;
}

std::vector<Nanos> durationsOfRole(const Profile& profile, RuntimeRole role) {
    std::vector<Nanos> durations;
    for (const Thread& thread : profile.trace.threads) {
        for (std::size_t row = 0; row < thread.runtime.size(); ++row) {
            if (profile.roles[thread.runtime.name[row]] == role)
                durations.push_back(thread.runtime.range(row).duration());
        }
    }
    return durations;
}

Prose graphPayoff(const Profile& profile, const Replays& replays, std::int64_t events) {
    std::vector<Nanos> launches = durationsOfRole(profile, RuntimeRole::KernelLaunch);
    const auto middle = launches.begin() + std::ssize(launches) / 2;
    std::ranges::nth_element(launches, middle);
    const Nanos perLaunch = launches.empty() ? kTypicalLaunch : *middle;
    const Nanos saved = (perLaunch * events - replays.launchTime) / replays.launches;

    Prose text =
        prose("A replay costs the host {}, against {} for separate launches at {} each ({}).",
              replays.launchTime / replays.launches, perLaunch * events / replays.launches,
              perLaunch, launches.empty() ? "assumed" : "this trace's median");
    if (saved <= Nanos{}) {
        return prose(
            "{} So the graph saves no launch time here, though it still skips the Python and "
            "dispatch work, and profiling slows graph launches. Capture larger graphs.",
            text);
    }
    Nanos setUp{};
    for (const CaptureWindow& window : captureWindows(profile.trace, profile.roles))
        setUp += window.range.duration();
    if (setUp == Nanos{}) {
        return prose(
            "{} That saves {} a replay, besides the Python and dispatch work. This trace does not "
            "hold the capture, so the replays needed to pay for it are unknown.",
            text, saved);
    }
    for (const Nanos time : durationsOfRole(profile, RuntimeRole::Instantiate)) setUp += time;
    return prose(
        "{} Capturing and instantiating took {}, so at {} saved a replay it breaks even after {}.",
        text, setUp, saved, counted((setUp + saved - Nanos{1}) / saved, "replay"));
}

Prose adviceWithCapture(const Profile& profile) {
    if (profile.capture->matched * 2 < profile.capture->replayed)
        return "Most of it has no ops yet. To give it ops and shapes, record a run without graphs.";
    const auto hasBorrowedShapes = [](const OpGroup& group) {
        return group.isBorrowed && group.args.shapes == Shapes::Recorded;
    };
    if (std::ranges::none_of(profile.groups, hasBorrowedShapes))
        return "The attached trace has no shapes. Record it again with them.";
    return "Tune the ops inside like any others: they have borrowed shapes, and can be replayed.";
}

// Of the same whole as the share beside it.
std::string graphLaunchesText(const Pace& pace, const Replays& replays) {
    if (!pace.step()) return counted(replays.launches, "launch", "launches");
    if (replays.judgedLaunches % pace.steadySteps == 0)
        return counted(replays.judgedLaunches / pace.steadySteps, "launch", "launches") + " a step";
    return counted(replays.judgedLaunches, "launch", "launches") + " over " +
           counted(pace.steadySteps, "step");
}

Found graphReplay(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;

    const Replays replays = findReplays(breakdown);
    if (replays.launches == 0) return {};

    Finding finding = coverCalls(breakdown, replays.calls);
    const auto events = std::ssize(finding.events);
    finding.occurrences = replays.launches;
    finding.onlyInforms = true;
    finding.subject = "Graph replay";
    finding.title = prose("GPU graphs run {}, in {}", findingShareText(breakdown, finding),
                          graphLaunchesText(breakdown.pace, replays));
    const Trace& trace = input.profile.trace;
    if (std::ranges::any_of(finding.events,
                            [&](EventId event) { return trace.isWholeGraph(event); })) {
        finding.evidence = {prose(
            "They take {}. Each replay was recorded as one event, so what runs inside is unknown.",
            finding.time)};
        finding.pathA = prose("Record with {} to see the kernels.", trace.recorder.graphKernels);
        finding.pathB = "To give them ops and shapes as well, record a run without graphs.";
        return {finding};
    }
    finding.evidence = {
        prose("They run {}, which take {}.", counted(events, "GPU event"), finding.time)};
    finding.pathA = graphPayoff(input.profile, replays, events);
    if (const auto& capture = input.profile.capture) {
        finding.evidence.push_back(
            prose("`{}` gives ops to {} of that time.", capture->name,
                  formatPercent(share(capture->matched, capture->replayed))));
        finding.pathB = adviceWithCapture(input.profile);
    } else {
        finding.pathB = prose(
            "Record the graph's capture, or the same program without graphs, and attach it with "
            "`--capture` to give these kernels ops, shapes and call stacks.");
        finding.limits = {
            prose("A replay records no ops or shapes, so these kernels are placed by name alone "
                  "and have no roofline.")};
    }
    return {finding};
}

}  // namespace

const FindingRule kGraphReplayRule{
    .name = "graph-replay",
    .category = Category::Other,
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = graphReplay,
};

}  // namespace roofwalk
