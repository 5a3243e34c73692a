#include "widgets/common/painting.h"

#include <QCache>
#include <QStaticText>

#include "widgets/theme/icons.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

namespace {

// Shaping text is most of the cost of painting a table, and the same cells are painted again and
// again.
QStaticText shapedText(const QFont& font, const QString& text) {
    constexpr int kMostTexts = 4000;
    // Never destroyed, as its fonts must not outlive the application.
    static auto* const cache = new QCache<std::pair<QFont, QString>, QStaticText>(kMostTexts);
    if (const QStaticText* known = cache->object({font, text})) return *known;
    QStaticText shaped(QString(text).replace('\n', ' '));
    shaped.setTextFormat(Qt::PlainText);
    shaped.prepare({}, font);
    cache->insert({font, text}, new QStaticText(shaped));
    return shaped;
}

QStaticText fittedText(const QFont& font, const QString& text, int room, Qt::TextElideMode elide) {
    using Key = std::pair<std::pair<QFont, QString>, std::pair<int, int>>;
    constexpr int kMostTexts = 1000;
    static auto* const shortened = new QCache<Key, QString>(kMostTexts);
    const QStaticText whole = shapedText(font, text);
    if (whole.size().width() <= room) return whole;
    const Key key{{font, text}, {room, elide}};
    if (!shortened->contains(key))
        shortened->insert(key, new QString(shortenedText(font, whole.text(), room, elide)));
    return shapedText(font, *shortened->object(key));
}

}  // namespace

double paintText(QPainter& painter, const QRectF& box, const QString& text, const QColor& color,
                 Qt::Alignment side, Qt::TextElideMode elide) {
    if (box.width() <= 0) return 0;
    const QStaticText shaped = fittedText(painter.font(), text, qRound(box.width()) + 1, elide);
    const QSizeF spare = box.size() - shaped.size();
    const double along = side & Qt::AlignRight ? 1 : side & Qt::AlignHCenter ? 0.5 : 0;
    painter.setPen(color);
    painter.drawStaticText(
        (box.topLeft() + QPointF(spare.width() * along, spare.height() / 2)).toPoint(), shaped);
    return shaped.size().width();
}

QString shortenedText(const QFont& font, const QString& text, int room, Qt::TextElideMode elide) {
    const QFontMetricsF metrics(font);
    const auto fitted = [&](const QString& part, double width) {
        return withWholeNumbers(part, metrics.elidedText(part, elide, width));
    };
    const qsizetype nameEnd = text.indexOf("  ");
    if (elide != Qt::ElideMiddle || nameEnd <= 0) return fitted(text, room);
    const QString head = text.left(nameEnd + 2);
    const double forPlace = room - metrics.horizontalAdvance(head);
    return forPlace < em(4) ? fitted(text.left(nameEnd), room)
                            : head + fitted(text.mid(head.size()), forPlace);
}

QString withWholeNumbers(const QString& whole, const QString& elided) {
    qsizetype headEnd = elided.indexOf(u'…');
    if (headEnd < 0 || elided.size() > whole.size() || whole.contains(u'…')) return elided;
    qsizetype tailStart = whole.size() - (elided.size() - headEnd - 1);
    const auto isDigitAt = [&](qsizetype at) {
        return at >= 0 && at < whole.size() && whole[at].isDigit();
    };
    const auto isInNumber = [&](qsizetype at) {
        return isDigitAt(at) || (isDigitAt(at - 1) && isDigitAt(at + 1) && whole[at] == '.');
    };
    while (isInNumber(headEnd - 1) && isInNumber(headEnd)) --headEnd;
    while (isInNumber(tailStart - 1) && isInNumber(tailStart)) ++tailStart;
    return whole.left(headEnd) + "…" + whole.mid(tailStart);
}

double textWidth(const QFont& font, const QString& text) {
    return std::ceil(shapedText(font, text).size().width());
}

void paintRounded(QPainter& painter, const QRectF& box, double radius, const QColor& fill,
                  const QColor& outline) {
    const bool outlined = outline.alpha() > 0;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(outlined ? QPen(outline) : Qt::NoPen);
    painter.setBrush(fill);
    // A one-pixel line is sharp only along the middle of a pixel.
    painter.drawRoundedRect(outlined ? box.adjusted(0.5, 0.5, -0.5, -0.5) : box, radius, radius);
}

QRectF paintSwatch(QPainter& painter, const QRectF& box, const QColor& color) {
    const double side = em(0.6);
    paintRounded(painter, {box.left(), std::round(box.center().y() - side / 2), side, side}, 2,
                 color);
    return box.adjusted(em(1), 0, 0, 0);
}

QRectF paintNoteMark(QPainter& painter, const QRectF& box) {
    const int side = em(0.9);
    glyphIcon(Glyph::Note, &Theme::accent)
        .paint(&painter, qRound(box.left()), qRound(box.center().y() - side / 2.0), side, side);
    return box.adjusted(side + 4, 0, 0, 0);
}

void paintFoldMark(QPainter& painter, QPointF centre, bool isFolded) {
    const QPolygonF mark = isFolded ? QPolygonF({{-1.5, -3}, {1.5, 0}, {-1.5, 3}})
                                    : QPolygonF({{-3, -1.5}, {0, 1.5}, {3, -1.5}});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().muted, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(mark.translated(centre));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void paintBar(QPainter& painter, const QRectF& track, double fraction, const QColor& color) {
    const double radius = track.height() / 2;
    paintRounded(painter, track, radius, withAlpha(theme().faint, 0.2));
    if (fraction <= 0) return;
    QRectF filled = track;
    filled.setWidth(std::max(2.0, track.width() * std::min(fraction, 1.0)));
    paintRounded(painter, filled, radius, color);
}

bool fitImageTo(QImage& image, const QWidget& widget, QImage::Format format) {
    const double ratio = widget.devicePixelRatioF();
    if (image.size() == widget.size() * ratio && image.devicePixelRatio() == ratio) return false;
    image = QImage(widget.size() * ratio, format);
    image.setDevicePixelRatio(ratio);
    return true;
}

void paintHoverCard(QPainter& painter, const HoverCard& card, QPointF pointer,
                    const QRectF& bounds) {
    const QFont titleFont = uiFont(1, QFont::DemiBold);
    const double padding = em(0.7);
    const double line = em(1.25);
    double width =
        std::max(textWidth(titleFont, card.title) + em(1), textWidth(uiFont(), card.subtitle));
    for (const auto& [name, value] : card.facts) {
        width = std::max(width, textWidth(uiFont(), name + value) + em(1.5));
    }
    width = std::min({width, static_cast<double>(em(24)), bounds.width() - 2 * padding});
    const auto lines = static_cast<double>(card.facts.size() + (card.subtitle.isEmpty() ? 1 : 2));

    QRectF box(pointer + QPointF(em(1), em(1)),
               QSizeF(width + 2 * padding, lines * line + 2 * padding));
    if (box.right() > bounds.right()) box.moveRight(pointer.x() - em(1));
    if (box.bottom() > bounds.bottom()) box.moveBottom(pointer.y() - em(1));
    box.moveTo(std::round(std::max(box.left(), bounds.left())),
               std::round(std::max(box.top(), bounds.top())));
    paintRounded(painter, box.adjusted(-1, 0, 1, 3), 8, withAlpha(Qt::black, 0.1));
    paintRounded(painter, box, 6, theme().surface, theme().border);

    QRectF row(box.left() + padding, box.top() + padding, width, line);
    painter.setFont(titleFont);
    paintText(painter, paintSwatch(painter, row, card.color), card.title, theme().text);
    painter.setFont(uiFont());
    if (!card.subtitle.isEmpty()) {
        row.translate(0, line);
        paintText(painter, row, card.subtitle, theme().muted);
    }
    for (const auto& [name, value] : card.facts) {
        row.translate(0, line);
        const double used = paintText(painter, row, name, theme().muted);
        paintText(painter, row.adjusted(used + em(1), 0, 0, 0), value, theme().text,
                  Qt::AlignRight);
    }
}

}  // namespace roofwalk
