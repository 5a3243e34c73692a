#pragma once

#include "analysis/findings/finding.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rich_text.h"
#include "widgets/common/tick_box.h"

// What the overview and the list of findings share.
namespace roofwalk {

// "step 383 ms → 270 ms", or what stands in for that. It may be empty.
RichText gainBadge(const Breakdown& breakdown, const Finding& finding);
QColor gainColor(const Finding& finding);

// A box that puts the fix of a finding into the scenario.
class FixTick : public TickBox {
public:
    FixTick(Document& document, const QString& name);

    // It shows only for a finding with a prediction.
    void showFinding(const Finding& finding);

private:
    Scenario& m_scenario;
    Supposition m_fix;
};

EmptyReason whyNoFindings(Document& document);

}  // namespace roofwalk
