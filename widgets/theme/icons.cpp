#include "widgets/theme/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

namespace roofwalk {
namespace {

constexpr double kGlyphGrid = 16;

QPainterPath strokes(std::initializer_list<QList<QPointF>> lines) {
    QPainterPath path;
    for (const QList<QPointF>& line : lines) path.addPolygon(line);
    return path;
}

QPainterPath windowSplitBy(QPointF from, QPointF to) {
    QPainterPath path = strokes({{from, to}});
    path.addRoundedRect({2, 3, 12, 10}, 1, 1);
    return path;
}

QPainterPath glyphPath(Glyph glyph) {
    switch (glyph) {
    case Glyph::Open:
        return strokes({{{2, 3.5}, {6, 3.5}, {7.5, 5.5}, {14, 5.5}, {14, 13}, {2, 13}, {2, 3.5}}});
    case Glyph::Back: return strokes({{{7, 4}, {3, 8}, {7, 12}}, {{3, 8}, {13, 8}}});
    case Glyph::Forward: return strokes({{{9, 4}, {13, 8}, {9, 12}}, {{3, 8}, {13, 8}}});
    case Glyph::Down: return strokes({{{5, 7}, {8, 10}, {11, 7}}});
    case Glyph::Close: return strokes({{{5, 5}, {11, 11}}, {{11, 5}, {5, 11}}});
    case Glyph::Check: return strokes({{{3.5, 8.5}, {6.5, 11.5}, {12.5, 4.5}}});
    case Glyph::Export:
        return strokes({{{3, 10}, {3, 13}, {13, 13}, {13, 10}},
                        {{5, 5.5}, {8, 2.5}, {11, 5.5}},
                        {{8, 2.5}, {8, 10}}});
    case Glyph::Copy:
        return strokes({{{6, 6}, {13, 6}, {13, 13}, {6, 13}, {6, 6}}, {{3, 10}, {3, 3}, {10, 3}}});
    case Glyph::Fit:
        return strokes({{{3, 6}, {3, 3}, {6, 3}},
                        {{10, 3}, {13, 3}, {13, 6}},
                        {{13, 10}, {13, 13}, {10, 13}},
                        {{6, 13}, {3, 13}, {3, 10}}});
    case Glyph::Warning:
        return strokes({{{8, 2}, {14.5, 13.5}, {1.5, 13.5}, {8, 2}},
                        {{8, 6.5}, {8, 9}},
                        {{8, 11.2}, {8, 11.3}}});
    case Glyph::Note:
        return strokes(
            {{{2.5, 3}, {13.5, 3}, {13.5, 11}, {8, 11}, {5, 14}, {5, 11}, {2.5, 11}, {2.5, 3}},
             {{5.5, 7}, {10.5, 7}}});
    case Glyph::PanelLeft: return windowSplitBy({6, 3}, {6, 13});
    case Glyph::PanelBelow: return windowSplitBy({2, 9.5}, {14, 9.5});
    case Glyph::PanelRight: return windowSplitBy({10, 3}, {10, 13});
    case Glyph::Maximise:
        return strokes({{{9, 3}, {13, 3}, {13, 7}},
                        {{7, 13}, {3, 13}, {3, 9}},
                        {{13, 3}, {9.5, 6.5}},
                        {{3, 13}, {6.5, 9.5}}});
    case Glyph::Search: break;
    }
    QPainterPath lens = strokes({{{10.2, 10.2}, {13.5, 13.5}}});
    lens.addEllipse({7, 7}, 4.2, 4.2);
    return lens;
}

class GlyphEngine : public QIconEngine {
public:
    GlyphEngine(Glyph glyph, QColor Theme::*color) : m_glyph(glyph), m_color(color) {}

    QIconEngine* clone() const override { return new GlyphEngine(m_glyph, m_color); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const QColor color =
            mode == QIcon::Disabled ? withAlpha(theme().faint, 0.6) : theme().*m_color;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / kGlyphGrid, rect.height() / kGlyphGrid);
        painter->strokePath(glyphPath(m_glyph),
                            QPen(color, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    Glyph m_glyph;
    QColor Theme::*m_color;
};

}  // namespace

QIcon glyphIcon(Glyph glyph, QColor Theme::*color) {
    return QIcon(new GlyphEngine(glyph, color));
}

QIcon appIcon() {
    return QIcon(":/icons/roofwalk.png");
}

}  // namespace roofwalk
