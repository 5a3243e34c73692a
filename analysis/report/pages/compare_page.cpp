#include <algorithm>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/compare/compare_text.h"
#include "analysis/report/pages/pages.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

// Its columns are `labels`, and then the four figures of a TimePair.
doc::Table changeTable(std::vector<doc::Column> labels) {
    for (const char* title : {"Before", "After", "Difference", "Change"})
        labels.push_back({title, doc::Column::Number});
    return {std::move(labels)};
}

std::vector<Prose> changeRow(std::vector<Prose> labels, const TimePair& time) {
    labels.insert(labels.end(), {formatTime(time.before), formatTime(time.after),
                                 differenceText(time.difference()), growthText(time)});
    return labels;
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
    for (const CategoryChange& change : comparison.categories)
        table.rows.push_back(changeRow({categoryLabel(change.category, change.kind)}, change));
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
    for (const ModuleChange& change : shown)
        table.rows.push_back(
            changeRow({change.module.empty() ? "(no module)" : change.module}, change));
    if (!rest.empty())
        table.rows.push_back(changeRow({prose("({} more)", std::ssize(rest))}, summedTimes(rest)));
    return doc::table(table);
}

doc::Blocks opChangesTable(const Comparison& comparison, std::size_t mostRows) {
    doc::Table table =
        changeTable({{"Op", doc::Column::LongName}, {"Arguments", doc::Column::LongName}});
    table.columns.push_back({"Calls", doc::Column::Aside});
    table.columns.push_back({"Called from", doc::Column::Aside});
    const auto [shown, rest] = shownAndRest(comparison.ops, mostRows);
    for (const OpChange& op : shown) {
        table.rows.push_back({code(elide(op.label, 72)), code(elide(op.detail, 72)),
                              formatTime(op.before), formatTime(op.after),
                              differenceText(op.difference()), changeText(op), callsText(op),
                              callSiteText(op.site)});
    }
    if (!rest.empty())
        table.rows.push_back(
            changeRow({prose("`({} more)`", std::ssize(rest)), ""}, summedTimes(rest)));
    return doc::table(table);
}

}  // namespace

doc::Blocks comparePage(const Comparison& comparison, std::size_t mostRows,
                        std::span<const Warning> warnings) {
    return doc::section(
        prose("{} → {}", comparison.before.name(), comparison.after.name()),
        partlySynthetic(comparison.before.breakdown.profile->trace.synthetic ||
                        comparison.after.breakdown.profile->trace.synthetic) +
            doc::paragraph(strong(compareHeadline(comparison))) +
            doc::section("Totals",
                         paragraphEach(compareBasis(comparison)) + totalsTable(comparison)) +
            doc::section("Fused kernels, graphs and collectives",
                         paragraphEach(compareAnswers(comparison))) +
            doc::section("Memory", doc::paragraph(memoryChangeText(comparison))) +
            doc::section("Findings", findingChangesTable(comparison)) +
            doc::section("By category", categoryChangesTable(comparison)) +
            doc::section("By module", moduleChangesTable(comparison, mostRows)) +
            doc::section("By op", opChangesTable(comparison, mostRows)) + limitsSection(warnings));
}

}  // namespace roofwalk
