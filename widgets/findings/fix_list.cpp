#include "widgets/findings/fix_list.h"

#include <QKeyEvent>

#include "analysis/findings/predictions.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

FixList::FixList(Document& document) : RowList("Fixes", em(1) + 9), m_document(document) {}

void FixList::showFindings(std::vector<FixRow> rows) {
    const Breakdown& run = m_document.unsearched();
    m_lines.clear();
    for (const FixRow& row : rows) {
        const Finding& finding = m_document.findings().ranked[row.finding];
        Line& line = m_lines.emplace_back(Line{.subject = qt(finding.subject),
                                               .title = qt(finding.title.plain()),
                                               .gain = qt(gainText(run, finding)),
                                               .stepAfter = qt(stepAfterText(run, finding)),
                                               .color = gainColor(finding)});
        if (!finding.prediction) continue;
        line.fix = fixOf(finding);
        line.share =
            share(*run.stepModel.step - finding.prediction->step.likely, *run.stepModel.step);
    }
    setRows(std::move(rows));
}

QString FixList::describe(int item) const {
    const Line& line = m_lines[item];
    return QString::number(rows()[item].finding + 1) + ". " + line.title + "\n" +
           (line.stepAfter.isEmpty() ? line.gain : line.stepAfter);
}

QRectF FixList::tickRect(int item) const {
    const QRectF row = itemRect(item);
    return {rows()[item].isPart ? em(1.8) + 0.0 : 0, row.top(), em(1.8) + 0.0, row.height()};
}

void FixList::paintItem(QPainter& painter, int item) const {
    const Line& line = m_lines[item];
    paintHoverShade(painter, item);
    if (m_document.selection().finding == rows()[item].finding)
        paintRounded(painter, itemRect(item), 4, theme().selected);

    const QRectF tick = tickRect(item);
    if (rows()[item].isPart) {
        const bool isLast = item + 1 == itemCount() || !rows()[item + 1].isPart;
        const double x = em(0.9), middle = std::floor(tick.center().y());
        painter.fillRect(QRectF(x, tick.top(), 1, (isLast ? middle : tick.bottom()) - tick.top()),
                         theme().faint);
        painter.fillRect(QRectF(x, middle, tick.left() - x, 1), theme().faint);
    }
    if (line.fix) paintTick(painter, tick, m_document.scenario().has(*line.fix), isHovered(item));

    const bool hasFixes =
        std::ranges::any_of(m_lines, [](const Line& any) { return any.fix.has_value(); });
    QRectF rest = itemRect(item).adjusted(hasFixes ? tick.right() : tick.left() + 6, 0, -6, 0);
    if (hasFixes) {
        const QRectF track(rest.right() - em(5), rest.center().y() - 2.5, em(5), 5);
        if (line.fix) paintBar(painter, track, line.share, theme().good);
        rest.setRight(track.left() - em(0.6));
    }
    rest.setRight(rest.right() - em(1) -
                  paintText(painter, rest, line.gain, line.color, Qt::AlignRight));
    paintText(painter, rest, QString::number(rows()[item].finding + 1), theme().muted);
    rest.setLeft(rest.left() + em(1.3));
    rest.setLeft(rest.left() + em(0.5) + paintText(painter, rest, line.subject, theme().text));
    if (rest.width() > em(6)) paintText(painter, rest, line.title, theme().muted);
}

void FixList::activate(int item) {
    m_document.selectFinding(rows()[item].finding);
}

void FixList::mousePressEvent(QMouseEvent* event) {
    const int item = itemAt(event->position());
    // The context menu is about the selection, which should be what was clicked.
    if (item >= 0 && event->button() == Qt::RightButton) return activate(item);
    const bool ticks = item >= 0 && event->button() == Qt::LeftButton && m_lines[item].fix &&
                       tickRect(item).contains(event->position());
    if (!ticks) return RowList::mousePressEvent(event);
    m_document.scenario().toggle(*m_lines[item].fix);
}

void FixList::keyPressEvent(QKeyEvent* event) {
    const int item = focusedItem();
    if (event->key() != Qt::Key_Space || item >= itemCount() || !m_lines[item].fix)
        return RowList::keyPressEvent(event);
    m_document.scenario().toggle(*m_lines[item].fix);
}

}  // namespace roofwalk
