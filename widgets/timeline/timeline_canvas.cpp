#include "widgets/timeline/timeline_canvas.h"

#include <QMouseEvent>

#include "analysis/layout/memory_stack.h"
#include "widgets/canvas/memory_marks.h"
#include "widgets/timeline/derived_look.h"
#include "widgets/timeline/span_text.h"

namespace roofwalk {
namespace {

constexpr double kHitSlack = 3;        // pixels, as are the next two
constexpr double kNarrowestRange = 4;  // any less is a click
constexpr double kNarrowestRevealed = 4;
constexpr double kMostPinned = 0.5;  // of the height

}  // namespace

TimelineCanvas::TimelineCanvas(Reports reports)
    : BarCanvas("timeline tracks", em(8.6)), m_reports(std::move(reports)) {}

void TimelineCanvas::setTimeline(std::shared_ptr<const Timeline> timeline) {
    m_spotlight = {};
    m_derived.clear();
    m_focused.reset();
    m_measuringFrom.reset();
    m_moment.reset();
    m_timeline = std::move(timeline);
    m_axisTops.clear();
    if (m_timeline) {
        for (const PoolId pool : m_timeline->profile->trace.pools.ids())
            m_axisTops.add(axisTopOf(*m_timeline->profile, pool));
    }
    m_folded = m_timeline ? quietSections(*m_timeline) : std::set<std::size_t>{};
    takeTheme();
    if (m_timeline) {
        setBounds(m_timeline->profile->trace.extent);
        showRange(openingRange(*m_timeline));
    }
    scrollTo(0);
    layOut();
}

void TimelineCanvas::takeTheme() {
    m_palette.reset();
    if (m_timeline) m_palette.emplace(*m_timeline);
    redraw();
}

void TimelineCanvas::setSpotlight(Spotlight spotlight) {
    m_spotlight = std::move(spotlight);
    redraw();
}

void TimelineCanvas::setDerivedTracks(DerivedTracks tracks) {
    if (tracks == m_derived) return;
    m_derived = std::move(tracks);
    layOut();
}

void TimelineCanvas::revealDerivedTracks() {
    for (const Band& band : m_layout.bands) {
        if (band.derived && !isPinned(band))
            scrollIntoView(QRectF(0, onScreen(band).top, width(), band.height));
    }
}

void TimelineCanvas::setMeasured(std::optional<TimeRange> range) {
    m_measured = range;
    update();
}

void TimelineCanvas::setMoment(std::optional<MemoryPoint> moment) {
    m_moment = moment;
    update();
}

void TimelineCanvas::setFocused(std::optional<SpanRef> span) {
    m_focused = span;
    if (!span && m_chosenFrames) setPythonFrames(*m_chosenFrames);
    setAccessibleDescription(span ? spanLabel(*m_timeline, *span) : QString());
    update();
}

void TimelineCanvas::setPythonFrames(PythonFrames frames) {
    m_frames = frames;
    m_chosenFrames.reset();
    layOut();
}

void TimelineCanvas::foldOrUnfoldAll() {
    std::set<std::size_t> all;
    for (const Band& band : m_layout.bands) {
        if (band.isHeading()) all.insert(band.section);
    }
    m_folded = std::ranges::includes(m_folded, all) ? std::set<std::size_t>{} : all;
    layOut();
}

void TimelineCanvas::reveal(SpanRef span) {
    if (m_chosenFrames) setPythonFrames(*m_chosenFrames);
    span = asDrawn(span);
    if (m_timeline->tracks[span.track].kind == TrackKind::Frames) {
        m_chosenFrames = std::exchange(m_frames, PythonFrames::All);
        layOut();
    }
    if (const Band* band = bandOf(span.track); band && m_folded.erase(band->section)) layOut();
    if (const Band* band = bandOf(span.track); band && !isPinned(*band)) {
        scrollIntoView(*boxOf(span));
    }
    const TimeRange range = m_timeline->range(span);
    const TimeRange visible = viewport().visible();
    if (range.duration() < viewport().timeOfPixels(kNarrowestRevealed)) {
        showRange(withMargin(range, 8));
    } else if (range.duration() > visible.duration()) {
        showRange(withMargin(range, 0.25));
    } else if (range.start < visible.start || range.end > visible.end) {
        const Nanos start = range.start - (visible.duration() - range.duration()) / 2;
        showRange({start, start + visible.duration()});
    }
}

std::optional<SpanRef> TimelineCanvas::spanAt(QPointF point) const {
    const Band* found = bandAt(point.y());
    if (!found || found->isHeading() || found->pool) return std::nullopt;
    if (point.x() < viewport().left() || point.x() > viewport().right()) return std::nullopt;
    if (found->derived) {
        const auto piece = pieceAt(point);
        if (!piece || piece->first.event == kNone<EventId>) return std::nullopt;
        return spanOf(*m_timeline, piece->first.event);
    }
    const Band band = onScreen(*found);
    const Track& track = m_timeline->tracks[band.track];
    const auto below = std::max(static_cast<int>(point.y()) - band.laneTop(0), 0);
    const std::size_t lane = std::min<std::size_t>(below / band.laneHeight, track.lanes.size() - 1);
    const Nanos time = viewport().timeAt(point.x());
    const Nanos slack = viewport().timeOfPixels(kHitSlack);

    // Where many spans share a pixel, the one that the user sees is the lit one.
    std::optional<std::uint32_t> row = track.lanes[lane].rowAt(time, slack);
    const Lane* lit = litLane(band.track, lane);
    if (row && lit && track.times.range(*row).duration() < slack) {
        row = lit->rowAt(time, slack).value_or(*row);
    }
    if (row) return SpanRef{band.track, *row};
    return track.kind == TrackKind::Stream ? gapAt(*m_timeline, track.device, time) : std::nullopt;
}

std::optional<QRectF> TimelineCanvas::boxOf(SpanRef span) const {
    span = asDrawn(span);
    const Band* found = bandOf(span.track);
    if (!found) return std::nullopt;
    const Band band = onScreen(*found);
    const std::size_t lane = band.isHeading() ? 0 : laneOf(*m_timeline, span);
    return barBox(m_timeline->range(span), band.laneTop(lane), band.barHeight());
}

std::optional<BarCanvas::Hover> TimelineCanvas::hoverAt(QPointF point) const {
    if (m_measuringFrom) return std::nullopt;
    if (const std::optional<MemoryPoint> moment = momentAt(point)) {
        const Band band = onScreen(*bandAt(point.y()));
        return Hover{QRectF(point.x() - 1, band.top, 3, band.height),
                     memoryCard(*m_timeline->profile, *moment, memoryTrackColor())};
    }
    if (const auto piece = pieceAt(point))
        return Hover{piece->second, derivedCard(*m_timeline, *m_palette, piece->first)};
    const std::optional<SpanRef> span = spanAt(point);
    if (!span) return std::nullopt;
    return Hover{boxOf(*span)->intersected(areaOf(*bandOf(span->track))),
                 spanCard(*m_timeline, *span, m_palette->color(*span))};
}

void TimelineCanvas::click(QPointF point) {
    if (!m_timeline) return;
    if (const std::optional<MemoryPoint> moment = momentAt(point))
        return m_reports.pickedMoment(*moment);
    const Band* band = bandAt(point.y());
    if (!band || !band->isHeading()) {
        const std::optional<SpanRef> span = spanAt(point);
        return m_reports.picked(span ? std::optional(asRecorded(*span)) : std::nullopt);
    }
    if (m_folded.erase(band->section) == 0) m_folded.insert(band->section);
    layOut();
}

void TimelineCanvas::doubleClick(QPointF point) {
    const Band* band = bandAt(point.y());
    if (band && band->isHeading()) return click(point);
    if (momentAt(point)) return m_reports.askedForMemory();
    if (const auto piece = pieceAt(point)) return showRange(withMargin(piece->first.range, 0.1));
    const std::optional<SpanRef> span = spanAt(point);
    showRange(span ? withMargin(m_timeline->range(*span), 0.1) : viewport().bounds());
}

void TimelineCanvas::resizeEvent(QResizeEvent* event) {
    BarCanvas::resizeEvent(event);
    layOut();
}

void TimelineCanvas::mousePressEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    const bool measures =
        point.y() < rulerHeight() || event->modifiers().testFlag(Qt::ShiftModifier);
    if (!m_timeline || !measures || event->button() != Qt::LeftButton) {
        return BarCanvas::mousePressEvent(event);
    }
    m_measuringFrom = m_measuringTo = timeWithinView(point.x());
}

void TimelineCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) m_measuringFrom.reset();
    if (m_measuringFrom) {
        m_measuringTo = timeWithinView(event->position().x());
        return update();
    }
    const Band* band = bandAt(event->position().y());
    setCursor(event->position().y() < rulerHeight() ? Qt::IBeamCursor
              : band && band->isHeading()           ? Qt::PointingHandCursor
                                                    : Qt::ArrowCursor);
    BarCanvas::mouseMoveEvent(event);
}

void TimelineCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Nanos> from = std::exchange(m_measuringFrom, std::nullopt);
    if (!from) return BarCanvas::mouseReleaseEvent(event);
    const Nanos to = timeWithinView(event->position().x());
    const TimeRange range{std::min(*from, to), std::max(*from, to)};
    const bool isClick = range.duration() <= viewport().timeOfPixels(kNarrowestRange);
    m_reports.measured(isClick ? std::nullopt : std::optional(range));
    update();
}

// The GPUs stay in sight above the threads, unless they would leave those too little room.
void TimelineCanvas::layOut() {
    m_layout =
        m_timeline ? layOutTracks(*m_timeline, m_folded, m_frames, m_derived) : TrackLayout{};
    m_pinnedHeight = m_layout.gpuHeight <= height() * kMostPinned ? m_layout.gpuHeight : 0;
    setScrolling(rulerHeight() + m_pinnedHeight, m_layout.height - m_pinnedHeight);
}

Band TimelineCanvas::onScreen(Band band) const {
    band.top += rulerHeight() - (isPinned(band) ? 0 : scrolled());
    return band;
}

QRect TimelineCanvas::areaOf(const Band& band) const {
    const int split = rulerHeight() + m_pinnedHeight;
    return isPinned(band) ? QRect(0, rulerHeight(), width(), m_pinnedHeight)
                          : QRect(0, split, width(), height() - split);
}

const Band* TimelineCanvas::bandAt(double y) const {
    double offset = y - rulerHeight();
    if (offset < 0) return nullptr;
    if (offset >= m_pinnedHeight) {
        const Band* stuck = stuckHeading();
        if (stuck && offset < m_pinnedHeight + stuck->height) return stuck;
        offset += scrolled();
    }
    const auto band = std::ranges::upper_bound(m_layout.bands, offset, {}, &Band::bottom);
    return band == m_layout.bands.end() ? nullptr : &*band;
}

std::optional<std::pair<DerivedTrack::Piece, QRectF>> TimelineCanvas::pieceAt(QPointF point) const {
    const Band* found = bandAt(point.y());
    if (!found || !found->derived || found->derived->lanes().empty()) return std::nullopt;
    if (point.x() < viewport().left() || point.x() > viewport().right()) return std::nullopt;
    const Band band = onScreen(*found);
    const std::span<const Lane> lanes = band.derived->lanes();
    const auto below = std::max(static_cast<int>(point.y()) - band.laneTop(0), 0);
    const std::size_t lane = std::min<std::size_t>(below / band.laneHeight, lanes.size() - 1);
    const std::optional<std::uint32_t> row =
        lanes[lane].rowAt(viewport().timeAt(point.x()), viewport().timeOfPixels(kHitSlack));
    if (!row) return std::nullopt;
    const DerivedTrack::Piece& piece = band.derived->pieces()[*row];
    return std::pair(
        piece,
        barBox(piece.range, band.laneTop(lane), band.barHeight()).intersected(areaOf(*found)));
}

std::optional<MemoryPoint> TimelineCanvas::momentAt(QPointF point) const {
    const Band* band = bandAt(point.y());
    if (!band || !band->pool || point.x() < viewport().left() || point.x() > viewport().right())
        return std::nullopt;
    return pointNear(*m_timeline->profile, *band->pool, viewport(), point.x());
}

// The heading that has scrolled away while its tracks are still in sight. It stays at the top.
const Band* TimelineCanvas::stuckHeading() const {
    const int top = m_pinnedHeight + scrolled();
    const Band* stuck = nullptr;
    for (const Band& band : m_layout.bands) {
        if (!band.isHeading() || isPinned(band)) continue;
        if (band.top >= top) return band.top < top + band.height ? nullptr : stuck;
        stuck = &band;
    }
    return stuck;
}

SpanRef TimelineCanvas::asDrawn(SpanRef span) const {
    const Track& recorded = m_timeline->tracks[span.track];
    if (recorded.kind != TrackKind::Frames) return span;
    for (const TrackId id : m_timeline->tracks.ids()) {
        const Track& track = m_timeline->tracks[id];
        if (track.thread == recorded.thread && holdsFrames(track.kind) &&
            isTrackShown(track.kind, m_frames) &&
            laneOf(*m_timeline, {id, span.row}) < track.lanes.size())
            return {id, span.row};
    }
    return span;
}

SpanRef TimelineCanvas::asRecorded(SpanRef span) const {
    const Track& track = m_timeline->tracks[span.track];
    return holdsFrames(track.kind) ? SpanRef{m_timeline->threads[track.thread].frames, span.row}
                                   : span;
}

const Band* TimelineCanvas::bandOf(TrackId track) const {
    const auto band = std::ranges::find_if(m_layout.bands, [&](const Band& candidate) {
        if (!m_folded.contains(candidate.section)) return candidate.track == track;
        return std::ranges::count(m_timeline->sections[candidate.section].tracks, track) > 0;
    });
    return band == m_layout.bands.end() ? nullptr : &*band;
}

const Lane* TimelineCanvas::litLane(TrackId track, std::size_t lane) const {
    if (m_spotlight.lanes.empty() || m_spotlight.lanes[track].empty()) return nullptr;
    return &m_spotlight.lanes[track][lane];
}

Nanos TimelineCanvas::timeWithinView(double x) const {
    return viewport().timeAt(std::clamp(x, viewport().left(), viewport().right()));
}

}  // namespace roofwalk
