#pragma once

#include <QFrame>
#include <QLineEdit>
#include <QTimer>

#include "model/document.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// Open, back and forward; the GPU, the range and the search, with a chip for each filter; export.
class ToolBar : public QFrame {
public:
    explicit ToolBar(Document& document);

    void focusSearch();
    // Clears the search if the focus is in it, and says whether it did.
    bool clearFocusedSearch();

private:
    void setUpSearch();
    void applySearch();
    void stepThroughMatches(int step);
    void showQuery();
    void showResult();
    void showHistory();

    Document& m_document;
    QToolButton* m_back;
    QToolButton* m_forward;
    QToolButton* m_gpu;
    QToolButton* m_range;
    QHBoxLayout* m_chips = rowLayout(nullptr, 4);
    QLineEdit* m_search;
    ElidedLabel* m_matches = new ElidedLabel(&Theme::muted);
    QTimer m_typingPause;
    int m_pendingStep = 0;  // Enter was pressed before the matches were known
};

}  // namespace roofwalk
