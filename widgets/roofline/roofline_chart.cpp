#include "widgets/roofline/roofline_chart.h"

#include <QApplication>
#include <QWheelEvent>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/ops/op_name.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/common/painting.h"
#include "widgets/roofline/arrows.h"
#include "widgets/roofline/plot_labels.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr double kNarrowestDecades = 0.25;
constexpr double kDecadesBeyondFit = 6;

QString dotName(const OpGroup& group) {
    return qt(elide(withoutAten(opLabel(group)), 30));
}

HoverCard hoverCardOf(const Snapshot& snapshot, GroupId id) {
    const GroupStats& stats = *snapshot.unsearched->find(id);
    const OpGroup& group = snapshot.unsearched->group(stats);
    HoverCard card{
        colorOf(group.category, group.kind), qt(opLabel(group)), qt(opDetail(group)), {}};
    const auto add = [&](const char* name, const std::string& value) {
        card.facts.append({name, qt(value)});
    };
    add("GPU time",
        formatTime(stats.time) + " · " + formatPercent(snapshot.breakdown->shareOf(stats)));
    add("Calls", formatCount(stats.calls));
    if (stats.flopRate && *stats.flopRate > 0) add("Compute", formatFlopRate(*stats.flopRate));
    if (stats.bandwidth) add("Bandwidth", formatBandwidth(*stats.bandwidth));
    if (stats.efficiency) add("Roof", roofText(*stats.efficiency));
    if (stats.efficiency) add("Bound", std::string(boundKey(stats.efficiency->bound)));
    return card;
}

// Empty unless the selection is one op group without a cost.
QString whyNoDot(const Document& document) {
    const std::vector<GroupId>& groups = document.selection().groups;
    const auto* reason = groups.size() == 1
                             ? std::get_if<NoCost>(&document.profile().groups[groups.front()].cost)
                             : nullptr;
    return reason ? "No dot: " + qt(noCostText(*reason)) : QString();
}

// Why the selection has no dot, or else that the dots are far from the whole story.
QString noticeOn(const Plot& plot, const Document& document) {
    constexpr double kLittle = 0.25;
    QString why = whyNoDot(document);
    if (!why.isEmpty() || plot.shareOfTime >= kLittle) return why;
    return qt("Only " + formatPercent(plot.shareOfTime) + " of GPU time is plotted");
}

}  // namespace

RooflineChart::RooflineChart(Document& document) : m_document(document) {
    setObjectName("roofline chart");
    setAccessibleName("Roofline chart");
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setMouseTracking(true);
}

void RooflineChart::setPlot(Plot plot) {
    m_isFitted |= plot.mode != m_plot.mode;
    m_hovered = nullptr;
    m_plot = std::move(plot);
    setRoofs(roofsOver(m_plot, {}));
    if (m_isFitted) return fit();
    moveTo(frame().range);
}

void RooflineChart::showSelection() {
    const Selection& selection = m_document.selection();
    m_selected.clear();
    for (const PlotDot& dot : m_plot.dots) {
        if (selection.contains(dot.group)) m_selected.push_back(dot);
    }
    if (const std::vector<PlotRoof> lit = roofsOver(m_plot, m_selected); lit != roofs())
        setRoofs(lit);
    setAccessibleDescription(whyNoDot(m_document));
    viewport()->update();
    // A dot that was selected elsewhere must not be ringed out of sight.
    if (m_selected.size() != 1 || frame().range.contains(m_selected.front().at)) return;
    const QRectF around(m_selected.front().at - QPointF(0.4, 0.4), QSizeF(0.8, 0.8));
    const bool wasFitted = m_isFitted;
    moveTo((wasFitted ? m_plot.bounds : frame().range).united(around));
    m_isFitted = wasFitted;
}

void RooflineChart::fit() {
    moveTo(m_plot.bounds);
    m_isFitted = true;
}

void RooflineChart::zoom(double factor, QPointF aroundPixel) {
    const QRectF& range = frame().range;
    const double most = std::min(range.width(), range.height()) / kNarrowestDecades;
    const double least = range.width() / (m_plot.bounds.width() + 2 * kDecadesBeyondFit);
    const double scale = 1 / std::min(std::max(factor, std::min(least, 1.0)), most);
    const QPointF anchor = frame().toPlot(aroundPixel);
    moveTo({anchor + (range.topLeft() - anchor) * scale, range.size() * scale});
}

void RooflineChart::pan(QPointF pixels) {
    moveTo(frame().range.translated(frame().toPlot({0, 0}) - frame().toPlot(pixels)));
}

void RooflineChart::moveTo(QRectF range) {
    const double beyond = kDecadesBeyondFit;
    const QRectF limits = m_plot.bounds.adjusted(-beyond, -beyond, beyond, beyond);
    range.moveCenter({std::clamp(range.center().x(), limits.left(), limits.right()),
                      std::clamp(range.center().y(), limits.top(), limits.bottom())});
    m_isFitted = false;

    m_hovered = nullptr;
    setRange(range);
}

void RooflineChart::onAxesChanged() {
    m_arePicturesStale = true;
    viewport()->update();
}

void RooflineChart::paintEvent(QPaintEvent*) {
    const bool fadesOthers = !m_selected.empty() && m_selected.size() < m_plot.dots.size();
    paintBackdrop(!fadesOthers ? 1 : m_selected.size() == 1 ? 0.65 : 0.3);
    QPainter painter(viewport());
    painter.drawImage(0, 0, m_backdrop);
    if (fadesOthers) m_dots.paint(painter, m_selected, frame());
    painter.setClipRect(frame().pixels);
    paintArrows(painter, m_plot, frame());
    paintLabels(painter);
    if (m_drag == Drag::Box) {
        paintRounded(painter, QRectF(m_pressedAt, m_pointer).normalized(), 0,
                     withAlpha(theme().accent, 0.12), theme().accent);
    }
    painter.setClipping(false);
    if (!m_hovered) return;
    const double ring = m_hovered->radiusIn(frame()) + 1.5;
    painter.setPen(QPen(theme().text, 1.2));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(frame().toPixel(m_hovered->at), ring, ring);
    paintHoverCard(painter, hoverCardOf(m_document.snapshot(), m_hovered->group), m_pointer,
                   viewport()->rect().adjusted(4, 4, -4, -4));
}

void RooflineChart::paintOnto(QPainter& painter) {
    paintAxes(painter, m_plot.mode);
    m_dots.paint(painter, m_plot.dots, frame());
    painter.setClipRect(frame().pixels);
    paintArrows(painter, m_plot, frame());
    paintLabels(painter);
}

void RooflineChart::paintAxesAndDots() {
    fitImageTo(m_axes, *viewport(), QImage::Format_RGB32);
    fitImageTo(m_allDots, *viewport(), QImage::Format_ARGB32_Premultiplied);
    m_allDots.fill(Qt::transparent);
    QPainter onAxes(&m_axes);
    paintAxes(onAxes, m_plot.mode);
    QPainter onDots(&m_allDots);
    m_dots.paint(onDots, m_plot.dots, frame());
    m_backdropOpacity.reset();
}

// Dots fade together; one by one, a crowd of them would stay as strong as before.
void RooflineChart::paintBackdrop(double dotOpacity) {
    const bool isResized = fitImageTo(m_backdrop, *viewport(), QImage::Format_RGB32);
    if (std::exchange(m_arePicturesStale, false) || isResized) paintAxesAndDots();
    if (std::exchange(m_backdropOpacity, dotOpacity) == dotOpacity) return;
    QPainter painter(&m_backdrop);
    painter.drawImage(0, 0, m_axes);
    painter.setOpacity(dotOpacity);
    painter.drawImage(0, 0, m_allDots);
}

void RooflineChart::paintLabels(QPainter& painter) const {
    constexpr int kLabelledDots = 8;
    const Breakdown& run = m_document.unsearched();
    PlotLabeller labeller(painter, m_plot, roofs(), frame());
    const bool oneSelected = m_selected.size() == 1;
    if (oneSelected) {
        const PlotDot& dot = m_selected.front();
        const GroupStats& stats = *run.find(dot.group);
        const std::optional<double> ceiling = ceilingOf(run, dot, m_plot.mode);
        QString label = dotName(run.group(stats));
        if (ceiling && m_plot.mode == PlotMode::Compute)
            label += qt(": " + roofText(*stats.efficiency));
        if (ceiling && m_plot.mode == PlotMode::Bandwidth) {
            label += qt(": " + roofText({.ofPeak = std::pow(10.0, dot.at.y() - *ceiling)}));
        }
        labeller.markSelected(dot, ceiling, label);
    }
    if (const QString notice = noticeOn(m_plot, m_document); !notice.isEmpty())
        labeller.showNotice(notice);
    labeller.labelRoofs();
    labeller.labelCorner();
    // One op often has many dots close together, and only its longest is named.
    QStringList names;
    const std::span<const PlotDot> dots = m_selected.size() > 1 ? m_selected : m_plot.dots;
    // A name on a dot that lies inside a larger one would seem to be the larger one's.
    const auto isInsideLarger = [&](const PlotDot& dot) {
        constexpr std::ptrdiff_t kLargest = 32;
        return std::ranges::any_of(
            dots.first(std::min(&dot - dots.data(), kLargest)), [&](const PlotDot& larger) {
                return QLineF(frame().toPixel(larger.at), frame().toPixel(dot.at)).length() <
                       larger.radiusIn(frame());
            });
    };
    for (const PlotDot& dot : dots) {
        const bool isRinged = oneSelected && dot.group == m_selected.front().group;
        if (isRinged || !dot.matches || !frame().range.contains(dot.at)) continue;
        const QString name = dotName(run.profile->groups[dot.group]);
        if (!names.contains(name) && !isInsideLarger(dot)) labeller.labelDot(dot, name);
        names << name;
        if (names.size() == kLabelledDots) break;
    }
    labeller.labelDimmedRoofs();
}

// Of the dots under the pointer, the one whose centre is nearest for its size.
const PlotDot* RooflineChart::dotAt(QPointF pixel) const {
    constexpr double kSlack = 3;
    if (!frame().pixels.contains(pixel)) return nullptr;
    const PlotDot* nearest = nullptr;
    double least = 1;
    for (const PlotDot& dot : m_plot.dots) {
        const QPointF offset = (frame().toPixel(dot.at) - pixel) / (dot.radiusIn(frame()) + kSlack);
        const double distance = QPointF::dotProduct(offset, offset);
        if (!dot.matches || distance >= least) continue;
        least = distance;
        nearest = &dot;
    }
    return nearest;
}

void RooflineChart::selectAt(QPointF pixel, bool toggles) {
    std::vector<GroupId> groups = toggles ? m_document.selection().groups : std::vector<GroupId>();
    const PlotDot* dot = dotAt(pixel);
    if (dot && std::erase(groups, dot->group) == 0) groups.push_back(dot->group);
    m_document.select(selectionOfGroups(std::move(groups)));
}

void RooflineChart::selectInside(const QRectF& box, bool adds) {
    std::vector<GroupId> groups = adds ? m_document.selection().groups : std::vector<GroupId>();
    for (const PlotDot& dot : m_plot.dots) {
        if (dot.matches && box.contains(frame().toPixel(dot.at))) groups.push_back(dot.group);
    }
    const char* title = groups.size() > 1 ? "Selected on the roofline" : "";
    m_document.select(selectionOfGroups(std::move(groups), title));
}

void RooflineChart::wheelEvent(QWheelEvent* event) {
    constexpr double kZoomPerNotch = 1.25;
    zoom(std::pow(kZoomPerNotch, event->angleDelta().y() / 120.0), event->position());
}

void RooflineChart::mousePressEvent(QMouseEvent* event) {
    m_pressedAt = m_pointer = event->position();
    if (event->button() == Qt::RightButton) {
        const PlotDot* dot = dotAt(m_pointer);
        if (dot && !m_document.selection().contains(dot->group)) selectAt(m_pointer, false);
        return;
    }
    const bool pans =
        event->button() == Qt::MiddleButton || event->modifiers().testFlag(Qt::ShiftModifier);
    m_drag = pans ? Drag::Pan : event->button() == Qt::LeftButton ? Drag::Pressed : Drag::None;
    if (m_drag == Drag::None) event->ignore();
}

void RooflineChart::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - std::exchange(m_pointer, event->position());
    if (m_drag == Drag::Pressed &&
        (m_pointer - m_pressedAt).manhattanLength() >= QApplication::startDragDistance()) {
        m_drag = Drag::Box;
    }
    if (m_drag == Drag::Pan) pan(moved);
    const PlotDot* before =
        std::exchange(m_hovered, m_drag == Drag::None ? dotAt(m_pointer) : nullptr);
    viewport()->setCursor(m_drag == Drag::Pan ? Qt::ClosedHandCursor
                          : m_hovered         ? Qt::PointingHandCursor
                                              : Qt::ArrowCursor);
    if (before || m_hovered || m_drag == Drag::Box) viewport()->update();
}

void RooflineChart::mouseReleaseEvent(QMouseEvent* event) {
    const Drag drag = std::exchange(m_drag, Drag::None);
    const bool extends = event->modifiers().testFlag(Qt::ControlModifier);
    if (drag == Drag::Pressed) selectAt(m_pressedAt, extends);
    if (drag == Drag::Box)
        selectInside(QRectF(m_pressedAt, event->position()).normalized(), extends);
    viewport()->update();
}

void RooflineChart::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return event->ignore();
    if (dotAt(event->position())) return zoom(3, event->position());
    fit();
}

// The view's actions have the keys. QGraphicsView would scroll its scene with the arrows.
void RooflineChart::keyPressEvent(QKeyEvent* event) {
    event->ignore();
}

bool RooflineChart::viewportEvent(QEvent* event) {
    const bool left = event->type() == QEvent::Leave || event->type() == QEvent::Hide;
    if (left && std::exchange(m_hovered, nullptr)) viewport()->update();
    return RoofAxes::viewportEvent(event);
}

}  // namespace roofwalk
