#include "analysis/findings/predictions.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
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

// A sentence after a space, for a prediction that would otherwise look like a mistake.
std::string_view whyMoreThanItsTime(const Breakdown& breakdown, const Finding& finding) {
    constexpr double kClearlyMore = 1.1;
    const Nanos gain = *breakdown.stepModel.step - finding.prediction->step.likely;
    if (!finding.stepSaving || gain <= scaled(finding.stepSaving->high, kClearlyMore)) return {};
    return finding.coversIdle
               ? " That is more than these gaps, as the host then also gets further ahead."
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
        if (!finding.prediction || finding.partOf) continue;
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

std::string gainText(const Breakdown& breakdown, const Finding& finding) {
    const StepModel& model = breakdown.stepModel;
    if (finding.hiddenBy) return fmt::format("the {} would hardly notice", stepNoun(model));
    if (finding.prediction) {
        const std::string now = formatTime(*model.step);
        const std::string after = formatTime(finding.prediction->step.likely);
        return after == now ? fmt::format("the {} stays at about {}", stepNoun(model), now)
                            : fmt::format("{} {} → {}", stepNoun(model), now, after);
    }
    return finding.stepSaving ? "saves " + savingText(*finding.stepSaving) : "";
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
        return fmt::format("After Path A, the {} goes from {} to about {}, limited by {}.{}",
                           stepNoun(model), formatTime(*model.step), estimateText(after->step),
                           stepLimitName(after->limitedBy), whyMoreThanItsTime(breakdown, finding));
    }
    if (!finding.gainPerTenth) return {};
    return fmt::format(
        "Nothing shows how much Path A gains. A tenth off these kernels would take {} off the {}.",
        formatTime(*finding.gainPerTenth), stepNoun(model));
}

}  // namespace roofwalk
