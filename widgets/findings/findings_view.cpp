#include "widgets/findings/findings_view.h"

#include <QScrollBar>
#include <QTimer>

#include "analysis/base/format.h"
#include "analysis/findings/coverage.h"
#include "analysis/findings/rule_list.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/pages/finding_section.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/commands/suppose.h"
#include "widgets/summaries/finding_text.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

namespace {

// A part stands by itself if its whole is of another category.
std::vector<FixRow> rowsOfCategory(const Findings& findings, std::optional<Category> category) {
    const auto isShown = [&](std::size_t row) {
        return !category || findings.ranked[row].category == category;
    };
    std::vector<FixRow> rows;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        const std::optional<std::size_t> whole = findings.ranked[row].partOf;
        if (isShown(row)) rows.push_back({row, whole && isShown(*whole)});
    }
    return rows;
}

QWidget* asBranch(QWidget* card) {
    auto* branch = new QFrame;
    setLook(branch, "branch");
    columnLayout(branch)->addWidget(card);
    branch->layout()->setContentsMargins(10, 0, 0, 0);
    return branch;
}

}  // namespace

FindingsView::FindingsView(Document& document)
    : DocumentView(document), m_fixes(new FixList(document)) {
    m_previewAction = addLocalAction(this, "Preview markdown", {}, [this] { showAgain(); });
    m_previewAction->setCheckable(true);
    const Callback copy = [this, &document] {
        if (catchUp()) copyText(document, markdown(), "the markdown");
    };
    addLocalAction(this, "Copy markdown", {}, copy);
    m_categoryButton = menuButton("Category", [this](QMenu* menu) { fillCategoryMenu(menu); });
    QToolButton* preview = textButton({}, [] {});
    preview->setDefaultAction(m_previewAction);

    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_categoryButton);
    strip->addWidget(m_summary, 1);
    strip->addWidget(preview);
    strip->addWidget(iconButton(Glyph::Copy, "Copy markdown", copy));
    strip->addWidget(iconButton(Glyph::Export, "Export these findings", [this, &document] {
        askToExportFindings(this, document, m_category);
    }));

    auto* cards = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(cards), 12, 10);
    auto* list = new Card("At a glance", m_fixes);
    list->add(m_fixNotes);
    page->addWidget(list);
    page->addLayout(m_cardList);
    page->addWidget(new Card("Large, with no finding", m_unflagged));
    page->addWidget(m_notRun);
    page->addStretch();
    m_scroller = cards->findChild<QScrollArea*>();
    m_cardsPage = new EmptyState(cards);
    layout->addWidget(m_cardsPage, 1);
    layout->addWidget(m_preview, 1);
    m_preview->hide();
    addSelectionMenu(this, document);
}

void FindingsView::showProfile() {
    m_category.reset();
    m_scroller->verticalScrollBar()->setValue(0);
}

void FindingsView::showSnapshot() {
    const std::vector<Category> categories =
        reportedCategories(document().unsearched(), document().findings());
    if (std::ranges::find(categories, m_category) == categories.end()) m_category.reset();
    m_categoryButton->setText(m_category ? qt(categoryLabel(*m_category)) : "All categories");
    const std::vector<FixRow> rows = rowsOfCategory(document().findings(), m_category);
    m_fixes->showFindings(rows);
    showCards(rows);
    showNotes(!rows.empty());
    const bool previews = m_previewAction->isChecked();
    m_cardsPage->setVisible(!previews);
    m_preview->setVisible(previews);
    if (previews) m_preview->showMarkdown(markdown());
}

void FindingsView::showSelection() {
    for (FindingCard* card : m_cards) {
        const bool chosen = document().selection().finding == card->row();
        setLook(card, chosen ? "chosen" : "card");
        if (!chosen) continue;
        // Later, as new cards have no place until their text is laid out.
        QTimer::singleShot(0, card, [this, card] {
            if (card->visibleRegion().isEmpty())
                m_scroller->verticalScrollBar()->setValue(
                    card->mapTo(m_scroller->widget(), QPoint()).y() - 12);
        });
    }
}

void FindingsView::showScenario() {
    m_fixes->update();
    for (FindingCard* card : m_cards) card->showTick();
}

void FindingsView::fillCategoryMenu(QMenu* menu) {
    const auto add = [&](const std::string& label, std::optional<Category> category) {
        const auto count = std::ranges::count_if(
            document().findings().ranked,
            [&](const Finding& finding) { return !category || finding.category == category; });
        addMenuChoice(menu, qt(label + "\t" + std::to_string(count)), category == m_category,
                      [this, category] {
                          m_category = category;
                          showAgain();
                      });
    };
    add("All categories", std::nullopt);
    menu->addSeparator();
    for (const Category category :
         reportedCategories(document().unsearched(), document().findings()))
        add(std::string(categoryLabel(category)), category);
}

void FindingsView::showCards(std::span<const FixRow> rows) {
    clearLayout(m_cardList);
    m_cards.clear();
    for (const FixRow& row : rows) {
        FindingCard* card = m_cards.emplace_back(new FindingCard(document(), row.finding));
        m_cardList->addWidget(row.isPart ? asBranch(card) : card);
    }
    const Findings& findings = document().findings();
    std::string summary = counted(std::ssize(rows), "finding");
    if (findings.totalStepSaving && !m_category && !document().unsearched().stepModel.predicts())
        summary += " · likely saving " + savingText(*findings.totalStepSaving);
    m_summary->setText(qt(summary));
}

void FindingsView::showNotes(bool hasCards) {
    const Findings& findings = document().findings();
    const bool hasUnflagged = !m_category && !findings.unflagged.empty();
    m_cardsPage->setReason(hasCards || hasUnflagged ? std::nullopt
                                                    : std::optional(whyNoFindings(document())));
    m_unflagged->parentWidget()->setVisible(hasUnflagged);
    m_unflagged->setContent(rich::blocks(doc::bullets(findings.unflagged)));
    m_notRun->setContent(findings.notRun.empty() ? RichText() : rich::muted(notRunText(findings)));
    if (!hasCards)
        return m_fixNotes->setContent(rich::muted(whyNoFindings(document()).advice.toStdString()));

    RichText notes = rich::muted(predictionLimits({document().unsearched(), findings}));
    if (const std::optional<FixesTogether>& first = findings.firstFixes; first && !m_category) {
        const RichText tick =
            rich::text(first->rows.size() == 1 ? "Tick the first fix" : "Tick the first fixes");
        notes = m_fixNotes->link(tick, [this] { tickFirstFixes(document()); }) +
                rich::muted(", or any others, to see the step with all of them. ") + notes;
    }
    m_fixNotes->setContent(rich::paragraph(notes, 0));
}

QString FindingsView::markdown() const {
    const Breakdown& breakdown = document().unsearched();
    return qt(m_category ? categoryMarkdown(breakdown, document().findings(), *m_category)
                         : summaryMarkdown(breakdown, document().findings()));
}

}  // namespace roofwalk
