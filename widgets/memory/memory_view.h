#pragma once

#include "model/holder_table_model.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rows_view.h"
#include "widgets/common/text_block.h"
#include "widgets/memory/memory_chart.h"

namespace roofwalk {

// Memory over time, beside those who hold it at one moment: at first the peak.
class MemoryView : public DocumentView {
public:
    explicit MemoryView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;

    QLayout* makeControls();
    QWidget* makeBody();
    void fillPoolMenu(QMenu* menu);
    void forgetRun();
    const PoolUse* shownUse() const;
    void restack(PoolId pool);
    void showLegend();

    void showMoment(MemoryPoint point);
    void showWords();
    void markSelectedRows();
    void pickMoment(MemoryPoint point);
    void pickRows();
    void stepMoment(int events);

    MemoryChart* m_chart;
    HolderTableModel* m_model;
    RowsView* m_table;
    EmptyState* m_empty = nullptr;
    QToolButton* m_poolButton = nullptr;
    std::vector<QToolButton*> m_stackButtons;
    ElidedLabel* m_summary = new ElidedLabel(&Theme::muted);
    TextBlock* m_legend = new TextBlock("memory legend", 10);
    TextBlock* m_words = new TextBlock("memory words", 10);

    std::optional<PoolId> m_pool;  // none: that with the highest peak
    std::optional<StackBy> m_by;   // none: the run's usual one
    std::shared_ptr<const MemoryStack> m_stack;
    bool m_isMarking = false;
    bool m_isPicking = false;
    JobRunner m_stacking;
};

}  // namespace roofwalk
