#pragma once

#include "analysis/layout/excerpt.h"
#include "widgets/canvas/bar_canvas.h"

namespace roofwalk {

// Excerpts one above the other, under one ruler. It is made for a page that scrolls: it is as tall
// as its rows, and the wheel zooms only with Ctrl.
class ExcerptCanvas : public BarCanvas {
public:
    using Excerpts = std::vector<std::shared_ptr<const Excerpt>>;
    struct Place {
        std::size_t excerpt = 0;
        std::size_t row = 0;
        std::uint32_t piece = 0;
    };
    using Test = std::function<bool(std::size_t excerpt, const ExcerptPiece& piece)>;

    ExcerptCanvas(const QString& name, std::function<void(std::optional<Place>)> onPick);

    const Excerpts& excerpts() const { return m_excerpts; }
    // The zoom stays if they cover the same time as those before.
    void setExcerpts(Excerpts excerpts);
    // Work that fails the test fades. Without a test, none does.
    void setLit(Test isLit);

    const ExcerptPiece& pieceAt(Place place) const { return rowAt(place).pieces[place.piece]; }
    QString labelOf(Place place) const;
    QRectF boxOf(Place place) const;
    std::optional<Hover> hoverAt(QPointF point) const override;

private:
    // An excerpt's heading, or one lane of one of its rows.
    struct Strip {
        std::size_t excerpt = 0;
        std::optional<std::size_t> row;
        std::size_t lane = 0;
        int top = 0;  // below the ruler, before any scrolling
        int height = 0;
    };

    void paintBars(QPainter& painter, BarPainter& bars) override;
    void paintOverlay(QPainter&) const override {}
    void click(QPointF point) override;
    void doubleClick(QPointF point) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

    void paintStrip(QPainter& painter, BarPainter& bars, const Strip& strip) const;
    const ExcerptRow& rowAt(Place place) const {
        return m_excerpts[place.excerpt]->rows[place.row];
    }
    std::optional<Place> placeAt(QPointF point) const;
    QRgb colorAt(Place place) const;
    int topOf(const Strip& strip) const { return m_rulerHeight + strip.top - scrolled(); }

    std::function<void(std::optional<Place>)> m_onPick;
    Excerpts m_excerpts;
    Test m_isLit;
    std::vector<Strip> m_strips;
    int m_contentHeight = 0;
    const int m_rulerHeight = em(1.4);
};

}  // namespace roofwalk
