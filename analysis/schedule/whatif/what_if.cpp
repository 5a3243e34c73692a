#include "analysis/schedule/whatif/what_if.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

// A smaller difference between the mean step's saving and the median's is not worth a note.
constexpr double kNotableShareOfStep = 0.05;

std::string whyItTouchesNothing(const Change& change) {
    if (change.capturesGraph)
        return "its launches are in graphs already, or too few lie between waits and copies";
    if (change.compiles) return "no fusable eager kernels run back to back";
    if (change.dropsSyncs) return "the host never waits for the GPU";
    if (change.dropsLoader) return "no data loader runs on a thread that launches";
    return "none of their work matches it";
}

void addChangeNotes(WhatIf& answer, const StepModel& model) {
    const Prediction& together = *answer.together;
    if (together.graphs > 1) {
        answer.notes.push_back(fmt::format(
            "A graph cannot hold a wait for the GPU, a copy from the host, a data loader or a long "
            "stretch of host code, so the step becomes {} with those between them.",
            counted(together.graphs, "graph")));
    }
    const Nanos saving = *model.step - together.step.likely;
    if (share(together.meanSaving - saving, *model.step) >= kNotableShareOfStep) {
        answer.notes.push_back(
            fmt::format("Some steps gain more than the median one: on average, a step gains {}.",
                        formatTime(together.meanSaving)));
    }
}

}  // namespace

WhatIf whatIf(const StepModel& model, std::span<const NamedChange> changes) {
    WhatIf answer{.withheld = model.withheld};
    for (const auto& [name, change] : changes) {
        const auto alone = change ? predict(model, *change) : std::nullopt;
        answer.changes.push_back({name, alone});
        if (change) answer.all = combined(answer.all, *change);
        if (!change && answer.withheld.empty())
            answer.withheld = fmt::format("'{}' has no fix that can be replayed.", name);
        if (alone && !alone->changesAnything) {
            answer.notes.push_back(
                fmt::format("By itself, '{}' touches nothing in the steps that are replayed: {}.",
                            name, whyItTouchesNothing(*change)));
        }
    }
    if (!answer.withheld.empty()) return answer;
    answer.together = predict(model, answer.all);
    for (std::string& note : predictionNotes(model)) answer.notes.push_back(std::move(note));
    addChangeNotes(answer, model);
    return answer;
}

}  // namespace roofwalk
