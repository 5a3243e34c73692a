#pragma once

#include <QTimer>

#include "model/tree_model.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rows_view.h"
#include "widgets/ops/layer_panel.h"

namespace roofwalk {

// The drill-down on the left of the window.
class TreePanel : public DocumentView {
public:
    explicit TreePanel(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;

    const Tree& tree() const { return *m_model->snapshot().tree; }
    void selectNode(const QModelIndex& index);
    NodeId nodeOfSelection(std::span<const PathId> paths) const;
    std::vector<NodeId> expandedNodes() const;
    void expandLargest();
    bool expandLayers();
    std::optional<EmptyReason> whyNoRows();
    void expandToKernel(const QModelIndex& index);
    void makeRoomForDepth();

    TreeModel* m_model = new TreeModel(this);
    RowsView* m_rows = new RowsView(m_model, "tree", "Breakdown tree");
    EmptyState* m_empty = new EmptyState(m_rows);
    QToolButton* m_grouping;
    LayerPanel* m_layers = new LayerPanel(document());
    QTimer m_rowsFolded;
    bool m_following = false;  // the document, so that changes to the rows are not the user's
};

}  // namespace roofwalk
