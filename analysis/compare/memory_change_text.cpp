#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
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
    std::vector<Prose> sentences{peakChangeSentence(comparison)};
    for (const FindingFate fate : {FindingFate::Resolved, FindingFate::New}) {
        std::vector<std::string> subjects;
        for (const FindingChange& change : comparison.memoryFindings) {
            if (change.fate == fate) subjects.push_back("“" + change.subject + "”");
        }
        if (!subjects.empty())
            sentences.push_back(
                prose("{}: {}.", capitalised(findingFateKey(fate)), listInWords(subjects)));
    }
    return joinProse(sentences, " ").plain();
}

}  // namespace roofwalk
