#pragma once

#include "model/document.h"
#include "widgets/common/bar_list.h"

namespace roofwalk {

// splitOfSpan(), with colours and clicks.
std::vector<BarList::Row> spanParts(Document& document);

// Selects the first finding on idle time, else shows the gaps in the timeline.
void explainIdle(Document& document);

}  // namespace roofwalk
