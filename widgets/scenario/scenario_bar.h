#pragma once

#include "widgets/common/document_view.h"
#include "widgets/common/text_block.h"
#include "widgets/scenario/scenario_chips.h"

namespace roofwalk {

class StepGauge;

// What is supposed, and the step with all of it. It shows only while something is.
class ScenarioBar : public DocumentView {
public:
    explicit ScenarioBar(Document& document);

private:
    void showScenario() override;

    TextBlock* m_sentence = new TextBlock("Predicted step", 0);
    StepGauge* m_gauge;
    ScenarioChips* m_chips;
    ElidedLabel* m_notes = new ElidedLabel(&Theme::muted);
    QToolButton* m_showOnTimeline;
};

}  // namespace roofwalk
