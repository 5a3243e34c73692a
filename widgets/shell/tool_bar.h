#pragma once

#include <QFrame>

#include "model/document.h"
#include "widgets/common/controls.h"
#include "widgets/filters/search_box.h"

namespace roofwalk {

// Open, back and forward; the GPU, the range, the rank and the search, with a chip for each filter;
// export.
class ToolBar : public QFrame {
public:
    explicit ToolBar(Document& document);

    SearchBox* search() const { return m_search; }

private:
    void showQuery();
    void showResult();
    void showHistory();

    Document& m_document;
    QToolButton* m_back;
    QToolButton* m_forward;
    QToolButton* m_gpu;
    QToolButton* m_range;
    QToolButton* m_rank;
    SearchBox* m_search;
};

}  // namespace roofwalk
