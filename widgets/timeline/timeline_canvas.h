#pragma once

#include "model/spotlight.h"
#include "widgets/canvas/bar_canvas.h"
#include "widgets/timeline/span_look.h"
#include "widgets/timeline/track_layout.h"

namespace roofwalk {

// The ruler and the tracks. It shows what it is given, and reports what the user points at.
class TimelineCanvas : public BarCanvas {
public:
    struct Reports {
        std::function<void(std::optional<SpanRef>)> picked;
        std::function<void(std::optional<TimeRange>)> measured;
        std::function<void(MemoryPoint)> pickedMoment;
        Callback askedForMemory;
    };
    explicit TimelineCanvas(Reports reports);

    const Timeline* timeline() const { return m_timeline.get(); }
    void setTimeline(std::shared_ptr<const Timeline> timeline);  // may be null
    void takeTheme();
    const Spotlight& spotlight() const { return m_spotlight; }
    void setSpotlight(Spotlight spotlight);
    const DerivedTracks& derivedTracks() const { return m_derived; }
    void setDerivedTracks(DerivedTracks tracks);  // of the timeline's run
    void revealDerivedTracks();
    void setMeasured(std::optional<TimeRange> range);
    void setMoment(std::optional<MemoryPoint> moment);
    // The span with an outline, and arrows from its launch.
    std::optional<SpanRef> focused() const { return m_focused; }
    void setFocused(std::optional<SpanRef> span);

    PythonFrames pythonFrames() const { return m_frames; }
    void setPythonFrames(PythonFrames frames);
    void foldOrUnfoldAll();

    // Unfolds, scrolls, pans and zooms as little as it takes to see a span.
    void reveal(SpanRef span);

    // In a stream, the gap of its GPU counts too. Work on a derived track gives its recorded span.
    std::optional<SpanRef> spanAt(QPointF point) const;
    // On its section's heading if that is folded. Nothing if its track is hidden.
    std::optional<QRectF> boxOf(SpanRef span) const;
    std::optional<Hover> hoverAt(QPointF point) const override;
    int rulerHeight() const { return em(1.4); }

private:
    void paintBars(QPainter& painter, BarPainter& bars) override;
    void paintOverlay(QPainter& painter) const override;
    void click(QPointF point) override;
    void doubleClick(QPointF point) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

    void layOut();
    bool isPinned(const Band& band) const { return band.top < m_pinnedHeight; }
    Band onScreen(Band band) const;
    QRect areaOf(const Band& band) const;  // in which it can show
    const Band* bandAt(double y) const;
    std::optional<std::pair<DerivedTrack::Piece, QRectF>> pieceAt(
        QPointF point) const;  // and its box
    std::optional<MemoryPoint> momentAt(QPointF point) const;
    const Band* stuckHeading() const;
    // A frame goes by its place among all the frames, whichever of its thread's tracks shows it.
    SpanRef asDrawn(SpanRef span) const;
    SpanRef asRecorded(SpanRef span) const;
    const Band* bandOf(TrackId track) const;
    const Lane* litLane(TrackId track, std::size_t lane) const;
    Nanos timeWithinView(double x) const;

    void paintHeading(QPainter& painter, BarPainter& bars, const Band& band) const;
    void paintTrack(QPainter& painter, BarPainter& bars, const Band& band) const;
    void paintDerived(QPainter& painter, BarPainter& bars, const Band& band) const;
    void paintMemory(QPainter& painter, const Band& band) const;
    void paintMoment(QPainter& painter) const;
    void paintLaunchArrow(QPainter& painter, SpanRef launch, SpanRef work) const;

    Reports m_reports;
    std::shared_ptr<const Timeline> m_timeline;
    std::optional<SpanPalette> m_palette;
    Table<PoolId, Bytes> m_axisTops;
    Spotlight m_spotlight;
    DerivedTracks m_derived;
    std::optional<SpanRef> m_focused;
    std::optional<TimeRange> m_measured;
    std::optional<MemoryPoint> m_moment;
    std::optional<Nanos> m_measuringFrom;  // while the user drags a range
    Nanos m_measuringTo{};

    PythonFrames m_frames = PythonFrames::Folded;
    std::optional<PythonFrames> m_chosenFrames;  // while all are shown only to reveal one
    std::set<std::size_t> m_folded;
    TrackLayout m_layout;
    int m_pinnedHeight = 0;  // of the bands that do not scroll
};

}  // namespace roofwalk
