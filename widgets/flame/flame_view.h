#pragma once

#include "widgets/canvas/flame_canvas.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/flame/flame_look.h"

namespace roofwalk {

enum class FlameShape : std::uint8_t { TopDown, BottomUp, Modules };

// Which code the time belongs to: stacks merged over the whole range, each as wide as its time.
class FlameView : public DocumentView {
public:
    explicit FlameView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;

    FlameCanvas::Subject subject();
    QLayout* makeControls();
    void addFlameActions();
    void rebuild();
    void setShape(FlameShape shape);
    void setFoldsFramework(bool folds);
    void setColors(FlameColors colors);

    void pick(std::optional<NodeId> node);
    RichText legend() const;
    RichText note() const;

    FlameLook m_look;  // with no flame until one is built
    FlameCanvas* m_canvas;
    EmptyState* m_empty;
    std::vector<QToolButton*> m_shapeButtons;
    TextBlock* m_footer = new TextBlock("flame footer", 10);

    FlameShape m_shape = FlameShape::TopDown;
    bool m_foldsFramework = true;
    // The flame on show, or on its way, is of this. Null when it needs building again.
    std::shared_ptr<const Breakdown> m_source;
    Selection m_followed;  // that the focus already answers to
    JobRunner m_building;
};

}  // namespace roofwalk
