#pragma once

#include "analysis/compare/compare.h"
#include "widgets/common/controls.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

struct DifferenceRow {
    QString label;
    QString detail;  // quieter, after the label
    TimePair time;
    QString status;  // shown in place of the percentage: "noise", "appeared"
    QColor swatch = Qt::transparent;
    bool isNeutral = false;  // neither good nor bad, whichever way it goes
    bool hasBefore = true;   // false where that time is not known to be 0, as for the next
    bool hasAfter = true;
    QString note;  // for the tooltip
    Callback run;
    std::function<bool()> isSelected;
};

// Times before and after, each with a bar that goes left in green for faster, and right in red for
// slower. A click on a column's title sorts by it.
class DifferenceList : public ItemCanvas {
public:
    using Row = DifferenceRow;
    enum class Column : std::uint8_t { Name, Before, After, Difference, Change, Size };

    // Rows beyond the first `most`, in whatever order is chosen, are summed in one.
    DifferenceList(const QString& name, const QString& nameTitle, std::size_t most = SIZE_MAX);

    // They stay in this order until the user chooses one.
    void setRows(std::vector<Row> rows);
    // For a click on a row that has nothing to run.
    void onIdleRow(Callback run) { m_onIdleRow = std::move(run); }

    // The columns' titles, and then the rows.
    int itemCount() const override;
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;

    void arrange();
    QRectF cellRect(Column column, int line) const;
    QString titleOf(Column column) const;
    void paintTitle(QPainter& painter, Column column) const;
    void paintRow(QPainter& painter, int row) const;

    const QString m_nameTitle;
    const std::size_t m_most;
    const int m_rowHeight = em(1) + 9;
    std::vector<Row> m_all;
    std::vector<Row> m_shown;
    Callback m_onIdleRow;
    double m_namesWidth = 0;  // that the widest on show needs
    Nanos m_largest{};        // of the differences on show
    std::optional<Column> m_sortColumn;
    bool m_isAscending = false;
};

}  // namespace roofwalk
