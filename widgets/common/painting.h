#pragma once

#include <QPainter>
#include <QWidget>

// Marks that every painted view draws the same way.
namespace roofwalk {

// One line, shortened to fit and centred vertically. Returns the width that it took.
double paintText(QPainter& painter, const QRectF& box, const QString& text, const QColor& color,
                 Qt::Alignment side = Qt::AlignLeft, Qt::TextElideMode elide = Qt::ElideRight);
double textWidth(const QFont& font, const QString& text);
// Of "function  file.py:7" the place gives way first, so that no cut joins the two into one name.
QString shortenedText(const QFont& font, const QString& text, int room, Qt::TextElideMode elide);
// `elided`, which Qt made of `whole`, less any digits that would read as another number.
QString withWholeNumbers(const QString& whole, const QString& elided);

void paintRounded(QPainter& painter, const QRectF& box, double radius, const QColor& fill,
                  const QColor& outline = Qt::transparent);
// A category's mark, at the left of `box`. Returns the rest of the box.
QRectF paintSwatch(QPainter& painter, const QRectF& box, const QColor& color);
// The mark of a row with a note, at the left of `box`. Returns the rest of the box.
QRectF paintNoteMark(QPainter& painter, const QRectF& box);
// The chevron of something that folds: it points down when open, and right when folded.
void paintFoldMark(QPainter& painter, QPointF centre, bool isFolded);
// A thin bar on its track. Any fraction above 0 shows.
void paintBar(QPainter& painter, const QRectF& track, double fraction, const QColor& color);

// Gives a picture the widget's size and pixel ratio. True if that lost what it showed.
bool fitImageTo(QImage& image, const QWidget& widget, QImage::Format format);

// What a chart says of the thing under the pointer.
struct HoverCard {
    QColor color;
    QString title;
    QString subtitle;
    QList<std::pair<QString, QString>> facts;  // name and value
};
// Beside `pointer`, and inside `bounds`.
void paintHoverCard(QPainter& painter, const HoverCard& card, QPointF pointer,
                    const QRectF& bounds);

}  // namespace roofwalk
