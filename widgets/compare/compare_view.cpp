#include "widgets/compare/compare_view.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/compare/compare_text.h"
#include "analysis/report/markdown_files.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "widgets/commands/files.h"
#include "widgets/commands/selection_menu.h"

namespace roofwalk {
namespace {

using DifferenceRows = std::vector<DifferenceList::Row>;

std::vector<StatTiles::Tile> comparedFigures(const Comparison& comparison) {
    std::vector<StatTiles::Tile> tiles;
    for (const auto& [name, time, meaning] : comparedTotals(comparison)) {
        const bool isNoise = time.isNoise && time.difference() != Nanos{};
        tiles.push_back({qt(name), qt(isNoise ? "noise" : differenceText(time.difference())),
                         qt(formatTime(time.before) + " → " + formatTime(time.after)),
                         qt(meaning)});
    }
    return tiles;
}

template <typename Change, typename RowOf>
DifferenceRows differenceRows(const std::vector<Change>& changes, RowOf rowOf) {
    DifferenceRows rows;
    for (const Change& change : changes) rows.push_back(rowOf(change));
    return rows;
}

DifferenceList::Row findingChangeRow(Document& document, const Comparison& comparison,
                                     const FindingChange& change) {
    DifferenceList::Row row{.label = qt(change.subject),
                            .time = change,
                            .status = qt(findingFateKey(change.fate)),
                            .isNeutral = change.onlyInforms || change.fate == FindingFate::New,
                            .hasBefore = change.fate != FindingFate::New,
                            .hasAfter = change.fate != FindingFate::Resolved,
                            .note = qt(change.title.plain())};
    if (promisesGain(comparison, change.predicted)) {
        row.detail = qt("step predicted: " + formatTime(change.predicted->likely));
        row.note += qt("\nPredicted with this fix by itself: " + estimateText(*change.predicted));
    }
    const std::vector<Finding>& ranked = document.findings().ranked;
    const auto open = std::ranges::find(ranked, change.rule, &Finding::rule);
    if (open == ranked.end()) return row;
    const std::size_t number = open - ranked.begin();
    row.run = [&document, number] { document.selectFinding(number); };
    row.isSelected = [&document, number] { return document.selection().finding == number; };
    return row;
}

DifferenceList::Row categoryChangeRow(Document& document, const CategoryChange& change) {
    const std::string_view label = categoryLabel(change.category, change.kind);
    return {.label = qt(label),
            .time = change,
            .swatch = colorOf(change.category, change.kind),
            .run =
                [&document, change] {
                    document.select(
                        selectionOfCategory(document.breakdown(), change.category, change.kind));
                },
            .isSelected =
                [&document, label] {
                    return !document.selection().finding && document.selection().title == label;
                }};
}

DifferenceList::Row opChangeRow(Document& document, const OpChange& op) {
    const std::string site = callSiteText(op.site);
    const std::string pairing =
        op.matchedBy.empty() ? "" : "\nPaired by " + std::string(op.matchedBy);
    DifferenceList::Row row{.label = qt(op.label),
                            .detail = qt(op.detail + "  " + site).trimmed(),
                            .time = op,
                            .status = qt(changeText(op)),
                            .swatch = colorOf(op.category, op.kind),
                            .note = qt("Calls: " + callsText(op) + pairing)};
    // Only the open run's ops can be selected.
    const std::vector<GroupId>& groups =
        (document.baseline().isSwapped() ? op.beforeSide : op.afterSide).groups;
    if (groups.empty()) return row;
    row.run = [&document, groups] { document.select(selectionOfGroups(groups)); };
    row.isSelected = [&document, group = groups.front()] {
        return document.selection().title.empty() && document.selection().contains(group);
    };
    return row;
}

void showDifferences(DifferenceList& list, DifferenceRows rows) {
    list.parentWidget()->setVisible(!rows.empty());
    list.setRows(std::move(rows));
}

}  // namespace

CompareView::CompareView(Document& document)
    : DocumentView(document),
      m_steps(new StepStack(document)),
      m_stepsCard(new Card({}, m_steps)),
      m_empty(new EmptyState(makeContent())) {
    columnLayout(this)->addWidget(m_empty);
    m_steps->canvas().addMoveActions(*this);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_findings, m_categories, m_ops, &m_steps->canvas()})
        addSelectionMenu(part, document);
    // Or the menu of a row that the open run lacks would be that of the selection before.
    for (DifferenceList* list : {m_findings, m_categories, m_ops})
        list->onIdleRow([&document] { document.select({}); });
    // At once, even out of sight: a comparison keeps both runs in memory.
    connect(&document, &Document::changed, this, [this, &document] {
        if (!document.baseline().comparison()) m_steps->setComparison(nullptr);
    });
    connect(&document.baseline(), &Baseline::busyChanged, this, [this] { showAgain(); });
}

QWidget* CompareView::makeContent() {
    auto* content = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(content), 12, 12);
    QHBoxLayout* controls = rowLayout(nullptr, 2);
    controls->addSpacing(2);
    controls->addWidget(m_runs, 1);
    controls->addWidget(textButton("Swap", [this] { document().baseline().swap(); }));
    controls->addWidget(textButton("Save as markdown…", [this] { saveMarkdown(); }));
    controls->addWidget(textButton("Stop comparing", [this] { document().baseline().clear(); }));
    page->addLayout(controls);
    page->addWidget(m_words);
    page->addWidget(m_figures);
    auto* findings = new Card("Findings", m_findings);
    findings->add(m_predicted);
    page->addWidget(findings);
    page->addWidget(m_stepsCard);
    page->addWidget(new Card("By category", m_categories));
    page->addWidget(new Card("By module", m_modules));
    page->addWidget(new Card("By op", m_ops));
    page->addWidget(new Card("What the figures rest on", m_basis));
    page->addStretch();
    return content;
}

std::optional<EmptyReason> CompareView::whyNoComparison() {
    Baseline& baseline = document().baseline();
    if (baseline.comparison()) return std::nullopt;
    if (baseline.isBusy())
        return EmptyReason{"Comparing…", {}, "Cancel", [&baseline] { baseline.clear(); }};
    if (!baseline.refusal().isEmpty()) {
        return EmptyReason{"These runs cannot be compared", baseline.refusal(), "Stop comparing",
                           [&baseline] { baseline.clear(); }};
    }
    return EmptyReason{
        "Did your change help?",
        "Choose the trace from before it, to see what changed by category, module and op.",
        "Compare with…", [this] { askToCompare(this, document()); }};
}

void CompareView::showSnapshot() {
    m_empty->setReason(whyNoComparison());
    const Comparison* comparison = document().baseline().comparison();
    m_steps->setComparison(document().baseline().sharedComparison());
    if (!comparison) return;
    m_runs->setText(
        qt("Before: " + comparison->before.name() + "    After: " + comparison->after.name()));
    showWords(*comparison);
    m_stepsCard->setTitle(comparison->isPerStep() ? "One step of each run" : "All of each run");
    m_predicted->setContent(rich::paragraph(rich::text(predictedAgainstMeasured(*comparison)), 0));
    m_figures->setTiles(comparedFigures(*comparison));
    showDifferences(*m_modules, differenceRows(comparison->modules, [](const ModuleChange& change) {
        return DifferenceList::Row{
            .label = change.module.empty() ? "(no module)" : qt(change.module), .time = change};
    }));
    Document& run = document();
    showDifferences(*m_findings,
                    differenceRows(comparison->findings, [&](const FindingChange& change) {
                        return findingChangeRow(run, *comparison, change);
                    }));
    showDifferences(*m_categories,
                    differenceRows(comparison->categories, [&](const CategoryChange& change) {
                        return categoryChangeRow(run, change);
                    }));
    showDifferences(*m_ops, differenceRows(comparison->ops, [&](const OpChange& op) {
        return opChangeRow(run, op);
    }));
}

void CompareView::showSelection() {
    m_steps->showSelection();
    for (DifferenceList* list : {m_findings, m_categories, m_ops}) list->update();
}

void CompareView::showWords(const Comparison& comparison) {
    RichText words = rich::paragraph(rich::text(strong(compareHeadline(comparison))), 0);
    for (const std::string& answer : compareAnswers(comparison))
        words += rich::paragraph(rich::text(answer));
    words += rich::paragraph(rich::text(memoryChangeText(comparison)));

    std::vector<std::string> cautions;
    RichText basis;
    for (const BasisNote& note : basisNotes(comparison, "in the Range menu")) {
        if (note.isCaution) cautions.push_back(note.text);
        if (!note.isCaution) basis += rich::paragraph(rich::text(note.text), 3);
    }
    if (document().query().window.range)
        cautions.emplace_back("The time range does not apply here.");
    // The open run's own warnings are in the status bar.
    const Breakdown& other =
        (document().baseline().isSwapped() ? comparison.after : comparison.before).breakdown;
    const std::string& name = other.profile->name;
    if (other.profile->trace.synthetic) cautions.push_back(name + " is synthetic.");
    if (!other.warnings.empty())
        cautions.push_back(name + " has " + counted(std::ssize(other.warnings), "warning") +
                           ", at the end of this page.");
    for (const Warning& warning : other.warnings)
        basis += rich::paragraph(rich::text(name + ": " + warning.message), 3);
    m_words->setContent(words + rich::paragraph(rich::muted(join(cautions, " "))));
    m_basis->parentWidget()->setVisible(!basis.empty());
    m_basis->setContent(basis);
}

void CompareView::saveMarkdown() {
    if (const Comparison* comparison = document().baseline().comparison()) {
        saveFileAs(this, document(), "comparison.md", compareMarkdown(*comparison, kMostOpRows));
    }
}

}  // namespace roofwalk
