#include "widgets/common/bar_list.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"

namespace roofwalk {

BarList::BarList(const QString& name, Bars bars)
    : RowList(name, em(1) + (bars == Bars::Beneath ? 16 : 8)), m_bars(bars) {}

QString BarList::describe(int item) const {
    const Row& row = rows()[item];
    const QString figures = row.value + ", " + qt(formatPercent(row.share));
    return QStringList{(row.label + " " + row.detail).trimmed(), figures, row.note}
        .join('\n')
        .trimmed();
}

void BarList::paintItem(QPainter& painter, int item) const {
    const Row& row = rows()[item];
    paintHoverShade(painter, item);
    if (row.isSelected) paintRounded(painter, itemRect(item), 4, theme().selected);

    const QRectF inside = itemRect(item).adjusted(6, 4, -6, -4);
    QRectF line(inside.topLeft(), QSizeF(inside.width(), em(1)));
    QRectF track(inside.left(), inside.bottom() - 5, inside.width(), 5);
    paintText(painter, line, qt(formatPercent(row.share)), theme().text, Qt::AlignRight);
    line.setRight(line.right() - em(3.4));
    if (m_bars == Bars::Beside) {
        const double length = std::round(inside.width() / 5);
        track = {line.right() - length, line.center().y() - 2.5, length, 5};
        line.setRight(track.left() - em(0.7));
    }
    paintBar(painter, track, row.share, row.color);
    line.setRight(line.right() - em(0.6) -
                  paintText(painter, line, row.value, theme().muted, Qt::AlignRight));
    line.setLeft(line.left() + em(0.4) +
                 paintText(painter, line, row.label, theme().text, Qt::AlignLeft, Qt::ElideMiddle));
    if (line.width() > em(3))
        paintText(painter, line, row.detail, theme().muted, Qt::AlignLeft, Qt::ElideMiddle);
}

void BarList::activate(int item) {
    // A copy, as running it may replace the rows.
    if (const Callback run = rows()[item].run) run();
}

}  // namespace roofwalk
