#pragma once

#include <QPainter>

#include "widgets/roofline/plot.h"

namespace roofwalk {

// The numbers along both axes, and the axes' titles.
void paintAxisLabels(QPainter& painter, const PlotFrame& frame, PlotMode mode);

// Paints a plot's labels, the most important first, leaving out any for which there is no room.
class PlotLabeller {
public:
    PlotLabeller(QPainter& painter, const Plot& plot, std::span<const PlotRoof> roofs,
                 const PlotFrame& frame);

    // A ring round the dot, and a line up to its roof with `distance` beside it.
    void markSelected(const PlotDot& dot, std::optional<double> ceiling, const QString& distance);
    void showNotice(const QString& text);
    void labelRoofs();  // those that are lit
    void labelDimmedRoofs();
    void labelCorner();  // what the dashes mean, and how many dots are out of view
    void labelDot(const PlotDot& dot, const QString& name);

private:
    void labelRoof(const PlotRoof& roof);
    void labelSlope(const PlotRoof& roof);
    void labelRidge(const PlotRoof& roof);
    QSizeF sizeOf(const QString& text) const;
    bool isBesideOther(const QRectF& box, const PlotDot& dot) const;
    bool isClear(const QRectF& box, bool mayCrossRoofs) const;
    // The first of these boxes that is in the plot and clear of all that is there.
    std::optional<QRectF> claim(std::span<const QRectF> boxes, bool mayCrossRoofs = false);
    bool crossesRoof(const QRectF& box) const;

    QPainter& m_painter;
    const Plot& m_plot;
    std::span<const PlotRoof> m_roofs;  // as drawn
    const PlotFrame& m_frame;
    QRectF m_callout;             // the selected dot's
    std::vector<QRectF> m_taken;  // the dots first, in their order
    std::size_t m_dotsTaken = 0;
};

}  // namespace roofwalk
