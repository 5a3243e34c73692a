#include "widgets/shell/explorer.h"

#include "widgets/common/list_splitter.h"
#include "widgets/inspector/inspector.h"
#include "widgets/ops/table_panel.h"
#include "widgets/ops/tree_panel.h"
#include "widgets/scenario/scenario_bar.h"
#include "widgets/shell/tool_bar.h"
#include "widgets/shell/verdict_bar.h"

namespace roofwalk {
namespace {

void focusInside(QWidget* panel) {
    QWidget* page = panel->focusProxy() ? nullptr : panel->findChild<QScrollArea*>();
    (page ? page : panel)->setFocus();
}

}  // namespace

Explorer::Explorer(Document& document)
    : m_toolBar(new ToolBar(document)),
      m_verdict(new VerdictBar(document)),
      m_tree(new TreePanel(document)),
      m_table(new TablePanel(document)),
      m_inspector(new Inspector(document)),
      m_scenarioBar(new ScenarioBar(document)) {
    addViews(document);
    setUpSplitters();

    QVBoxLayout* layout = columnLayout(this);
    layout->addWidget(m_toolBar);
    layout->addWidget(m_verdict);
    // Above the panels, so that no tab moves when they come and go.
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->setContentsMargins(0, 0, 6, 0);
    strip->addWidget(m_tabs, 1, Qt::AlignBottom);
    addLayoutButtons(strip);
    layout->addWidget(m_across, 1);
    // At the bottom, so that its coming moves nothing from under the pointer.
    layout->addWidget(m_scenarioBar);
    setFocusProxy(m_tabs);
    connect(m_tabs, &QTabBar::currentChanged, this, &Explorer::arrange);
}

void Explorer::addViews(Document& document) {
    for (const ViewEntry& entry : viewList()) {
        DocumentView* view = entry.make(document);
        view->setObjectName(entry.name);
        view->setAccessibleName(entry.title);
        m_views->addWidget(view);
        m_tabs->addTab(entry.title);
        m_arrangements.emplace_back(entry);
    }
    m_tabs->setAccessibleName("Views");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    // So that a view's own keys work at once.
    connect(m_tabs, &QTabBar::tabBarClicked, this, [this](int row) {
        if (row < 0) return;
        m_tabs->setCurrentIndex(row);
        view(row)->setFocus();
    });
    connect(&document, &Document::viewRequested, this, [this](const QString& name) {
        const bool takesFocus =
            !isShowing(name) || m_toolBar->search()->isAncestorOf(window()->focusWidget());
        showView(name);
        if (takesFocus && isVisible()) focusView();
    });
    const auto noteView = [&document](int row) { document.noteView(viewList()[row].name); };
    connect(m_tabs, &QTabBar::currentChanged, this, noteView);
    noteView(0);
}

void Explorer::addLayoutButtons(QBoxLayout* strip) {
    const auto add = [&](Glyph glyph, const QString& text, const QKeySequence& keys,
                         const std::function<void(bool)>& set) {
        auto* action = new QAction(glyphIcon(glyph), text, this);
        action->setCheckable(true);
        action->setShortcut(keys);
        action->setIconVisibleInMenu(false);
        action->setToolTip(text + " (" + keys.toString(QKeySequence::NativeText) + ")");
        connect(action, &QAction::triggered, this, set);
        QToolButton* button = iconButton(glyph, text, [] {});
        button->setDefaultAction(action);
        strip->addWidget(button);
        m_layoutActions << action;
    };
    const auto opener = [this](Panel panel) {
        return [this, panel](bool isOpen) { setPanelOpen(panel, isOpen); };
    };
    add(Glyph::PanelLeft, "Show the tree", Qt::CTRL | Qt::Key_1, opener(Panel::Tree));
    add(Glyph::PanelBelow, "Show the table", Qt::CTRL | Qt::Key_2, opener(Panel::Table));
    add(Glyph::PanelRight, "Show the inspector", Qt::CTRL | Qt::Key_3, opener(Panel::Inspector));
    add(Glyph::Maximise, "Maximise the view", Qt::Key_F11, [this](bool isMaximised) {
        m_isMaximised = isMaximised;
        arrange();
    });
}

void Explorer::setUpSplitters() {
    m_down->addWidget(m_views);
    m_down->addWidget(m_table);
    m_across->addWidget(m_tree);
    m_across->addWidget(m_down);
    m_across->addWidget(m_inspector);
    m_down->setStretchFactor(0, 1);
    m_across->setStretchFactor(1, 1);
    m_tree->setMinimumWidth(em(18));
    m_inspector->setMinimumWidth(em(18));
    for (QSplitter* splitter : {m_across, m_down}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
        connect(splitter, &QSplitter::splitterMoved, this, &Explorer::keepDraggedSizes);
    }
}

void Explorer::showView(const QString& name) {
    for (int row = 0; row < m_views->count(); ++row) {
        if (view(row)->objectName() == name) m_tabs->setCurrentIndex(row);
    }
}

void Explorer::focusView() {
    focusInside(m_views->currentWidget());
}

void Explorer::focusNextPanel() {
    std::vector<QWidget*> panels{m_tree, m_views->currentWidget(), m_table, m_inspector,
                                 m_scenarioBar};
    std::erase_if(panels, [](const QWidget* panel) { return !panel->isVisible(); });
    if (panels.empty()) return;
    const auto focused = std::ranges::find_if(panels, [this](const QWidget* panel) {
        return panel->isAncestorOf(window()->focusWidget());
    });
    focusInside(panels.end() - focused > 1 ? focused[1] : panels.front());
}

void Explorer::saveLayout() {
    for (Arrangement& ofView : m_arrangements) ofView.save();
}

void Explorer::resetLayout() {
    arrangement().reset();
    if (auto* own = dynamic_cast<ListSplitter*>(m_views->currentWidget()->findChild<QSplitter*>()))
        own->reset();
    m_isMaximised = false;
    arrange();
}

QWidget* Explorer::widgetOf(Panel panel) const {
    return std::array<QWidget*, kPanels.size()>{m_tree, m_table, m_inspector}[indexOf(panel)];
}

Arrangement& Explorer::arrangement() {
    return m_arrangements[m_tabs->currentIndex()];
}

void Explorer::setPanelOpen(Panel panel, bool isOpen) {
    arrangement().setOpen(panel, isOpen);
    m_isMaximised = false;
    arrange();
}

void Explorer::keepDraggedSizes() {
    for (const Panel panel : kPanels) {
        const QWidget* widget = widgetOf(panel);
        const int pixels = panel == Panel::Table ? widget->height() : widget->width();
        if (widget->isVisible() && pixels != arrangement().sizeOf(panel, window()->size()))
            arrangement().setSize(panel, pixels);
    }
}

void Explorer::arrange() {
    const Arrangement& chosen = arrangement();
    const QSize room = window()->size();
    const auto isShown = [&](Panel panel) { return !m_isMaximised && chosen.isOpen(panel, room); };
    m_verdict->setHidden(m_isMaximised);
    m_inspector->setBesideTable(isShown(Panel::Table));
    for (const Panel panel : kPanels) {
        QWidget* widget = widgetOf(panel);
        // Or Qt would pass the focus on to any control, where a digit may be typed as text.
        if (!isShown(panel) && widget->isAncestorOf(window()->focusWidget())) m_tabs->setFocus();
        widget->setHidden(!isShown(panel));
        m_layoutActions[static_cast<int>(panel)]->setChecked(isShown(panel));
    }
    m_layoutActions.back()->setChecked(m_isMaximised);
    // The view stretches, so any size will do for it.
    m_across->setSizes(
        {chosen.sizeOf(Panel::Tree, room), 1, chosen.sizeOf(Panel::Inspector, room)});
    m_down->setSizes({1, chosen.sizeOf(Panel::Table, room)});
    if (m_views->currentIndex() == m_tabs->currentIndex()) return;
    const bool hadFocus = m_views->isAncestorOf(window()->focusWidget());
    m_views->setCurrentIndex(m_tabs->currentIndex());
    if (hadFocus) focusView();  // Qt would choose the new view's first button
}

}  // namespace roofwalk
