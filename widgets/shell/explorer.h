#pragma once

#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "widgets/common/document_view.h"

namespace roofwalk {

class TablePanel;
class ToolBar;

// The window's content while a run is open: the bars, then the tree, the views over the table,
// and the inspector, and the scenario beneath them all.
class Explorer : public QWidget {
public:
    explicit Explorer(Document& document);

    // A name that no view has is ignored.
    void showView(const QString& name);
    QWidget* view(int row) const { return m_views->widget(row); }  // a row of viewList()
    QWidget* currentView() const { return m_views->currentWidget(); }

    ToolBar* toolBar() const { return m_toolBar; }
    QWidget* tree() const { return m_across->widget(0); }
    TablePanel* table() const { return m_table; }
    QWidget* inspector() const { return m_across->widget(2); }
    QWidget* scenarioBar() const { return m_scenarioBar; }

    void saveLayout() const;
    void resetLayout();

private:
    void showEvent(QShowEvent* event) override;

    ToolBar* m_toolBar;
    TablePanel* m_table;
    QWidget* m_scenarioBar;
    QTabBar* m_tabs = new QTabBar;
    QStackedWidget* m_views = new QStackedWidget;
    QSplitter* m_across = new QSplitter(Qt::Horizontal);
    QSplitter* m_down = new QSplitter(Qt::Vertical);
    bool m_hasBeenShown = false;
};

}  // namespace roofwalk
