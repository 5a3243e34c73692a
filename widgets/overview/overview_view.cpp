#include "widgets/overview/overview_view.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/step_notes.h"
#include "model/qt_text.h"
#include "widgets/commands/choose_step.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/empty_state.h"
#include "widgets/summaries/finding_text.h"
#include "widgets/summaries/health.h"
#include "widgets/summaries/span_parts.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

constexpr std::size_t kTopFindings = 3;

// The split has a bar of its own, so its tile gives the part that matters most.
StatTiles::Tile idleTile(Document& document) {
    const Pace& pace = document.unsearched().pace;
    const Nanos idle = pace.steady.idle.total();
    const std::string whole = pace.step() ? " a step" : " of " + formatTime(pace.steady.whole);
    return {
        "GPU idle", qt(formatPercent(share(idle, pace.steady.whole))),
        qt(formatTime(idle / pace.steadySteps) + whole),
        pace.step()
            ? "The part of the steps behind the step time in which nothing ran."
            : "The part of the span, from the first GPU event to the last, in which nothing ran.",
        [&document] { explainIdle(document); }};
}

StatTiles::Tile figureTile(Document& document, const RunFigure& figure) {
    if (figure.id == RunFigure::Id::Span) return idleTile(document);
    return {qt(figure.name),
            qt(figure.value),
            qt(figure.note.empty() ? figure.basis : figure.note).replace("; ", "\n"),
            qt(figure.meaning),
            [&document, id = figure.id] {
                if (id == RunFigure::Id::Time) return document.select({});
                document.showView(id == RunFigure::Id::Rate ? "roofline" : "timeline");
            },
            figure.id == RunFigure::Id::StepTime ? 2 : 1};
}

// Whether the user is likely to know better than the trace what a step is.
bool isStepInDoubt(const Profile& profile) {
    return profile.supports(Capability::Launches) &&
           (profile.stepSource == StepSource::Inferred || profile.steps.size() < 2);
}

std::vector<StatTiles::Tile> figuresOf(Document& document) {
    const Breakdown& run = document.unsearched();
    std::vector<StatTiles::Tile> tiles;
    for (const RunFigure& figure : runFigures(run)) {
        // A rate that leaves out much of the work would mislead as a headline figure.
        if (figure.id != RunFigure::Id::Rate || figure.caveat.empty())
            tiles.push_back(figureTile(document, figure));
    }
    if (const auto& saving = document.findings().totalStepSaving; saving && tiles.size() < 4) {
        tiles.push_back({saving->isPerStep ? "Saving a step" : "Likely saving",
                         qt(formatTime(saving->middle())),
                         qt(savingText({saving->low, saving->high})),
                         "Of all findings together, counting each kernel once. An estimate.",
                         [&document] { document.showView("findings"); }});
    }
    if (tiles.size() < 3) {
        tiles.push_back({"Op groups", qt(formatCount(std::ssize(run.groups))),
                         qt("in " + counted(std::ssize(run.categories), "category", "categories")),
                         "Calls of one op with the same arguments and kernels are a group.",
                         [&document] { document.select({}); }});
    }
    return tiles;
}

}  // namespace

OverviewView::OverviewView(Document& document)
    : DocumentView(document),
      m_steps(new StepChart(document)),
      m_categoriesCard(new Card({}, m_categories)),
      m_spanCard(new Card({}, m_span)),
      m_stepsCard(new Card("Time by step", m_steps)) {
    auto* top = new QWidget;
    QVBoxLayout* rows = columnLayout(top, 2);
    for (std::size_t row = 0; row < kTopFindings; ++row) {
        auto* frame = new QFrame;
        setLook(frame, "row");
        m_findings.push_back(new TextBlock(QString("Top finding %1").arg(row + 1)));
        m_findings.back()->onClick([&document, row] { document.selectFinding(row); });
        columnLayout(frame)->addWidget(m_findings.back());
        frame->layout()->setContentsMargins(0, 5, 0, 4);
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
    columns->addLayout(stack({findingsCard, new Card("Trace health", m_health)}), 1);
    columns->addLayout(stack({m_stepsCard, m_categoriesCard, m_spanCard}), 1);
    QVBoxLayout* page = addScrollingPage(columnLayout(this), 12, 12);
    page->addWidget(m_figures);
    page->addWidget(m_moreFigures);
    page->addWidget(m_stepNotes);
    page->addLayout(columns, 1);
    addSelectionMenu(this, document);
}

void OverviewView::showSnapshot() {
    showFigures();
    showStepNotes();
    showTopFindings();
    showHealth(*m_health, document());
    m_categoriesCard->setTitle(qt(timeName(document().profile()) + " by category"));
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
    for (std::size_t row = 0; row < kTopFindings; ++row) {
        setLook(m_findings[row]->parentWidget(),
                run.selection().finding == row ? "chosen row" : "row");
    }
}

void OverviewView::showTopFindings() {
    Document& run = document();
    const std::vector<Finding>& ranked = run.findings().ranked;
    for (std::size_t row = 0; row < kTopFindings; ++row) {
        TextBlock& block = *m_findings[row];
        block.parentWidget()->setVisible(row < ranked.size());
        if (row >= ranked.size()) continue;
        const Finding& finding = ranked[row];
        const RichText title = block.link(rich::colored(rich::text(finding.title), theme().text),
                                          [&run, row] { run.selectFinding(row); });
        const RichText size =
            rich::unbroken(rich::muted(findingShareText(run.unsearched(), finding)));
        block.setContent(rich::paragraph(title, 0) +
                         rich::paragraph(rich::dotted({size, savingBadge(finding)}), 1));
    }
    const RichText all =
        rich::text(ranked.size() == 1 ? "The evidence and the fix →"
                                      : "All " + counted(std::ssize(ranked), "finding") + " →");
    m_allFindings->setContent(ranked.empty()
                                  ? rich::muted(whyNoFindings(run).advice.toStdString())
                                  : m_allFindings->link(all, [&run] { run.showView("findings"); }));
}

}  // namespace roofwalk
