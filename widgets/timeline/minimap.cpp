#include "widgets/timeline/minimap.h"

#include <QApplication>
#include <QMouseEvent>

namespace roofwalk {
namespace {

// The share of a pixel's time that each colour is at work.
using ActivityColumn = std::map<QRgb, double>;

void spreadOverColumns(std::vector<ActivityColumn>& columns, const Viewport& whole,
                       const Mark& mark, QRgb color) {
    const double left = std::max(whole.xOf(mark.range.start), 0.0);
    const double right = whole.xOf(mark.range.end);
    const double density = share(mark.busy, mark.range.duration());
    for (auto x = static_cast<std::size_t>(left); x < columns.size(); ++x) {
        const auto edge = static_cast<double>(x);
        if (edge >= right) break;
        columns[x][color] += density * (std::min(right, edge + 1) - std::max(left, edge));
    }
}

std::vector<ActivityColumn> activityColumns(const Timeline& timeline, const Viewport& whole) {
    constexpr double kSamplesPerPixel = 4;  // so that a column shows its mix of categories
    const SpanPalette palette(timeline);
    const bool isCpuOnly = !timeline.profile->supports(Capability::GpuWork);
    std::vector<ActivityColumn> columns(static_cast<std::size_t>(whole.width()));
    for (const TrackId id : timeline.tracks.ids()) {
        const Track& track = timeline.tracks[id];
        if (track.kind != (isCpuOnly ? TrackKind::Ops : TrackKind::Stream)) continue;
        // Nested ops take no time beyond that of the outermost.
        for (const Lane& lane : std::span(track.lanes).first(isCpuOnly ? 1 : track.lanes.size())) {
            for (const Mark& mark :
                 lane.marks(whole.bounds(), whole.timeOfPixels(1 / kSamplesPerPixel))) {
                spreadOverColumns(columns, whole, mark, palette.color({id, mark.row}));
            }
        }
    }
    return columns;
}

}  // namespace

Minimap::Minimap(TimelineCanvas& canvas) : m_canvas(canvas) {
    setObjectName("minimap");
    setAccessibleName("Activity over the whole run");
    setToolTip("Activity over the whole run. Drag the frame to pan, or drag elsewhere to zoom.");
    setFixedHeight(em(1.6));
    canvas.onMove([this] { update(); });
}

void Minimap::redraw() {
    m_activity = {};
    update();
}

void Minimap::paintEvent(QPaintEvent*) {
    if (!m_canvas.timeline()) return;
    if (m_activity.isNull()) paintActivity();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_activity);
    if (m_canvas.viewport().showsAll()) return;
    const QRectF shown = frame();
    const QColor veil = withAlpha(theme().surface, 0.55);
    painter.fillRect(QRectF(0, 0, shown.left(), height()), veil);
    painter.fillRect(QRectF(shown.right(), 0, width(), height()), veil);
    paintRounded(painter, shown, 2, Qt::transparent, theme().text);
}

void Minimap::resizeEvent(QResizeEvent*) {
    redraw();
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return event->ignore();
    m_pressX = event->position().x();
    m_gripOffset.reset();
    if (!m_canvas.viewport().showsAll() &&
        frame().adjusted(-3, 0, 3, 0).contains(event->position())) {
        m_gripOffset = m_pressX - frame().center().x();
    }
    m_canvas.setFocus();
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    const double x = std::clamp<double>(event->position().x(), 0, width());
    if (m_gripOffset) return centreOn(x - *m_gripOffset);
    if (std::abs(x - m_pressX) < QApplication::startDragDistance()) return;
    m_canvas.showRange(
        {whole().timeAt(std::min(x, m_pressX)), whole().timeAt(std::max(x, m_pressX))});
}

void Minimap::mouseReleaseEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (event->button() == Qt::LeftButton && !m_gripOffset &&
        std::abs(x - m_pressX) < QApplication::startDragDistance()) {
        centreOn(x);
    }
}

Viewport Minimap::whole() const {
    Viewport viewport;
    viewport.setBounds(m_canvas.viewport().bounds());
    viewport.setPixels(0, width());
    return viewport;
}

QRectF Minimap::frame() const {
    constexpr double kNarrowestFrame = 5;
    const TimeRange visible = m_canvas.viewport().visible();
    const double left = whole().xOf(visible.start);
    const double right = whole().xOf(visible.end);
    const double breadth = std::round(std::max(right - left, kNarrowestFrame));
    return {std::round((left + right - breadth) / 2), 0, breadth, 1.0 * height()};
}

void Minimap::paintActivity() {
    const Timeline& timeline = *m_canvas.timeline();
    m_activity = QPixmap(size() * devicePixelRatioF());
    m_activity.setDevicePixelRatio(devicePixelRatioF());
    m_activity.fill(theme().window);
    QPainter painter(&m_activity);
    // A full column is every GPU at work. Streams that overlap share it.
    const double full = std::max(static_cast<double>(timeline.profile->trace.devices.size()), 1.0);
    double x = 0;
    for (const ActivityColumn& column : activityColumns(timeline, whole())) {
        double total = 0;
        for (const auto& [color, busy] : column) total += busy;
        const double tall = std::max(std::min(total / full, 1.0) * (height() - 2), 1.0);
        double bottom = height() - 1;
        for (const auto& [color, busy] : column) {
            const double part = total > 0 ? tall * busy / total : 0;
            painter.fillRect(QRectF(x, bottom - part, 1, part), color);
            bottom -= part;
        }
        x += 1;
    }
}

void Minimap::centreOn(double x) {
    const Nanos length = m_canvas.viewport().visible().duration();
    const Nanos start = whole().timeAt(x) - length / 2;
    m_canvas.showRange({start, start + length});
}

}  // namespace roofwalk
