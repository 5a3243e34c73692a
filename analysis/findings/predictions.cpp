#include "analysis/findings/predictions.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/thresholds.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostFirstFixes = 3;
// A fix goes unnoticed if the step gains less than this share of what its kernels lose.
constexpr double kNoticedShare = 0.25;

// Nothing if the change is to steps other than those that are replayed.
std::optional<Prediction> predictIfTouched(const StepModel& model, const Change& change) {
    const std::optional<Prediction> prediction = predict(model, change);
    return prediction && prediction->changesAnything ? prediction : std::nullopt;
}

bool gainsClearlyMore(const Breakdown& breakdown, const Finding& finding, Nanos than) {
    const double clearlyMore = finding.coversIdle ? 1.03 : 1.1;
    return finding.prediction && !finding.hiddenBy &&
           *breakdown.stepModel.step - finding.prediction->step.likely > scaled(than, clearlyMore);
}

// A sentence after a space, for a prediction that would otherwise look like a mistake.
std::string_view whyMoreThanItsTime(const Breakdown& breakdown, const Finding& finding) {
    const Nanos own =
        finding.stepSaving ? finding.stepSaving->high : timePerStep(breakdown, finding);
    if (!gainsClearlyMore(breakdown, finding, own)) return {};
    return finding.coversIdle
               ? " That is more than these gaps, as the host gets further ahead and other gaps "
                 "close too."
               : " That is more than these kernels save, as the fix also spares launches or other "
                 "kernels.";
}

}  // namespace

void addPrediction(Finding& finding, const Breakdown& breakdown) {
    const StepModel& model = breakdown.stepModel;
    if (!model.predicts() || finding.onlyInforms || finding.coversNoTime) return;
    constexpr float kLeft = 0.9F;
    const auto after = predictIfTouched(
        model, finding.fix ? *finding.fix
                           : changeOfEvents(finding.events, {.remaining = {kLeft, kLeft, kLeft}}));
    if (!after) return;
    if (finding.fix) {
        finding.prediction = after;
    } else {
        finding.gainPerTenth = *model.step - after->step.likely;
    }
    const bool isHidden =
        !lengthensSpan(finding) && after->limitedBy != StepLimit::Gpu &&
        promiseOf(breakdown, finding) < scaled(ownSavingOf(breakdown, finding), kNoticedShare);
    finding.hiddenBy = isHidden ? std::optional(after->limitedBy) : std::nullopt;
}

Change changeOfFixes(std::span<const Finding> ranked, std::span<const std::size_t> rows) {
    Change all;
    for (const std::size_t row : rows) {
        if (const auto& fix = ranked[row].fix) all = combined(all, *fix);
    }
    return all;
}

std::optional<FixesTogether> firstFixesOf(const Breakdown& breakdown,
                                          std::span<const Finding> ranked) {
    const StepModel& model = breakdown.stepModel;
    std::optional<FixesTogether> first;
    Change soFar;
    std::size_t tried = 0;
    for (std::size_t row = 0; row < ranked.size() && tried < kMostFirstFixes; ++row) {
        const Finding& finding = ranked[row];
        if (!finding.prediction || finding.partOf || finding.isDismissed) continue;
        ++tried;
        Change withIt = combined(soFar, *finding.fix);
        const Prediction after = first ? *predict(model, withIt) : *finding.prediction;
        const Nanos before = first ? first->prediction.step.likely : *model.step;
        if (share(before - after.step.likely, before) < kLeastFindingShare) continue;
        if (!first) first.emplace();
        first->rows.push_back(row);
        first->prediction = after;
        soFar = std::move(withIt);
    }
    return first;
}

GainKind gainKind(const Breakdown& breakdown, const Finding& finding) {
    if (finding.hiddenBy) return GainKind::Hidden;
    if (!finding.prediction) return finding.stepSaving ? GainKind::Saving : GainKind::None;
    return formatTime(finding.prediction->step.likely) == formatTime(*breakdown.stepModel.step)
               ? GainKind::SameStep
               : GainKind::OtherStep;
}

std::string gainText(const Breakdown& breakdown, const Finding& finding) {
    const StepModel& model = breakdown.stepModel;
    switch (gainKind(breakdown, finding)) {
    case GainKind::Hidden:
        return fmt::format("little gain until {} is fixed", stepLimitName(*finding.hiddenBy));
    case GainKind::SameStep:
        return fmt::format("the {} stays at about {}", stepNoun(model), formatTime(*model.step));
    case GainKind::OtherStep:
        return fmt::format("{} {} → {}", stepNoun(model), formatTime(*model.step),
                           formatTime(finding.prediction->step.likely));
    case GainKind::Saving: return "saves " + savingText(*finding.stepSaving);
    case GainKind::None: break;
    }
    return {};
}

std::string_view whyGainExceedsSize(const Breakdown& breakdown, const Finding& finding) {
    if (!gainsClearlyMore(breakdown, finding, timePerStep(breakdown, finding))) return {};
    return finding.coversIdle ? "as other gaps close too"
                              : "as it also spares launches or other kernels";
}

std::string whyGainsDoNotAdd(const Breakdown& breakdown, const Findings& findings) {
    constexpr double kClearlyApart = 0.05;
    if (!findings.firstFixes) return {};
    const Nanos step = *breakdown.stepModel.step;
    const Nanos together = step - findings.firstFixes->prediction.step.likely;
    Nanos apart{};
    std::vector<std::string> numbers;
    for (const std::size_t row : findings.firstFixes->rows) {
        apart += step - findings.ranked[row].prediction->step.likely;
        numbers.push_back(std::to_string(row + 1));
    }
    if (std::chrono::abs(together - apart) <= scaled(together, kClearlyApart)) return {};
    return fmt::format(
        "Fixes {} save {} together, {}.", listInWords(numbers), formatTime(together),
        together > apart
            ? "which is more than their sum: one lifts a limit that holds another back"
            : "which is less than their sum: they remove the same time, or meet the same limit");
}

std::string stepAfterText(const Breakdown& breakdown, const Finding& finding) {
    const StepModel& model = breakdown.stepModel;
    if (finding.hiddenBy) {
        return fmt::format("The {} would hardly notice Path A while {} is the limit.",
                           stepNoun(model), stepLimitName(*finding.hiddenBy));
    }
    if (const auto& after = finding.prediction) {
        if (formatTime(after->step.likely) == formatTime(*model.step)) {
            return fmt::format("Path A by itself leaves the {} at about {}, limited by {}.",
                               stepNoun(model), formatTime(*model.step),
                               stepLimitName(after->limitedBy));
        }
        // The Path A of a part may be to fix the whole, which is not what is predicted.
        const std::string change =
            finding.partOf && !finding.coversIdle
                ? fmt::format("With only these kernels improved, and not finding {}",
                              *finding.partOf + 1)
                : "After Path A";
        return fmt::format("{}, the {} goes from {} to about {}, limited by {}.{}", change,
                           stepNoun(model), formatTime(*model.step), estimateText(after->step),
                           stepLimitName(after->limitedBy), whyMoreThanItsTime(breakdown, finding));
    }
    if (!finding.gainPerTenth) return {};
    return fmt::format(
        "Nothing shows how much Path A gains. A tenth off these kernels would take {} off the {}.",
        formatTime(*finding.gainPerTenth), stepNoun(model));
}

}  // namespace roofwalk
