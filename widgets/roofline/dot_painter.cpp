#include "widgets/roofline/dot_painter.h"

#include <QPainter>

#include "widgets/theme/theme.h"

namespace roofwalk {

void DotPainter::paint(QPainter& painter, std::span<const PlotDot> dots, const PlotFrame& frame) {
    const double pixelRatio = painter.device()->devicePixelRatio();
    const QRect area({}, (frame.pixels.size() * pixelRatio).toSize());
    painter.save();
    // From here on, positions are device pixels from the plot's corner.
    painter.scale(1 / pixelRatio, 1 / pixelRatio);
    painter.translate((frame.pixels.topLeft() * pixelRatio).toPoint());
    // A dot that would land on an equal one, within a cell of this many pixels, adds nothing.
    const int cell = qRound(2 * pixelRatio);
    const int columns = area.width() / cell + 1;
    // Among a few dots that is not worth its memory.
    constexpr std::size_t kCrowd = 500;
    std::vector<const QImage*> stamped(
        dots.size() < kCrowd ? 0 : static_cast<std::size_t>(columns) * (area.height() / cell + 1));
    const QRgb dimmed = withAlpha(theme().faint, 0.25).rgba();
    for (const bool matching : {false, true}) {
        for (const PlotDot& dot : dots) {
            if (dot.matches != matching) continue;
            const QPoint at =
                ((frame.toPixel(dot.at) - frame.pixels.topLeft()) * pixelRatio).toPoint();
            const double radius = dot.radiusIn(frame) * pixelRatio;
            if (!area.contains(at)) continue;  // a dot on an axis is drawn whole, or not at all
            const QImage& sprite = spriteFor(matching ? dot.color : dimmed, radius);
            if (!stamped.empty() && std::exchange(stamped[at.y() / cell * columns + at.x() / cell],
                                                  &sprite) == &sprite) {
                continue;
            }
            painter.drawImage(at - QPoint(sprite.width() / 2, sprite.height() / 2), sprite);
        }
    }
    painter.restore();
}

const QImage& DotPainter::spriteFor(QRgb color, double radius) {
    const int halfPixels = qRound(radius * 2);
    QImage& sprite = m_sprites[{color, halfPixels}];
    if (!sprite.isNull()) return sprite;
    const int side = halfPixels + 2 + halfPixels % 2;
    sprite = QImage(side, side, QImage::Format_ARGB32_Premultiplied);
    sprite.fill(Qt::transparent);
    QPainter painter(&sprite);
    painter.setRenderHint(QPainter::Antialiasing);
    // Nearly opaque, as a paler blue would be another category's. The long tail has no outline.
    const bool isSmall = radius < 4;
    const QColor solid = QColor::fromRgba(color);
    painter.setPen(isSmall ? QPen(Qt::NoPen) : QPen(solid, 1));
    painter.setBrush(withAlpha(solid, solid.alphaF() * 0.88));
    painter.drawEllipse(QPointF(side / 2.0, side / 2.0), halfPixels / 2.0, halfPixels / 2.0);
    return sprite;
}

}  // namespace roofwalk
