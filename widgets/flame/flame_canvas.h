#pragma once

#include "analysis/layout/flame.h"
#include "model/snapshot.h"
#include "widgets/canvas/bar_canvas.h"

namespace roofwalk {

enum class FlameColors : std::uint8_t { Category, Efficiency };

// From far below the roof, through half of it, to the roof. Nothing is grey.
QRgb efficiencyColor(std::optional<double> efficiency);

// A flame graph, with the root at the top.
class FlameCanvas : public BarCanvas {
public:
    explicit FlameCanvas(std::function<void(std::optional<NodeId>)> onPick);

    const Flame* flame() const { return m_flame.get(); }
    // `whole` is the breakdown that it is of. Both may be null.
    void setFlame(std::shared_ptr<const Flame> flame, std::shared_ptr<const Breakdown> whole);
    FlameColors colors() const { return m_colors; }
    void setColors(FlameColors colors);
    // The nodes that do not fade; with nothing, none fades.
    void setLit(const std::optional<Table<NodeId, bool>>& lit);
    bool isLit(NodeId node) const;
    std::optional<NodeId> focused() const { return m_focused; }
    void setFocused(std::optional<NodeId> node);

    void zoomTo(NodeId node);
    // Scrolls, and pans if the node is out of sight.
    void reveal(NodeId node);

    QString labelOf(NodeId node) const;
    std::optional<NodeId> nodeAt(QPointF point) const;
    QRectF boxOf(NodeId node) const;
    std::optional<Hover> hoverAt(QPointF point) const override;

private:
    void paintBars(QPainter& painter, BarPainter& bars) override;
    void paintOverlay(QPainter& painter) const override;
    void click(QPointF point) override;
    void doubleClick(QPointF point) override;
    void resizeEvent(QResizeEvent* event) override;

    void layOut();
    int laneTop(std::size_t depth) const;
    QRgb colorOfNode(NodeId node) const;

    std::function<void(std::optional<NodeId>)> m_onPick;
    std::shared_ptr<const Flame> m_flame;
    std::shared_ptr<const Breakdown> m_whole;
    std::vector<Lane> m_litLanes;  // empty when nothing fades
    std::optional<NodeId> m_focused;
    FlameColors m_colors = FlameColors::Category;
    const int m_laneHeight = em(1.35);
};

}  // namespace roofwalk
