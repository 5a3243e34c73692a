// How much a category matters, and what limits it.
#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/pages/category_sections.h"

namespace roofwalk {
namespace {

std::string categorySize(const CategoryFacts& facts) {
    std::string name(categoryLabel(facts.category));
    if (facts.category == Category::Other) {
        std::vector<std::string> kinds;
        for (const CategoryStats& stats : facts.breakdown.categories) {
            if (stats.category == facts.category)
                kinds.push_back(toLower(categoryLabel(facts.category, stats.kind)));
        }
        name += fmt::format(" ({})", join(kinds, ", "));
    }
    return fmt::format("{} takes {}, {} of {}, in {} of {}.", name, formatTime(facts.time),
                       facts.shareText(facts.time), wholeTimeName(facts.profile()),
                       counted(facts.total.calls, "call"),
                       counted(std::ssize(facts.groups), "op group"));
}

std::string usualShare(const CategoryFacts& facts) {
    if (!facts.profile().supports(Capability::GpuWork)) return {};
    if (facts.category == Category::Reduce) {
        return fmt::format("Reductions are typically 5–10% of compute time; here they are {}.",
                           formatPercent(share(facts.time, wholeComputeTime(facts.breakdown))));
    }
    if (facts.category == Category::Triton) {
        return fmt::format(
            "Custom kernels have no standard efficiency; one under {} of its roof counts as "
            "slow.",
            formatThreshold(kSlowTriton));
    }
    if (facts.category != Category::Other) return {};
    return facts.isSignificant() ? "This category is usually low priority, but not in this run."
                                 : "As usual, it is low priority.";
}

Prose largerCategories(const CategoryFacts& facts) {
    constexpr std::size_t kMostNamed = 3;
    std::vector<Prose> larger;
    for (const Category other : reportedCategories(facts.breakdown, facts.findings)) {
        if (other == facts.category) break;
        larger.push_back(
            prose("{} ({})", categoryLink(other),
                  facts.shareText(facts.breakdown.weight(categoryTotal(facts.breakdown, other)))));
    }
    if (larger.empty())
        return facts.time < facts.breakdown.weight(facts.breakdown.total)
                   ? "It is the largest category."
                   : "";
    return prose("{} {} larger.", proseList(larger, kMostNamed), larger.size() == 1 ? "is" : "are");
}

std::string boundSentence(const CategoryFacts& facts) {
    const Standing& standing = facts.standing;
    std::vector<std::string> parts;
    const auto mention = [&](Nanos time, std::string_view bound) {
        if (share(time, facts.time) >= kWorthMentioning)
            parts.push_back(fmt::format("{} {}", facts.partText(time), bound));
    };
    mention(standing.compute, "compute-bound");
    mention(standing.memory, "memory-bound");
    const bool hasRoof = !parts.empty();
    mention(standing.latency, "latency-bound");
    if (parts.empty() || share(standing.unjudged, facts.time) > 0.8) return {};
    std::string sentence = fmt::format("By time it is {}.", listInWords(parts));
    if (!hasRoof) return sentence;
    const bool isAll = share(standing.compute + standing.memory, facts.time) > 1 - kWorthMentioning;
    return fmt::format("{} {} reaches {} of the data-sheet roof.", sentence,
                       isAll ? "It" : "The part that a roof limits",
                       facts.reachedText(standing.ideal));
}

}  // namespace

doc::Blocks categorySignificance(const CategoryFacts& facts) {
    if (facts.groups.empty()) return {};
    return doc::sentences({categorySize(facts), usualShare(facts), largerCategories(facts)}) +
           doc::paragraph(boundSentence(facts));
}

}  // namespace roofwalk
