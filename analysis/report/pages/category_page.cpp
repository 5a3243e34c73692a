#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule_list.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/pages/category_sections.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/pages.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostOperationRows = 10;

doc::Blocks operationsTable(const CategoryFacts& facts, const Roofline& roofline) {
    doc::Table table{{{"#", doc::Column::Number},
                      {"Op"},
                      {"Arguments"},
                      {"Kernel"},
                      {"Calls", doc::Column::Number},
                      {"Time", doc::Column::Number},
                      {fmt::format("Of {}", timeName(facts.profile())), doc::Column::Number},
                      {"Rate", doc::Column::Number},
                      {"Of roof", doc::Column::Number},
                      {"Bound"},
                      {"Called from"}}};
    const std::size_t shown = std::min(facts.groups.size(), kMostOperationRows);
    Nanos rest = facts.time;
    for (std::size_t row = 0; row < shown; ++row) {
        const GroupStats& stats = *facts.groups[row];
        const OpGroup& group = facts.breakdown.group(stats);
        const Nanos time = facts.breakdown.weight(stats);
        rest -= time;
        table.rows.push_back({std::to_string(row + 1), opCell(group), argumentsCell(group),
                              kernelCell(facts.breakdown, stats), formatCount(stats.calls),
                              formatTime(time), facts.shareText(time), rateCell(stats),
                              efficiencyCell(stats), boundCell(stats),
                              siteCell(facts.breakdown, stats.paths)});
    }
    doc::Blocks blocks = doc::table(withoutEmptyColumns(table));
    if (shown < facts.groups.size()) {
        blocks += doc::paragraph(fmt::format(
            "Not listed: {}, {} in all.",
            counted(std::ssize(facts.groups) - shown, "smaller group"), formatTime(rest)));
    }
    if (roofline.bandwidthDots.empty()) return blocks;
    return blocks + doc::image(fmt::format("Roofline of {}", categoryLabel(facts.category)),
                               {Link::To::Roofline, indexOf(facts.category)});
}

doc::Blocks deeperSections(const CategoryFacts& facts) {
    if (!facts.profile().supports(Capability::GpuWork)) return {};
    switch (facts.category) {
    case Category::Reduce: return reduceSections(facts);
    case Category::Triton: return tritonSections(facts);
    case Category::Other: return otherSections(facts);
    default: return {};
    }
}

doc::Blocks categoryFindings(const CategoryFacts& facts) {
    doc::Blocks written =
        findingSections(facts, facts.own) + findingSections(facts, facts.dismissed);
    std::vector<Prose> related;
    for (const Covered& item : facts.related) {
        related.push_back(prose("{} ({}) of this category is in {}: {}", item.time,
                                facts.partText(item.time), findingLink(facts.findings, item.row),
                                asSentence(facts.findings.ranked[item.row].title)));
    }
    written += doc::section("Filed under other categories", doc::bullets(related));
    return written.empty() ? doc::paragraph("None.") : written;
}

doc::Blocks categoryLimits(const CategoryFacts& facts, const Roofline& roofline) {
    std::vector<Prose> items;
    for (const auto& [reason, time] : roofline.missing) {
        if (share(time, facts.time) < kWorthMentioning) continue;
        items.push_back(fmt::format("{} ({} of this category) has no roofline: {}.",
                                    formatTime(time), facts.partText(time), noCostText(reason)));
    }
    for (std::size_t row = 0; row < std::min(facts.groups.size(), kMostOperationRows); ++row) {
        const GroupStats& stats = *facts.groups[row];
        if (!stats.efficiency || stats.efficiency->ofPeak <= 1) continue;
        items.push_back(fmt::format(
            "Row {} is above its roof. {}", row + 1,
            explainAboveRoof(*facts.breakdown.group(stats).knownCost(), *facts.breakdown.gpu)));
    }
    if (roofline.modelled > Nanos{}) {
        items.emplace_back(
            "FLOPs and bytes are the least that the shapes require, not hardware counters.");
    }
    if (!facts.own.empty()) items.emplace_back(predictionLimits(facts));
    // No rule on memory belongs to a category.
    items.push_back(notRunText(facts.findings, {Capability::Memory}));
    return limitsSection(facts.breakdown.warnings, items);
}

}  // namespace

doc::Blocks categoryPage(const ReportedRun& run, Category category) {
    const CategoryFacts facts = categoryFactsOf(run, category);
    const Roofline roofline = rooflineOf(run.breakdown, category);
    return doc::section(
        prose("{} findings", categoryLabel(category)),
        runIntroduction(run.breakdown, category) + categoryConclusion(facts) +
            doc::section("Significance", categorySignificance(facts)) +
            doc::section("Operations", operationsTable(facts, roofline) + deeperSections(facts)) +
            doc::section("Findings", categoryFindings(facts)) +
            noteSections(run, {category, false}) + categoryLimits(facts, roofline));
}

}  // namespace roofwalk
