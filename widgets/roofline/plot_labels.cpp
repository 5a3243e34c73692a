#include "widgets/roofline/plot_labels.h"

#include <QtMath>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr double kLabelScale = 0.92;

// Round values between two logarithms, as many as fit `pixels` at `spacing` apart.
std::vector<double> tickValues(double low, double high, double pixels, double spacing) {
    const double perDecade = pixels / (high - low);
    constexpr std::array kSparse{1.0, 2.0, 5.0};
    constexpr std::array kDense{1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0};
    std::span<const double> multiples = std::span(kSparse).first(1);
    if (perDecade * std::log10(2.0) >= spacing) multiples = kSparse;
    if (perDecade * std::log10(10.0 / 8) >= spacing) multiples = kDense;
    const int stride = qCeil(spacing / std::max(perDecade, 1.0));
    std::vector<double> values;
    for (int decade = qFloor(low); decade <= high; ++decade) {
        if (decade % stride != 0) continue;
        for (const double multiple : multiples) {
            const double at = decade + std::log10(multiple);
            if (at >= low && at <= high) values.push_back(multiple * std::pow(10.0, decade));
        }
    }
    return values;
}

// "1 GB" and "0.5", where a measurement would be "1.00 GB" and "0.500".
QString tickText(const std::string& formatted) {
    QStringList words = qt(formatted).split(' ');
    QString& number = words.front();
    if (number.contains('.') && !number.contains('e')) {
        while (number.endsWith('0')) number.chop(1);
        if (number.endsWith('.')) number.chop(1);
    }
    return words.join(' ');
}

QRectF squareAround(QPointF centre, double radius) {
    return {centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)};
}

// A line through a box meets one of its diagonals.
bool crossesBox(const QLineF& line, const QRectF& box) {
    return line.intersects({box.topLeft(), box.bottomRight()}) == QLineF::BoundedIntersection ||
           line.intersects({box.bottomLeft(), box.topRight()}) == QLineF::BoundedIntersection;
}

}  // namespace

void paintAxisLabels(QPainter& painter, const PlotFrame& frame, PlotMode mode) {
    const bool compute = mode == PlotMode::Compute;
    const QRectF& area = frame.pixels;
    const double line = em(1.2);
    painter.setFont(uiFont(kLabelScale));
    for (const double x :
         tickValues(frame.range.left(), frame.range.right(), area.width(), em(4))) {
        const double centre = frame.toPixel({std::log10(x), 0}).x();
        const QString text = tickText(compute ? formatNumber(x) : formatBytes(x));
        const double width = textWidth(painter.font(), text);
        if (centre + width / 2 > area.right() + em(0.9)) continue;
        paintText(painter, {centre - width / 2, area.bottom() + 3, width, line}, text,
                  theme().muted);
    }
    for (const double y :
         tickValues(frame.range.top(), frame.range.bottom(), area.height(), em(1.8))) {
        const QRectF box(0, frame.toPixel({0, std::log10(y)}).y() - line / 2, area.left() - 6,
                         line);
        paintText(painter, box, tickText(compute ? formatFlopRate(y) : formatBandwidth(y)),
                  theme().muted, Qt::AlignRight);
    }
    paintText(painter, {area.left(), area.bottom() + 3 + line, area.width(), line},
              compute ? "Arithmetic intensity (FLOP/byte)" : "Bytes per call", theme().muted,
              Qt::AlignHCenter);
}

PlotLabeller::PlotLabeller(QPainter& painter, const Plot& plot, std::span<const PlotRoof> roofs,
                           const PlotFrame& frame)
    : m_painter(painter), m_plot(plot), m_roofs(roofs), m_frame(frame) {
    constexpr std::size_t kDotsKeptClear = 1000;  // the longest; more would slow every frame
    painter.setFont(uiFont(kLabelScale));
    painter.setRenderHint(QPainter::Antialiasing);
    for (const PlotDot& dot : firstOf(plot.dots, kDotsKeptClear)) {
        m_taken.push_back(squareAround(frame.toPixel(dot.at), dot.radiusIn(frame) + 1));
    }
    m_dotsTaken = m_taken.size();
}

void PlotLabeller::markSelected(const PlotDot& dot, std::optional<double> ceiling,
                                const QString& distance) {
    const QPointF centre = m_frame.toPixel(dot.at);
    const double ring = dot.radiusIn(m_frame) + 3.5;
    m_painter.setBrush(Qt::NoBrush);
    m_painter.setPen(QPen(theme().text, 2));
    m_painter.drawEllipse(centre, ring, ring);
    if (!m_frame.pixels.contains(centre)) return;

    const QPointF roof = ceiling ? m_frame.toPixel({dot.at.x(), *ceiling}) : centre;
    if (ceiling) {
        m_painter.setPen(QPen(theme().text, 1.5));
        if (roof.y() < centre.y() - ring) m_painter.drawLine(centre - QPointF(0, ring), roof);
        m_painter.drawLine(roof - QPointF(4, 0), roof + QPointF(4, 0));
        m_taken.push_back(QRectF(roof, centre).normalized().adjusted(-2, 0, 2, 0));
    }
    m_taken.push_back(squareAround(centre, ring));
    const QSizeF size = sizeOf(distance) + QSizeF(10, 6);
    const auto beside = [&](double dx, double dy) {
        return QRectF(centre + QPointF(dx, dy - size.height() / 2), size);
    };
    const double right = ring + 5;
    const double left = -right - size.width();
    const double below = ring + size.height() / 2 + 4;
    std::vector boxes{beside(right, 0), beside(left, 0), beside(-size.width() / 2, below),
                      beside(0, below), beside(-size.width(), below)};
    // In a crowd it goes to the top of the line, as the sky above a roof is nearly empty.
    for (int step = 0; step < 4; ++step) {
        const double above = roof.y() - centre.y() - size.height() / 2 - 5 - step * em(0.6);
        for (const double shift : {0.5, 1.0, 0.0})
            boxes.push_back(beside(-size.width() * shift, above));
    }
    boxes.emplace_back(m_frame.pixels.topLeft() + QPointF(6, 4), size);
    const std::optional<QRectF> clear = claim(boxes);
    m_callout = clear ? *clear : claim(boxes, true).value_or(boxes.back());
    m_taken.push_back(m_callout);
    paintRounded(m_painter, m_callout, 4, theme().text);
    paintText(m_painter, m_callout, distance, theme().surface, Qt::AlignHCenter);
}

void PlotLabeller::showNotice(const QString& text) {
    QRectF box(m_frame.pixels.topLeft() + QPointF(6, 4), sizeOf(text) + QSizeF(10, 6));
    box.setRight(std::min(box.right(), m_frame.pixels.right()));
    m_taken.push_back(box);
    paintRounded(m_painter, box, 4, theme().text);
    paintText(m_painter, box.adjusted(4, 0, -4, 0), text, theme().surface, Qt::AlignHCenter);
}

void PlotLabeller::labelRoofs() {
    for (const PlotRoof& roof : m_roofs) {
        if (!roof.isAchievable && !roof.isDimmed) labelRoof(roof);
    }
    const auto lit = std::ranges::find(m_roofs, false, &PlotRoof::isDimmed);
    if (lit == m_roofs.end() || !lit->hasSlope) return;
    labelRidge(*lit);
    labelSlope(*lit);
}

void PlotLabeller::labelDimmedRoofs() {
    for (const PlotRoof& roof : m_roofs) {
        if (!roof.isAchievable && roof.isDimmed) labelRoof(roof);
    }
}

// Along its line. Where dots crowd that, a roof that applies is named in the empty corner.
void PlotLabeller::labelRoof(const PlotRoof& roof) {
    const QSizeF size = sizeOf(roof.label);
    const QPointF ridge = m_frame.toPixel(roof.ridge);
    const QRectF& area = m_frame.pixels;
    if (ridge.y() < area.top() || ridge.y() > area.bottom() || ridge.x() > area.right()) return;
    std::vector<QRectF> boxes;
    const int leftmost = qRound(std::max(area.left(), ridge.x() - size.width() + em(2)));
    for (const double top : {ridge.y() - size.height() - 4, ridge.y() + em(0.6)}) {
        for (int left = qRound(area.right() - size.width() - 6); left > leftmost; left -= em(1))
            boxes.emplace_back(QPointF(left, top), size);
    }
    for (int line = 0; line < 6 && !roof.isDimmed; ++line)
        boxes.emplace_back(area.topLeft() + QPointF(6, 4 + line * em(1.2)), size);
    if (const auto box = claim(boxes))
        paintText(m_painter, *box, roof.label, roof.isDimmed ? theme().muted : theme().text);
}

void PlotLabeller::labelCorner() {
    const auto outside = std::ranges::count_if(
        m_plot.dots, [&](const PlotDot& dot) { return !m_frame.range.contains(dot.at); });
    QStringList notes;
    if (!m_plot.roofs.empty()) notes << "Dashed: achievable";
    if (outside > 0) notes << qt(counted(outside, "dot") + " out of view");
    const QString text = notes.join("  ·  ");
    const QSizeF size = sizeOf(text);
    const double top = m_frame.pixels.bottom() - size.height() - 4;
    const std::array boxes{QRectF({m_frame.pixels.right() - size.width() - 6, top}, size),
                           QRectF({m_frame.pixels.left() + 6, m_frame.pixels.top() + 4}, size)};
    if (const auto box = claim(boxes)) paintText(m_painter, *box, text, theme().muted);
}

void PlotLabeller::labelRidge(const PlotRoof& roof) {
    const QPointF ridge = m_frame.toPixel(roof.ridge);
    if (!m_callout.contains(ridge))
        paintRounded(m_painter, squareAround(ridge, 3.5), 3.5, theme().surface, theme().text);
    const QString text =
        "Ridge  " + qt(formatNumber(std::pow(10.0, roof.ridge.x()))) + " FLOP/byte";
    const QSizeF size = sizeOf(text) + QSizeF(em(0.8), 0);  // clear of the roof's own label
    std::vector<QRectF> boxes;
    for (int step = 0; step < 6; ++step)
        boxes.emplace_back(ridge - QPointF(size.width() + 8 + step * em(1), size.height() + 6),
                           size);
    if (const auto box = claim(boxes)) paintText(m_painter, *box, text, theme().muted);
}

void PlotLabeller::labelSlope(const PlotRoof& roof) {
    const QRectF& range = m_frame.range;
    const double offset = roof.ridge.y() - roof.ridge.x();
    const double from = std::max(range.left(), range.top() - offset);
    const double to = std::min({range.right(), range.bottom() - offset, roof.ridge.x()});
    const QLineF slope(m_frame.toPixel({from, from + offset}), m_frame.toPixel({to, to + offset}));
    const QSizeF size = sizeOf(m_plot.slopeLabel);
    if (from >= to || slope.length() < size.width() * 1.6) return;
    QTransform along = QTransform::fromTranslate(slope.center().x(), slope.center().y());
    along.rotate(-slope.angle());
    const QRectF box(QPointF(-size.width() / 2, -size.height() - 4), size);
    const QPolygonF outline = along.map(QPolygonF(box));
    if (std::ranges::any_of(m_taken,
                            [&](const QRectF& taken) { return outline.intersects(taken); }))
        return;
    m_taken.push_back(outline.boundingRect());
    m_painter.save();
    m_painter.setTransform(along, true);
    paintText(m_painter, box, m_plot.slopeLabel, theme().text);
    m_painter.restore();
}

void PlotLabeller::labelDot(const PlotDot& dot, const QString& name) {
    const QPointF centre = m_frame.toPixel(dot.at);
    const double reach = dot.radiusIn(m_frame) + 3;
    const QSizeF size = sizeOf(name) + QSizeF(4, 0);
    const auto at = [&](double dx, double dy) { return QRectF(centre + QPointF(dx, dy), size); };
    const double corner = reach * 0.7;
    std::vector boxes{at(reach, -size.height() / 2),
                      at(-size.width() / 2, reach),
                      at(corner, corner),
                      at(-reach - size.width(), -size.height() / 2),
                      at(-corner - size.width(), corner),
                      at(-size.width() / 2, -reach - size.height()),
                      at(-corner - size.width(), -corner - size.height()),
                      at(reach, 0),
                      at(-reach - size.width(), -reach - size.height())};
    // Among the roofs there may be room only further down, with a line to say whose label it is.
    const auto touching = std::ssize(boxes);
    for (int step = 1; step <= 8; ++step) {
        for (const double shift : {0.5, 0.85, 0.15})
            boxes.push_back(at(-size.width() * shift, reach + step * em(0.6)));
    }
    // Last, aside, where another label lies straight below.
    for (int step = 2; step <= 6; ++step) {
        const double aside = em(step);
        for (const double left : {-aside - size.width(), aside})
            boxes.push_back(at(left, reach + step * em(0.5)));
    }
    const auto leaderTo = [&](const QRectF& box) {
        QLineF line(centre, {std::clamp(centre.x(), box.left() + 2, box.right() - 2), box.top()});
        line.setP1(line.pointAt((reach - 2) / line.length()));
        return line;
    };
    const auto box = std::ranges::find_if(boxes, [&](const QRectF& place) {
        if (!isClear(place, false) || isBesideOther(place, dot)) return false;
        return &place - boxes.data() < touching ||
               std::ranges::none_of(
                   std::span(m_taken).subspan(m_dotsTaken),
                   [&](const QRectF& label) { return crossesBox(leaderTo(place), label); });
    });
    if (box == boxes.end()) return;
    m_taken.push_back(box->adjusted(-4, -1, 4, 1));
    if (box - boxes.begin() >= touching) {
        const QLineF leader = leaderTo(*box);
        m_taken.push_back(QRectF(leader.p1(), leader.p2()).normalized().adjusted(-2, 0, 2, 0));
        m_painter.setPen(QPen(theme().muted, 1));
        m_painter.drawLine(leader);
    }
    paintRounded(m_painter, *box, 3, withAlpha(theme().surface, 0.75));
    paintText(m_painter, *box, name, theme().text, Qt::AlignHCenter);
}

QSizeF PlotLabeller::sizeOf(const QString& text) const {
    return {textWidth(m_painter.font(), text), QFontMetricsF(m_painter.font()).height()};
}

// A name on a line with a dot of another category would read as that dot's.
bool PlotLabeller::isBesideOther(const QRectF& box, const PlotDot& dot) const {
    const QRectF near = box.adjusted(-em(0.7), 0, em(0.7), 0);
    for (std::size_t row = 0; row < m_dotsTaken; ++row) {
        if (m_plot.dots[row].color != dot.color && near.intersects(m_taken[row])) return true;
    }
    return false;
}

bool PlotLabeller::isClear(const QRectF& box, bool mayCrossRoofs) const {
    return m_frame.pixels.contains(box) && (mayCrossRoofs || !crossesRoof(box)) &&
           std::ranges::none_of(m_taken,
                                [&](const QRectF& taken) { return taken.intersects(box); });
}

std::optional<QRectF> PlotLabeller::claim(std::span<const QRectF> boxes, bool mayCrossRoofs) {
    for (const QRectF& box : boxes) {
        if (!isClear(box, mayCrossRoofs)) continue;
        m_taken.push_back(box.adjusted(-4, -1, 4, 1));
        return box;
    }
    return std::nullopt;
}

// A roof only ever rises, so it crosses a box that it enters below the top and leaves above the
// bottom.
bool PlotLabeller::crossesRoof(const QRectF& box) const {
    const QPointF low = m_frame.toPlot(box.bottomLeft());
    const QPointF high = m_frame.toPlot(box.topRight());
    return std::ranges::any_of(m_roofs, [&](const PlotRoof& roof) {
        const double from = roof.hasSlope ? low.x() : std::max(low.x(), roof.ridge.x());
        return from < high.x() && roof.heightAt(from) < high.y() &&
               roof.heightAt(high.x()) > low.y();
    });
}

}  // namespace roofwalk
