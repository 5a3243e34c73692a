#include "widgets/findings/findings_view.h"

#include <QScrollBar>
#include <QTimer>

#include "analysis/base/format.h"
#include "analysis/findings/coverage.h"
#include "analysis/findings/rule_list.h"
#include "analysis/report/markdown_files.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/summaries/finding_text.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

FindingsView::FindingsView(Document& document) : DocumentView(document) {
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
    m_cardList = addScrollingPage(columnLayout(cards), 12, 10);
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
    showCards();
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
                m_scroller->verticalScrollBar()->setValue(card->y() - 12);
        });
    }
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

void FindingsView::showCards() {
    const Findings& findings = document().findings();
    clearLayout(m_cardList);
    m_cards.clear();
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        if (m_category && findings.ranked[row].category != m_category) continue;
        m_cards.push_back(new FindingCard(document(), row));
        m_cardList->addWidget(m_cards.back());
    }
    if (!findings.notRun.empty()) {
        QLabel* notRun = mutedLabel(qt(notRunText(findings)));
        notRun->setWordWrap(true);
        m_cardList->addWidget(notRun);
    }
    m_cardList->addStretch();
    m_cardsPage->setReason(m_cards.empty() ? std::optional(whyNoFindings(document()))
                                           : std::nullopt);

    std::string summary = counted(std::ssize(m_cards), "finding");
    if (findings.totalStepSaving && !m_category)
        summary += " · likely saving " + savingText(*findings.totalStepSaving);
    m_summary->setText(qt(summary));
}

QString FindingsView::markdown() const {
    const Breakdown& breakdown = document().unsearched();
    return qt(m_category ? categoryMarkdown(breakdown, document().findings(), *m_category)
                         : summaryMarkdown(breakdown, document().findings()));
}

}  // namespace roofwalk
