#include "analysis/report/pages/key_figures.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

// The split has a bar of its own, so this gives the part that matters most.
KeyFigure idleFigure(const Pace& pace) {
    const Nanos idle = pace.steady.idle.total();
    const std::string whole = pace.step() ? " a step" : " of " + formatTime(pace.steady.whole);
    return {
        KeyFigure::Id::Idle, "GPU idle", formatPercent(share(idle, pace.steady.whole)),
        formatTime(idle / pace.steadySteps) + whole,
        pace.step()
            ? "The part of the steps behind the step time in which nothing ran."
            : "The part of the span, from the first GPU event to the last, in which nothing ran."};
}

KeyFigure keyFigureOf(const Breakdown& breakdown, const RunFigure& figure) {
    const auto named = [&](KeyFigure::Id id, const std::string& name) {
        return KeyFigure{id, name, figure.value, figure.note.empty() ? figure.basis : figure.note,
                         figure.meaning};
    };
    switch (figure.id) {
    case RunFigure::Id::StepTime: return named(KeyFigure::Id::StepTime, figure.name);
    case RunFigure::Id::Time: return named(KeyFigure::Id::Time, figure.name);
    case RunFigure::Id::Rate: return named(KeyFigure::Id::Rate, figure.name + " " + figure.scope);
    case RunFigure::Id::Memory: return named(KeyFigure::Id::Memory, "Peak memory");
    case RunFigure::Id::Span: break;
    }
    return idleFigure(breakdown.pace);
}

KeyFigure outlookFigure(const ReportedRun& run, const FixesTogether& first) {
    const Estimate<Nanos>& step = first.prediction.step;
    const std::string low = formatTime(step.low), high = formatTime(step.high);
    std::vector<std::string> subjects;
    for (const std::size_t row : first.rows) subjects.push_back(run.findings.ranked[row].subject);
    return {KeyFigure::Id::Outlook, "After " + counted(std::ssize(first.rows), "fix", "fixes"),
            formatTime(step.likely), low == high ? "predicted" : low + " to " + high,
            fmt::format("The predicted {}, then limited by {}, with these fixed: {}.",
                        stepNoun(run.breakdown.stepModel),
                        stepLimitName(first.prediction.limitedBy), join(subjects, "; "))};
}

}  // namespace

std::vector<KeyFigure> keyFigures(const ReportedRun& run) {
    const Breakdown& breakdown = run.breakdown;
    std::vector<KeyFigure> figures;
    for (const RunFigure& figure : runFigures(breakdown)) {
        // A rate that leaves out much of the work would mislead as a headline figure.
        if (figure.id != RunFigure::Id::Rate || figure.caveat.empty())
            figures.push_back(keyFigureOf(breakdown, figure));
    }
    const std::optional<Saving>& saving = run.findings.totalStepSaving;
    if (const std::optional<FixesTogether>& first = run.findings.firstFixes) {
        figures.insert(
            figures.begin() + std::min(std::ssize(breakdown.pace.times), std::ssize(figures)),
            outlookFigure(run, *first));
    } else if (saving && figures.size() < 4 && !breakdown.stepModel.predicts()) {
        figures.push_back({KeyFigure::Id::Saving,
                           saving->isPerStep ? "Saving a step" : "Likely saving",
                           formatTime(saving->middle()), savingText({saving->low, saving->high}),
                           "Of all findings together, counting each kernel once. An estimate."});
    }
    if (figures.size() < 3) {
        figures.push_back(
            {KeyFigure::Id::OpGroups, "Op groups", formatCount(std::ssize(breakdown.groups)),
             "in " + counted(std::ssize(breakdown.categories), "category", "categories"),
             "Calls of one op with the same arguments and kernels are a group."});
    }
    return figures;
}

}  // namespace roofwalk
