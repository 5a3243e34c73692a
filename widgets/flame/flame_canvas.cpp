#include "widgets/flame/flame_canvas.h"

#include "analysis/base/format.h"
#include "analysis/report/palette.h"
#include "model/qt_text.h"
#include "model/wording.h"

namespace roofwalk {
namespace {

constexpr int kFlameMargin = 10;

QString levelName(Level level) {
    switch (level) {
    case Level::Module: return "Module";
    case Level::Frame: return "Python frame";
    case Level::Annotation: return "Annotation";
    case Level::Op: return "Op";
    case Level::Shape: return "Inputs";
    case Level::Kernel: return "Kernel";
    default: return {};
    }
}

// Outer frames that hold nearly all the time say little, and there can be dozens. Skips as many of
// them as it takes to show the end of the widest branch.
int firstLaneToShow(const Flame& flame, int lanesInSight) {
    constexpr double kNearlyAll = 0.8;
    int trunk = 0;
    int depth = 0;
    for (NodeId node = kRootNode; !flame.tree.nodes[node].children.empty(); ++depth) {
        node = flame.tree.nodes[node].children.front();
        // Bottom up, the ops come first, and they must stay in sight.
        if (depth == 0 && flame.tree.nodes[node].level == Level::Op) return 0;
        if (share(flame.end[node], flame.end[kRootNode]) >= kNearlyAll) ++trunk;
    }
    return std::clamp(depth + 2 - lanesInSight, 0, trunk);
}

}  // namespace

// Orange to blue, which colour-blind readers can tell apart.
QRgb efficiencyColor(std::optional<double> efficiency) {
    constexpr std::array<QRgb, 5> kQuarters{0xC93F1C, 0xF0954D, 0xF3DC8C, 0x8CC3E6, 0x2A78C8};
    if (!efficiency) return mixed(theme().surface.rgb(), theme().faint.rgb(), 0.45);
    const double along = 4 * std::clamp(*efficiency, 0.0, 1.0);
    const int below = std::min(static_cast<int>(along), 3);
    return mixed(kQuarters[below], kQuarters[below + 1], along - below);
}

FlameCanvas::FlameCanvas(std::function<void(std::optional<NodeId>)> onPick)
    : BarCanvas("flame graph", kFlameMargin), m_onPick(std::move(onPick)) {}

void FlameCanvas::setFlame(std::shared_ptr<const Flame> flame,
                           std::shared_ptr<const Breakdown> whole) {
    m_litLanes.clear();
    m_focused.reset();
    m_flame = std::move(flame);
    m_whole = std::move(whole);
    layOut();
    if (!m_flame) return;
    setBounds(m_flame->range(kRootNode));
    scrollTo(firstLaneToShow(*m_flame, height() / m_laneHeight) * m_laneHeight);
}

void FlameCanvas::setColors(FlameColors colors) {
    m_colors = colors;
    redraw();
}

void FlameCanvas::setLit(const std::optional<Table<NodeId, bool>>& lit) {
    m_litLanes.clear();
    redraw();
    if (!lit) return;
    for (const Lane& lane : m_flame->lanes) {
        m_litLanes.push_back(
            lane.filtered([&](std::uint32_t row) { return (*lit)[static_cast<NodeId>(row)]; }));
    }
}

bool FlameCanvas::isLit(NodeId node) const {
    return m_litLanes.empty() ||
           std::ranges::count(m_litLanes[m_flame->depth[node]].rows(), indexOf(node)) > 0;
}

void FlameCanvas::setFocused(std::optional<NodeId> node) {
    m_focused = node;
    setAccessibleDescription(node ? labelOf(*node) : QString());
    update();
}

void FlameCanvas::zoomTo(NodeId node) {
    showRange(m_flame->range(node));
    scrollIntoView(boxOf(node));
}

void FlameCanvas::reveal(NodeId node) {
    scrollIntoView(boxOf(node));
    const TimeRange range = m_flame->range(node);
    const TimeRange visible = viewport().visible();
    if (overlap(range, visible) == Nanos{}) {
        showRange({range.start, range.start + std::max(visible.duration(), range.duration())});
    }
}

QString FlameCanvas::labelOf(NodeId node) const {
    const TreeNode& entry = m_flame->tree.nodes[node];
    const Profile& profile = *m_whole->profile;
    if (node == kRootNode) {
        return qt("All " + timeName(profile) + ", " + formatTime(m_whole->weight(entry)));
    }
    return entry.level == Level::Frame ? frameLabel(profile.text(entry.frame))
                                       : qt(m_flame->tree.label(node));
}

std::optional<NodeId> FlameCanvas::nodeAt(QPointF point) const {
    if (!m_flame || point.y() < laneTop(0)) return std::nullopt;
    const auto depth = static_cast<std::size_t>((point.y() - laneTop(0)) / m_laneHeight);
    if (depth >= m_flame->lanes.size()) return std::nullopt;
    const auto row =
        m_flame->lanes[depth].rowAt(viewport().timeAt(point.x()), viewport().timeOfPixels(2));
    return row ? std::optional(static_cast<NodeId>(*row)) : std::nullopt;
}

QRectF FlameCanvas::boxOf(NodeId node) const {
    return barBox(m_flame->range(node), laneTop(m_flame->depth[node]), m_laneHeight - 1);
}

std::optional<BarCanvas::Hover> FlameCanvas::hoverAt(QPointF point) const {
    const std::optional<NodeId> node = nodeAt(point);
    if (!node) return std::nullopt;
    const TreeNode& entry = m_flame->tree.nodes[*node];
    const FlameMix& mix = m_flame->mix[*node];
    const Nanos time = m_whole->weight(entry);
    HoverCard card{colorOfNode(*node), labelOf(*node), levelName(entry.level)};
    card.facts = {{qt(timeName(*m_whole->profile)), qt(formatTime(time))},
                  {"Share", qt(formatPercent(share(time, m_whole->weight(m_whole->total))))},
                  {qt(categoryLabel(mix.category, mix.kind)), qt(formatPercent(mix.share))}};
    if (!m_whole->profile->supports(Capability::GpuWork)) {
        card.facts.append({"Calls", qt(formatCount(entry.calls))});
    } else {
        card.facts.append({"GPU events", qt(formatCount(entry.events))});
        card.facts.append(
            {"Of roof", mix.efficiency ? qt(formatPercent(*mix.efficiency)) : "unknown"});
    }
    return Hover{boxOf(*node), std::move(card)};
}

void FlameCanvas::paintBars(QPainter&, BarPainter& bars) {
    if (!m_flame) return;
    const BarStyle style{
        .color = [this](std::uint32_t row) { return colorOfNode(static_cast<NodeId>(row)); },
        .label = [this](std::uint32_t row) { return labelOf(static_cast<NodeId>(row)); }};
    for (std::size_t depth = scrolled() / m_laneHeight;
         depth < m_flame->lanes.size() && laneTop(depth) < height(); ++depth) {
        bars.paintLane(laneTop(depth), m_laneHeight - 1, style, m_flame->lanes[depth],
                       m_litLanes.empty() ? nullptr : &m_litLanes[depth]);
    }
}

void FlameCanvas::paintOverlay(QPainter& painter) const {
    if (m_focused) paintOutline(painter, boxOf(*m_focused));
}

void FlameCanvas::click(QPointF point) {
    if (m_flame) m_onPick(nodeAt(point));
}

void FlameCanvas::doubleClick(QPointF point) {
    if (m_flame) showRange(m_flame->range(nodeAt(point).value_or(kRootNode)));
}

void FlameCanvas::resizeEvent(QResizeEvent* event) {
    BarCanvas::resizeEvent(event);
    layOut();
}

void FlameCanvas::layOut() {
    setScrolling(0, m_flame ? static_cast<int>(m_flame->lanes.size()) * m_laneHeight : 0);
}

int FlameCanvas::laneTop(std::size_t depth) const {
    return static_cast<int>(depth) * m_laneHeight - scrolled();
}

// Ops and kernels are in full colour, and the code above them is paler.
QRgb FlameCanvas::colorOfNode(NodeId node) const {
    constexpr QRgb kMixedTime = 0x8C9BB2;
    constexpr double kClearMajority = 0.7;
    const FlameMix& mix = m_flame->mix[node];
    const Level level = m_flame->tree.nodes[node].level;
    const bool isWork = level == Level::Op || level == Level::Shape || level == Level::Kernel;
    QRgb color = mix.share >= kClearMajority ? categoryColor(mix.category, mix.kind) : kMixedTime;
    if (m_colors == FlameColors::Efficiency) color = efficiencyColor(mix.efficiency);
    return mixed(theme().surface.rgb(), color, isWork ? 1 : level == Level::Module ? 0.6 : 0.36);
}

}  // namespace roofwalk
