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

// Parts of a whole: for each a name, a time and a share, with a bar beneath.
class BarList : public RowList<BarRow> {
public:
    explicit BarList(const QString& name);

    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
};

}  // namespace roofwalk
