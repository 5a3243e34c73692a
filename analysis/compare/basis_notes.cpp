#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/compare/compare_text.h"

namespace roofwalk {
namespace {

constexpr std::string_view kHowToSayTheStep = "say what a step is with --step-count or --step-by";

// "4 warm decode steps (22.8 ms to 22.9 ms)"
std::string comparedStepsText(const Comparison& comparison, const ComparedRun& run,
                              std::pair<Nanos, Nanos> spread) {
    if (run.stepOfRow.empty()) return "the whole run";
    const std::string noun =
        fmt::format("{}{}step", run.isWarm ? "warm " : "",
                    comparison.kind ? fmt::format("{} ", batchKindKey(*comparison.kind)) : "");
    const std::string steps = counted(run.divisor(), noun);
    if (run.steps.size() == 1) return steps;
    return fmt::format("{} (spread {} to {})", steps, formatTime(spread.first),
                       formatTime(spread.second));
}

std::string whyThisBasis(const Comparison& comparison) {
    const ComparedRun& before = comparison.before;
    const ComparedRun& after = comparison.after;
    const char* stepless = before.breakdown.steps.empty() ? "before" : "after";
    switch (comparison.basis) {
    case Basis::Steps:
        if (before.breakdown.profile->stepSource != StepSource::Inferred &&
            after.breakdown.profile->stepSource != StepSource::Inferred)
            return {};
        return fmt::format(
            "Steps are inferred from repeats, {} before and {} after. If those are "
            "layers, {}.",
            before.breakdown.steps.size(), after.breakdown.steps.size(), kHowToSayTheStep);
    case Basis::JoinedSteps:
        return fmt::format(
            "The inferred steps are not the same unit of work, so {} steps of the run {} count as "
            "one. If that is wrong, {}.",
            std::max(before.joined, after.joined), before.joined > 1 ? "before" : "after",
            kHowToSayTheStep);
    case Basis::RunAsStep:
        return fmt::format(
            "The run {} has no steps, but runs its ops as often as one step of the "
            "other does, so all of it stands in for a step.",
            stepless);
    case Basis::NoSteps: return "Neither run has steps, so whole runs are compared.";
    case Basis::StepsInOne:
        return fmt::format(
            "The run {} has no steps, so whole runs are compared, with any warm-up. "
            "Check that they do the same amount of work.",
            stepless);
    case Basis::UnlikeSteps:
        return fmt::format(
            "The inferred steps could not be matched as one unit of work, so whole runs are "
            "compared, with any warm-up. To compare steps, {}.",
            kHowToSayTheStep);
    case Basis::UnlikeKinds:
        return "The runs have no kind of step in common, so whole runs are compared, which do "
               "different work.";
    }
    return {};
}

void addStepCautions(std::vector<std::string>& notes, const Comparison& comparison) {
    for (const auto& [side, run] :
         {std::pair("before", &comparison.before), std::pair("after", &comparison.after)}) {
        if (!run->isWarm)
            notes.push_back(
                fmt::format("The run {} has no warm step, so all of its steps count.", side));
    }
    if (comparison.before.steps.size() == 1 || comparison.after.steps.size() == 1)
        notes.emplace_back(
            "One step has no spread, so a change in the step cannot be told from noise.");
    for (const StepChange& step : comparison.steps) {
        if (!step.kind || step.beforeTokens == step.afterTokens) continue;
        if (step.beforeTokens == 0 || step.afterTokens == 0) continue;
        notes.push_back(fmt::format("The batches differ: a {} step has {} before and {} after.",
                                    batchKindKey(*step.kind), counted(step.beforeTokens, "token"),
                                    formatCount(step.afterTokens)));
    }
}

}  // namespace

std::vector<std::string> basisNotes(const Comparison& comparison) {
    std::vector<std::string> notes{whyThisBasis(comparison)};
    if (comparison.isPerStep()) {
        const StepChange& step = comparison.steps.front();
        notes.insert(
            notes.begin(),
            fmt::format("Every figure is per step, from {} before and {} after.",
                        comparedStepsText(comparison, comparison.before, step.beforeSpread),
                        comparedStepsText(comparison, comparison.after, step.afterSpread)));
        addStepCautions(notes, comparison);
    }
    if (const Query& query = comparison.after.breakdown.query; !query.filters.empty()) {
        notes.push_back(
            fmt::format("GPU time counts only what matches in each run: {}. Step time, idle time "
                        "and findings are of all the work.",
                        filtersText(query)));
    }
    std::erase(notes, "");
    return notes;
}

}  // namespace roofwalk
