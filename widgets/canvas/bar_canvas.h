#pragma once

#include <QScrollBar>

#include "widgets/canvas/bar_painter.h"
#include "widgets/common/controls.h"
#include "widgets/common/document_view.h"
#include "widgets/common/painting.h"

namespace roofwalk {

// Rows of bars along a time axis, which zoom, pan and scroll: what the timeline and the flame
// graph have in common. The bars are kept as a picture, so that hovering does not paint them again.
class BarCanvas : public QWidget {
public:
    // `name` is what a screen reader says, and the object name. `gutter` pixels at the left stay
    // free of bars.
    BarCanvas(const QString& name, int gutter);

    const Viewport& viewport() const { return m_viewport; }
    int gutter() const { return m_gutter; }
    void showRange(TimeRange range);
    void showAll() { showRange(m_viewport.bounds()); }
    void zoom(double factor, double x);
    void pan(QPointF pixels);  // above 0 goes later, and further down
    void onMove(Callback run) { m_onMove = std::move(run); }

    // Gives `view` the keys that move this canvas.
    void addMoveActions(DocumentView& view);
    // After a change to anything that paintBars() shows.
    void redraw();

    struct Hover {
        QRectF box;
        HoverCard card;
    };
    virtual std::optional<Hover> hoverAt(QPointF point) const = 0;

protected:
    virtual void paintBars(QPainter& painter, BarPainter& bars) = 0;
    virtual void paintOverlay(QPainter& painter) const = 0;
    virtual void click(QPointF point) = 0;
    virtual void doubleClick(QPointF point) = 0;

    void setBounds(TimeRange bounds);
    // What scrolls is this tall, and shows from `top` down.
    void setScrolling(int top, int contentHeight);
    int scrolled() const { return m_scrollBar->value(); }
    void scrollTo(int offset) { m_scrollBar->setValue(offset); }
    void scrollIntoView(const QRectF& box);

    // The box of a bar: at least a pixel wide, and cut off a little outside the viewport.
    QRectF barBox(TimeRange range, int top, int height) const;
    void paintOutline(QPainter& painter, const QRectF& box) const;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void moved();
    void paintLayer();
    void setPointer(std::optional<QPointF> pointer);

    const int m_gutter;
    Viewport m_viewport;
    QScrollBar* m_scrollBar = new QScrollBar(Qt::Vertical, this);
    int m_scrollTop = 0;
    Callback m_onMove;

    QImage m_layer;
    bool m_isLayerStale = true;
    LabelCache m_labels;

    std::optional<QPointF> m_pointer;
    std::optional<QPointF> m_grip;  // where a button went down, or the drag last was
    bool m_isDragging = false;
};

}  // namespace roofwalk
