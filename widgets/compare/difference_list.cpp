#include "widgets/compare/difference_list.h"

#include "analysis/base/format.h"
#include "analysis/compare/compare_text.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

QString beforeAndAfter(const TimePair& time) {
    return qt(formatTime(time.before) + " → " + formatTime(time.after));
}

Nanos largestDifference(const std::vector<DifferenceRow>& rows) {
    Nanos largest{};
    for (const DifferenceRow& row : rows)
        largest = std::max(largest, std::chrono::abs(row.time.difference()));
    return largest;
}

QColor differenceColor(const TimePair& time) {
    if (time.isNoise || time.difference() == Nanos{}) return theme().muted;
    return time.difference() < Nanos{} ? theme().good : theme().bad;
}

}  // namespace

DifferenceList::DifferenceList(const QString& name) : RowList(name, em(1) + 9) {}

QString DifferenceList::describe(int item) const {
    const Row& row = rows()[item];
    const QString figures =
        beforeAndAfter(row.time) + ": " + qt(differenceText(row.time.difference()));
    return QStringList{(row.label + " " + row.detail).trimmed(), figures, row.note}
        .join('\n')
        .trimmed();
}

void DifferenceList::paintItem(QPainter& painter, int item) const {
    const Row& row = rows()[item];
    if (row.run) paintHoverShade(painter, item);
    if (row.isSelected) paintRounded(painter, itemRect(item), 4, theme().selected);

    QRectF line = itemRect(item).adjusted(6, 0, -6, 0);
    const auto takeColumn = [&](double ems) {
        const QRectF column(line.right() - em(ems), line.top(), em(ems), line.height());
        line.setRight(column.left() - em(0.5));
        return column;
    };
    const QColor color = row.isNeutral ? theme().muted : differenceColor(row.time);
    paintText(painter, takeColumn(4.4),
              row.status.isEmpty() ? qt(growthText(row.time)) : row.status, theme().muted,
              Qt::AlignRight);
    paintText(painter, takeColumn(4.6), qt(differenceText(row.time.difference())), color,
              Qt::AlignRight);

    const QRectF track = takeColumn(6);
    const double length =
        track.width() / 2 * share(row.time.difference(), largestDifference(rows()));
    painter.fillRect(QRectF(track.center().x(), track.center().y() - 3.5, length, 7).normalized(),
                     withAlpha(color, 0.8));
    painter.fillRect(QRectF(track.center().x() - 0.5, track.top(), 1, track.height()),
                     theme().border);

    if (line.width() > em(20))
        paintText(painter, takeColumn(9), beforeAndAfter(row.time), theme().muted, Qt::AlignRight);
    if (row.swatch.alpha() > 0) line = paintSwatch(painter, line, row.swatch);
    line.setLeft(line.left() + em(0.4) +
                 paintText(painter, line, row.label, theme().text, Qt::AlignLeft, Qt::ElideMiddle));
    if (line.width() > em(3)) paintText(painter, line, row.detail, theme().muted);
}

void DifferenceList::activate(int item) {
    // A copy, as running it may replace the rows.
    if (const Callback run = rows()[item].run) run();
}

}  // namespace roofwalk
