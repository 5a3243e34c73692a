// The first paragraph of a category's file: what to do, if anything.
#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/markdown/category_sections.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

std::string withOwnFinding(const CategoryFacts& facts) {
    const bool skipsFirst = facts.own.size() > 1 && facts.ranked()[facts.own[0]].onlyInforms;
    const std::size_t row = facts.own[skipsFirst ? 1 : 0];
    const Finding& top = facts.ranked()[row];
    if (top.onlyInforms) {
        return fmt::format("{} See {}.", titleSentence(top), findingLink(facts.page, row));
    }
    std::string lead =
        fmt::format("**Start with {}.** {}", findingLink(facts.page, row), titleSentence(top));
    if (top.saving) lead += fmt::format(" Likely saving: {}.", savingText(*top.saving));
    // A better-ranked finding on the same kernels comes first, wherever it is filed.
    std::size_t first = row;
    for (const CategoryFacts::Related& related : facts.related) {
        if (std::ranges::count(top.overlaps, related.row) > 0) first = std::min(first, related.row);
    }
    if (first == row) return lead;
    return fmt::format(
        "**Start with {}**, which covers kernels of this category too. {} If you cannot change "
        "that, see {}.",
        findingLink(facts.page, first), titleSentence(facts.ranked()[first]),
        findingLink(facts.page, row));
}

std::string withoutOwnFinding(const CategoryFacts& facts) {
    if (!facts.related.empty() && share(facts.related.front().time, facts.time) >= 0.2) {
        return fmt::format("**{} of this category's time belongs to {}**; start there.",
                           facts.partText(facts.related.front().time),
                           findingLink(facts.page, facts.related.front().row));
    }
    if (facts.groups.empty()) return "**Nothing counts under this category itself.**";
    if (!facts.isSignificant()) {
        return fmt::format("**Nothing worth changing here:** it is {} of GPU time.",
                           facts.page.shareText(facts.time));
    }
    const Standing& standing = facts.standing;
    if (standing.unjudged * 2 > facts.time) {
        return fmt::format(
            "**No finding, but {} of this time has no roof to be held against**, "
            "so that is no proof of health.",
            facts.partText(standing.unjudged));
    }
    if (standing.latency * 2 > facts.time) {
        return fmt::format(
            "**No kernel here is worth tuning:** {} of the time is in calls so "
            "small that latency limits them. Only fewer, larger calls help.",
            facts.partText(standing.latency));
    }
    return fmt::format(
        "**Little to gain here:** these ops reach {} of the achievable rate, and no rule finds "
        "a problem worth {} of GPU time.",
        standing.reached(standing.achievable), formatThreshold(kLeastFindingShare));
}

std::string waitingGpu(const CategoryFacts& facts) {
    const Activity& activity = facts.breakdown().activity;
    if (activity.verdict != Verdict::LaunchBound && activity.verdict != Verdict::HostBound)
        return {};
    const bool isExplained = !facts.ranked().empty() && !facts.ranked()[0].category;
    return fmt::format(
        "The GPU is idle for {} of the span, so faster kernels will not help "
        "until that is fixed{}.",
        formatPercent(share(activity.idle, activity.span)),
        isExplained ? ": see " + findingLink(facts.page, 0) : "");
}

}  // namespace

std::string categoryConclusion(const CategoryFacts& facts) {
    if (!facts.profile().supports(Capability::GpuWork)) {
        return md::paragraph("**The trace has no GPU work**, so this file only lists CPU time.");
    }
    return md::sentences({facts.own.empty() ? withoutOwnFinding(facts) : withOwnFinding(facts),
                          facts.isSignificant() || !facts.own.empty() ? waitingGpu(facts) : ""});
}

}  // namespace roofwalk
