#include "widgets/common/item_canvas.h"

#include <QKeyEvent>
#include <QToolTip>

#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

ItemCanvas::ItemCanvas(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
}

void ItemCanvas::paintHoverShade(QPainter& painter, int item) const {
    if (isHovered(item)) paintRounded(painter, itemRect(item), 4, theme().hover);
}

bool ItemCanvas::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int item = itemAt(help->pos());
    QToolTip::showText(help->globalPos(), item < 0 ? QString() : plainToolTip(describe(item)),
                       this);
    return true;
}

void ItemCanvas::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    for (int item = 0; item < itemCount(); ++item) {
        if (!itemRect(item).intersects(event->rect())) continue;
        painter.setFont(uiFont());
        paintItem(painter, item);
    }
    painter.setFont(uiFont());
    paintAround(painter);
    if (hasFocus() && m_focused < itemCount()) {
        paintRounded(painter, itemRect(m_focused), 4, Qt::transparent, theme().accent);
    }
}

void ItemCanvas::mouseMoveEvent(QMouseEvent* event) {
    setHovered(itemAt(event->position()));
}

void ItemCanvas::mousePressEvent(QMouseEvent* event) {
    const int item = itemAt(event->position());
    const bool activates =
        event->button() == Qt::LeftButton ||
        (event->button() == Qt::RightButton && m_firstSelectable && item >= *m_firstSelectable);
    if (item < 0 || !activates) return event->ignore();
    m_focused = item;
    activate(item);
}

void ItemCanvas::leaveEvent(QEvent*) {
    setHovered(-1);
}

void ItemCanvas::keyPressEvent(QKeyEvent* event) {
    if (itemCount() == 0) return event->ignore();
    m_focused = std::min(m_focused, itemCount() - 1);
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Up: m_focused = std::max(m_focused - 1, 0); break;
    case Qt::Key_Right:
    case Qt::Key_Down: m_focused = std::min(m_focused + 1, itemCount() - 1); break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space: return activate(m_focused);
    default: return event->ignore();
    }
    setAccessibleDescription(describe(m_focused));
    update();
}

int ItemCanvas::itemAt(QPointF point) const {
    for (int item = 0; item < itemCount(); ++item) {
        if (itemRect(item).contains(point)) return item;
    }
    return -1;
}

void ItemCanvas::setHovered(int item) {
    if (std::exchange(m_hovered, item) == item) return;
    setCursor(item < 0 ? Qt::ArrowCursor : Qt::PointingHandCursor);
    update();
}

}  // namespace roofwalk
