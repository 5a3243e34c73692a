#include "widgets/canvas/memory_marks.h"

#include "analysis/base/format.h"
#include "analysis/memory/memory_text.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

TimeRange sliceAt(const Viewport& viewport, double x) {
    const Nanos start = viewport.timeAt(x);
    return {start, std::max(viewport.timeAt(x + 1), start + Nanos{1})};
}

MemoryPoint pointNear(const Profile& profile, PoolId pool, const Viewport& viewport, double x) {
    constexpr double kReach = 2;  // pixels
    return highestIn(profile, pool,
                     hull(sliceAt(viewport, x - kReach), sliceAt(viewport, x + kReach)))
        .value_or(MemoryPoint{pool});
}

HoverCard memoryCard(const Profile& profile, MemoryPoint point, const QColor& color) {
    const bool isLeast = profile.memory.pools[point.pool].gaps.lacksTotals;
    HoverCard card{
        color,
        qt((isLeast ? "At least " : "") + formatMemory(allocatedAt(profile, point)) + " allocated"),
        qt(whenText(profile, point))};
    if (const std::optional<Bytes> reserved = reservedAt(profile, point))
        card.facts.append({"Reserved", qt(formatMemory(*reserved))});
    return card;
}

void paintStairs(QPainter& painter, int left, std::span<const int> ys, const QColor& color) {
    for (std::size_t first = 0, next = 1; first < ys.size(); ++next) {
        if (next < ys.size() && ys[next] == ys[first]) continue;
        const int x = left + static_cast<int>(first);
        painter.fillRect(x, ys[first], static_cast<int>(next - first), 1, color);
        if (first > 0)
            painter.fillRect(x, std::min(ys[first - 1], ys[first]), 1,
                             std::abs(ys[first] - ys[first - 1]) + 1, color);
        first = next;
    }
}

void paintMomentMark(QPainter& painter, const Profile& profile, MemoryPoint point,
                     const Viewport& viewport, const QRectF& area, Bytes top) {
    const double x = std::floor(viewport.xOf(timeOf(profile, point)));
    if (x < viewport.left() - 1 || x > viewport.right()) return;
    painter.fillRect(QRectF(x, area.top(), 1, area.height()), theme().text);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().surface, 1.5));
    painter.setBrush(theme().text);
    painter.drawEllipse(
        QPointF(x + 0.5, area.bottom() - area.height() * share(allocatedAt(profile, point), top)),
        4, 4);
}

}  // namespace roofwalk
