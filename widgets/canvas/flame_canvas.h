#pragma once

#include "analysis/layout/flame.h"
#include "widgets/canvas/bar_canvas.h"

namespace roofwalk {

// A flame graph, with the root at the top. Its view says what the nodes are.
class FlameCanvas : public BarCanvas {
public:
    // They are asked only about nodes of the layout on show.
    struct Subject {
        std::function<QString(NodeId)> label;
        std::function<QRgb(NodeId)> color;  // as in the legend
        // How strongly it fills the frame. A line along the frame's foot has it in full.
        std::function<double(NodeId)> opacity;
        std::function<HoverCard(NodeId)> card;
        std::function<bool(NodeId)> isModule;
        std::function<void(std::optional<NodeId>)> picked;  // nothing for the root too
    };
    FlameCanvas(const QString& name, Subject subject);

    // Gives `view` this canvas's keys, and `controls` its buttons.
    void addControls(DocumentView& view, QBoxLayout* controls);

    const FlameLayout* flame() const { return m_flame.get(); }
    void setFlame(std::shared_ptr<const FlameLayout> flame);  // may be null
    // The nodes that do not fade; with nothing, none fades.
    void setLit(std::optional<Table<NodeId, bool>> lit);
    bool isLit(NodeId node) const { return !m_lit || (*m_lit)[node]; }
    std::optional<NodeId> focused() const { return m_focused; }
    void setFocused(std::optional<NodeId> node);

    // The node itself, or the frame that is drawn for it while wrappers are folded.
    NodeId barOf(NodeId node) const { return rows().barOf[node]; }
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

    const FlameRows& rows() const { return m_foldsWrappers ? m_flame->folded : m_flame->unfolded; }
    void setFoldsWrappers(bool folds);
    void pick(std::optional<NodeId> node);
    NodeId barAbove(NodeId node) const;
    NodeId widestBarBelow(NodeId node) const;
    NodeId barBeside(NodeId node, int step) const;
    void layOut();
    int laneTop(std::size_t depth) const;

    Subject m_subject;
    std::shared_ptr<const FlameLayout> m_flame;
    std::optional<Table<NodeId, bool>> m_lit;
    std::vector<Lane> m_litLanes;  // empty when nothing fades
    std::optional<NodeId> m_focused;
    bool m_foldsWrappers = true;
    const int m_laneHeight = em(1.35);
};

}  // namespace roofwalk
