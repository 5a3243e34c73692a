#pragma once

#include <QWidget>

#include "model/document.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// A chip for each part of the window and each filter but the search. A click removes it. Beyond
// three they go into a menu, so that the bar keeps its width.
class FilterChips : public QWidget {
public:
    explicit FilterChips(Document& document);

private:
    void showQuery();

    Document& m_document;
    QHBoxLayout* m_row = rowLayout(this, 4);
};

}  // namespace roofwalk
