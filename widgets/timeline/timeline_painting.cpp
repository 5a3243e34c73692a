// How TimelineCanvas paints.

#include <QPainterPath>

#include "model/qt_text.h"
#include "widgets/canvas/memory_marks.h"
#include "widgets/canvas/ruler.h"
#include "widgets/timeline/derived_look.h"
#include "widgets/timeline/timeline_canvas.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostLaunchArrows = 32;

// A curve that leaves and arrives going up, with a halo to part it from the bars that it crosses.
void paintRisingArrow(QPainter& painter, QPointF from, QPointF to) {
    constexpr double kHead = 7;
    const QPointF neck = to + QPointF(0, kHead);
    const QPointF bend(0, std::max((from.y() - neck.y()) / 2, kHead));
    QPainterPath curve(from);
    curve.cubicTo(from - bend, neck + bend, neck);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(curve, QPen(withAlpha(theme().surface, 0.8), 4));
    painter.strokePath(curve, QPen(theme().text, 1.5));
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawPolygon(QPolygonF({to, neck + QPointF(-4, 0), neck + QPointF(4, 0)}));
    painter.drawEllipse(from, 2.5, 2.5);
}

QRect curveArea(const Band& band, const Viewport& viewport) {
    return {qRound(viewport.left()), band.top + Band::kPadding, qRound(viewport.width()),
            band.height - Band::kPadding - 1};
}

std::vector<EventId> eventsToPointAt(const Timeline& timeline, SpanRef span) {
    const TrackKind kind = timeline.tracks[span.track].kind;
    const CallId call = callOf(timeline, span);
    if (call == kNone<CallId> || kind == TrackKind::Idle) return {};
    if (kind != TrackKind::Ops) return {eventOf(timeline, span)};
    const std::span<const EventId> events = timeline.profile->eventsOf(call);
    return {events.begin(), events.begin() + std::min(events.size(), kMostLaunchArrows)};
}

}  // namespace

void TimelineCanvas::paintBars(QPainter& painter, BarPainter& bars) {
    if (!m_timeline) return;
    paintRuler(painter, viewport(), viewport().bounds().start, rulerHeight(), height());
    for (const Band& placed : m_layout.bands) {
        const Band band = onScreen(placed);
        const QRect area = areaOf(placed);
        if (band.top > area.bottom() || band.bottom() <= area.top()) continue;
        painter.setClipRect(area);
        bars.setClip(area.top(), area.bottom() + 1);
        if (band.derived) {
            paintDerived(painter, bars, band);
        } else if (band.pool) {
            paintMemory(painter, band);
        } else {
            band.isHeading() ? paintHeading(painter, bars, band) : paintTrack(painter, bars, band);
        }
    }
    painter.setClipping(false);
    if (const Band* stuck = stuckHeading()) {
        Band heading = *stuck;
        heading.top = rulerHeight() + m_pinnedHeight;
        paintHeading(painter, bars, heading);
    }
    for (const int y : {rulerHeight() - 1, rulerHeight() + m_pinnedHeight - 1, height() - 1}) {
        painter.fillRect(0, y, width(), 1, theme().border);
    }
}

void TimelineCanvas::paintHeading(QPainter& painter, BarPainter& bars, const Band& band) const {
    const Section& section = m_timeline->sections[band.section];
    const bool isFolded = m_folded.contains(band.section);
    painter.fillRect(0, band.top, width(), band.height, theme().window);
    if (isFolded) {
        // A strip below the title shows when the section is at work.
        constexpr int kStripHeight = 3;
        for (const TrackId track : summaryTracks(*m_timeline, section)) {
            BarStyle style = m_palette->style(track);
            style.label = nullptr;
            bars.paintLane(band.bottom() - kStripHeight - 1, kStripHeight, style,
                           m_timeline->tracks[track].lanes.front(), litLane(track, 0));
        }
    }
    paintFoldMark(painter, {em(0.8) * 1.0, band.top + band.height / 2.0}, isFolded);
    painter.setFont(uiFont(0.9, QFont::DemiBold));
    const QRectF line(em(1.4), band.top, width() - em(2), band.height - 1);
    const double titleWidth =
        paintText(painter, line, qt(section.title), isFolded ? theme().muted : theme().text);
    if (!section.backlog || isFolded) return;
    QRectF box = barBox(*section.backlog, band.top + 2, band.height - 4);
    box.setLeft(std::max({box.left(), viewport().left(), line.left() + titleWidth + em(0.5)}));
    if (box.width() <= em(5)) return;
    paintRounded(painter, box, 3, theme().surface, theme().border);
    painter.setFont(uiFont(0.9));
    paintText(painter, box.adjusted(4, 0, -2, 0), "Launched before recording", theme().muted);
}

void TimelineCanvas::paintTrack(QPainter& painter, BarPainter& bars, const Band& band) const {
    const Track& track = m_timeline->tracks[band.track];
    const BarStyle style = m_palette->style(band.track);
    const int areaTop = qRound(painter.clipBoundingRect().top());
    const int firstLane = std::max(areaTop - band.laneTop(0), 0) / band.laneHeight;
    for (std::size_t lane = firstLane; lane < track.lanes.size() && band.laneTop(lane) < height();
         ++lane) {
        bars.paintLane(band.laneTop(lane), band.barHeight(), style, track.lanes[lane],
                       litLane(band.track, lane));
    }
    painter.fillRect(0, band.bottom() - 1, width(), 1, theme().grid);
    // The title stays in sight for as long as any of its track does.
    const Band* stuck = stuckHeading();
    const int clearTop = areaTop + (stuck && stuck->section == band.section ? stuck->height : 0);
    const int titleTop =
        std::min(std::max(band.laneTop(0), clearTop), band.laneTop(track.lanes.size() - 1));
    painter.setFont(uiFont(0.9));
    paintText(painter, QRectF(em(1.4), titleTop, viewport().left() - em(1.6), band.barHeight()),
              qt(track.title), theme().muted);
}

// It has a coloured edge, as nothing on it was recorded.
void TimelineCanvas::paintDerived(QPainter& painter, BarPainter& bars, const Band& band) const {
    const BarStyle style = derivedStyle(*m_timeline, *m_palette, *band.derived);
    const std::span<const Lane> lanes = band.derived->lanes();
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        bars.paintLane(band.laneTop(lane), band.barHeight(), style, lanes[lane]);
    painter.fillRect(0, band.bottom() - 1, width(), 1, theme().grid);
    painter.fillRect(0, band.top, 3, band.height, theme().accent);
    painter.setFont(uiFont(0.9));
    paintText(painter,
              QRectF(em(1.4), band.laneTop(0), viewport().left() - em(1.6), band.barHeight()),
              qt(band.derived->title()), theme().text);
}

void TimelineCanvas::paintMemory(QPainter& painter, const Band& band) const {
    const Profile& profile = *m_timeline->profile;
    const PoolId pool = *band.pool;
    const QRect area = curveArea(band, viewport());
    const auto yOf = [&](Bytes bytes) {
        return area.bottom() + 1 - qRound(area.height() * share(bytes, m_axisTops[pool]));
    };
    std::vector<int> reserved;
    for (int x = area.left(); x <= area.right(); ++x) {
        const std::optional<MemoryPoint> point = highestIn(profile, pool, sliceAt(viewport(), x));
        const int y = yOf(point ? allocatedAt(profile, *point) : allocatedAtStart(profile, pool));
        painter.fillRect(x, y, 1, area.bottom() + 1 - y, memoryTrackColor());
        if (const auto bytes = reservedAt(profile, point.value_or(MemoryPoint{pool})))
            reserved.push_back(yOf(*bytes) - 1);
    }
    if (std::ssize(reserved) == area.width())
        paintStairs(painter, area.left(), reserved, theme().faint);
    painter.fillRect(0, band.bottom() - 1, width(), 1, theme().grid);
    painter.setFont(uiFont(0.9));
    const QRectF title(em(1.4), band.laneTop(0), viewport().left() - em(1.6), band.barHeight());
    paintText(painter, title, "Memory", theme().muted);
    paintText(painter, title.translated(0, band.barHeight()), qt(poolName(profile, pool)),
              theme().muted);
}

void TimelineCanvas::paintMoment(QPainter& painter) const {
    const auto band = std::ranges::find(m_layout.bands, std::optional(m_moment->pool), &Band::pool);
    if (band == m_layout.bands.end()) return;
    painter.save();
    painter.setClipRect(areaOf(*band), Qt::IntersectClip);
    paintMomentMark(painter, *m_timeline->profile, *m_moment, viewport(),
                    curveArea(onScreen(*band), viewport()), m_axisTops[m_moment->pool]);
    painter.restore();
}

void TimelineCanvas::paintOverlay(QPainter& painter) const {
    if (!m_timeline) return;
    std::optional<TimeRange> range = m_measured;
    if (m_measuringFrom && *m_measuringFrom != m_measuringTo) {
        range = {std::min(*m_measuringFrom, m_measuringTo),
                 std::max(*m_measuringFrom, m_measuringTo)};
    }
    if (range) paintMeasure(painter, viewport(), *range, rulerHeight(), height());
    if (m_moment) paintMoment(painter);

    const Band* band = m_focused ? bandOf(asDrawn(*m_focused).track) : nullptr;
    if (!band) return;
    painter.setClipRect(QRect(0, rulerHeight(), width(), height()), Qt::IntersectClip);
    const QRectF box = *boxOf(*m_focused);
    if (m_timeline->tracks[m_focused->track].kind == TrackKind::Idle) {
        // The column leads the eye down to what the threads did meanwhile.
        painter.fillRect(QRectF(box.left(), 0, box.width(), height()),
                         withAlpha(theme().accent, 0.13));
    }
    for (const EventId event : eventsToPointAt(*m_timeline, *m_focused)) {
        if (const std::optional<SpanRef> launch = launchOf(*m_timeline, event))
            paintLaunchArrow(painter, *launch, spanOf(*m_timeline, event));
    }
    if (const SpanRef source = onHost(*m_timeline, *m_focused); source != *m_focused)
        paintLaunchArrow(painter, source, *m_focused);
    painter.setClipRect(areaOf(*band), Qt::IntersectClip);
    paintOutline(painter, box);
}

void TimelineCanvas::paintLaunchArrow(QPainter& painter, SpanRef launch, SpanRef work) const {
    const QRectF from = *boxOf(launch);
    const QRectF to = *boxOf(work);
    const auto anchor = [](const QRectF& box) {
        return box.left() + std::min(box.width() / 2, 6.0);
    };
    // A launch that has scrolled out of sight is pointed at from the edge that it went behind.
    const double top = std::clamp<double>(from.top(), areaOf(*bandOf(launch.track)).top(),
                                          std::max(height(), rulerHeight() + m_pinnedHeight));
    if (top > to.bottom())
        paintRisingArrow(painter, {anchor(from), top}, {anchor(to), to.bottom()});
}

}  // namespace roofwalk
