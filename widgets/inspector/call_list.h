#pragma once

#include "model/document.h"
#include "widgets/common/row_list.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

struct CallRow {
    CallId call{};
    QString when;
    QString where;  // its step, and its layer or annotation
    Nanos time{};
};

// The single calls of one op group, a page at a time. A click shows one on the timeline.
class CallList : public RowList<CallRow> {
public:
    explicit CallList(Document& document);

    // Its order and its pages. The caller places it.
    TextBlock* footer() const { return m_footer; }
    // Of the one group that is selected, which must have calls.
    void showCalls();

    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
    void showFooter(std::size_t count);

    Document& m_document;
    TextBlock* m_footer = new TextBlock("Order of calls");
    GroupId m_group = kNone<GroupId>;
    bool m_isSlowestFirst = true;
    std::size_t m_first = 0;  // of the page, in that order
    Nanos m_slowest{};
    QColor m_color;
};

}  // namespace roofwalk
