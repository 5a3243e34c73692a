#include "analysis/findings/finding.h"

#include <cmath>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/findings/thresholds.h"

namespace roofwalk {
namespace {

std::string savingRangeText(const Saving& saving) {
    const std::string low = formatTime(saving.low);
    const std::string high = formatTime(saving.high);
    if (low == high) return "about " + high;
    if (saving.low == Nanos{}) return "up to " + high;
    const std::size_t space = low.find(' ');
    const bool sameUnit = high.ends_with(low.substr(space));
    return sameUnit ? low.substr(0, space) + "–" + high : low + " to " + high;
}

// What a finding's one share is of.
struct Whole {
    Nanos time{};
    std::string name;
};

// A finding's time is a mean, so that a stall in every tenth step counts; step time is a median.
bool isMeanNearMedian(const Pace& pace) {
    constexpr double kNear = 0.02;
    return std::abs(share(pace.steady.whole / pace.steadySteps, pace.step()->time) - 1) <= kNear;
}

// Without steps, waiting is set against the span, which it lengthens, and work against GPU time.
Whole wholeFor(const Breakdown& breakdown, const Finding& finding) {
    const Pace& pace = breakdown.pace;
    if (finding.isOutsideStep) return {pace.extent, "the recording"};
    if (pace.step())
        return {pace.steady.whole, isMeanNearMedian(pace) ? "the step" : "the mean step"};
    if (lengthensSpan(finding)) return {pace.steady.whole, "the span"};
    return {breakdown.activity.time, wholeTimeName(*breakdown.profile)};
}

std::vector<std::size_t> rowsByDismissal(const Findings& findings, bool isDismissed) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        if (findings.ranked[row].isDismissed == isDismissed) rows.push_back(row);
    }
    return rows;
}

}  // namespace

std::vector<std::size_t> Findings::openRows() const {
    return rowsByDismissal(*this, false);
}

std::vector<std::size_t> Findings::dismissedRows() const {
    return rowsByDismissal(*this, true);
}

std::string savingText(const Saving& saving) {
    return savingRangeText(saving) + (saving.isPerStep ? " a step" : "");
}

std::vector<Prose> evidenceLines(const Finding& finding) {
    std::vector<Prose> lines = finding.evidence;
    for (const std::vector<Prose>& row : finding.listing.rows) {
        std::vector<Prose> cells;
        for (std::size_t at = 0; at < row.size(); ++at) {
            if (!row[at].empty())
                cells.push_back(prose("{} {}", finding.listing.columns[at].title, row[at]));
        }
        lines.push_back(asSentence(joinProse(cells, "; ")));
    }
    lines.insert(lines.end(), finding.remarks.begin(), finding.remarks.end());
    return lines;
}

bool lengthensSpan(const Finding& finding) {
    return finding.coversIdle || finding.explains == Verdict::CommunicationBound;
}

Nanos steadyTimeOf(const Breakdown& breakdown, const Finding& finding) {
    if (!breakdown.pace.step() || finding.isOutsideStep) return finding.time;
    if (finding.steadyTime) return *finding.steadyTime;
    const Profile& profile = *breakdown.profile;
    Nanos time{};
    for (const EventId event : finding.events) {
        if (breakdown.pace.judges(profile.calls[profile.links[event].call]))
            time += profile.trace.gpu.duration(event);
    }
    return time;
}

Nanos timePerStep(const Breakdown& breakdown, const Finding& finding) {
    return steadyTimeOf(breakdown, finding) /
           (finding.isOutsideStep ? 1 : breakdown.pace.steadySteps);
}

double shareOf(const Breakdown& breakdown, const Finding& finding) {
    return share(steadyTimeOf(breakdown, finding), wholeFor(breakdown, finding).time);
}

std::string findingShareText(const Breakdown& breakdown, const Finding& finding) {
    if (finding.coversNoTime) return finding.memory->gist;
    return fmt::format("{} of {}", formatPercent(shareOf(breakdown, finding)),
                       wholeFor(breakdown, finding).name);
}

std::string findingSizeText(const Breakdown& breakdown, const Finding& finding) {
    if (finding.coversNoTime) return finding.memory->gist;
    return fmt::format("{}, {}", formatTime(timePerStep(breakdown, finding)),
                       findingShareText(breakdown, finding));
}

Nanos ownSavingOf(const Breakdown& breakdown, const Finding& finding) {
    if (finding.stepSaving) return finding.stepSaving->middle();
    return finding.onlyInforms || finding.fix ? Nanos{} : timePerStep(breakdown, finding) / 10;
}

Nanos promiseOf(const Breakdown& breakdown, const Finding& finding) {
    // The mean shows what a fix does for a stall that only some steps have.
    if (const auto& after = finding.prediction)
        return std::max(*breakdown.stepModel.step - after->step.likely, after->meanSaving);
    return finding.gainPerTenth.value_or(ownSavingOf(breakdown, finding));
}

bool isLargeFix(const Breakdown& breakdown, const Finding& finding) {
    const Pace& pace = breakdown.pace;
    const Nanos whole =
        pace.step() ? pace.step()->time : std::max(pace.steady.whole, breakdown.activity.busy);
    if (finding.explains == pace.verdict) return true;
    const Nanos promise = promiseOf(breakdown, finding);
    return promise > Nanos{} && (whole == Nanos{} || share(promise, whole) >= kLeastFindingShare);
}

}  // namespace roofwalk
