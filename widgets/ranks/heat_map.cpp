#include "widgets/ranks/heat_map.h"

#include "analysis/base/format.h"
#include "analysis/ranks/aligned.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr int kMostHeatColumns = 72;
constexpr double kRankLabelEms = 4.6;
constexpr double kWaitedLabelEms = 4.8;
constexpr double kHeatHeaderEms = 1.4;
constexpr double kHeatKeyEms = 2;
// Coming last gets a full mark only where it cost this much of the longest wait.
constexpr double kLateEnoughToMark = 0.02;

// The square root keeps short waits visible beside a long one.
QColor heatColor(double fraction) {
    return withAlpha(theme().accent, 0.06 + 0.94 * std::sqrt(fraction));
}

void paintLateMark(QPainter& painter, QPointF centre, double radius) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().bad);
    painter.drawEllipse(centre, radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

}  // namespace

bool isOpenRank(const Document& document, const RankStats& rank) {
    return rank.device ? document.query().window.device == rank.device
                       : document.profile().peers->rank == rank.rank;
}

void openRank(Document& document, const RankStats& rank) {
    const bool isOpen = isOpenRank(document, rank);
    if (rank.device) return document.setDevice(isOpen ? std::nullopt : rank.device);
    if (!isOpen) document.openRank(rank.rank);
}

HeatMap::HeatMap(Document& document, std::function<void(std::size_t)> onChoose)
    : ItemCanvas("Waiting by rank and collective"),
      m_document(document),
      m_onChoose(std::move(onChoose)) {}

void HeatMap::setRanks(std::shared_ptr<const Ranks> ranks) {
    m_ranks = std::move(ranks);
    const int count = std::max(static_cast<int>(m_ranks->collectives.size()), 1);
    m_perColumn = (count + kMostHeatColumns - 1) / kMostHeatColumns;
    m_columns = (count + m_perColumn - 1) / m_perColumn;
    m_cells.assign(m_ranks->ranks.size() * m_columns, {});
    m_longestWait = {};
    for (std::size_t at = 0; at < m_ranks->collectives.size(); ++at) {
        const MatchedCollective& matched = m_ranks->collectives[at];
        for (const MatchedCollective::Part& part : matched.parts) {
            Cell& cell = m_cells[std::size_t{part.rank} * m_columns + at / m_perColumn];
            cell.tookPart = true;
            cell.transfer += matched.transfer();
            cell.waiting += part.duration - matched.transfer();
            if (&part == &matched.parts[matched.last]) cell.caused += matched.longestWait();
            m_longestWait = std::max(m_longestWait, cell.waiting);
        }
    }
    setFixedHeight(em(kHeatHeaderEms) + rowHeight() * static_cast<int>(m_ranks->ranks.size()) +
                   em(kHeatKeyEms));
    update();
}

void HeatMap::setChosen(std::optional<std::size_t> collective) {
    if (std::exchange(m_chosen, collective) != collective) update();
}

int HeatMap::itemCount() const {
    return m_ranks ? static_cast<int>(m_cells.size() + m_ranks->ranks.size()) : 0;
}

const RankStats* HeatMap::rankNamedBy(int item) const {
    return item < std::ssize(m_cells) ? nullptr : &m_ranks->ranks[item - m_cells.size()];
}

int HeatMap::rowHeight() const {
    constexpr std::size_t kRoomyRanks = 16;
    return m_ranks->ranks.size() <= kRoomyRanks ? em(1) + 5 : em(0.95);
}

QRectF HeatMap::itemRect(int item) const {
    if (rankNamedBy(item)) {
        const int row = item - static_cast<int>(m_cells.size());
        return QRect(0, em(kHeatHeaderEms) + row * rowHeight(), em(kRankLabelEms) - 4, rowHeight());
    }
    const int span = width() - em(kRankLabelEms) - em(kWaitedLabelEms);
    const int column = item % m_columns;
    const int left = column * span / m_columns;
    return QRect(em(kRankLabelEms) + left, em(kHeatHeaderEms) + item / m_columns * rowHeight(),
                 (column + 1) * span / m_columns - left, rowHeight());
}

QString HeatMap::describe(int item) const {
    if (const RankStats* rank = rankNamedBy(item)) return QString("Open rank %1").arg(rank->rank);
    const Cell& cell = m_cells[item];
    const int first = item % m_columns * m_perColumn;
    const int last = std::min(first + m_perColumn, static_cast<int>(m_ranks->collectives.size()));
    QString text = QString("Rank %1").arg(m_ranks->ranks[item / m_columns].rank);
    if (!cell.tookPart) return text + "\nNo matched collective here";
    const MatchedCollective& matched = m_ranks->collectives[first];
    if (last - first > 1) {
        text += QString(", collectives %1 to %2").arg(first + 1).arg(last);
    } else {
        text += QString(", collective %1: ").arg(first + 1) + qt(matched.collective.name);
        if (matched.collective.bytes) text += ", " + qt(formatBytes(*matched.collective.bytes));
    }
    if (matched.step) text += QString(" (step %1)").arg(*matched.step);
    text += qt("\nWaiting " + formatTime(cell.waiting) + ", transfer " + formatTime(cell.transfer));
    if (cell.caused > Nanos{})
        text += qt("\nCame last, " + formatTime(cell.caused) + " after the first");
    return text;
}

void HeatMap::paintItem(QPainter& painter, int item) const {
    if (rankNamedBy(item)) return paintHoverShade(painter, item);
    const Cell& cell = m_cells[item];
    const QRectF box = itemRect(item).adjusted(0, 0, -1, -1);
    if (cell.tookPart) painter.fillRect(box, heatColor(share(cell.waiting, m_longestWait)));
    if (share(cell.caused, m_longestWait) >= kLateEnoughToMark) {
        paintLateMark(painter, box.center(), std::min(3.5, box.width() * 0.4));
    } else if (cell.caused > Nanos{} && m_perColumn == 1) {
        paintLateMark(painter, box.center(), 1.5);
    }
    if (isHovered(item)) paintRounded(painter, box, 0, Qt::transparent, theme().text);
}

void HeatMap::paintAround(QPainter& painter) const {
    if (m_cells.empty()) return;
    painter.setFont(uiFont(0.92));
    const double right = width() - 6;
    const QRectF header(em(kRankLabelEms), 0, right - em(kRankLabelEms), em(kHeatHeaderEms) - 2);
    const std::string across =
        counted(std::ssize(m_ranks->collectives), "collective") + ", in order";
    paintText(
        painter, header,
        qt(m_perColumn == 1 ? across : across + ", " + formatCount(m_perColumn) + " to a column"),
        theme().muted);
    paintText(painter, header, "Waited", theme().muted, Qt::AlignRight);
    for (std::size_t row = 0; row < m_ranks->ranks.size(); ++row) {
        const RankStats& rank = m_ranks->ranks[row];
        const QRectF line(6, itemRect(static_cast<int>(row) * m_columns).top(), right - 6,
                          rowHeight() - 1);
        const bool isOpen =
            m_document.isOpen() && m_document.profile().peers && isOpenRank(m_document, rank);
        painter.setFont(uiFont(0.92, isOpen ? QFont::DemiBold : QFont::Normal));
        paintText(painter, line, QString("Rank %1").arg(rank.rank), theme().text);
        paintText(painter, line, qt(formatTime(rank.waiting)), theme().muted, Qt::AlignRight);
    }
    paintKey(painter);
    if (!m_chosen) return;
    QRectF column = itemRect(static_cast<int>(*m_chosen) / m_perColumn);
    column.setHeight(rowHeight() * static_cast<double>(m_ranks->ranks.size()));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme().text, 2));
    painter.drawRoundedRect(column.adjusted(0, 0, -1, -1), 2, 2);
}

void HeatMap::paintKey(QPainter& painter) const {
    constexpr int kShades = 8;
    painter.setFont(uiFont(0.92));
    QRectF line(em(kRankLabelEms), height() - em(1.4), width() - em(kRankLabelEms), em(1.2));
    const auto write = [&](const QString& text) {
        line.setLeft(line.left() + paintText(painter, line, text, theme().muted) + em(0.5));
    };
    write("No wait");
    for (int shade = 0; shade < kShades; ++shade) {
        painter.fillRect(QRectF(line.left(), line.center().y() - 4, em(0.7), 8),
                         heatColor(shade / (kShades - 1.0)));
        line.setLeft(line.left() + em(0.7));
    }
    line.setLeft(line.left() + em(0.5));
    write(qt(formatTime(m_longestWait)));
    paintLateMark(painter, {line.left() + em(1), line.center().y()}, 3.5);
    line.setLeft(line.left() + em(1.6));
    write("Came last; small if it cost little");
}

void HeatMap::activate(int item) {
    if (const RankStats* rank = rankNamedBy(item)) return openRank(m_document, *rank);
    const std::optional<std::size_t> costliest = costliestCollective(
        *m_ranks,
        [&](std::size_t row) { return static_cast<int>(row) / m_perColumn == item % m_columns; });
    if (costliest) m_onChoose(*costliest);
}

}  // namespace roofwalk
