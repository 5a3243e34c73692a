#include "widgets/common/document_view.h"

#include <QScrollArea>
#include <QScrollBar>

#include "widgets/theme/theme.h"

namespace roofwalk {

DocumentView::DocumentView(Document& document) : m_document(document) {
    connect(&document, &Document::profileChanged, this, [this] { m_stale = Stale::Profile; });
    connect(&document, &Document::changed, this, [this] { markStale(Stale::Snapshot); });
    connect(&document, &Document::selectionChanged, this, [this] { markStale(Stale::Selection); });
    connect(&document.scenario(), &Scenario::changed, this, [this] { markStale(Stale::Scenario); });
    onThemeChange(this, [this] { markStale(Stale::Snapshot); });
}

bool DocumentView::catchUp() {
    if (!m_document.isOpen()) return false;
    const Stale stale = std::exchange(m_stale, Stale::Nothing);
    if (stale >= Stale::Profile) {
        for (QScrollArea* page : findChildren<QScrollArea*>())
            page->verticalScrollBar()->setValue(0);
        showProfile();
    }
    if (stale >= Stale::Snapshot) showSnapshot();
    if (stale >= Stale::Selection) showSelection();
    if (stale >= Stale::Scenario) showScenario();
    return true;
}

void DocumentView::addCanvasAction(QWidget* canvas, const QString& text,
                                   const QList<QKeySequence>& keys, const Callback& run) {
    QAction* action = addLocalAction(this, text, keys, [this, run] {
        if (catchUp()) run();
    });
    action->setShortcutContext(Qt::WidgetShortcut);
    canvas->addAction(action);
}

void DocumentView::showEvent(QShowEvent* event) {
    catchUp();
    QFrame::showEvent(event);
}

void DocumentView::markStale(Stale stale) {
    m_stale = std::max(m_stale, stale);
    if (isVisible()) catchUp();
}

}  // namespace roofwalk
