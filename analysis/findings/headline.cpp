#include "analysis/findings/headline.h"

#include <fmt/format.h>

#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

std::string largestCostSentence(const Breakdown& breakdown, const std::vector<Finding>& ranked) {
    if (!ranked.empty() && promiseOf(ranked.front()) > Nanos{}) {
        const Finding& top = ranked.front();
        return fmt::format("{} takes {}.", top.subject,
                           isShareOfSpan(top)
                               ? formatPercent(shareOf(breakdown, top)) + " of the GPU's span"
                               : findingShareText(breakdown, top));
    }
    if (breakdown.categories.empty()) return {};
    const CategoryStats& largest = breakdown.categories.front();
    return fmt::format("The largest category is {}, with {}.",
                       categoryLabel(largest.category, largest.kind),
                       shareOfGpuTime(breakdown, largest.time));
}

}  // namespace

std::string Headline::text() const {
    return joinProse({verdict, rest}, " ").plain();
}

Headline headlineOf(const Breakdown& breakdown, const std::vector<Finding>& ranked) {
    const Verdict verdict = breakdown.activity.verdict;
    if (verdict == Verdict::NoGpuWork) {
        if (breakdown.profile->supports(Capability::GpuWork)) return {"No GPU work in this range."};
        return {"No GPU work.", "This trace recorded only the CPU."};
    }
    return {verdict == Verdict::Unknown ? "" : fmt::format("{}.", verdictLabel(verdict)),
            largestCostSentence(breakdown, ranked)};
}

}  // namespace roofwalk
