#pragma once

#include <QLineEdit>
#include <QTimer>

#include "model/document.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// The search field, its switch for regular expressions, and what the filters leave.
class SearchBox : public QWidget {
public:
    explicit SearchBox(Document& document);

    void focusSearch();
    // Clears the search if the focus is in it, and says whether it did.
    bool clearFocusedSearch();

private:
    void setUpField();
    void applySearch();
    void stepThroughMatches(int step);
    void showQuery();
    void showResult();
    void showMatches();
    void fillHostMenu(QMenu* menu);

    Document& m_document;
    QLineEdit* m_field;
    QToolButton* m_regex;
    QToolButton* m_onHost;
    ElidedLabel* m_matches = new ElidedLabel(&Theme::muted);
    ElidedLabel* m_mistake = new ElidedLabel(&Theme::bad);  // in the expression; it then waits
    QTimer m_typingPause;
    int m_pendingStep = 0;  // Enter was pressed before the matches were known
};

}  // namespace roofwalk
