#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/compare/compare_text.h"

namespace roofwalk {
namespace {

std::string peakChangeSentence(const Comparison& comparison) {
    if (!comparison.peak) {
        const bool hasAny =
            comparison.before.breakdown.memory.main() || comparison.after.breakdown.memory.main();
        return hasAny ? "Peak memory is not compared, as it is not known for both runs." : "";
    }
    const auto [before, after] = *comparison.peak;
    if (formatMemory(before) == formatMemory(after))
        return fmt::format("Peak memory stays at {}.", formatMemory(after));
    return fmt::format(
        "Peak memory {}{}, from {} to {}.", after < before ? "fell" : "rose",
        before > 0 ? " by " + formatPercent(share(std::abs(after - before), before)) : "",
        formatMemory(before), formatMemory(after));
}

}  // namespace

std::string memoryChangeText(const Comparison& comparison) {
    std::string text = peakChangeSentence(comparison);
    for (const ComparedRun* run : {&comparison.before, &comparison.after}) {
        const PoolUse* use = run->breakdown.memory.main();
        if (use && !use->failures.empty())
            text +=
                fmt::format(" An allocation failed in the {} run, so it needs more than its peak.",
                            run == &comparison.before ? "earlier" : "later");
    }
    return text;
}

}  // namespace roofwalk
