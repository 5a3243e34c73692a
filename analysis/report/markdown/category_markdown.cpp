#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/rule_list.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/markdown/category_sections.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"
#include "analysis/report/report.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostOperationRows = 10;

std::string operationsTable(const CategoryFacts& facts, const Roofline& roofline) {
    constexpr auto kRight = md::Table::Right;
    md::Table table({{"#", kRight},
                     {"Op"},
                     {"Arguments"},
                     {"Calls", kRight},
                     {"Time", kRight},
                     {fmt::format("Of {}", timeName(facts.profile())), kRight},
                     {"Rate", kRight},
                     {"Of roof", kRight},
                     {"Bound"},
                     {"Called from"}});
    const std::size_t shown = std::min(facts.groups.size(), kMostOperationRows);
    Nanos rest = facts.time;
    for (std::size_t row = 0; row < shown; ++row) {
        const GroupStats& stats = *facts.groups[row];
        const OpGroup& group = facts.breakdown().group(stats);
        const Nanos time = facts.breakdown().weight(stats);
        rest -= time;
        table.add({std::to_string(row + 1), opCell(group), argumentsCell(group),
                   formatCount(stats.calls), formatTime(time), facts.page.shareText(time),
                   rateCell(stats), efficiencyCell(stats), boundCell(stats),
                   siteCell(facts.breakdown(), stats.paths)});
    }
    std::string block = table.block();
    if (shown < facts.groups.size()) {
        block += md::paragraph(fmt::format(
            "Not listed: {}, {} in all.",
            counted(std::ssize(facts.groups) - shown, "smaller group"), formatTime(rest)));
    }
    if (roofline.bandwidthDots.empty()) return block;
    return block + md::paragraph(
                       "!" + md::link(fmt::format("Roofline of {}", categoryLabel(facts.category)),
                                      rooflineFileName(facts.category)));
}

std::string deeperSections(const CategoryFacts& facts) {
    if (!facts.profile().supports(Capability::GpuWork)) return {};
    switch (facts.category) {
    case Category::Reduce: return reduceSections(facts.page);
    case Category::Triton: return tritonSections(facts.page);
    case Category::Other: return otherSections(facts.page);
    default: return {};
    }
}

std::string categoryFindings(const CategoryFacts& facts) {
    std::string written;
    for (const std::size_t row : facts.own) written += findingMarkdown(facts.page, row);
    std::vector<std::string> related;
    for (const CategoryFacts::Related& item : facts.related) {
        related.push_back(fmt::format("{} ({}) of this category is in {}: {}",
                                      formatTime(item.time), facts.partText(item.time),
                                      findingLink(facts.page, item.row),
                                      titleSentence(facts.ranked()[item.row])));
    }
    written += md::section(3, "Filed under other categories", md::bullets(related));
    return written.empty() ? md::paragraph("None.") : written;
}

std::string categoryLimits(const CategoryFacts& facts, const Roofline& roofline) {
    std::vector<std::string> items = warningItems(facts.breakdown().warnings);
    for (const auto& [reason, time] : roofline.missing) {
        if (share(time, facts.time) < kWorthMentioning) continue;
        items.push_back(fmt::format("{} ({} of this category) has no roofline: {}.",
                                    formatTime(time), facts.partText(time),
                                    md::text(noCostText(reason))));
    }
    for (std::size_t row = 0; row < std::min(facts.groups.size(), kMostOperationRows); ++row) {
        const GroupStats& stats = *facts.groups[row];
        if (!stats.efficiency || stats.efficiency->ofPeak <= 1) continue;
        items.push_back(
            fmt::format("Row {} is above its roof. {}", row + 1,
                        md::text(explainAboveRoof(*facts.breakdown().group(stats).knownCost(),
                                                  *facts.breakdown().gpu))));
    }
    if (roofline.modelled > Nanos{}) {
        items.emplace_back(
            "FLOPs and bytes are the least that the shapes require, not hardware counters.");
    }
    items.push_back(md::text(notRunText(facts.page.findings)));
    return md::bullets(items);
}

}  // namespace

std::string categoryMarkdown(const Breakdown& breakdown, const Findings& findings,
                             Category category, Siblings siblings) {
    const Page page{breakdown, findings, category, siblings};
    const CategoryFacts facts = categoryFactsOf(page);
    const Roofline roofline = rooflineOf(breakdown, category);
    return md::heading(1, fmt::format("{} findings", categoryLabel(category))) + runBlock(page) +
           categoryConclusion(facts) + md::section(2, "Significance", categorySignificance(facts)) +
           md::section(2, "Operations", operationsTable(facts, roofline) + deeperSections(facts)) +
           md::section(2, "Findings", categoryFindings(facts)) +
           md::section(2, "Limits", categoryLimits(facts, roofline));
}

}  // namespace roofwalk
