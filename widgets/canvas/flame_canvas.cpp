#include "widgets/canvas/flame_canvas.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr int kFlameMargin = 10;

}  // namespace

FlameCanvas::FlameCanvas(const QString& name, Subject subject)
    : BarCanvas(name, kFlameMargin), m_subject(std::move(subject)) {}

void FlameCanvas::addControls(DocumentView& view, QBoxLayout* controls) {
    // `run` gets the outlined bar, else the root.
    const auto add = [&](const QString& text, const QKeySequence& keys,
                         const std::function<void(NodeId)>& run) {
        view.addCanvasAction(this, text, {keys}, [this, run] {
            if (m_flame) run(barOf(m_focused.value_or(kRootNode)));
        });
    };
    const auto moveTo = [this](NodeId node) {
        pick(node);
        reveal(node);
    };
    addMoveActions(view);
    add("Fit the selection", Qt::Key_F, [this](NodeId bar) {
        showRange(m_flame->range(bar));
        reveal(bar);
    });
    add("Select the frame above", Qt::SHIFT | Qt::Key_Up,
        [this, moveTo](NodeId bar) { moveTo(barAbove(bar)); });
    add("Select the widest frame below", Qt::SHIFT | Qt::Key_Down,
        [this, moveTo](NodeId bar) { moveTo(widestBarBelow(bar)); });
    add("Select the frame to the left", Qt::SHIFT | Qt::Key_Left,
        [this, moveTo](NodeId bar) { moveTo(barBeside(bar, -1)); });
    add("Select the frame to the right", Qt::SHIFT | Qt::Key_Right,
        [this, moveTo](NodeId bar) { moveTo(barBeside(bar, 1)); });

    view.addCanvasAction(this, "Fold wrappers", {Qt::Key_U}, [] {});
    QAction* folding = view.actions().back();
    folding->setCheckable(true);
    folding->setChecked(m_foldsWrappers);
    folding->setToolTip("Draw one frame for each chain of frames that only call the next (U)");
    connect(folding, &QAction::toggled, this, &FlameCanvas::setFoldsWrappers);
    QToolButton* fold = textButton(
        {}, [] {}, "toggle");
    fold->setDefaultAction(folding);
    controls->addWidget(fold);
    QToolButton* fit = iconButton(Glyph::Fit, "Fit", [this] { showAll(); });
    fit->setToolTip("Fit (0). A double click zooms to a frame.");
    controls->addWidget(fit);
}

void FlameCanvas::setFlame(std::shared_ptr<const FlameLayout> flame) {
    setLit(std::nullopt);
    m_focused.reset();
    m_flame = std::move(flame);
    layOut();
    if (m_flame) setBounds(m_flame->range(kRootNode));
    scrollTo(0);
}

void FlameCanvas::setLit(std::optional<Table<NodeId, bool>> lit) {
    m_lit = std::move(lit);
    m_litLanes.clear();
    redraw();
    if (!m_lit) return;
    for (const Lane& lane : rows().lanes) {
        m_litLanes.push_back(
            lane.filtered([this](std::uint32_t row) { return isLit(static_cast<NodeId>(row)); }));
    }
}

void FlameCanvas::setFocused(std::optional<NodeId> node) {
    m_focused = node;
    setAccessibleDescription(node ? labelOf(*node) : QString());
    update();
}

void FlameCanvas::reveal(NodeId node) {
    scrollIntoView(boxOf(node));
    const TimeRange range = m_flame->range(node);
    const TimeRange visible = viewport().visible();
    if (overlap(range, visible) == Nanos{}) {
        showRange({range.start, range.start + std::max(visible.duration(), range.duration())});
    }
}

// Every module has its `forward` folded into it, so to say so on each would be noise.
QString FlameCanvas::labelOf(NodeId node) const {
    return withWrapperCount(m_subject.label(node),
                            m_subject.isModule(node) ? 0 : rows().standsFor[node]);
}

std::optional<NodeId> FlameCanvas::nodeAt(QPointF point) const {
    if (!m_flame || point.y() < laneTop(0)) return std::nullopt;
    const auto depth = static_cast<std::size_t>((point.y() - laneTop(0)) / m_laneHeight);
    if (depth >= rows().lanes.size()) return std::nullopt;
    const auto row =
        rows().lanes[depth].rowAt(viewport().timeAt(point.x()), viewport().timeOfPixels(2));
    return row ? std::optional(static_cast<NodeId>(*row)) : std::nullopt;
}

QRectF FlameCanvas::boxOf(NodeId node) const {
    const NodeId bar = barOf(node);
    return barBox(m_flame->range(bar), laneTop(rows().depth[bar]), m_laneHeight - 1);
}

std::optional<BarCanvas::Hover> FlameCanvas::hoverAt(QPointF point) const {
    const std::optional<NodeId> node = nodeAt(point);
    if (!node) return std::nullopt;
    HoverCard card = m_subject.card(*node);
    if (const std::uint32_t count = rows().standsFor[*node]; count > 0)
        card.facts.emplaceBack("Folded in (U)", qt(counted(count, "wrapper")));
    return Hover{boxOf(*node), std::move(card)};
}

void FlameCanvas::paintBars(QPainter&, BarPainter& bars) {
    if (!m_flame) return;
    constexpr int kFoot = 2;
    const BarStyle foot{
        .color = [this](std::uint32_t row) { return m_subject.color(static_cast<NodeId>(row)); }};
    const BarStyle style{
        .color =
            [&](std::uint32_t row) {
                return mixed(theme().surface.rgb(), foot.color(row),
                             m_subject.opacity(static_cast<NodeId>(row)));
            },
        .label = [this](std::uint32_t row) { return labelOf(static_cast<NodeId>(row)); }};
    const std::vector<Lane>& lanes = rows().lanes;
    for (std::size_t depth = scrolled() / m_laneHeight;
         depth < lanes.size() && laneTop(depth) < height(); ++depth) {
        const Lane* lit = m_litLanes.empty() ? nullptr : &m_litLanes[depth];
        const int height = m_laneHeight - 1 - kFoot;
        bars.paintLane(laneTop(depth), height, style, lanes[depth], lit);
        bars.paintLane(laneTop(depth) + height, kFoot, foot, lanes[depth], lit);
    }
}

void FlameCanvas::paintOverlay(QPainter& painter) const {
    if (m_focused) paintOutline(painter, boxOf(*m_focused));
}

void FlameCanvas::click(QPointF point) {
    if (m_flame) pick(nodeAt(point));
}

void FlameCanvas::doubleClick(QPointF point) {
    if (m_flame) showRange(m_flame->range(nodeAt(point).value_or(kRootNode)));
}

void FlameCanvas::resizeEvent(QResizeEvent* event) {
    BarCanvas::resizeEvent(event);
    layOut();
}

void FlameCanvas::setFoldsWrappers(bool folds) {
    m_foldsWrappers = folds;
    setLit(std::exchange(m_lit, std::nullopt));
    layOut();
    if (m_focused) reveal(*m_focused);
}

void FlameCanvas::pick(std::optional<NodeId> node) {
    if (node == kRootNode) node.reset();
    setFocused(node);
    m_subject.picked(node);
}

NodeId FlameCanvas::barAbove(NodeId node) const {
    while (node != kRootNode) {
        node = m_flame->parent[node];
        if (barOf(node) == node) break;
    }
    return node;
}

// Widest come first, so it is the leftmost.
NodeId FlameCanvas::widestBarBelow(NodeId node) const {
    const std::size_t depth = rows().depth[node] + 1;
    if (depth == rows().lanes.size()) return node;
    for (const std::uint32_t row : rows().lanes[depth].rows()) {
        if (barAbove(static_cast<NodeId>(row)) == node) return static_cast<NodeId>(row);
    }
    return node;
}

NodeId FlameCanvas::barBeside(NodeId node, int step) const {
    const std::span<const std::uint32_t> lane = rows().lanes[rows().depth[node]].rows();
    const std::ptrdiff_t at = std::ranges::find(lane, indexOf(node)) - lane.begin() + step;
    return at >= 0 && at < std::ssize(lane) ? static_cast<NodeId>(lane[at]) : node;
}

void FlameCanvas::layOut() {
    setScrolling(0, m_flame ? static_cast<int>(rows().lanes.size()) * m_laneHeight : 0);
}

int FlameCanvas::laneTop(std::size_t depth) const {
    return static_cast<int>(depth) * m_laneHeight - scrolled();
}

}  // namespace roofwalk
