#include "widgets/compare/difference_list.h"

#include <limits>

#include "analysis/base/format.h"
#include "analysis/compare/compare_text.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

using DifferenceColumn = DifferenceList::Column;

struct DifferenceHeader {
    const char* title;
    const char* explanation;
    double width;  // in line heights
};
constexpr std::array kDifferenceHeaders{
    DifferenceHeader{"", "", 0},
    DifferenceHeader{"Before", "Its time in the run before", 4.8},
    DifferenceHeader{"After", "Its time in the run after", 4.8},
    DifferenceHeader{"Difference", "After less before", 5.8},
    DifferenceHeader{"Change", "The difference over the time before", 5.2},
    DifferenceHeader{"Size", "How large the difference is, whichever way it goes", 7}};
constexpr int kTitleCount = kDifferenceHeaders.size();

double differenceKey(const TimePair& time, DifferenceColumn column) {
    switch (column) {
    case DifferenceColumn::Before: return toSeconds(time.before);
    case DifferenceColumn::After: return toSeconds(time.after);
    case DifferenceColumn::Size: return std::abs(toSeconds(time.difference()));
    case DifferenceColumn::Difference: return toSeconds(time.difference());
    default: break;
    }
    // What appeared grew more than anything else.
    if (time.before == Nanos{} && time.after > Nanos{}) return std::numeric_limits<double>::max();
    return time.realGrowth();
}

bool sortsBefore(const DifferenceRow& a, const DifferenceRow& b, DifferenceColumn column) {
    if (column == DifferenceColumn::Name) return a.label.compare(b.label, Qt::CaseInsensitive) < 0;
    return differenceKey(a.time, column) < differenceKey(b.time, column);
}

QColor differenceColor(const TimePair& time) {
    if (time.isNoise || time.difference() == Nanos{}) return theme().muted;
    return time.difference() < Nanos{} ? theme().good : theme().bad;
}

}  // namespace

DifferenceList::DifferenceList(const QString& name, const QString& nameTitle, std::size_t most)
    : ItemCanvas(name), m_nameTitle(nameTitle), m_most(most) {
    selectOnRightClick(kTitleCount);
}

void DifferenceList::setRows(std::vector<Row> rows) {
    m_all = std::move(rows);
    arrange();
}

void DifferenceList::arrange() {
    std::vector<const Row*> order;
    for (const Row& row : m_all) order.push_back(&row);
    if (m_sortColumn) {
        std::ranges::stable_sort(order, [this](const Row* a, const Row* b) {
            return m_isAscending ? sortsBefore(*a, *b, *m_sortColumn)
                                 : sortsBefore(*b, *a, *m_sortColumn);
        });
    }
    m_shown.clear();
    std::vector<TimePair> rest;
    for (const Row* row : order) {
        m_shown.size() < m_most ? m_shown.push_back(*row) : rest.push_back(row->time);
    }
    if (!rest.empty()) {
        m_shown.push_back({.label = qt("(" + formatCount(std::ssize(rest)) + " more)"),
                           .time = summedTimes<TimePair>(rest)});
    }
    m_largest = {};
    m_namesWidth = em(24);  // so that lists of short names line up
    for (const Row& row : m_shown) {
        m_largest = std::max(m_largest, std::chrono::abs(row.time.difference()));
        m_namesWidth =
            std::max<double>(m_namesWidth, textWidth(font(), row.label + row.detail) + em(3));
    }
    setFixedHeight((static_cast<int>(m_shown.size()) + 1) * m_rowHeight);
    update();
}

int DifferenceList::itemCount() const {
    return kTitleCount + static_cast<int>(m_shown.size());
}

QRectF DifferenceList::itemRect(int item) const {
    if (item < kTitleCount) return cellRect(static_cast<Column>(item), 0).adjusted(-6, 0, 6, 0);
    return QRect(0, (item - kTitleCount + 1) * m_rowHeight, width(), m_rowHeight);
}

// Line 0 holds the titles. The figures stay next to the names, and the bars get what is left.
QRectF DifferenceList::cellRect(Column column, int line) const {
    int room = width();
    for (const DifferenceHeader& header : kDifferenceHeaders) room -= em(header.width);
    int left = 0, right = std::min(room, static_cast<int>(m_namesWidth));
    for (std::size_t next = 1; next <= indexOf(column); ++next) {
        left = right;
        right += em(kDifferenceHeaders[next].width);
    }
    if (column == Column::Size) right = std::min(width(), left + em(24));
    return QRect(left + 6, line * m_rowHeight, right - left - 12, m_rowHeight);
}

QString DifferenceList::titleOf(Column column) const {
    return column == Column::Name ? m_nameTitle : kDifferenceHeaders[indexOf(column)].title;
}

QString DifferenceList::describe(int item) const {
    if (item < kTitleCount) {
        return ("Sort by " + titleOf(static_cast<Column>(item)).toLower() + '\n' +
                kDifferenceHeaders[item].explanation)
            .trimmed();
    }
    const Row& row = m_shown[item - kTitleCount];
    const QString figures = qt(formatTime(row.time.before) + " → " + formatTime(row.time.after) +
                               ": " + differenceText(row.time.difference()));
    return QStringList{(row.label + " " + row.detail).trimmed(), figures, row.note}
        .join('\n')
        .trimmed();
}

void DifferenceList::paintItem(QPainter& painter, int item) const {
    if (item < kTitleCount || m_shown[item - kTitleCount].run) paintHoverShade(painter, item);
    item < kTitleCount ? paintTitle(painter, static_cast<Column>(item))
                       : paintRow(painter, item - kTitleCount);
}

void DifferenceList::paintTitle(QPainter& painter, Column column) const {
    const bool sorts = m_sortColumn == column;
    const QRectF cell = cellRect(column, 0);
    painter.fillRect(QRectF(cell.left() - 6, cell.bottom() - 1, cell.width() + 12, 1),
                     theme().grid);
    painter.setFont(uiFont(0.94));
    paintText(painter, cell,
              titleOf(column) + (!sorts          ? ""
                                 : m_isAscending ? " ↑"
                                                 : " ↓"),
              sorts ? theme().text : theme().muted,
              column == Column::Name   ? Qt::AlignLeft
              : column == Column::Size ? Qt::AlignHCenter
                                       : Qt::AlignRight);
}

void DifferenceList::paintRow(QPainter& painter, int row) const {
    const Row& entry = m_shown[row];
    if (entry.isSelected && entry.isSelected())
        paintRounded(painter, itemRect(kTitleCount + row), 4, theme().selected);
    // On a wide page, a line leads the eye from a name to its figures.
    if (row > 0) painter.fillRect(6, (row + 1) * m_rowHeight, width() - 12, 1, theme().grid);
    const auto write = [&](Column column, const QString& text, const QColor& ink) {
        paintText(painter, cellRect(column, row + 1), text, ink, Qt::AlignRight);
    };
    const QColor color = entry.isNeutral ? theme().muted : differenceColor(entry.time);
    write(Column::Before, entry.hasBefore ? qt(formatTime(entry.time.before)) : "–", theme().muted);
    write(Column::After, entry.hasAfter ? qt(formatTime(entry.time.after)) : "–", theme().text);
    write(Column::Difference, qt(differenceText(entry.time.difference())), color);
    write(Column::Change, entry.status.isEmpty() ? qt(growthText(entry.time)) : entry.status,
          theme().muted);

    const QRectF track = cellRect(Column::Size, row + 1);
    const double length = track.width() / 2 * share(entry.time.difference(), m_largest);
    painter.fillRect(QRectF(track.center().x(), track.center().y() - 3.5, length, 7).normalized(),
                     withAlpha(color, 0.8));
    painter.fillRect(QRectF(track.center().x() - 0.5, track.top(), 1, track.height()),
                     theme().border);

    QRectF line = cellRect(Column::Name, row + 1);
    if (entry.swatch.alpha() > 0) line = paintSwatch(painter, line, entry.swatch);
    line.setLeft(
        line.left() + em(0.4) +
        paintText(painter, line, entry.label, theme().text, Qt::AlignLeft, Qt::ElideMiddle));
    if (line.width() > em(3)) paintText(painter, line, entry.detail, theme().muted);
}

void DifferenceList::activate(int item) {
    if (item >= kTitleCount) {
        // A copy, as running it may replace the rows.
        const Callback& own = m_shown[item - kTitleCount].run;
        if (const Callback run = own ? own : m_onIdleRow) run();
        return;
    }
    // A first click on a column of numbers puts the largest on top.
    const auto column = static_cast<Column>(item);
    m_isAscending = m_sortColumn == column ? !m_isAscending : column == Column::Name;
    m_sortColumn = column;
    arrange();
}

}  // namespace roofwalk
