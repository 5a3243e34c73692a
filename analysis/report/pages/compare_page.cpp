#include <algorithm>
#include <limits>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/compare/compare_text.h"
#include "analysis/report/exhibits.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/palette.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

// Its columns are `labels`, and then the four figures of a TimePair.
doc::Table changeTable(std::vector<doc::Column> labels) {
    for (const char* title : {"Before", "After", "Difference", "Change"})
        labels.push_back({title, doc::Column::Number});
    labels.back().isGrowth = true;
    return {std::move(labels)};
}

std::vector<Prose> changeRow(std::vector<Prose> labels, const TimePair& time) {
    labels.insert(labels.end(), {formatTime(time.before), formatTime(time.after),
                                 differenceText(time.difference()), growthText(time)});
    return labels;
}

// What appeared has grown more than anything that was there before.
double growthToSortBy(const TimePair& time) {
    const bool appeared = !time.growth() && time.after > Nanos{} && !time.isNoise;
    return appeared ? std::numeric_limits<float>::max() : time.realGrowth();
}

// Lets a browser sort the latest row by its four figures, and colour the last of them.
void addChangeValues(doc::Table& table, const TimePair& time) {
    const auto growth = std::ranges::find_if(table.columns, &doc::Column::isGrowth);
    growth[-3].values.emplace_back(toMicros(time.before));
    growth[-2].values.emplace_back(toMicros(time.after));
    growth[-1].values.emplace_back(toMicros(time.difference()));
    growth->values.emplace_back(growthToSortBy(time));
    table.sortableRows = table.rows.size();
}

doc::Blocks paragraphEach(const std::vector<std::string>& sentences) {
    doc::Blocks blocks;
    for (const std::string& sentence : sentences) blocks += doc::paragraph(sentence);
    return blocks;
}

doc::Blocks totalsTable(const Comparison& comparison) {
    doc::Table table = changeTable({{comparison.isPerStep() ? "Figure" : "Whole run"}});
    for (const ComparedTotal& total : comparedTotals(comparison))
        table.rows.push_back(changeRow({total.name}, total.time));
    return doc::table(table);
}

doc::Blocks findingChangesTable(const Comparison& comparison) {
    doc::Table table = changeTable({{"Finding"}, {"Status"}});
    table.columns.push_back({"Predicted by itself", doc::Column::Aside});
    table.columns.push_back({"Rule", doc::Column::Aside});
    for (const FindingChange& finding : comparison.findings) {
        table.rows.push_back(changeRow({finding.subject, findingFateKey(finding.fate)}, finding));
        // A run without the finding may still have some of that time, under the rule's threshold.
        if (finding.fate != FindingFate::Remains)
            table.rows.back()[finding.fate == FindingFate::New ? 2 : 3] = "–";
        table.rows.back().emplace_back(
            promisesGain(comparison, finding.predicted) ? estimateText(*finding.predicted) : "");
        table.rows.back().emplace_back(finding.rule->name);
    }
    return doc::table(withoutEmptyColumns(table)) +
           doc::paragraph(predictedAgainstMeasured(comparison));
}

doc::Blocks categoryChangesTable(const Comparison& comparison) {
    doc::Table table = changeTable({{"Category"}});
    for (const CategoryChange& change : comparison.categories) {
        table.rows.push_back(changeRow({categoryLabel(change.category, change.kind)}, change));
        table.looks.push_back({categoryColor(change.category, change.kind)});
        addChangeValues(table, change);
    }
    return doc::table(table);
}

// Those that changed come first. One more row sums the rest, so that the differences still add up
// to the total.
template <typename Row>
std::pair<std::span<const Row>, std::span<const Row>> shownAndRest(const std::vector<Row>& rows,
                                                                   std::size_t most) {
    const auto changed =
        std::ranges::count_if(rows, [](const Row& row) { return row.difference() != Nanos{}; });
    const std::size_t shown = std::min<std::size_t>(changed, most);
    if (shown == 0) return {};
    return {std::span(rows).first(shown), std::span(rows).subspan(shown)};
}

doc::Blocks moduleChangesTable(const Comparison& comparison, std::size_t mostRows) {
    doc::Table table = changeTable({{"Module"}});
    const auto [shown, rest] = shownAndRest(comparison.modules, mostRows);
    for (const ModuleChange& change : shown) {
        table.rows.push_back(
            changeRow({change.module.empty() ? "(no module)" : change.module}, change));
        addChangeValues(table, change);
    }
    if (!rest.empty())
        table.rows.push_back(changeRow({prose("({} more)", std::ssize(rest))}, summedTimes(rest)));
    return doc::table(table);
}

doc::Blocks opChangesTable(const Comparison& comparison, std::size_t mostRows) {
    doc::Table table =
        changeTable({{"Op", doc::Column::LongName}, {"Arguments", doc::Column::LongName}});
    const std::size_t callsColumn = table.columns.size();
    table.columns.push_back({"Calls", doc::Column::Aside});
    table.columns.push_back({"Called from", doc::Column::Aside});
    const auto [shown, rest] = shownAndRest(comparison.ops, mostRows);
    for (const OpChange& op : shown) {
        table.rows.push_back({code(elide(op.label, 72)), code(elide(op.detail, 72)),
                              formatTime(op.before), formatTime(op.after),
                              differenceText(op.difference()), changeText(op), callsText(op),
                              callSiteText(op.site)});
        table.looks.push_back({categoryColor(op.category, op.kind)});
        addChangeValues(table, op);
        table.columns[callsColumn].values.emplace_back(
            std::max(op.beforeSide.calls, op.afterSide.calls));
    }
    if (!rest.empty())
        table.rows.push_back(
            changeRow({prose("`({} more)`", std::ssize(rest)), ""}, summedTimes(rest)));
    return doc::table(table);
}

doc::Blocks changeTiles(const Comparison& comparison) {
    doc::Tiles tiles;
    for (const auto& [name, time, meaning] : comparedTotals(comparison)) {
        const bool isNoise = time.isNoise && time.difference() != Nanos{};
        tiles.tiles.push_back({name, isNoise ? "noise" : differenceText(time.difference()),
                               formatTime(time.before) + " → " + formatTime(time.after), meaning,
                               time.realGrowth()});
    }
    return doc::exhibit(std::move(tiles));
}

// Those without which the figures are misread, or the rest.
std::vector<std::string> basisTexts(const Comparison& comparison, bool areCautions) {
    std::vector<std::string> texts;
    for (BasisNote& note : basisNotes(comparison, "with --step-count or --step-by")) {
        if (note.isCaution == areCautions) texts.push_back(std::move(note.text));
    }
    return texts;
}

doc::Blocks comparisonSection(const Comparison& comparison, doc::Blocks body) {
    return doc::section(prose("{} → {}", comparison.before.name(), comparison.after.name()),
                        partlySynthetic(comparison.before.breakdown.profile->trace.synthetic ||
                                        comparison.after.breakdown.profile->trace.synthetic) +
                            std::move(body));
}

doc::Blocks changeSections(const Comparison& comparison, std::size_t mostRows) {
    return doc::section("By category", categoryChangesTable(comparison)) +
           doc::section("By module", moduleChangesTable(comparison, mostRows)) +
           doc::section("By op", opChangesTable(comparison, mostRows));
}

doc::Blocks totalsSection(const Comparison& comparison, const std::vector<std::string>& basis) {
    return doc::section("Totals", paragraphEach(basis) + totalsTable(comparison));
}

}  // namespace

doc::Blocks comparePage(const Comparison& comparison, std::size_t mostRows,
                        std::span<const Warning> warnings) {
    return comparisonSection(
        comparison, doc::paragraph(strong(compareHeadline(comparison))) +
                        totalsSection(comparison, compareBasis(comparison)) +
                        doc::section("Fused kernels, graphs and collectives",
                                     paragraphEach(compareAnswers(comparison))) +
                        doc::section("Memory", doc::paragraph(memoryChangeText(comparison))) +
                        doc::section("Findings", findingChangesTable(comparison)) +
                        changeSections(comparison, mostRows) + limitsSection(warnings));
}

doc::Blocks sharedComparePage(const Comparison& comparison, const PageRoom& room) {
    const std::vector<Warning> warnings = compareWarnings(comparison);
    return comparisonSection(
        comparison,
        changeTiles(comparison) + doc::paragraph(compareHeadline(comparison)) +
            paragraphEach(compareAnswers(comparison)) +
            doc::paragraph(memoryChangeText(comparison)) +
            doc::facts({{"Before", runTitle(comparison.before.breakdown)},
                        {"After", runTitle(comparison.after.breakdown)}}) +
            doc::caution(join(basisTexts(comparison, true), " ")) + warningsNotice(warnings) +
            doc::section("Findings", findingChangesTable(comparison)) +
            doc::section("Timeline", timelineBlocks(comparison, room.bars)) +
            changeSections(comparison, room.rows) +
            totalsSection(comparison, basisTexts(comparison, false)) + limitsSection(warnings));
}

}  // namespace roofwalk
