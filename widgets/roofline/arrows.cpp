#include "widgets/roofline/arrows.h"

#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostChangeArrows = 40;
constexpr double kLeastArrowShare = 0.002;  // of GPU time
constexpr double kTailRadius = 3;           // pixels, as is the next
constexpr double kHeadLength = 8;

std::map<GroupId, QPointF> dotPlaces(const ComparedRun& run, PlotMode mode) {
    std::map<GroupId, QPointF> places;
    const Roofline roofline = rooflineOf(run.breakdown);
    for (const Dot& dot : dotsOf(roofline, mode))
        places[dot.group] = {std::log10(dot.x), std::log10(dot.y)};
    return places;
}

}  // namespace

Plot withArrows(Plot plot, const Baseline& baseline) {
    const Comparison* comparison = baseline.comparison();
    if (!comparison) return plot;
    const std::map<GroupId, QPointF> before = dotPlaces(comparison->before, plot.mode);
    const std::map<GroupId, QPointF> after = dotPlaces(comparison->after, plot.mode);
    std::set<GroupId> shown;
    for (const PlotDot& dot : plot.dots) shown.insert(dot.group);

    std::set<std::pair<GroupId, GroupId>> joined;
    for (const OpChange& op : comparison->ops) {
        if (op.matchedBy.empty() || op.change == Trend::Same ||
            plot.arrows.size() == kMostChangeArrows)
            continue;
        if (share(std::max(op.before, op.after), comparison->time.after) < kLeastArrowShare)
            continue;
        const GroupId from = op.beforeSide.groups.front();
        const GroupId to = op.afterSide.groups.front();
        if (!before.contains(from) || !after.contains(to)) continue;
        if (!shown.contains(baseline.isSwapped() ? from : to) || !joined.emplace(from, to).second)
            continue;
        const QColor color = op.difference() < Nanos{} ? theme().good : theme().bad;
        plot.arrows.push_back(
            {{before.at(from), after.at(to)}, op.change == Trend::Noise ? theme().faint : color});
        const QRectF reach = QRectF(before.at(from), after.at(to)).normalized();
        plot.bounds |= reach.adjusted(-0.1, -0.1, 0.1, 0.1);
    }
    return plot;
}

void paintArrows(QPainter& painter, const Plot& plot, const PlotFrame& frame) {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const PlotArrow& arrow : plot.arrows) {
        const QLineF line(frame.toPixel(arrow.line.p1()), frame.toPixel(arrow.line.p2()));
        painter.setPen(QPen(arrow.color, 1.4));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(line.p1(), kTailRadius, kTailRadius);
        if (line.length() < kTailRadius + 1) continue;
        const QPointF along = (line.p2() - line.p1()) / line.length();
        const QPointF across(-along.y(), along.x());
        const double head = std::min(kHeadLength, line.length() - kTailRadius);
        const QPointF neck = line.p2() - along * head;
        painter.drawLine(line.p1() + along * kTailRadius, neck);
        painter.setPen(Qt::NoPen);
        painter.setBrush(arrow.color);
        painter.drawPolygon(
            QPolygonF{line.p2(), neck + across * head * 0.45, neck - across * head * 0.45});
    }
}

}  // namespace roofwalk
