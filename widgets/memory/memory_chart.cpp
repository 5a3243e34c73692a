#include "widgets/memory/memory_chart.h"

#include "analysis/base/format.h"
#include "analysis/layout/ticks.h"
#include "model/qt_text.h"
#include "widgets/canvas/memory_marks.h"
#include "widgets/canvas/ruler.h"

namespace roofwalk {

MemoryChart::MemoryChart(std::function<void(MemoryPoint)> picked)
    : BarCanvas("memory chart", em(4)), m_picked(std::move(picked)) {}

void MemoryChart::setStack(std::shared_ptr<const MemoryStack> stack) {
    const bool isSameRun = m_stack && stack && &m_stack->profile() == &stack->profile();
    m_stack = std::move(stack);
    m_marked.reset();
    m_failures.clear();
    if (!isSameRun) m_ranges.clear();
    if (m_stack && !isSameRun) setBounds(extentWithMemory(m_stack->profile()));
    setScrolling(0, 0);
}

void MemoryChart::setMarked(MemoryPoint point) {
    m_marked = point;
    update();
}

void MemoryChart::setRanges(std::vector<TimeRange> ranges) {
    m_ranges = std::move(ranges);
    redraw();
}

void MemoryChart::setFailures(std::vector<MemoryPoint> failures) {
    m_failures = std::move(failures);
    redraw();
}

void MemoryChart::reveal(MemoryPoint point) {
    const Nanos time = timeOf(m_stack->profile(), point);
    const TimeRange visible = viewport().visible();
    if (!visible.contains(time))
        showRange({time - visible.duration() / 2, time + visible.duration() / 2});
}

QRect MemoryChart::plotArea() const {
    const int ruler = em(1.4);
    return {qRound(viewport().left()), ruler, qRound(viewport().width()),
            height() - ruler - em(0.6)};
}

int MemoryChart::yOf(Bytes bytes) const {
    const QRect plot = plotArea();
    return plot.top() + plot.height() - qRound(plot.height() * share(bytes, m_stack->axisTop()));
}

std::optional<BarCanvas::Hover> MemoryChart::hoverAt(QPointF point) const {
    if (!m_stack || !plotArea().contains(point.toPoint())) return std::nullopt;
    const Profile& profile = m_stack->profile();
    const MemoryPoint near = pointNear(profile, m_stack->pool(), viewport(), point.x());
    const MemoryStack::Heights heights = m_stack->heightsAt(near);
    HoverCard card = memoryCard(profile, near, theme().faint);
    Bytes below = 0;
    for (std::size_t band = 0; band < m_stack->bands().size(); below += heights[band++]) {
        if (point.y() >= yOf(below) || point.y() < yOf(below + heights[band])) continue;
        card.color = m_stack->bands()[band].color;
        card.facts.prepend({qt(m_stack->bands()[band].name), qt(formatMemory(heights[band]))});
    }
    return Hover{QRectF(std::floor(point.x()) - 1, plotArea().top(), 3, plotArea().height()), card};
}

void MemoryChart::click(QPointF point) {
    if (m_stack && point.x() >= viewport().left())
        m_picked(pointNear(m_stack->profile(), m_stack->pool(), viewport(), point.x()));
}

void MemoryChart::paintBars(QPainter& painter, BarPainter&) {
    if (!m_stack) return;
    const QRect plot = plotArea();
    paintRuler(painter, viewport(), viewport().bounds().start, plot.top(), plot.bottom() + 1);
    paintByteAxis(painter);
    painter.setClipRect(plot);
    paintBands(painter);
    paintVeil(painter);
    paintCapacity(painter);
    int lastX = INT_MIN;
    for (const MemoryPoint failure : m_failures) {
        const double x = viewport().xOf(timeOf(m_stack->profile(), failure));
        if (x < plot.left() || x > plot.right() + 1 || std::exchange(lastX, qRound(x)) == qRound(x))
            continue;
        painter.fillRect(lastX - 1, plot.top(), 2, plot.height(), theme().bad);
    }
}

void MemoryChart::paintByteAxis(QPainter& painter) const {
    const QRect plot = plotArea();
    const Bytes top = m_stack->axisTop();
    const Bytes step = roundStep(static_cast<double>(top) * em(2.6) / std::max(plot.height(), 1));
    painter.setFont(uiFont(0.85));
    for (Bytes bytes = 0; bytes <= top; bytes += step) {
        painter.fillRect(plot.left(), yOf(bytes), plot.width(), 1,
                         bytes == 0 ? theme().border : theme().grid);
        paintText(painter, QRectF(0, yOf(bytes) - em(0.6), plot.left() - 6, em(1.2)),
                  bytes == 0 ? "0" : qt(formatMemory(bytes)), theme().muted, Qt::AlignRight);
    }
}

void MemoryChart::paintBands(QPainter& painter) const {
    const QRect plot = plotArea();
    const std::vector<MemoryStack::Band>& bands = m_stack->bands();
    const Profile& profile = m_stack->profile();
    const std::optional<Bytes> firstReserved = reservedAt(profile, {m_stack->pool(), 0});
    std::vector<int> reserved;
    for (int x = plot.left(); x <= plot.right(); ++x) {
        const MemoryStack::Column column = m_stack->columnOf(sliceAt(viewport(), x));
        Bytes total = 0;
        int floor = yOf(0);
        for (std::size_t band = 0; band < bands.size(); ++band) {
            if (column.heights[band] == 0) continue;
            const int y = yOf(total += column.heights[band]);
            if (y < floor) painter.fillRect(x, y, 1, floor - y, QColor(bands[band].color));
            floor = y;
        }
        if (firstReserved) reserved.push_back(yOf(column.reserved.value_or(*firstReserved)) - 1);
    }
    paintStairs(painter, plot.left(), reserved, theme().muted);
    if (reserved.empty()) return;
    painter.setFont(uiFont(0.85));
    paintText(painter, QRectF(plot.left() + 6, reserved.front() - em(1.2), plot.width(), em(1.2)),
              "Reserved", theme().muted);
}

void MemoryChart::paintCapacity(QPainter& painter) const {
    const std::optional<Bytes> capacity = capacityOf(m_stack->profile(), m_stack->pool());
    if (!capacity) return;
    const QRect plot = plotArea();
    const bool isInSight = *capacity <= m_stack->axisTop();
    if (isInSight) painter.fillRect(plot.left(), yOf(*capacity) - 1, plot.width(), 1, theme().bad);
    painter.setFont(uiFont(0.85));
    const int top = isInSight ? std::max(yOf(*capacity) - em(1.2), plot.top()) : plot.top();
    paintText(painter, QRectF(plot.left(), top, plot.width() - 6, em(1.2)),
              qt((isInSight ? "Capacity " : "↑ Capacity ") + formatMemory(*capacity)),
              isInSight ? theme().bad : theme().muted, Qt::AlignRight);
}

void MemoryChart::paintVeil(QPainter& painter) const {
    const QRect plot = plotArea();
    const auto pixelOf = [&](Nanos time) {
        return qRound(std::clamp(viewport().xOf(time), viewport().left(), viewport().right()));
    };
    const auto veil = [&](int left, int right) {
        if (right - left > 1)
            painter.fillRect(left, plot.top(), right - left, plot.height(),
                             withAlpha(theme().surface, 0.65));
    };
    int from = plot.left();
    for (const TimeRange range : m_ranges)
        veil(std::exchange(from, pixelOf(range.end)), pixelOf(range.start));
    veil(from, plot.right() + 1);
}

void MemoryChart::paintOverlay(QPainter& painter) const {
    if (m_marked)
        paintMomentMark(painter, m_stack->profile(), *m_marked, viewport(), plotArea(),
                        m_stack->axisTop());
}

}  // namespace roofwalk
