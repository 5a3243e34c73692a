#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/compare/compare_text.h"
#include "analysis/report/markdown/note.h"

namespace roofwalk {
namespace {

using NoteCells = std::vector<std::string>;

// A section whose rows are `labels`, the four figures of a TimePair, and then `trailing`.
Note::Section changeSection(std::string heading, std::vector<Note::Column> labels,
                            const std::vector<Note::Column>& trailing = {}) {
    for (const char* title : {"Before", "After", "Difference", "Change"})
        labels.push_back({title, Note::Column::Number});
    labels.insert(labels.end(), trailing.begin(), trailing.end());
    return {.heading = std::move(heading), .columns = std::move(labels)};
}

void addChangeRow(Note::Section& section, NoteCells labels, const TimePair& time,
                  const NoteCells& trailing = {}) {
    labels.insert(labels.end(), {formatTime(time.before), formatTime(time.after),
                                 differenceText(time.difference()), growthText(time)});
    labels.insert(labels.end(), trailing.begin(), trailing.end());
    labels.resize(section.columns.size());
    section.rows.push_back(std::move(labels));
}

// With this last row, a table's differences still add up to the total.
template <typename Row>
void addRemainder(Note::Section& section, std::span<const Row> rest, std::size_t labelCount) {
    if (rest.empty()) return;
    NoteCells labels(labelCount);
    labels.front() = fmt::format("({} more)", formatCount(std::ssize(rest)));
    addChangeRow(section, labels, summedTimes(rest));
}

Note::Section totalsSection(const Comparison& comparison) {
    Note::Section section =
        changeSection("Totals", {{comparison.perStep ? "Per step" : "Whole run"}});
    section.sentences = compareBasis(comparison);
    addChangeRow(section, {comparedTimeName(comparison)}, comparison.time);
    if (comparison.idle) addChangeRow(section, {"Idle"}, *comparison.idle);
    if (comparison.span) addChangeRow(section, {"Span"}, *comparison.span);
    if (comparison.stepTime) addChangeRow(section, {"Host step time"}, *comparison.stepTime);
    return section;
}

Note::Section findingChangesSection(const Comparison& comparison) {
    Note::Section section = changeSection("Findings", {{"Rule"}, {"Status"}});
    for (const FindingChange& finding : comparison.findings) {
        addChangeRow(section,
                     {std::string(finding.rule->name), std::string(findingFateKey(finding.fate))},
                     finding);
    }
    return section;
}

Note::Section categoryChangesSection(const Comparison& comparison) {
    Note::Section section = changeSection("By category", {{"Category"}});
    for (const CategoryChange& change : comparison.categories) {
        addChangeRow(section, {std::string(categoryLabel(change.category, change.kind))}, change);
    }
    return section;
}

// Those that changed come first.
template <typename Row>
std::size_t rowsToShow(const std::vector<Row>& rows, std::size_t most) {
    const auto changed =
        std::ranges::count_if(rows, [](const Row& row) { return row.difference() != Nanos{}; });
    return std::min<std::size_t>(changed, most);
}

Note::Section moduleChangesSection(const Comparison& comparison, std::size_t mostRows) {
    Note::Section section = changeSection("By module", {{"Module"}});
    const std::span<const ModuleChange> modules = comparison.modules;
    const std::size_t shown = rowsToShow(comparison.modules, mostRows);
    for (const ModuleChange& change : modules.first(shown)) {
        addChangeRow(section, {change.module.empty() ? "(no module)" : change.module}, change);
    }
    if (shown > 0) addRemainder(section, modules.subspan(shown), 1);
    return section;
}

Note::Section opChangesSection(const Comparison& comparison, std::size_t mostRows) {
    Note::Section section =
        changeSection("By op", {{"Op", Note::Column::Name}, {"Arguments", Note::Column::Name}},
                      {{"Calls"}, {"Called from"}});
    const std::span<const OpChange> ops = comparison.ops;
    const std::size_t shown = rowsToShow(comparison.ops, mostRows);
    for (const OpChange& op : ops.first(shown)) {
        addChangeRow(section, {elide(op.name, 72), elide(op.arguments, 72)}, op,
                     {callsText(op), callSiteText(op.site)});
        constexpr std::size_t kChangeColumn = 5;
        section.rows.back()[kChangeColumn] = changeText(op);
    }
    if (shown > 0) addRemainder(section, ops.subspan(shown), 2);
    return section;
}

}  // namespace

Note compareNote(const Comparison& comparison, std::size_t mostRows) {
    Note note{.title = fmt::format("{} → {}", comparison.before.name(), comparison.after.name()),
              .synthetic = comparison.before.breakdown.profile->trace.synthetic ||
                           comparison.after.breakdown.profile->trace.synthetic,
              .headline = compareHeadline(comparison),
              .sections = {totalsSection(comparison),
                           {"Fused kernels, graphs and collectives", compareAnswers(comparison)},
                           findingChangesSection(comparison),
                           categoryChangesSection(comparison),
                           moduleChangesSection(comparison, mostRows),
                           opChangesSection(comparison, mostRows)},
              .warnings = compareWarnings(comparison)};
    std::erase_if(note.sections, [](const Note::Section& section) { return section.empty(); });
    return note;
}

}  // namespace roofwalk
