#pragma once

#include "widgets/common/item_canvas.h"

namespace roofwalk {

// Items in a column, all of one height. It is as tall as its rows.
template <typename ListRow>
class RowList : public ItemCanvas {
public:
    using Row = ListRow;

    RowList(const QString& name, int rowHeight) : ItemCanvas(name), m_rowHeight(rowHeight) {}

    void setRows(std::vector<Row> rows) {
        m_rows = std::move(rows);
        setFixedHeight(itemCount() * m_rowHeight);
        update();
    }

    int itemCount() const override { return static_cast<int>(m_rows.size()); }
    QRectF itemRect(int item) const override {
        return QRect(0, item * m_rowHeight, width(), m_rowHeight);
    }

protected:
    const std::vector<Row>& rows() const { return m_rows; }

private:
    const int m_rowHeight;
    std::vector<Row> m_rows;
};

}  // namespace roofwalk
