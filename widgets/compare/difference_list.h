#pragma once

#include "analysis/compare/compare.h"
#include "widgets/common/controls.h"
#include "widgets/common/row_list.h"

namespace roofwalk {

struct DifferenceRow {
    QString label;
    QString detail;  // quieter, after the label
    TimePair time;
    QString status;  // shown in place of the percentage: "noise", "appeared"
    QColor swatch = Qt::transparent;
    bool isNeutral = false;  // neither good nor bad, whichever way it goes
    QString note;            // for the tooltip
    Callback run;
    bool isSelected = false;
};

// Times before and after, each with a bar that goes left in green for faster, and right in red for
// slower.
class DifferenceList : public RowList<DifferenceRow> {
public:
    explicit DifferenceList(const QString& name);

    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
};

}  // namespace roofwalk
