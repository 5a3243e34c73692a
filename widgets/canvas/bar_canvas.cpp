#include "widgets/canvas/bar_canvas.h"

#include <QApplication>
#include <QWheelEvent>

#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

constexpr double kWheelNotch = 120;  // in QWheelEvent's eighths of a degree
constexpr double kZoomPerNotch = 1.3;
constexpr double kZoomPerKey = 1.4;

}  // namespace

BarCanvas::BarCanvas(const QString& name, int gutter) : m_gutter(gutter) {
    setObjectName(name);
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(gutter + em(6), em(5));
    m_scrollBar->setSingleStep(em(1.2));
    m_scrollBar->setContextMenuPolicy(Qt::NoContextMenu);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, &BarCanvas::redraw);
}

void BarCanvas::showRange(TimeRange range) {
    m_viewport.show(range);
    moved();
}

void BarCanvas::zoom(double factor, double x) {
    m_viewport.zoom(factor, x);
    moved();
}

void BarCanvas::pan(QPointF pixels) {
    m_viewport.pan(pixels.x());
    scrollTo(scrolled() + qRound(pixels.y()));
    moved();
}

void BarCanvas::addMoveActions(DocumentView& view) {
    const auto zoomBy = [this](double factor) {
        return [this, factor] {
            const bool isOverBars = m_pointer && m_pointer->x() >= m_viewport.left();
            zoom(factor, isOverBars ? m_pointer->x() : m_viewport.left() + m_viewport.width() / 2);
        };
    };
    const auto panBy = [this](double right, double down) {
        return [this, right, down] { pan({right * m_viewport.width() / 10, down * em(3.6)}); };
    };
    view.addCanvasAction(this, "Zoom in", {Qt::Key_W, Qt::Key_Plus, Qt::Key_Equal},
                         zoomBy(kZoomPerKey));
    view.addCanvasAction(this, "Zoom out", {Qt::Key_S, Qt::Key_Minus}, zoomBy(1 / kZoomPerKey));
    view.addCanvasAction(this, "Pan left", {Qt::Key_A, Qt::Key_Left}, panBy(-1, 0));
    view.addCanvasAction(this, "Pan right", {Qt::Key_D, Qt::Key_Right}, panBy(1, 0));
    view.addCanvasAction(this, "Scroll up", {Qt::Key_Up}, panBy(0, -1));
    view.addCanvasAction(this, "Scroll down", {Qt::Key_Down}, panBy(0, 1));
    view.addCanvasAction(this, "Fit", {Qt::Key_0}, [this] { showAll(); });
}

void BarCanvas::redraw() {
    m_isLayerStale = true;
    update();
}

void BarCanvas::setBounds(TimeRange bounds) {
    m_viewport.setBounds(bounds);
    moved();
}

void BarCanvas::setScrolling(int top, int contentHeight) {
    const int room = std::max(height() - top, 0);
    m_scrollTop = top;
    m_scrollBar->setRange(0, std::max(contentHeight - room, 0));
    m_scrollBar->setPageStep(room);
    m_scrollBar->setGeometry(width() - kScrollBarWidth, top, kScrollBarWidth, room);
    m_scrollBar->setVisible(contentHeight > room);
    redraw();
}

void BarCanvas::scrollIntoView(const QRectF& box) {
    const double margin = 2 * box.height();
    if (box.top() - margin < m_scrollTop) {
        pan({0, box.top() - margin - m_scrollTop});
    } else if (box.bottom() > height()) {
        pan({0, box.bottom() + margin - height()});
    }
}

QRectF BarCanvas::barBox(TimeRange range, int top, int height) const {
    constexpr double kOverhang = 8;  // so that no outline shows where a bar is cut off
    const auto pixelOf = [this](Nanos time) {
        return std::round(std::clamp(m_viewport.xOf(time), m_viewport.left() - kOverhang,
                                     m_viewport.right() + kOverhang));
    };
    const double left = pixelOf(range.start);
    return {left, 1.0 * top, std::max(pixelOf(range.end) - left, 1.0), 1.0 * height};
}

void BarCanvas::paintOutline(QPainter& painter, const QRectF& box) const {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme().text, 2));
    painter.drawRoundedRect(box.adjusted(-1, 0, 1, 0), 2, 2);
}

void BarCanvas::paintEvent(QPaintEvent*) {
    if (fitImageTo(m_layer, *this, QImage::Format_RGB32) || m_isLayerStale) paintLayer();
    QPainter painter(this);
    painter.drawImage(0, 0, m_layer);
    const std::optional<Hover> hover = m_pointer ? hoverAt(*m_pointer) : std::nullopt;
    painter.setClipRect(QRectF(m_viewport.left(), 0, m_viewport.width(), height()));
    if (hover) painter.fillRect(hover->box, withAlpha(theme().text, 0.14));
    paintOverlay(painter);
    painter.setClipping(false);
    if (hover) paintHoverCard(painter, hover->card, *m_pointer, rect());
}

void BarCanvas::paintLayer() {
    m_layer.fill(theme().surface);
    QPainter painter(&m_layer);
    BarPainter bars(m_layer, m_viewport, m_labels);
    paintBars(painter, bars);
    m_isLayerStale = false;
}

void BarCanvas::resizeEvent(QResizeEvent*) {
    m_viewport.setPixels(m_gutter, width() - m_gutter - kScrollBarWidth);
    moved();
}

void BarCanvas::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / kWheelNotch;
    const bool isSideways = std::abs(notches.x()) > std::abs(notches.y());
    const double amount = isSideways ? notches.x() : notches.y();
    if (event->modifiers().testFlag(Qt::ShiftModifier) ||
        event->position().x() < m_viewport.left()) {
        pan({0, -amount * em(3.6)});
    } else if (isSideways) {
        pan({-amount * em(6), 0});
    } else {
        zoom(std::pow(kZoomPerNotch, amount), event->position().x());
    }
}

void BarCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::RightButton) {
        // The context menu is about the selection, which should be what was clicked.
        if (hoverAt(event->position())) click(event->position());
    } else if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        m_grip = event->position();
    } else {
        event->ignore();
    }
}

void BarCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!m_grip || event->buttons() == Qt::NoButton) return setPointer(event->position());
    const QPointF offset = *m_grip - event->position();
    if (!m_isDragging && offset.manhattanLength() < QApplication::startDragDistance()) return;
    m_isDragging = true;
    m_grip = event->position();
    m_pointer.reset();
    setCursor(Qt::ClosedHandCursor);
    pan(offset);
}

void BarCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const bool isClick = m_grip && !m_isDragging && event->button() == Qt::LeftButton;
    m_grip.reset();
    m_isDragging = false;
    unsetCursor();
    if (isClick) click(event->position());
}

void BarCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    m_grip.reset();
    if (event->button() == Qt::LeftButton) doubleClick(event->position());
}

void BarCanvas::leaveEvent(QEvent*) {
    setPointer({});
}

void BarCanvas::hideEvent(QHideEvent*) {
    m_pointer.reset();
    m_layer = {};
    m_isLayerStale = true;
}

void BarCanvas::moved() {
    redraw();
    if (m_onMove) m_onMove();
}

void BarCanvas::setPointer(std::optional<QPointF> pointer) {
    m_pointer = pointer;
    update();
}

}  // namespace roofwalk
