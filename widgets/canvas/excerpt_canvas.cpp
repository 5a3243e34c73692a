#include "widgets/canvas/excerpt_canvas.h"

#include <QWheelEvent>

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/canvas/ruler.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

using PieceSort = ExcerptPiece::Sort;

constexpr double kTallestExcerptsEms = 40;  // beyond that they scroll
constexpr int kRowGap = 3;

QRgb excerptColor(const ExcerptPiece& piece) {
    const QRgb surface = theme().surface.rgb();
    const QRgb communication = colorOf(Category::Other, Kind::Communication).rgb();
    switch (piece.sort) {
    case PieceSort::Work: return colorOf(piece.category, piece.kind).rgb();
    case PieceSort::Idle: return colorOf(piece.cause).rgb();
    case PieceSort::Annotation: return colorOfAnnotations().rgb();
    case PieceSort::Op: return mixed(surface, theme().faint.rgb(), 0.55);
    case PieceSort::Waiting: return mixed(surface, communication, 0.35);
    case PieceSort::Transfer: return communication;
    case PieceSort::Late: return theme().bad.rgb();
    case PieceSort::Unrecorded: break;
    }
    return theme().grid.rgb();
}

QString excerptMeaning(const ExcerptPiece& piece) {
    switch (piece.sort) {
    case PieceSort::Work: return qt(categoryLabel(piece.category, piece.kind));
    case PieceSort::Idle: return "The GPU is idle";
    case PieceSort::Annotation: return "Annotation, on the host";
    case PieceSort::Op: return "Op, on the host";
    case PieceSort::Waiting: return "For the rank that came last";
    case PieceSort::Transfer: return "Every rank has arrived";
    case PieceSort::Late: return "From the first rank's arrival to this one's";
    case PieceSort::Unrecorded: break;
    }
    return "This trace starts later";
}

}  // namespace

ExcerptCanvas::ExcerptCanvas(const QString& name, std::function<void(std::optional<Place>)> onPick)
    : BarCanvas(name, em(6.4)), m_onPick(std::move(onPick)) {}

void ExcerptCanvas::setExcerpts(Excerpts excerpts) {
    m_excerpts = std::move(excerpts);
    m_strips.clear();
    m_contentHeight = kRowGap;
    const auto add = [this](Strip strip) {
        strip.top = std::exchange(m_contentHeight, m_contentHeight + strip.height);
        m_strips.push_back(strip);
    };
    TimeRange all;
    for (std::size_t at = 0; at < m_excerpts.size(); ++at) {
        const Excerpt& excerpt = *m_excerpts[at];
        all = hull(all, excerpt.range);
        if (!excerpt.title.empty()) add({.excerpt = at, .height = em(1.4) + kRowGap});
        for (std::size_t row = 0; row < excerpt.rows.size(); ++row) {
            const bool isWork = excerpt.rows[row].pieces.front().sort == PieceSort::Work;
            for (std::size_t lane = 0; lane < excerpt.rows[row].lanes.size(); ++lane)
                add({at, row, lane, 0, em(isWork ? 1.6 : 1.15)});
            m_contentHeight += kRowGap;
        }
    }
    all.end += all.duration() / 50;  // room for a last tick's label
    if (all != viewport().bounds()) setBounds(all);
    setFixedHeight(m_rulerHeight + std::min(m_contentHeight, em(kTallestExcerptsEms)));
    setScrolling(m_rulerHeight, m_contentHeight);
}

void ExcerptCanvas::setLit(Test isLit) {
    m_isLit = std::move(isLit);
    redraw();
}

QString ExcerptCanvas::labelOf(Place place) const {
    const ExcerptPiece& piece = pieceAt(place);
    const QString name = qt(m_excerpts[place.excerpt]->labels[piece.label]);
    const QString length = qt(formatTime(piece.length));
    if (piece.sort >= PieceSort::Waiting) return length + ' ' + name.toLower();
    return piece.sort == PieceSort::Idle ? name + " · " + length : name;
}

QRectF ExcerptCanvas::boxOf(Place place) const {
    const ExcerptRow& row = rowAt(place);
    const auto strip = std::ranges::find_if(m_strips, [&](const Strip& candidate) {
        return candidate.excerpt == place.excerpt && candidate.row == place.row &&
               std::ranges::binary_search(row.lanes[candidate.lane].rows(), place.piece);
    });
    return barBox(row.range(place.piece), topOf(*strip), strip->height - 1);
}

std::optional<BarCanvas::Hover> ExcerptCanvas::hoverAt(QPointF point) const {
    const std::optional<Place> place = placeAt(point);
    if (!place) return std::nullopt;
    const ExcerptPiece& piece = pieceAt(*place);
    HoverCard card{excerptColor(piece), qt(m_excerpts[place->excerpt]->labels[piece.label]),
                   excerptMeaning(piece)};
    if (piece.sort != PieceSort::Unrecorded)
        card.facts.emplaceBack("Duration", qt(formatTime(piece.length)));
    return Hover{boxOf(*place), std::move(card)};
}

void ExcerptCanvas::paintBars(QPainter& painter, BarPainter& bars) {
    if (m_excerpts.empty()) return;
    paintRuler(painter, viewport(), {}, m_rulerHeight, height());
    painter.fillRect(0, m_rulerHeight - 1, width(), 1, theme().border);
    painter.setClipRect(0, m_rulerHeight, width(), height());
    bars.setClip(m_rulerHeight, height());
    for (const Strip& strip : m_strips) {
        if (topOf(strip) < height() && topOf(strip) + strip.height > m_rulerHeight)
            paintStrip(painter, bars, strip);
    }
}

void ExcerptCanvas::paintStrip(QPainter& painter, BarPainter& bars, const Strip& strip) const {
    const Excerpt& excerpt = *m_excerpts[strip.excerpt];
    if (!strip.row) {
        // The tint lasts as long as the excerpt, so that unequal ones can be told at a glance.
        QRectF band = barBox(excerpt.range, topOf(strip), strip.height - kRowGap);
        band.setLeft(0);
        band.setRight(std::clamp(band.right(), viewport().left(), viewport().right()));
        painter.fillRect(band, theme().hover);
        painter.setFont(uiFont(0.9, QFont::DemiBold));
        paintText(painter, QRectF(6, band.top(), width() - 12, band.height()), qt(excerpt.title),
                  theme().text);
        return;
    }
    const ExcerptRow& row = excerpt.rows[*strip.row];
    const auto placeOf = [&strip](std::uint32_t piece) {
        return Place{strip.excerpt, *strip.row, piece};
    };
    const BarStyle style{.color = [&](std::uint32_t piece) { return colorAt(placeOf(piece)); },
                         .label = [&](std::uint32_t piece) { return labelOf(placeOf(piece)); },
                         .showsFillAsHeight = true};
    bars.paintLane(topOf(strip), strip.height - 1, style, row.lanes[strip.lane]);
    if (strip.lane > 0) return;
    painter.setFont(uiFont(0.9));
    paintText(painter, QRectF(6, topOf(strip), gutter() - 10, strip.height - 1), qt(row.title),
              theme().muted);
}

void ExcerptCanvas::click(QPointF point) {
    m_onPick(placeAt(point));
}

void ExcerptCanvas::doubleClick(QPointF point) {
    const std::optional<Place> place = placeAt(point);
    showRange(place ? withMargin(rowAt(*place).range(place->piece), 0.1) : viewport().bounds());
}

void ExcerptCanvas::resizeEvent(QResizeEvent* event) {
    BarCanvas::resizeEvent(event);
    setScrolling(m_rulerHeight, m_contentHeight);
}

void ExcerptCanvas::wheelEvent(QWheelEvent* event) {
    const bool isSideways = std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y());
    if (!isSideways && event->modifiers() == Qt::NoModifier) return event->ignore();
    BarCanvas::wheelEvent(event);
}

std::optional<ExcerptCanvas::Place> ExcerptCanvas::placeAt(QPointF point) const {
    if (point.x() < viewport().left() || point.y() < m_rulerHeight) return std::nullopt;
    for (const Strip& strip : m_strips) {
        if (!strip.row || point.y() < topOf(strip) || point.y() >= topOf(strip) + strip.height)
            continue;
        const Lane& lane = m_excerpts[strip.excerpt]->rows[*strip.row].lanes[strip.lane];
        if (const auto piece = lane.rowAt(viewport().timeAt(point.x()), viewport().timeOfPixels(3)))
            return Place{strip.excerpt, *strip.row, *piece};
    }
    return std::nullopt;
}

QRgb ExcerptCanvas::colorAt(Place place) const {
    const ExcerptPiece& piece = pieceAt(place);
    const bool fades = piece.sort == PieceSort::Work && m_isLit && !m_isLit(place.excerpt, piece);
    return mixed(theme().surface.rgb(), excerptColor(piece), fades ? 0.2 : 1);
}

}  // namespace roofwalk
