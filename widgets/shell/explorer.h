#pragma once

#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "widgets/shell/arrangement.h"

namespace roofwalk {

class Inspector;
class TablePanel;
class ToolBar;

// The window's content while a run is open: the bars and the tabs, then one view among the panels
// of its own arrangement, and the scenario beneath them all.
class Explorer : public QWidget {
public:
    explicit Explorer(Document& document);

    // A name that no view has is ignored.
    void showView(const QString& name);
    bool isShowing(const QString& name) const {
        return m_views->currentWidget()->objectName() == name;
    }
    QWidget* view(int row) const { return m_views->widget(row); }  // a row of viewList()
    void focusView();
    void focusNextPanel();

    ToolBar* toolBar() const { return m_toolBar; }
    TablePanel* table() const { return m_table; }
    // One that shows or hides each panel, and then one that maximises the view.
    QList<QAction*> layoutActions() const { return m_layoutActions; }

    void saveLayout();
    void resetLayout();

private:
    void addViews(Document& document);
    void addLayoutButtons(QBoxLayout* strip);
    void setUpSplitters();
    QWidget* widgetOf(Panel panel) const;
    Arrangement& arrangement();
    void setPanelOpen(Panel panel, bool isOpen);
    void keepDraggedSizes();
    void arrange();
    void resizeEvent(QResizeEvent*) override { arrange(); }

    ToolBar* m_toolBar;
    QWidget* m_verdict;
    QWidget* m_tree;
    TablePanel* m_table;
    Inspector* m_inspector;
    QWidget* m_scenarioBar;
    QTabBar* m_tabs = new QTabBar;
    QStackedWidget* m_views = new QStackedWidget;
    QSplitter* m_across = new QSplitter(Qt::Horizontal);
    QSplitter* m_down = new QSplitter(Qt::Vertical);
    std::vector<Arrangement> m_arrangements;  // of each view
    QList<QAction*> m_layoutActions;
    bool m_isMaximised = false;
};

}  // namespace roofwalk
