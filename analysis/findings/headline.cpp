#include "analysis/findings/headline.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/finding.h"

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
    const std::optional<Peers>& peers = breakdown.profile->peers;
    if (peers && !peers->stragglers.empty()) {
        sentence += fmt::format("{} {} keeps the others waiting",
                                sentence.empty() ? "Rank" : "; rank", peers->stragglers.front());
    }
    return sentence.empty() ? "" : sentence + ".";
}

std::string largestCostSentence(const Breakdown& breakdown, const std::vector<Finding>& ranked) {
    constexpr double kNearlyAll = 0.8;
    const TimeSplit& steady = breakdown.pace.steady;
    if (const double part = share(steady.idle[IdleCause::WarmUp], steady.whole); part > kNearlyAll)
        return fmt::format("Warm-up takes {} of it, so record a later step.", formatPercent(part));
    if (!ranked.empty() && promiseOf(breakdown, ranked.front()) > Nanos{}) {
        const Finding& top = ranked.front();
        return fmt::format("{} takes {}.", top.subject,
                           breakdown.pace.step() ? findingSizeText(breakdown, top)
                                                 : findingShareText(breakdown, top));
    }
    if (breakdown.categories.empty()) return {};
    const CategoryStats& largest = breakdown.categories.front();
    return fmt::format(
        "The largest category is {}, with {} of {}.", categoryLabel(largest.category, largest.kind),
        formatPercent(breakdown.shareOf(largest)), wholeTimeName(*breakdown.profile));
}

}  // namespace

std::string Headline::text() const {
    return joinProse({verdict, rest}, " ").plain();
}

Headline headlineOf(const Breakdown& breakdown, const std::vector<Finding>& ranked) {
    if (breakdown.pace.verdict == Verdict::NoGpuWork) {
        if (breakdown.profile->supports(Capability::GpuWork)) return {"No GPU work in this range."};
        if (std::ranges::count(breakdown.profile->warnings, "truncated", &Warning::kind) > 0)
            return {"No GPU work.", "The file is cut short before any."};
        return {"No GPU work.", "This trace recorded only the CPU."};
    }
    return {verdictSentence(breakdown), largestCostSentence(breakdown, ranked)};
}

}  // namespace roofwalk
