#include "analysis/findings/headline.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/finding.h"

namespace roofwalk {
namespace {

// "GPU-bound", "host-bound": as it reads inside a sentence.
std::string verdictInSentence(Verdict verdict) {
    return std::string(verdict == Verdict::GpuBound ? verdictLabel(verdict) : verdictKey(verdict));
}

// "A decode step takes 77.0 ms".
std::string stepTimeClause(const StepTime& step, StepSource source) {
    constexpr int kUnlikeFactor = 2;  // a median says little about steps this far apart
    return fmt::format(
        "{} {}step takes {}", source == StepSource::Inferred ? "An inferred" : "A",
        step.kind ? fmt::format("{} ", batchKindKey(*step.kind)) : "",
        step.high > step.low * kUnlikeFactor
            ? fmt::format("from {} to {}", formatTime(step.low), formatTime(step.high))
            : formatTime(step.time));
}

std::string stepAndVerdict(const Pace& pace, StepSource source) {
    const std::string time = pace.step() ? stepTimeClause(*pace.step(), source) : "";
    if (pace.verdict == Verdict::Unknown) return time;
    const std::string verdict = verdictInSentence(pace.verdict);
    // The step time includes what the verdict sets aside, so a reader must know if that is much.
    if (share(pace.steady.idle.setAside(), pace.steady.whole) >= kVerdictShare) {
        const std::string_view aside = setAsideName(pace.steady.idle);
        return time.empty()
                   ? fmt::format("Apart from {}, the run is {}", aside, verdict)
                   : fmt::format("{} as recorded, and apart from {} is {}", time, aside, verdict);
    }
    return time.empty() ? std::string(verdictLabel(pace.verdict)) : time + " and is " + verdict;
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
        return {"No GPU work.", "This trace recorded only the CPU."};
    }
    return {verdictSentence(breakdown), largestCostSentence(breakdown, ranked)};
}

}  // namespace roofwalk
