#pragma once

#include <QRectF>

namespace roofwalk {

// Between plot coordinates and pixels.
struct PlotFrame {
    QRectF range;
    QRectF pixels;

    QPointF toPixel(QPointF at) const {
        return {pixels.left() + (at.x() - range.left()) / range.width() * pixels.width(),
                pixels.bottom() - (at.y() - range.top()) / range.height() * pixels.height()};
    }
    QPointF toPlot(QPointF pixel) const {
        return {range.left() + (pixel.x() - pixels.left()) / pixels.width() * range.width(),
                range.top() + (pixels.bottom() - pixel.y()) / pixels.height() * range.height()};
    }
};

}  // namespace roofwalk
