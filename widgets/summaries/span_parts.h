#pragma once

#include "analysis/report/pages/run_figures.h"
#include "model/document.h"
#include "widgets/common/bar_list.h"

namespace roofwalk {

// "Compute", "Idle: host code".
std::string partLabel(const TimePart& part);
// What partsOfStep() are parts of: "step", or "span" for a run without steps.
std::string wholeNoun(const Breakdown& breakdown);

// partsOfStep(), with colours and clicks.
std::vector<BarList::Row> spanParts(Document& document);

// Selects the first finding on idle time of this cause, or of any, else shows the timeline.
void explainIdle(Document& document, std::optional<IdleCause> cause = {});

}  // namespace roofwalk
