#pragma once

#include "model/document.h"
#include "widgets/roofline/dot_painter.h"
#include "widgets/roofline/roof_axes.h"

namespace roofwalk {

// The dots over the axes, and all that mouse and keys do to them.
class RooflineChart : public RoofAxes {
public:
    explicit RooflineChart(Document& document);

    // The plot must be of the document's snapshot. The zoom stays if the user has set it.
    void setPlot(Plot plot);
    const Plot& plot() const { return m_plot; }
    void showSelection();

    void fit();
    void zoom(double factor, QPointF aroundPixel);
    void pan(QPointF pixels);

    // Afresh, so as sharp as the painter's device allows.
    void paintOnto(QPainter& painter);

private:
    void onAxesChanged() override;
    void paintEvent(QPaintEvent* event) override;

    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

    void moveTo(QRectF range);
    void paintAxesAndDots();
    void paintBackdrop(double dotOpacity);
    void paintLabels(QPainter& painter) const;
    const PlotDot* dotAt(QPointF pixel) const;
    void selectAt(QPointF pixel, bool toggles);
    void selectInside(const QRectF& box, bool adds);

    enum class Drag : std::uint8_t { None, Pressed, Box, Pan };

    Document& m_document;
    Plot m_plot;
    std::vector<PlotDot> m_selected;
    DotPainter m_dots;
    // Pictures of what selecting and hovering leave alone. The last is the other two together.
    QImage m_axes;
    QImage m_allDots;
    QImage m_backdrop;
    bool m_arePicturesStale = true;
    std::optional<double> m_backdropOpacity;  // of its dots
    bool m_isFitted = true;
    Drag m_drag = Drag::None;
    QPointF m_pressedAt;
    QPointF m_pointer;
    const PlotDot* m_hovered = nullptr;
};

}  // namespace roofwalk
