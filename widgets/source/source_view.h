#pragma once

#include "model/function_model.h"
#include "widgets/common/document_view.h"
#include "widgets/common/rows_view.h"
#include "widgets/source/source_pane.h"

namespace roofwalk {

// The Python functions by the time of the work that they launch, beside the source of one.
class SourceView : public DocumentView {
public:
    explicit SourceView(Document& document);

private:
    void showProfile() override;
    void showSnapshot() override;
    void showSelection() override;

    QWidget* makeList();
    std::optional<EmptyReason> whyNoFunctions();
    std::string frameOfSelection() const;
    void showFrame(const std::string& frame);
    void markRow();
    void selectFunction(const std::string& frame);

    FunctionModel* m_model = new FunctionModel(this);
    RowsView* m_rows = new RowsView(m_model, "functions", "Python functions");
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    QLabel* m_borrowed = mutedLabel();
    QAction* m_frameworkAction;
    SourcePane* m_pane;
    EmptyState* m_empty;
    Selection m_followed;      // the selection for which the pane's frame was chosen
    bool m_following = false;  // the document, so that changes to the rows are not the user's
};

}  // namespace roofwalk
