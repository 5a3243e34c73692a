#include "analysis/findings/advice.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

bool runsMostlyInGraphs(const RuleInput& input) {
    const auto replayed = std::ranges::count_if(input.breakdown.calls, [&](CallId call) {
        return input.profile.launchRoleOf(input.profile.eventsOf(call).front()) ==
               RuntimeRole::GraphLaunch;
    });
    return replayed * 2 > std::ssize(input.breakdown.calls);
}

// Launching a graph costs as much as launching a few kernels.
bool hasTooFewLaunchesForGraph(const Pace& pace) {
    constexpr std::int64_t kLeastGraphEvents = 4;
    return pace.step() && std::ranges::all_of(pace.steps, [](const StepTiming& step) {
               return step.events < kLeastGraphEvents;
           });
}

Prose fewerLaunchesAdvice(const RuleInput& input) {
    if (runsMostlyInGraphs(input)) {
        return input.run.serves
                   ? "Most kernels run in graphs already, and the gaps lie between those. If the "
                     "engine can put a whole step of this size into one graph, let it."
                   : "Most kernels run in graphs already, and the gaps lie between those. Join "
                     "them, and the work between them, into one graph.";
    }
    if (input.run.serves)
        return "This step runs outside the engine's graphs. Turn those on, and see that the batch "
               "sizes which it captures reach this step's.";
    if (!input.run.hasCudaApi) return prose("Launch less: fuse small ops with `torch.compile`.");
    Prose advice = prose(
        "Launch less: capture the step as a GPU graph, with "
        "{}`torch.compile(mode=\"reduce-overhead\")`. "
        "That needs fixed shapes.",
        input.run.compiles ? Prose{} : prose("`torch.cuda.graph` or "));
    if (input.run.usesAdam) advice += prose(" To be captured, Adam needs `capturable=True`.");
    if (hasTooFewLaunchesForGraph(input.breakdown.pace))
        advice += " One step launches too little to gain, so put many into one graph.";
    if (input.breakdown.pace.steady.idle[IdleCause::Sync] > Nanos{})
        advice += " The step also waits for the GPU, and any such sync must lie outside the graph.";
    return advice;
}

Prose cheaperLaunchesAdvice(const RuleInput& input) {
    Prose advice =
        input.run.compiles || input.run.serves
            ? "Cut the host's time per op: a CPU profiler shows what it does between launches."
            : prose("Cut the host's time per op: fuse small ops with `torch.compile`.");
    if (input.run.tracksGradients && !input.run.trains)
        advice += prose(
            " Autograd is on, though no backward pass was recorded: if none follows, use "
            "`torch.inference_mode()`.");
    constexpr double kMostlyIdle =
        0.4;  // the GPU's busy share, under which it has room for twice the work
    const TimeSplit& steady = input.breakdown.pace.steady;
    if (share(steady.computing(), steady.judged()) < kMostlyIdle &&
        hasSmallBatch(input, input.breakdown.groups.front()))
        advice += " A larger batch would do more work in nearly the same time." +
                  roomForBatch(input.breakdown);
    return advice;
}

Found launchBound(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const Nanos idle = pace.steady.idle[IdleCause::Launch];
    if (share(idle, pace.steady.judged()) <= kWaitingShare) return {};

    Finding finding = coverIdle(breakdown, {IdleCause::Launch});
    finding.explains = Verdict::LaunchBound;
    finding.subject = "Waiting for the next launch";
    finding.title = prose("The GPU idles for {}, in short gaps between kernels",
                          findingShareText(breakdown, finding));
    finding.evidence = {
        prose("These are gaps under {}, in which the host had not yet launched the next work ({}).",
              kLongGap, waitingThresholdText(breakdown, kWaitingShare)),
        prose("The average such gap takes {}, and the average GPU event {}.",
              finding.time / finding.occurrences,
              breakdown.activity.time / breakdown.activity.events)};
    finding.saving = Saving{finding.time / 2, finding.time,
                            prose("Assumes that half to all of these gaps close.")};
    if (!hasTooFewLaunchesForGraph(pace))
        finding.fix =
            Change{.capturesGraph = input.run.hasCudaApi, .compiles = !input.run.hasCudaApi};
    finding.pathA = fewerLaunchesAdvice(input);
    finding.pathB = cheaperLaunchesAdvice(input);
    const Prose& stacks = input.profile.trace.recorder.stacks;
    finding.limits = {prose(
        "Profiling inflates these gaps{}. Time the step without the profiler before and after.",
        stacks.empty() ? Prose() : prose(", most of all with {}", stacks))};
    return {finding};
}

}  // namespace

const FindingRule kLaunchBoundRule{
    .name = "launch-bound",
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = launchBound,
};

}  // namespace roofwalk
