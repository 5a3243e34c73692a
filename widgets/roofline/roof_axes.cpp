#include "widgets/roofline/roof_axes.h"

#include <QGraphicsLayout>
#include <QLineSeries>
#include <QLogValueAxis>

#include "widgets/roofline/plot_labels.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

double antilog(double exponent) {
    return std::pow(10.0, exponent);
}

}  // namespace

RoofAxes::RoofAxes() : m_xAxis(new QLogValueAxis), m_yAxis(new QLogValueAxis) {
    setFrameShape(QFrame::NoFrame);
    setAcceptDrops(false);  // so that a dropped file reaches the window
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    viewport()->setAutoFillBackground(false);
    connect(scene(), &QGraphicsScene::changed, this, [this] { onAxesChanged(); });
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    // QChart::setPlotArea leaves the grid behind after a resize, so QtCharts places the plot.
    chart()->setMargins({em(6.6), em(0.6), em(1), em(2.7)});
    connect(chart(), &QChart::plotAreaChanged, this, [this](const QRectF& area) {
        const QRect whole = area.toRect();
        m_frame.pixels = QRect(whole.topLeft(), whole.size().expandedTo({1, 1}));
    });
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->addAxis(m_xAxis, Qt::AlignBottom);
    chart()->addAxis(m_yAxis, Qt::AlignLeft);
    // QtCharts cannot put units on a logarithmic axis, and labels none within a decade.
    for (QLogValueAxis* axis : {m_xAxis, m_yAxis}) axis->setLabelsVisible(false);
    applyColors();
}

void RoofAxes::setRoofs(std::span<const PlotRoof> roofs) {
    applyColors();
    m_roofs.assign(roofs.begin(), roofs.end());
    chart()->removeAllSeries();
    for (const PlotRoof& roof : roofs) {
        auto* series = new QLineSeries;
        chart()->addSeries(series);
        series->attachAxis(m_xAxis);
        series->attachAxis(m_yAxis);
        const QColor color = roof.isAchievable ? theme().faint : theme().muted;
        QPen pen(withAlpha(color, roof.isDimmed ? 0.28 : 1),
                 roof.isAchievable || roof.isDimmed ? 1 : 1.6);
        if (roof.isAchievable) pen.setDashPattern({4, 4});
        series->setPen(pen);
    }
    setRange(m_frame.range);
}

void RoofAxes::setRange(const QRectF& range) {
    m_frame.range = range;
    m_xAxis->setRange(antilog(range.left()), antilog(range.right()));
    m_yAxis->setRange(antilog(range.top()), antilog(range.bottom()));
    placeRoofs();
    onAxesChanged();
}

void RoofAxes::paintAxes(QPainter& painter, PlotMode mode) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(viewport()->rect(), theme().surface);
    render(&painter, viewport()->rect(), viewport()->rect());
    paintAxisLabels(painter, frame(), mode);
}

void RoofAxes::applyColors() {
    for (QLogValueAxis* axis : {m_xAxis, m_yAxis}) {
        axis->setLinePen(QPen(theme().border));
        axis->setGridLinePen(QPen(theme().grid));
    }
}

// Only the part in view: a dashed line is drawn dash by dash, however far outside it runs.
void RoofAxes::placeRoofs() {
    const QList<QAbstractSeries*> series = chart()->series();
    const QRectF& range = m_frame.range;
    for (qsizetype row = 0; row < series.size(); ++row) {
        const PlotRoof& roof = m_roofs[row];
        const double from = roof.hasSlope ? range.left() : std::max(range.left(), roof.ridge.x());
        QList<QPointF> points;
        if (from < range.right()) {
            for (const double x :
                 {from, std::clamp(roof.ridge.x(), from, range.right()), range.right()}) {
                points << QPointF(antilog(x), antilog(roof.heightAt(x)));
            }
        }
        static_cast<QLineSeries*>(series[row])->replace(points);
    }
}

}  // namespace roofwalk
