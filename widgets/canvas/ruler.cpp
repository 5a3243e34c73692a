#include "widgets/canvas/ruler.h"

#include "analysis/base/format.h"
#include "analysis/layout/ticks.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

// In the unit that suits `largest`, so that all the labels of one ruler share it.
QString tickLabel(std::int64_t nanos, std::int64_t step, std::int64_t largest) {
    constexpr std::array kUnits{"ns", "µs", "ms", "s"};
    if (nanos == 0) return "0";
    std::size_t unit = 0;
    std::int64_t size = 1;
    for (; unit + 1 < kUnits.size() && largest >= size * 1000; ++unit) size *= 1000;
    QString text = qt(formatCount(nanos / size));
    if (step < size) text += '.';
    for (std::int64_t digit = size; digit > step;) {
        digit /= 10;
        text += QString::number(nanos / digit % 10);
    }
    return text + ' ' + kUnits[unit];
}

}  // namespace

std::vector<Tick> ticksOf(const Viewport& viewport, Nanos origin, double spacing) {
    const std::int64_t first = (viewport.visible().start - origin).count();
    const std::int64_t last = (viewport.visible().end - origin).count();
    const std::int64_t step = roundStep(spacing * viewport.nanosPerPixel());
    std::vector<Tick> ticks;
    for (std::int64_t tick = first / step * step; tick <= last; tick += step) {
        if (tick < first) continue;
        const QString label = tickLabel(std::abs(tick), step, std::max(-first, last));
        ticks.push_back({origin + Nanos{tick}, tick < 0 ? "−" + label : label});
    }
    return ticks;
}

void paintRuler(QPainter& painter, const Viewport& viewport, Nanos origin, int height, int bottom) {
    painter.setFont(uiFont(0.85));
    std::vector<Tick> ticks = ticksOf(viewport, origin, em(4.5));
    const auto widthOf = [&](const Tick& tick) { return textWidth(painter.font(), tick.label); };
    if (!ticks.empty() && widthOf(ticks.back()) > em(3.5)) {
        ticks = ticksOf(viewport, origin, widthOf(ticks.back()) + em(1));
    }
    for (const Tick& tick : ticks) {
        const int x = qRound(viewport.xOf(tick.time));
        painter.fillRect(x, height, 1, bottom - height, theme().grid);
        painter.fillRect(x, 4, 1, height - 4, theme().border);
        const QRectF box(x + 4, 0, viewport.right() - x, height);
        if (widthOf(tick) <= box.width()) paintText(painter, box, tick.label, theme().muted);
    }
}

void paintMeasure(QPainter& painter, const Viewport& viewport, TimeRange range, int height,
                  int bottom) {
    const auto pixelOf = [&](Nanos time) {
        return qRound(std::clamp(viewport.xOf(time), viewport.left() - 1, viewport.right() + 1));
    };
    const int left = pixelOf(range.start);
    const int right = pixelOf(range.end);
    const QColor veil = withAlpha(theme().surface, 0.5);
    painter.fillRect(0, height, left, bottom, veil);
    painter.fillRect(right, height, qRound(viewport.right()) - right + 1, bottom, veil);
    if (overlap(range, viewport.visible()) == Nanos{}) return;

    painter.fillRect(left, 0, right - left, height, theme().selected);
    for (const int x : {left, right}) painter.fillRect(x, 0, 1, bottom, theme().accent);
    painter.fillRect(left, height / 2, right - left, 1, theme().accent);
    painter.setFont(uiFont(0.85, QFont::DemiBold));
    const QString length = qt(formatTime(range.duration()));
    QRectF tag(0, 2, textWidth(painter.font(), length) + em(0.9), height - 4);
    const double centred = std::round((left + right - tag.width()) / 2);
    tag.moveLeft(std::max(std::min(centred, viewport.right() - tag.width()), viewport.left()));
    paintRounded(painter, tag, 4, theme().accent);
    paintText(painter, tag, length, theme().onAccent, Qt::AlignHCenter);
}

}  // namespace roofwalk
