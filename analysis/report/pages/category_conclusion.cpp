// The first paragraph of a category's page: what to do, if anything.
#include <algorithm>

#include "analysis/base/format.h"
#include "analysis/findings/predictions.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/pages/category_sections.h"
#include "analysis/report/pages/finding_section.h"

namespace roofwalk {
namespace {

Prose withOwnFinding(const CategoryFacts& facts) {
    const bool skipsFirst = facts.own.size() > 1 && facts.findings.ranked[facts.own[0]].onlyInforms;
    const std::size_t row = facts.own[skipsFirst ? 1 : 0];
    const Finding& top = facts.findings.ranked[row];
    if (top.onlyInforms) {
        return prose("{} See {}.", asSentence(top.title), findingLink(facts.findings, row));
    }
    Prose lead = prose("{} {}", strong(prose("Start with {}.", findingLink(facts.findings, row))),
                       asSentence(top.title));
    if (top.prediction || top.hiddenBy) {
        lead += " " + stepAfterText(facts.breakdown, top);
    } else if (top.stepSaving) {
        lead += prose(" Likely saving: {}.", savingText(*top.stepSaving));
    }
    // A better-ranked finding on the same kernels comes first, wherever it is filed.
    std::size_t first = row;
    for (const Covered& related : facts.related) {
        if (std::ranges::count(top.overlaps, related.row) > 0) first = std::min(first, related.row);
    }
    if (first == row) return lead;
    return prose(
        "{}, which covers kernels of this category too. {} If you cannot change that, see {}.",
        strong("Start with " + findingLink(facts.findings, first)),
        asSentence(facts.findings.ranked[first].title), findingLink(facts.findings, row));
}

Prose withoutOwnFinding(const CategoryFacts& facts) {
    if (!facts.related.empty() && share(facts.related.front().time, facts.time) >= 0.2) {
        const Covered& most = facts.related.front();
        return strong(prose("{} of this category's time belongs to {}", facts.partText(most.time),
                            findingLink(facts.findings, most.row))) +
               "; start there.";
    }
    if (facts.isInDismissed) return strong("Nothing to change here but what is dismissed.");
    if (facts.groups.empty()) return strong("Nothing counts under this category itself.");
    if (!facts.isSignificant()) {
        return strong("Nothing worth changing here:") +
               prose(" it is {} of GPU time.", facts.shareText(facts.time));
    }
    const Standing& standing = facts.standing;
    if (standing.unjudged * 2 > facts.time) {
        return strong(prose("No finding, but {} of this time has no roof to be held against",
                            facts.partText(standing.unjudged))) +
               ", so that is no proof of health.";
    }
    if (standing.latency * 2 > facts.time) {
        return strong("No kernel here is worth tuning:") +
               prose(
                   " {} of the time is in calls so small that latency limits them. Only fewer, "
                   "larger calls help.",
                   facts.partText(standing.latency));
    }
    return strong("Little to gain here:") +
           prose(
               " these ops reach {} of the achievable rate, and no rule finds a problem worth "
               "{} of GPU time.",
               facts.reachedText(standing.achievable), formatThreshold(kLeastFindingShare));
}

Prose waitingGpu(const CategoryFacts& facts) {
    const Pace& pace = facts.breakdown.pace;
    if (pace.verdict != Verdict::LaunchBound && pace.verdict != Verdict::HostBound) return {};
    const std::vector<Finding>& ranked = facts.findings.ranked;
    if (!ranked.empty() && ranked[0].isDismissed && ranked[0].explains == pace.verdict) return {};
    const bool isExplained = !ranked.empty() && !ranked[0].category;
    return prose(
        "The GPU waits for the host for {} of the {}, so fix that before tuning kernels{}.",
        formatPercent(
            share(pace.steady.idle.onHost() + pace.steady.idle.onLaunches(), pace.steady.whole)),
        pace.step() ? "step" : "span",
        isExplained ? ": see " + findingLink(facts.findings, 0) : "");
}

}  // namespace

doc::Blocks categoryConclusion(const CategoryFacts& facts) {
    if (!facts.profile().supports(Capability::GpuWork)) {
        return doc::paragraph(strong("The trace has no GPU work") +
                              ", so this file only lists CPU time.");
    }
    return doc::sentences({facts.own.empty() ? withoutOwnFinding(facts) : withOwnFinding(facts),
                           facts.isSignificant() || !facts.own.empty() ? waitingGpu(facts) : ""});
}

}  // namespace roofwalk
