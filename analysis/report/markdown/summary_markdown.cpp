#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/caveats.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"
#include "analysis/report/markdown/note.h"

namespace roofwalk {
namespace {

std::string spanSentence(const Activity& activity) {
    if (!activity.hasSpan || activity.span == Nanos{}) return {};
    std::vector<std::string> parts;
    const auto mention = [&](Nanos time, std::string_view what) {
        if (time <= Nanos{}) return;
        parts.push_back(fmt::format("{} {} ({})", formatTime(time), what,
                                    md::text(formatPercent(share(time, activity.span)))));
    };
    mention(activity.computing(), "computing");
    mention(activity.exposedCommunication, "exposed communication");
    mention(activity.exposedTransfers, "exposed transfers");
    mention(activity.idle, "idle");
    return fmt::format("The span is {}: {}.", formatTime(activity.span), listInWords(parts));
}

std::string paceSentences(const Breakdown& breakdown) {
    std::vector<std::string> parts;
    if (breakdown.stepTime) {
        parts.push_back(breakdown.steps.size() == 1
                            ? fmt::format("The step takes {}.", formatTime(*breakdown.stepTime))
                            : fmt::format("The median of {} steps takes {}.",
                                          breakdown.steps.size(), formatTime(*breakdown.stepTime)));
    }
    if (const std::string leadIn = leadInText(breakdown); !leadIn.empty())
        parts.push_back(md::text(leadIn));
    if (breakdown.flopRate.value_or(0) > 0) {
        const std::string ofPeak =
            breakdown.peakShare
                ? fmt::format(", {} of peak", md::text(formatPercent(*breakdown.peakShare)))
                : "";
        parts.push_back(fmt::format("Known FLOPs over the span come to {}{}.",
                                    formatFlopRate(*breakdown.flopRate), ofPeak));
        if (const std::string caveat = rateCaveat(breakdown); !caveat.empty())
            parts.push_back(md::text(caveat));
    }
    return join(parts, " ");
}

// The op that takes most of a category, whatever its shapes.
std::string largestOpCell(const Page& page, const CategoryStats& category) {
    std::map<std::string_view, std::pair<Nanos, const OpGroup*>> byName;
    for (const GroupStats* stats : groupsIn(page.breakdown, category.category)) {
        const OpGroup& group = page.breakdown.group(*stats);
        if (group.kind != category.kind) continue;
        auto& [time, example] = byName[group.name];
        time += page.breakdown.weight(*stats);
        example = &group;
    }
    const auto largest =
        std::ranges::max_element(byName, {}, [](const auto& op) { return op.second.first; });
    if (largest == byName.end()) return {};
    return fmt::format("{} ({})", opCell(*largest->second.second),
                       page.shareText(largest->second.first));
}

std::string categoriesTable(const Page& page) {
    constexpr auto kRight = md::Table::Right;

    md::Table table({{"Category"},
                     {timeName(page.profile()), kRight},
                     {"Share", kRight},
                     {"Calls", kRight},
                     {"Largest op"}});
    for (const CategoryStats& stats : page.breakdown.categories) {
        const Nanos time = page.breakdown.weight(stats);
        table.add({linkTo(page, stats.category, categoryLabel(stats.category, stats.kind)),
                   formatTime(time), page.shareText(time), formatCount(stats.calls),
                   largestOpCell(page, stats)});
    }
    return table.block();
}

std::string rankedFindings(const Page& page) {
    const Findings& findings = page.findings;
    if (findings.ranked.empty()) {
        return !page.profile().supports(Capability::GpuWork)
                   ? ""
                   : md::paragraph(fmt::format("No rule finds anything worth {} of GPU time.",
                                               formatThreshold(kLeastFindingShare)));
    }
    constexpr auto kRight = md::Table::Right;
    md::Table table({{"#", kRight},
                     {"Rule"},
                     {"Finding"},
                     {"Time", kRight},
                     {"Likely saving", kRight},
                     {"Overlaps"}});
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        const Finding& finding = findings.ranked[row];
        std::vector<std::string> overlaps;
        for (const std::size_t other : finding.overlaps)
            overlaps.push_back(std::to_string(other + 1));
        table.add({std::to_string(row + 1), findingLink(page, row, finding.rule->name),
                   md::prose(finding.title),
                   formatTime(finding.time) + (finding.coversIdle ? " idle" : ""),
                   finding.saving ? savingText(*finding.saving) : "", join(overlaps, ", ")});
    }
    if (!findings.totalSaving || findings.ranked.size() < 2) return table.block();
    return table.block() +
           md::paragraph(fmt::format("Counting each kernel once, they could save {} together.",
                                     savingText(*findings.totalSaving)));
}

std::string systemFindings(const Page& page) {
    std::string written;
    for (std::size_t row = 0; row < page.findings.ranked.size(); ++row) {
        if (!page.findings.ranked[row].category) written += findingMarkdown(page, row);
    }
    return written;
}

std::string ranksSection(const Profile& profile) {
    constexpr std::size_t kMostRows = 16;
    if (!profile.peers) return {};
    return md::section(2, "All ranks",
                       noteBodyMarkdown(ranksNote(*profile.peers->all, kMostRows), 3));
}

std::string summaryLimits(const Page& page) {
    std::vector<std::string> items = warningItems(page.breakdown.warnings);
    if (const Roofline roofline = rooflineOf(page.breakdown); roofline.modelled < roofline.total) {
        items.push_back("**Roofline:** " + md::text(coverageText(roofline)));
    }
    items.push_back(md::text(notRunText(page.findings)));
    return md::bullets(items);
}

}  // namespace

std::string summaryMarkdown(const Breakdown& breakdown, const Findings& findings) {
    const Page page{breakdown, findings};
    const std::string time =
        md::sentences({spanSentence(breakdown.activity), paceSentences(breakdown)}) +
        categoriesTable(page);
    return md::heading(1, "Summary") + runBlock(page) +
           md::paragraph(fmt::format("**{}**", md::text(findings.headline))) +
           md::section(2, "Findings", rankedFindings(page)) +
           md::section(2, "Where the time goes", time) +
           md::section(2, "The whole run", systemFindings(page)) + ranksSection(page.profile()) +
           md::section(2, "Limits", summaryLimits(page));
}

}  // namespace roofwalk
