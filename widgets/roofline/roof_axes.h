#pragma once

#include <QChartView>

#include "widgets/roofline/plot.h"

class QLogValueAxis;

namespace roofwalk {

// The part of the roofline that QtCharts draws: logarithmic axes, their grid, and the roofs.
class RoofAxes : public QChartView {
public:
    RoofAxes();

    const PlotFrame& frame() const { return m_frame; }
    const std::vector<PlotRoof>& roofs() const { return m_roofs; }  // as drawn

protected:
    void setRoofs(std::span<const PlotRoof> roofs);
    void setRange(const QRectF& range);
    // What QtCharts draws, and the numbers along the axes. It takes milliseconds, so keep it until
    // onAxesChanged().
    void paintAxes(QPainter& painter, PlotMode mode);
    virtual void onAxesChanged() = 0;

private:
    void applyColors();
    void placeRoofs();

    QLogValueAxis* m_xAxis;
    QLogValueAxis* m_yAxis;
    std::vector<PlotRoof> m_roofs;  // one for each of the chart's series
    PlotFrame m_frame{{0, 0, 2, 2}, {0, 0, 1, 1}};
};

}  // namespace roofwalk
