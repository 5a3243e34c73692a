#include "analysis/schedule/whatif/step_model.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/median.h"
#include "analysis/schedule/whatif/hidden_waits.h"
#include "analysis/schedule/whatif/modelled_steps.h"

namespace roofwalk {
namespace {

// With more of a step spent on GPU work that the trace lacks, a prediction would be a guess.
constexpr double kMostUnrecordedShare = 0.1;
// With more warm-up, a fix would be credited with what the next step gains by itself, or be hidden
// behind it.
constexpr double kMostWarmUpShare = 0.2;

std::string whyNothingToModel(const Profile& profile, const Activity& activity) {
    if (!profile.supports(Capability::GpuWork) || activity.events == 0)
        return "There is no GPU work to replay.";
    if (!profile.supports(Capability::Timestamps))
        return fmt::format("A {} has no timestamps, so its step cannot be replayed.",
                           profile.noun());
    return {};
}

std::string whyNotModelled(const std::optional<StepSample>& sample, bool isWholeRun) {
    if (!sample) return "No launch call was recorded, so nothing says what the GPU waits for.";
    if (sample->events > kMostModelledEvents) {
        return fmt::format(
            "{} has {}, and at most {} are replayed. Say what a step is with --step-count or "
            "--step-by.",
            isWholeRun ? "With no steps the whole run stands in for one, but it" : "A step",
            counted(sample->events, "GPU event"), formatCount(kMostModelledEvents));
    }
    if (sample->unrecordedShare > kMostUnrecordedShare) {
        return fmt::format("For {} of the step the host waits for GPU work that the trace lacks.",
                           formatPercent(sample->unrecordedShare));
    }
    if (sample->warmUpShare > kMostWarmUpShare) {
        return fmt::format("Warm-up takes {} of the {}, and will not recur. Record a later step.",
                           formatPercent(sample->warmUpShare), isWholeRun ? "run" : "step");
    }
    return {};
}

double replayErrorOf(const ModelledSteps& steps) {
    const Nanos recorded = medianOf(steps.ofCounted(
        [&](std::uint32_t row) { return steps.graph.steps[row].window.duration(); }));
    const Nanos replayed =
        medianOf(steps.ofCounted([&](std::uint32_t row) { return steps.unchangedTime(row); }));
    return share(replayed - recorded, recorded);
}

}  // namespace

StepModel stepModelOf(std::shared_ptr<const Profile> profile, const Window& window,
                      const Activity& activity, const Pace& pace) {
    StepModel model{.withheld = whyNothingToModel(*profile, activity),
                    .isWholeRun = !pace.step(),
                    .isOfRange = window.range.has_value()};
    if (!model.withheld.empty()) return model;
    const std::optional<StepSample> sample = pace.step()
                                                 ? sampleOfSteps(*profile, pace, window)
                                                 : sampleOfWholeRun(*profile, pace, activity);
    if (sample) model.step = pace.step() ? pace.step()->time : sample->extent().duration();
    model.withheld = whyNotModelled(sample, model.isWholeRun);
    if (model.step == Nanos{}) model.withheld = "The step takes no time.";
    if (!model.withheld.empty()) return model;

    ModelledSteps steps{.graph = stepGraphOf(*profile, *sample)};
    steps.unchanged = replaySteps(profile->trace, steps.graph, steps.graph.recorded);
    steps.profile = std::move(profile);
    for (std::uint32_t row = 0; row < sample->steps.size(); ++row) {
        if (sample->steps[row].counts) steps.counted.push_back(row);
    }
    model.assumesWaits = addHiddenWaits(steps);
    if (pace.step() && pace.step()->warm > 0) model.warmSteps = std::ssize(steps.counted);
    model.replayError = replayErrorOf(steps);
    if (std::abs(*model.replayError) > kMostReplayError) {
        model.withheld = fmt::format(
            "Replayed with no change, the step comes out {} too {}, so something that the trace "
            "does not show decides when its work runs.",
            formatPercent(std::abs(*model.replayError)), *model.replayError < 0 ? "short" : "long");
    } else {
        for (const GpuNode& node : steps.graph.gpu) {
            model.firstEvent = std::min(model.firstEvent, node.event);
            model.lastEvent = std::max(model.lastEvent, node.event);
        }
        model.modelled = std::make_shared<const ModelledSteps>(std::move(steps));
    }
    return model;
}

}  // namespace roofwalk
