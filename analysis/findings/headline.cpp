#include "analysis/findings/headline.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/finding.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/run_facts.h"
#include "analysis/profile/profile_warnings.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

// "77.0 ms", or the spread where a median says little.
std::string typicalTimeText(const StepTime& step) {
    constexpr int kUnlikeFactor = 2;
    if (step.high <= step.low * kUnlikeFactor) return formatTime(step.time);
    return fmt::format("from {} to {}", formatTime(step.low), formatTime(step.high));
}

std::string stepName(const StepTime& step) {
    return step.kind ? fmt::format("{} step", batchKindKey(*step.kind)) : "step";
}

// "A decode step takes 77.0 ms, a prefill step 1.20 s".
std::string stepTimeClause(const Pace& pace, StepSource source) {
    constexpr double kSkewedMean = 1.25;  // times the median
    const StepTime& step = *pace.step();
    std::string clause =
        fmt::format("{} {} takes {}", source == StepSource::Inferred ? "An inferred" : "A",
                    stepName(step), typicalTimeText(step));
    for (const StepTime& other : std::span(pace.times).subspan(1))
        clause += fmt::format(", a {} {}", stepName(other), typicalTimeText(other));
    // The verdict is of the steps together, and so a few slow ones can decide it.
    const Nanos mean = pace.steady.whole / pace.steadySteps;
    if (pace.times.size() == 1 && mean > scaled(step.time, kSkewedMean) && mean > step.high)
        clause += fmt::format(", or {} on average,", formatTime(mean));
    return clause;
}

std::string stepAndVerdict(const Pace& pace, StepSource source) {
    std::string time = pace.step() ? stepTimeClause(pace, source) : "";
    if (pace.verdict == Verdict::Unknown)
        return time.ends_with(',') ? time.erase(time.size() - 1) : time;
    const std::string verdict(verdictInSentence(pace.verdict));
    // The step time includes what the verdict sets aside, so a reader must know if that is much.
    const bool isDistorted = share(pace.steady.idle.setAside(), pace.steady.whole) >= kVerdictShare;
    const std::string apart =
        isDistorted ? fmt::format("apart from {} ", setAsideName(pace.steady.idle)) : "";
    if (time.empty())
        return isDistorted ? capitalised(apart) + "the run is " + verdict
                           : std::string(verdictLabel(pace.verdict));
    if (pace.times.size() > 1)
        return fmt::format("{}, and {}the steps together are {}", time, apart, verdict);
    return fmt::format("{} and {}is {}", time, apart, verdict);
}

std::string verdictSentence(const Breakdown& breakdown) {
    std::string sentence = stepAndVerdict(breakdown.pace, breakdown.profile->stepSource);
    if (breakdown.pace.verdict == Verdict::GpuBound && breakdown.stepModel.predicts() &&
        predict(breakdown.stepModel, {})->limitedBy == StepLimit::Host)
        sentence += ", though the host only just keeps up";
    const std::optional<Peers>& peers = breakdown.profile->peers;
    if (peers && !peers->stragglers.empty()) {
        sentence += fmt::format("{} {} keeps the others waiting",
                                sentence.empty() ? "Rank" : "; rank", peers->stragglers.front());
    }
    return sentence.empty() ? "" : sentence + ".";
}

std::string topFindingSentence(const Breakdown& breakdown, const Finding& top) {
    return fmt::format(
        "{} takes {}.", top.subject,
        breakdown.pace.step() ? findingSizeText(breakdown, top) : findingShareText(breakdown, top));
}

std::string nothingLargeSentence(const Breakdown& breakdown, const Findings& findings) {
    if (std::ranges::any_of(findings.ranked, [&](const Finding& finding) {
            return finding.isDismissed && (finding.coversNoTime || isLargeFix(breakdown, finding));
        }))
        return "Nothing large to fix but what is dismissed.";
    if (breakdown.categories.empty()) return {};
    const TimeSplit& steady = breakdown.pace.steady;
    if (const double idle = share(steady.idle.total(), steady.whole);
        idle >= kVerdictShare && !breakdown.supports(Capability::Launches))
        return fmt::format(
            "The GPU idles for {} of the span, and only a trace with launch calls can tell why.",
            formatPercent(idle));
    const CategoryStats& largest = breakdown.categories.front();
    // Where most of the time has no roof, silence is no proof of health.
    const bool isJudged = breakdown.gpu && breakdown.modelledTime * 2 > breakdown.total.time;
    return fmt::format(
        "{} The largest category is {}, with {} of {}.",
        isJudged ? "Nothing large to fix." : "Nothing large to fix shows in this recording.",
        categoryLabel(largest.category, largest.kind), formatPercent(breakdown.shareOf(largest)),
        wholeTimeName(*breakdown.profile));
}

// "that and findings 3 and 4". The headline has just named the first.
std::string fixesName(const Findings& findings) {
    const FixesTogether& fixes = *findings.firstFixes;
    const std::size_t topRow = findings.openRows().front();
    const Finding& top = findings.ranked[topRow];
    const std::string that = top.fixedPart.empty() ? "that" : top.fixedPart;
    const bool hasFirst = fixes.rows.front() == topRow;
    std::vector<std::string> numbers;
    for (const std::size_t row : std::span(fixes.rows).subspan(hasFirst ? 1 : 0))
        numbers.push_back(std::to_string(row + 1));
    if (numbers.empty()) return that;
    return fmt::format("{}finding{} {}", hasFirst ? that + " and " : "",
                       numbers.size() > 1 ? "s" : "", listInWords(numbers));
}

StepLimit limitIn(Verdict verdict) {
    if (verdict == Verdict::CommunicationBound) return StepLimit::Communication;
    return verdict == Verdict::GpuBound ? StepLimit::Gpu : StepLimit::Host;
}

std::string outlookSentence(const Breakdown& breakdown, const Findings& findings) {
    if (!findings.firstFixes) return {};
    const FixesTogether& fixes = *findings.firstFixes;
    const StepModel& model = breakdown.stepModel;
    const StepLimit limit = fixes.prediction.limitedBy;
    return fmt::format("Fixing {} would bring the {} to about {}{}.", fixesName(findings),
                       model.isWholeRun
                           ? fmt::format("{} from {}", stepNoun(model), formatTime(*model.step))
                           : "step",
                       estimateText(fixes.prediction.step),
                       limit == limitIn(breakdown.pace.verdict)
                           ? ""
                           : fmt::format(", and then {} is the limit", stepLimitName(limit)));
}

// What stops a program matters however fast it is.
std::string memoryTroubleSentence(const Findings& findings) {
    for (const Finding& finding : findings.ranked) {
        const bool isTrouble =
            finding.rule == &kOutOfMemoryRule || finding.rule == &kMemoryGrowthRule;
        if (isTrouble && !finding.onlyInforms && !finding.isDismissed)
            return asSentence(finding.title).plain();
    }
    return {};
}

}  // namespace

std::string Headline::text() const {
    return joinProse({verdict, rest, outlook}, " ").plain();
}

Headline headlineOf(const Breakdown& breakdown, const Findings& findings, const RunFacts& run) {
    if (breakdown.pace.verdict == Verdict::NoGpuWork) {
        if (breakdown.profile->supports(Capability::GpuWork)) return {"No GPU work in this range."};
        if (warningOfKind(*breakdown.profile, "truncated"))
            return {"No GPU work.", "The file is cut short before any."};
        return {"No GPU work.", "This trace recorded only the CPU."};
    }
    const std::string verdict = verdictSentence(breakdown);
    if (run.onlyCaptures)
        return {verdict,
                "It only captures graphs: record their replays, and open those with this as the "
                "capture."};
    constexpr double kNearlyAll = 0.8;
    const TimeSplit& steady = breakdown.pace.steady;
    if (const double part = share(steady.idle[IdleCause::WarmUp], steady.whole); part > kNearlyAll)
        return {verdict, fmt::format("Warm-up takes {} of it, so record a later step.",
                                     formatPercent(part))};
    const std::vector<std::size_t> open = findings.openRows();
    if (open.empty()) return {verdict, nothingLargeSentence(breakdown, findings)};
    const Finding& top = findings.ranked[open.front()];
    if (top.coversNoTime && !top.onlyInforms) return {verdict, asSentence(top.title).plain()};
    if (!isLargeFix(breakdown, top)) return {verdict, nothingLargeSentence(breakdown, findings)};
    return {verdict, topFindingSentence(breakdown, top),
            joinProse({outlookSentence(breakdown, findings), memoryTroubleSentence(findings)}, " ")
                .plain()};
}

}  // namespace roofwalk
