#include "widgets/overview/overview_view.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/key_figures.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/step_notes.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/choose_step.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/commands/suppose.h"
#include "widgets/common/empty_state.h"
#include "widgets/summaries/health.h"
#include "widgets/summaries/span_parts.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

constexpr std::size_t kTopFindings = 3;

void showSourceOf(KeyFigure::Id figure, Document& document) {
    switch (figure) {
    case KeyFigure::Id::StepTime: return document.showView("timeline");
    case KeyFigure::Id::Outlook: tickFirstFixes(document); return document.showView("findings");
    case KeyFigure::Id::Saving: return document.showView("findings");
    case KeyFigure::Id::Idle: return explainIdle(document);
    case KeyFigure::Id::Rate: return document.showView("roofline");
    case KeyFigure::Id::Memory: return document.showView("memory");
    case KeyFigure::Id::Time:
    case KeyFigure::Id::OpGroups: return document.select({});
    }
}

std::vector<StatTiles::Tile> figuresOf(Document& document) {
    std::vector<StatTiles::Tile> tiles;
    for (const KeyFigure& figure : keyFigures({document.unsearched(), document.findings()})) {
        tiles.push_back({qt(figure.name), qt(figure.value), qt(figure.note).replace("; ", "\n"),
                         qt(figure.meaning +
                            (figure.id == KeyFigure::Id::Outlook ? " A click ticks them." : "")),
                         [&document, id = figure.id] { showSourceOf(id, document); },
                         figure.id == KeyFigure::Id::StepTime ? 2 : 1});
    }
    return tiles;
}

// Whether the user is likely to know better than the trace what a step is.
bool isStepInDoubt(const Profile& profile) {
    return profile.supports(Capability::Launches) &&
           (profile.stepSource == StepSource::Inferred || profile.steps.size() < 2);
}

std::string allFindingsLabel(const Findings& findings, bool hasFix) {
    const std::ptrdiff_t open = std::ssize(findings.openRows());
    const std::string count = counted(open, "finding");
    if (const std::ptrdiff_t dismissed = std::ssize(findings.ranked) - open; dismissed > 0)
        return counted(open, "open finding") + " and " + formatCount(dismissed) + " dismissed";
    if (!hasFix) return "No fix found; " + count + " for information";
    return open == 1 ? "The evidence and the fix" : "All " + count;
}

// With its parts beneath it.
RichText topFindingText(TextBlock& block, Document& document, std::size_t row) {
    const Findings& findings = document.findings();
    const auto linkTo = [&](RichText label, std::size_t to) {
        return block.link(std::move(label), [&document, to] { document.selectFinding(to); });
    };
    const Finding& finding = findings.ranked[row];
    const RichText title =
        linkTo(rich::colored(rich::text(titleAfterNumber(finding)), theme().text), row);
    const RichText size =
        rich::unbroken(rich::muted(findingShareText(document.unsearched(), finding)));
    RichText text =
        rich::paragraph(rich::muted(std::to_string(row + 1) + ". ") + title, 0) +
        rich::paragraph(rich::dotted({size, gainBadge(document.unsearched(), finding)}), 1);
    if (const std::string note = textOfNotes(document.notes().onFinding(row)); !note.empty()) {
        constexpr std::size_t kLongestNote = 120;  // characters
        const std::string start = elide(note.substr(0, note.find('\n')), kLongestNote);
        text += rich::paragraph(
            rich::muted("Note: ") + rich::text(start + (contains(note, "\n") ? " …" : "")), 1);
    }
    for (std::size_t part = row + 1; part < findings.ranked.size(); ++part) {
        if (findings.ranked[part].partOf != row || findings.ranked[part].isDismissed) continue;
        text += rich::paragraph(
            rich::muted("└ ") + linkTo(rich::muted(numberedSubject(findings, part)), part), 1);
    }
    return text;
}

}  // namespace

OverviewView::OverviewView(Document& document)
    : DocumentView(document),
      m_steps(new StepChart(document)),
      m_categoriesCard(new Card({}, m_categories)),
      m_spanCard(new Card({}, m_span)),
      m_stepsCard(new Card("Time by step", m_steps)),
      m_pathCard(new PathCard(document)) {
    auto* top = new QWidget;
    QVBoxLayout* rows = columnLayout(top, 2);
    for (std::size_t row = 0; row < kTopFindings; ++row) {
        auto* frame = new QFrame;
        setLook(frame, "row");
        m_findings.push_back(new TextBlock(QString("Top finding %1").arg(row + 1)));
        m_findings.back()->onClick([this, row] { this->document().selectFinding(m_topRows[row]); });
        m_ticks.push_back(new FixTick(document, QString("Top fix %1").arg(row + 1)));
        QHBoxLayout* line = rowLayout(frame);
        line->setContentsMargins(0, 5, 0, 4);
        line->addWidget(m_ticks.back(), 0, Qt::AlignTop);
        line->addWidget(m_findings.back(), 1);
        rows->addWidget(frame);
    }
    auto* findingsCard = new Card("Fix first", top);
    findingsCard->add(m_allFindings);
    m_categoriesCard->add(m_noCategories);
    m_stepsCard->add(m_stepLegend);

    const auto stack = [](std::initializer_list<Card*> cards) {
        QVBoxLayout* column = columnLayout(nullptr, 12);
        for (Card* card : cards) column->addWidget(card);
        column->addStretch();
        return column;
    };
    QHBoxLayout* columns = rowLayout(nullptr, 12);
    columns->addLayout(stack({findingsCard, m_categoriesCard, new Card("Trace health", m_health)}),
                       1);
    columns->addLayout(stack({m_pathCard, m_stepsCard, m_spanCard}), 1);
    QVBoxLayout* page = addScrollingPage(columnLayout(this), 12, 12);
    page->addWidget(m_figures);
    page->addWidget(m_moreFigures);
    page->addWidget(m_stepNotes);
    page->addLayout(columns, 1);
    m_categories->selectOnRightClick();
    addSelectionMenu(this, document);
}

void OverviewView::showSnapshot() {
    showFigures();
    showStepNotes();
    showTopFindings();
    showHealth(*m_health, document());
    m_categoriesCard->setTitle(qt(timeName(document().profile()) + " by category" +
                                  totalsScopeSuffix(document().unsearched())));
    const std::optional<EmptyReason> reason = whyNoOps(document());
    m_noCategories->setContent(reason ? rich::muted(reason->title.toStdString()) : RichText());
    m_span->setRows(spanParts(document()));
    m_spanCard->setTitle(document().unsearched().pace.step() ? "The GPU in the mean step"
                                                             : "What the GPU was doing");
    m_spanCard->setVisible(m_span->itemCount() > 0);
    m_steps->showSteps();
    m_stepLegend->setContent(m_steps->legend());
    m_stepsCard->setVisible(m_steps->itemCount() > 0 && document().profile().steps.size() > 1);
}

// Several kinds of step fill a row of their own.
void OverviewView::showFigures() {
    std::vector<StatTiles::Tile> tiles = figuresOf(document());
    const std::ptrdiff_t kinds = std::ssize(document().unsearched().pace.times);
    const auto rest = kinds > 1 ? tiles.begin() + kinds : tiles.end();
    m_figures->setTiles({tiles.begin(), rest});
    m_moreFigures->setTiles({rest, tiles.end()});
    m_moreFigures->setVisible(rest != tiles.end());
}

void OverviewView::showStepNotes() {
    const std::string notes = join(stepNotes(document().unsearched()), " ");
    if (notes.empty()) return m_stepNotes->setContent({});
    RichText text = rich::muted(notes);
    if (isStepInDoubt(document().profile())) {
        text += rich::text(" ") +
                m_stepNotes->link(rich::unbroken(rich::text("Choose what a step is…")),
                                  [this] { showStepChoiceMenu(this, document()); });
    }
    m_stepNotes->setContent(text);
}

void OverviewView::showSelection() {
    Document& run = document();
    std::vector<BarList::Row> rows;
    for (const CategoryStats& stats : run.breakdown().categories) {
        const std::string_view label = categoryLabel(stats.category, stats.kind);
        rows.push_back(
            {.label = qt(label),
             .value = qt(formatTime(run.breakdown().weight(stats))),
             .share = run.breakdown().shareOf(stats),
             .color = colorOf(stats.category, stats.kind),
             .note = qt(counted(stats.calls, "call")),
             .run =
                 [&run, stats] {
                     run.select(selectionOfCategory(run.breakdown(), stats.category, stats.kind));
                 },
             .isSelected = !run.selection().finding && run.selection().title == label});
    }
    m_categories->setRows(std::move(rows));
    m_pathCard->showPath();
    for (std::size_t at = 0; at < m_topRows.size(); ++at) {
        setLook(m_findings[at]->parentWidget(),
                run.selection().finding == m_topRows[at] ? "chosen row" : "row");
    }
}

void OverviewView::showScenario() {
    // A finding without a box lines up with those that have one.
    QSizePolicy policy = m_ticks.front()->sizePolicy();
    policy.setRetainSizeWhenHidden(document().unsearched().stepModel.predicts());
    for (std::size_t at = 0; at < m_topRows.size(); ++at) {
        m_ticks[at]->setSizePolicy(policy);
        m_ticks[at]->showFinding(document().findings().ranked[m_topRows[at]]);
    }
}

void OverviewView::showTopFindings() {
    Document& run = document();
    const std::vector<Finding>& ranked = run.findings().ranked;
    m_topRows.clear();
    for (const std::size_t row : run.findings().openRows()) {
        if (!ranked[row].partOf && !ranked[row].onlyInforms && m_topRows.size() < kTopFindings)
            m_topRows.push_back(row);
    }
    for (std::size_t at = 0; at < kTopFindings; ++at) {
        TextBlock& block = *m_findings[at];
        block.parentWidget()->setVisible(at < m_topRows.size());
        if (at < m_topRows.size()) block.setContent(topFindingText(block, run, m_topRows[at]));
    }
    const RichText all = rich::text(allFindingsLabel(run.findings(), !m_topRows.empty()) + " →");
    m_allFindings->setContent(ranked.empty()
                                  ? rich::muted(whyNoFindings(run).advice.toStdString()) +
                                        rich::blocks(unflaggedSection(run.findings()))
                                  : m_allFindings->link(all, [&run] { run.showView("findings"); }));
}

}  // namespace roofwalk
