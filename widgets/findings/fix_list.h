#pragma once

#include "model/document.h"
#include "widgets/common/row_list.h"

namespace roofwalk {

struct FixRow {
    std::size_t finding = 0;  // row of Findings::ranked
    bool isPart = false;      // of the whole above it
};

// The findings at a glance, a line each: what it is, and what its fix does to the step. Its box, or
// Space, ticks the fix; anything else selects the finding.
class FixList : public RowList<FixRow> {
public:
    explicit FixList(Document& document);

    void showFindings(std::vector<FixRow> rows);
    QString describe(int item) const override;

private:
    // A copy of what is painted, as the list can be repainted before it hears of new findings.
    struct Line {
        std::optional<Supposition> fix;
        QString subject;
        QString title;
        QString gain;
        QString stepAfter;
        QColor color;
        double share = 0;  // of the step, that the fix takes off
    };

    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    QRectF tickRect(int item) const;

    Document& m_document;
    std::vector<Line> m_lines;
};

}  // namespace roofwalk
