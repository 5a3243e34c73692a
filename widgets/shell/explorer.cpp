#include "widgets/shell/explorer.h"

#include "model/settings.h"
#include "widgets/inspector/inspector.h"
#include "widgets/ops/table_panel.h"
#include "widgets/ops/tree_panel.h"
#include "widgets/scenario/scenario_bar.h"
#include "widgets/shell/tool_bar.h"
#include "widgets/shell/verdict_bar.h"
#include "widgets/view_list.h"

namespace roofwalk {

Explorer::Explorer(Document& document)
    : m_toolBar(new ToolBar(document)),
      m_table(new TablePanel(document)),
      m_scenarioBar(new ScenarioBar(document)) {
    for (const ViewEntry& entry : viewList()) {
        DocumentView* view = entry.make(document);
        view->setObjectName(entry.name);
        view->setAccessibleName(entry.title);
        m_views->addWidget(view);
        m_tabs->addTab(entry.title);
    }
    m_tabs->setAccessibleName("Views");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    connect(m_tabs, &QTabBar::currentChanged, m_views, &QStackedWidget::setCurrentIndex);
    // So that a view's own keys work at once.
    connect(m_tabs, &QTabBar::tabBarClicked, this, [this](int row) {
        if (row < 0) return;
        m_tabs->setCurrentIndex(row);
        view(row)->setFocus();
    });
    connect(&document, &Document::viewRequested, this, &Explorer::showView);

    auto* tabbed = new QWidget;
    QVBoxLayout* tabbedLayout = columnLayout(tabbed);
    QHBoxLayout* strip = addHeaderStrip(tabbedLayout);
    strip->setContentsMargins(4, 0, 0, 0);
    strip->addWidget(m_tabs, 1, Qt::AlignBottom);
    tabbedLayout->addWidget(m_views, 1);
    m_down->addWidget(tabbed);
    m_down->addWidget(m_table);
    m_across->addWidget(new TreePanel(document));
    m_across->addWidget(m_down);
    m_across->addWidget(new Inspector(document));
    for (QSplitter* splitter : {m_across, m_down}) splitter->setHandleWidth(1);
    m_across->setCollapsible(1, false);
    m_down->setCollapsible(0, false);
    tree()->setMinimumWidth(em(14));
    inspector()->setMinimumWidth(em(18));

    QVBoxLayout* layout = columnLayout(this);
    layout->addWidget(m_toolBar);
    layout->addWidget(new VerdictBar(document));
    layout->addWidget(m_across, 1);
    // At the bottom, so that its coming moves nothing from under the pointer.
    layout->addWidget(m_scenarioBar);
    setFocusProxy(tree());
}

void Explorer::showView(const QString& name) {
    for (int row = 0; row < m_views->count(); ++row) {
        if (view(row)->objectName() == name) m_tabs->setCurrentIndex(row);
    }
}

void Explorer::saveLayout() const {
    if (!m_hasBeenShown) return;
    saveSetting("layout/across", m_across->saveState());
    saveSetting("layout/down", m_down->saveState());
}

void Explorer::resetLayout() {
    for (QWidget* panel : {tree(), static_cast<QWidget*>(m_table), inspector()}) panel->show();
    const int side = std::min(window()->width() * 6 / 25, em(28));
    m_across->setSizes({side, window()->width() - 2 * side, side});
    // Proportions: a splitter scales them to its size.
    m_down->setSizes({6900, 3100});
}

void Explorer::showEvent(QShowEvent*) {
    if (std::exchange(m_hasBeenShown, true)) return;
    resetLayout();
    m_across->restoreState(setting("layout/across").toByteArray());
    m_down->restoreState(setting("layout/down").toByteArray());
}

}  // namespace roofwalk
