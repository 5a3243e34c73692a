#pragma once

#include "analysis/compare/stacked_steps.h"
#include "widgets/canvas/excerpt_canvas.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// One step of the run before, above one of the run after, both from their starts.
class StepStack : public QWidget {
public:
    explicit StepStack(Document& document);

    ExcerptCanvas& canvas() { return *m_canvas; }
    void setComparison(std::shared_ptr<const Comparison> comparison);  // may be null
    // Lights the selected ops of the open run, and those that they are paired with in the other.
    void showSelection();

private:
    // Before and after, in that order.
    struct Side {
        std::vector<StepSpan> steps;
        std::size_t chosen = 0;
        QToolButton* button = nullptr;
    };

    const ComparedRun& runOf(std::size_t side) const;
    std::size_t openSide() const { return m_document.baseline().isSwapped() ? 0 : 1; }
    void fillStepMenu(QMenu* menu, std::size_t side);
    std::string whyNoSteps() const;
    void cutSteps();
    void pick(std::optional<ExcerptCanvas::Place> place);

    Document& m_document;
    ExcerptCanvas* m_canvas;
    TextBlock* m_words = new TextBlock("Steps in sight");
    std::shared_ptr<const Comparison> m_comparison;
    std::array<Side, 2> m_sides;
    JobRunner m_cutting;
};

}  // namespace roofwalk
