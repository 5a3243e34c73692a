#pragma once

#include <QImage>

#include "widgets/roofline/plot.h"

class QPainter;

namespace roofwalk {

// Paints dots. QScatterSeries takes seconds over 20,000 points, so each size and colour is drawn
// once and then stamped.
class DotPainter {
public:
    void paint(QPainter& painter, std::span<const PlotDot> dots, const PlotFrame& frame);

private:
    const QImage& spriteFor(QRgb color, double radius);

    std::map<std::pair<QRgb, int>, QImage> m_sprites;  // by colour and half pixels of radius
};

}  // namespace roofwalk
