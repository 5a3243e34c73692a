#pragma once

#include "model/op_table_model.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rows_view.h"

namespace roofwalk {

// The table of op groups: those of the latest named selection, else all.
class TablePanel : public DocumentView {
public:
    explicit TablePanel(Document& document);

    void saveCsv();

private:
    void showSnapshot() override;
    void showSelection() override;

    void listGroups();
    void markSelectedRows();
    std::vector<GroupId> groupsOfSelectedRows() const;

    OpTableModel* m_model = new OpTableModel(this);
    RowsView* m_rows = new RowsView(m_model, "table", "Op groups");
    EmptyState* m_empty = new EmptyState(m_rows);
    ElidedLabel* m_title = new ElidedLabel;
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    QToolButton* m_showAll;
    std::vector<GroupStats> m_parts;  // of the listed groups; the rows point into it
    Selection m_listed;
    bool m_following = false;  // the document, so that changes to the rows are not the user's
};

}  // namespace roofwalk
