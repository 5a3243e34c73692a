#pragma once

#include "model/host_table_model.h"
#include "widgets/canvas/flame_canvas.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rows_view.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// Where the host's time goes: a flame graph, beside a table of each function's own time.
class HostView : public DocumentView {
public:
    explicit HostView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;

    FlameCanvas::Subject subject();
    QLayout* makeControls();
    QWidget* makeBody();
    void setScope(HostScope scope);
    void forgetFlame();
    void rebuild();
    std::optional<EmptyReason> whyNoFlame();
    void showWords();

    void listFunctions();
    void fillFunctionMenu(QMenu* menu);
    void markChosenRow();
    void pickNode(std::optional<NodeId> node);
    void pickFunction(FunctionId function);
    void selectLaunchesUnder(const Table<NodeId, bool>& nodes);
    Table<NodeId, bool> nodesOf(std::span<const FunctionId> functions) const;
    std::optional<Table<NodeId, bool>> litNodes() const;

    HoverCard cardOf(NodeId node) const;
    QString labelOf(NodeId node) const;

    FlameCanvas* m_canvas;
    HostTableModel* m_model;
    RowsView* m_table;
    EmptyState* m_empty = nullptr;
    std::vector<QToolButton*> m_scopeButtons;
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    TextBlock* m_footer = new TextBlock("host footer", 10);

    HostScope m_scope = HostScope::WholeRun;
    // The flame on show, or on its way, is of this. Null when it needs building again.
    std::shared_ptr<const Breakdown> m_source;
    std::shared_ptr<const HostFlame> m_flame;
    // It need not launch anything, so the document's selection cannot stand for it.
    std::optional<FunctionId> m_chosen;
    Selection m_followed;  // that the choice already answers to
    bool m_isMarking = false;
    JobRunner m_building;
};

}  // namespace roofwalk
