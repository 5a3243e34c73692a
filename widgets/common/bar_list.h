#pragma once

#include "widgets/common/controls.h"
#include "widgets/common/row_list.h"

namespace roofwalk {

struct BarRow {
    QString label;
    QString detail;  // quieter, after the label
    QString value;
    double share = 0;
    QColor color;
    QString note;  // for the tooltip
    Callback run;
    bool isSelected = false;
};

// Parts of a whole: for each a name, a time, a share and a bar.
class BarList : public RowList<BarRow> {
public:
    // The bar is beneath the name in a narrow panel, and beside it on a wide page.
    enum class Bars : std::uint8_t { Beneath, Beside };

    explicit BarList(const QString& name, Bars bars = Bars::Beneath);

    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;

    Bars m_bars;
};

}  // namespace roofwalk
