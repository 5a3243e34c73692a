#include "analysis/schedule/whatif/prediction_text.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/schedule/whatif/modelled_steps.h"

namespace roofwalk {
namespace {

bool hasCollectives(const ModelledSteps& steps) {
    const Profile& profile = *steps.profile;
    return std::ranges::any_of(steps.graph.gpu, [&](const GpuNode& node) {
        return profile.groups[profile.groupOf(node.event)].kind == Kind::Communication;
    });
}

bool hasWholeGraphs(const ModelledSteps& steps) {
    return std::ranges::any_of(steps.graph.gpu, [&](const GpuNode& node) {
        return steps.profile->trace.isWholeGraph(node.event);
    });
}

}  // namespace

std::string_view stepNoun(const StepModel& model) {
    if (!model.isWholeRun) return "step";
    return model.isOfRange ? "range" : "run";
}

std::string estimateText(const Estimate<Nanos>& time) {
    const std::string low = formatTime(time.low), high = formatTime(time.high);
    const std::string likely = formatTime(time.likely);
    // A range of one in the last digit says nothing.
    constexpr double kRounding = 0.015;
    const bool isMoot =
        (likely == low || likely == high) && time.high - time.low <= scaled(time.likely, kRounding);
    return low == high || isMoot ? likely : fmt::format("{} ({} to {})", likely, low, high);
}

std::vector<std::string> predictionNotes(const StepModel& model) {
    if (!model.predicts()) return {"No step time is predicted. " + model.withheld};
    std::vector<std::string> notes{
        "Predictions are of profiled time, and profiling slows the host."};
    if (model.isWholeRun) {
        notes.emplace_back(model.isOfRange
                               ? "The range holds no whole step, so it stands in for one."
                               : "There are no steps, so the whole run stands in for one.");
    } else if (model.warmSteps == 0) {
        notes.emplace_back("They rest on no warm step, so they may include warm-up.");
    } else if (model.warmSteps < kEnoughSteps) {
        notes.push_back(
            fmt::format("They rest on only {}.", counted(model.warmSteps, "warm step")));
    }
    if (model.assumesWaits) {
        notes.emplace_back(
            "The launching thread seems to wait for the GPU, but makes no call that says so. Its "
            "longest pause in each step is treated as that wait.");
    }
    if (hasWholeGraphs(*model.modelled))
        notes.emplace_back(
            "No change is predicted for the kernels inside a graph that was recorded whole.");
    if (hasCollectives(*model.modelled))
        notes.emplace_back("One rank is replayed, as if every rank gained as much.");
    return notes;
}

std::string_view stepLimitKey(StepLimit limit) {
    constexpr std::string_view kKeys[] = {"gpu", "host", "communication"};
    return kKeys[indexOf(limit)];
}

std::string_view stepLimitName(StepLimit limit) {
    constexpr std::string_view kNames[] = {"the GPU", "the host", "communication"};
    return kNames[indexOf(limit)];
}

}  // namespace roofwalk
