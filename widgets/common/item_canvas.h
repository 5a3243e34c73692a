#pragma once

#include <QWidget>
#include <optional>

namespace roofwalk {

// A painted set of items, each of which has a tooltip and can be clicked, or reached with the
// arrow keys and pressed with Enter. Subclasses only place and paint them.
class ItemCanvas : public QWidget {
public:
    // `name` is what a screen reader says, and the object name.
    explicit ItemCanvas(const QString& name);

    // For items, from `first` on, that activating selects: the context menu is then of the one
    // clicked.
    void selectOnRightClick(int first = 0) { m_firstSelectable = first; }

    virtual int itemCount() const = 0;
    virtual QRectF itemRect(int item) const = 0;
    virtual QString describe(int item) const = 0;  // plain text

protected:
    virtual void paintItem(QPainter& painter, int item) const = 0;
    virtual void paintAround(QPainter&) const {}  // axes and the like
    virtual void activate(int item) = 0;

    int itemAt(QPointF point) const;  // -1 for none
    int focusedItem() const { return m_focused; }
    void setFocusedItem(int item) { m_focused = item; }
    bool isHovered(int item) const { return item == m_hovered; }
    void paintHoverShade(QPainter& painter, int item) const;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void setHovered(int item);

    int m_hovered = -1;
    int m_focused = 0;
    std::optional<int> m_firstSelectable;
};

}  // namespace roofwalk
