#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/compare/compare_text.h"

namespace roofwalk {
namespace {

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

std::string inferredStepsText(const Breakdown& before, const Breakdown& after,
                              std::string_view advice) {
    const bool isBefore = before.profile->stepSource == StepSource::Inferred;
    const bool isAfter = after.profile->stepSource == StepSource::Inferred;
    if (!isBefore && !isAfter) return {};
    if (isBefore && isAfter) {
        return fmt::format(
            "Steps are inferred from repeats, {} before and {} after. If those are layers, {}.",
            before.steps.size(), after.steps.size(), advice);
    }
    return fmt::format(
        "The run {} marks no steps, so its {} are inferred from repeats. If those are layers, {}.",
        isBefore ? "before" : "after", (isBefore ? before : after).steps.size(), advice);
}

std::string whyThisBasis(const Comparison& comparison, std::string_view advice) {
    const ComparedRun& before = comparison.before;
    const ComparedRun& after = comparison.after;
    const char* stepless = before.breakdown.steps.empty() ? "before" : "after";
    switch (comparison.basis) {
    case Basis::Steps: return inferredStepsText(before.breakdown, after.breakdown, advice);
    case Basis::JoinedSteps:
        return fmt::format(
            "The runs' steps are not the same unit of work, so {} steps of the run {} count as "
            "one. If that is wrong, {}.",
            std::max(before.joined, after.joined), before.joined > 1 ? "before" : "after", advice);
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
            "The runs' steps could not be matched as one unit of work, so whole runs are "
            "compared, with any warm-up. To compare steps, {}.",
            advice);
    case Basis::UnlikeKinds:
        return "The runs have no kind of step in common, so whole runs are compared, which do "
               "different work.";
    }
    return {};
}

void addStepNotes(std::vector<BasisNote>& notes, const Comparison& comparison) {
    const StepChange& step = comparison.steps.front();
    notes.push_back(
        {fmt::format("Every figure is per step, from {} before and {} after.",
                     comparedStepsText(comparison, comparison.before, step.beforeSpread),
                     comparedStepsText(comparison, comparison.after, step.afterSpread))});
    for (const auto& [side, run] :
         {std::pair("before", &comparison.before), std::pair("after", &comparison.after)}) {
        if (!run->isWarm)
            notes.push_back(
                {fmt::format("The run {} has no warm step, so all of its steps count.", side),
                 true});
    }
    if (comparison.before.steps.size() == 1 || comparison.after.steps.size() == 1)
        notes.push_back(
            {"One step has no spread, so a change in the step cannot be told from noise.", true});
}

std::string batchesText(const StepChange& step) {
    if (!step.kind || step.beforeTokens == step.afterTokens) return {};
    if (step.beforeTokens == 0 || step.afterTokens == 0) return {};
    return fmt::format("The batches differ: a {} step has {} before and {} after.",
                       batchKindKey(*step.kind), counted(step.beforeTokens, "token"),
                       formatCount(step.afterTokens));
}

std::string filterNote(const Comparison& comparison) {
    const Query& query = comparison.after.breakdown.query;
    if (query.filters.empty()) return {};
    std::string note = fmt::format(
        "GPU time is narrowed to: {}. Step time, idle time and findings are of all the work.",
        filtersText(query));
    if ((comparison.time.before == Nanos{}) != (comparison.time.after == Nanos{}))
        note += fmt::format(" That leaves nothing of the run {}.",
                            comparison.time.before == Nanos{} ? "before" : "after");
    return note;
}

// The one that it ran on, whichever peaks are chosen.
std::string gpuNameOf(const ComparedRun& run) {
    const auto& gpu = run.breakdown.profile->gpu;
    return gpu.spec ? gpu.spec->name : gpu.name;
}

}  // namespace

std::vector<std::string> otherDifferences(const Comparison& comparison) {
    std::vector<std::string> sentences;
    const std::string before = gpuNameOf(comparison.before), after = gpuNameOf(comparison.after);
    if (before != after && !before.empty() && !after.empty())
        sentences.push_back(fmt::format("The GPUs differ: {} before, {} after.", before, after));
    if (comparison.steps.empty()) return sentences;
    const StepChange& step = comparison.steps.front();
    if (std::string batches = batchesText(step); !batches.empty())
        sentences.push_back(std::move(batches));
    return sentences;
}

std::vector<BasisNote> basisNotes(const Comparison& comparison, std::string_view how) {
    std::vector<BasisNote> notes;
    if (comparison.isPerStep()) addStepNotes(notes, comparison);
    notes.push_back({whyThisBasis(comparison, fmt::format("say what a step is {}", how)),
                     comparison.basis != Basis::Steps});
    for (std::string& difference : otherDifferences(comparison))
        notes.push_back({std::move(difference), true});
    for (std::size_t kind = 1; kind < comparison.steps.size(); ++kind)
        notes.push_back({batchesText(comparison.steps[kind]), true});
    notes.push_back({filterNote(comparison), true});
    if (comparison.pairedShare < 1) {
        notes.push_back(
            {fmt::format("{} of the time that has ops is paired; the rest appeared or vanished.",
                         formatPercent(comparison.pairedShare))});
    }
    if (!comparison.rulesNotCompared.empty()) {
        notes.push_back({fmt::format(
            "Not compared, as the runs give these rules different things to go on: {}.",
            listInWords(comparison.rulesNotCompared))});
    }
    std::erase_if(notes, [](const BasisNote& note) { return note.text.empty(); });
    return notes;
}

std::vector<std::string> compareBasis(const Comparison& comparison) {
    std::vector<std::string> texts;
    for (BasisNote& note : basisNotes(comparison, "with --step-count or --step-by"))
        texts.push_back(std::move(note.text));
    return texts;
}

}  // namespace roofwalk
