#pragma once

#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/findings/finding_card.h"
#include "widgets/findings/fix_list.h"
#include "widgets/findings/markdown_preview.h"

namespace roofwalk {

// The findings as a list to tick and as ranked cards, of all categories or one, or as the markdown
// that is exported.
class FindingsView : public DocumentView {
public:
    explicit FindingsView(Document& document);

private:
    void showProfile() override;
    void showSnapshot() override;
    void showSelection() override;
    void showScenario() override;

    void fillCategoryMenu(QMenu* menu);
    void showCards(std::span<const FixRow> rows);
    void showNotes(bool hasCards);
    QString markdown() const;

    std::optional<Category> m_category;
    QToolButton* m_categoryButton;
    QAction* m_previewAction;
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    EmptyState* m_cardsPage;
    QScrollArea* m_scroller;
    FixList* m_fixes;
    TextBlock* m_fixNotes = new TextBlock("Notes on the predictions");
    TextBlock* m_unflagged = new TextBlock("Large, with no finding");
    TextBlock* m_notRun = new TextBlock("Rules not run");
    QVBoxLayout* m_cardList = columnLayout(nullptr, 10);
    std::vector<FindingCard*> m_cards;
    MarkdownPreview* m_preview = new MarkdownPreview;
};

}  // namespace roofwalk
