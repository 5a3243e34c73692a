#pragma once

#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/findings/finding_detail.h"
#include "widgets/findings/fix_list.h"
#include "widgets/findings/markdown_preview.h"

namespace roofwalk {

// The findings of all categories or one: as a ranked list beside one of them in full, or as the
// markdown that is exported.
class FindingsView : public DocumentView {
public:
    explicit FindingsView(Document& document);

    // The one that is shown in full, which need not be selected. Does nothing while none is.
    void selectFindingInSight();

private:
    void showProfile() override;
    void showSnapshot() override;
    void showSelection() override;
    void showScenario() override;

    QWidget* makeListAndDetail();
    void fillCategoryMenu(QMenu* menu);
    void setCategory(std::optional<Category> category);
    void showSummary();
    void showRemarks();
    void showDismissed();
    void addNoteActions();
    bool isInCategory(std::size_t row) const;
    QString markdown() const;

    std::optional<Category> m_category;
    std::vector<FixRow> m_rows;
    std::vector<std::size_t> m_dismissedRows;
    std::optional<std::size_t> m_detailed;  // the finding that is shown in full
    QToolButton* m_categoryButton;
    QToolButton* m_notesButton;
    QAction* m_previewAction;
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    EmptyState* m_listPage;
    FixList* m_fixes;
    FindingDetail* m_detail;
    TextBlock* m_fixNotes = new TextBlock("Notes on the predictions");
    TextBlock* m_dismissed = new TextBlock("Dismissed findings");
    TextBlock* m_unflagged = new TextBlock("Large, with no finding");
    TextBlock* m_notRun = new TextBlock("Rules not run");
    MarkdownPreview* m_preview;
};

}  // namespace roofwalk
