#pragma once

#include <QFrame>

#include "model/document.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// A widget that follows the document. It does no work while it is out of sight, and catches up
// when shown. Until then its ids and pointers may be stale, so anything that uses a hidden view
// calls catchUp() first.
class DocumentView : public QFrame {
public:
    explicit DocumentView(Document& document);

    // False when no run is open, and there is nothing to catch up with.
    bool catchUp();
    // An action in the View menu, whose keys work only while `canvas` has the focus.
    void addCanvasAction(QWidget* canvas, const QString& text, const QList<QKeySequence>& keys,
                         const Callback& run);

protected:
    Document& document() const { return m_document; }

    // These are called in this order, and only with a run open.
    virtual void showProfile() {}   // another run: forget zoom and the like
    virtual void showSnapshot() {}  // new totals, or a new theme
    virtual void showSelection() {}
    virtual void showScenario() {}  // other suppositions, or their forecast

    // After a change to the view's own settings.
    void showAgain() { markStale(Stale::Snapshot); }

    void showEvent(QShowEvent* event) override;

private:
    enum class Stale : std::uint8_t { Nothing, Scenario, Selection, Snapshot, Profile };
    void markStale(Stale stale);

    Document& m_document;
    Stale m_stale = Stale::Profile;
};

}  // namespace roofwalk
