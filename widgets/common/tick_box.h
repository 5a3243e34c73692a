#pragma once

#include <QCheckBox>

namespace roofwalk {

// The box, in the middle of `area`.
void paintTick(QPainter& painter, const QRectF& area, bool isTicked, bool isLit);

// A check box with no text beside it, in the theme's colours.
class TickBox : public QCheckBox {
public:
    TickBox();

private:
    bool hitButton(const QPoint&) const override { return true; }
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace roofwalk
