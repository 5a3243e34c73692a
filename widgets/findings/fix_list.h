#pragma once

#include "model/document.h"
#include "widgets/common/controls.h"
#include "widgets/common/row_list.h"

namespace roofwalk {

struct FixRow {
    std::size_t finding = 0;  // row of Findings::ranked
    bool isPart = false;      // of the whole above it
};

// The findings by rank, two lines each: its subject, the step after its fix and a bar for the time
// saved, above its title. Its box, or Space, ticks the fix; a click elsewhere or an arrow key
// selects the finding.
class FixList : public RowList<FixRow> {
public:
    explicit FixList(Document& document);

    void showFindings(std::vector<FixRow> rows);
    // Shades this finding's line, and scrolls to it.
    void setCurrent(std::size_t finding);
    std::optional<std::size_t> current() const;
    // The titles of the columns, to stand above the list.
    QWidget* heading() const { return m_heading; }

    QString describe(int item) const override;
    QRectF tickRect(int item) const;

private:
    // A copy of what is painted, as the list can be repainted before it hears of new findings.
    struct Line {
        std::optional<Supposition> fix;
        QString subject;
        QString title;
        QString stepAfter;  // empty where `saves` is a phrase, which takes both columns
        QString saves;
        QString explanation;
        std::string note;
        QColor color;
        std::optional<double> share;  // of the step, that the fix takes off
    };

    static Line lineOf(const Breakdown& run, const Finding& finding);
    void paintItem(QPainter& painter, int item) const override;
    void paintBranch(QPainter& painter, int item) const;
    void activate(int item) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

    Document& m_document;
    std::vector<Line> m_lines;
    bool m_hasTicks = false;
    QWidget* m_heading = new QWidget;
    QLabel* m_stepAfterTitle = mutedLabel();
};

}  // namespace roofwalk
