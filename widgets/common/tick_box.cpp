#include "widgets/common/tick_box.h"

#include "widgets/common/painting.h"
#include "widgets/theme/icons.h"

namespace roofwalk {

void paintTick(QPainter& painter, const QRectF& area, bool isTicked, bool isLit) {
    QRect box(0, 0, em(1), em(1));
    box.moveCenter(area.toRect().center());
    paintRounded(painter, box, 3, isTicked ? theme().accent : theme().surface,
                 isTicked || isLit ? theme().accent : theme().muted);
    if (isTicked) glyphIcon(Glyph::Check, &Theme::onAccent).paint(&painter, box);
}

TickBox::TickBox() {
    setFixedSize(em(1) + 6, em(1) + 6);
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
}

void TickBox::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paintTick(painter, rect(), isChecked(), underMouse());
    if (hasFocus()) paintRounded(painter, rect(), 5, Qt::transparent, theme().accent);
}

}  // namespace roofwalk
