#pragma once

#include "model/document.h"
#include "widgets/common/bar_list.h"

namespace roofwalk {

// The span, split into compute, exposed communication, exposed transfers and idle. Parts that
// take no time are left out; there are none when the span is unknown.
std::vector<BarList::Row> spanParts(Document& document);

// Selects the first finding on idle time, else shows the gaps in the timeline.
void explainIdle(Document& document);

}  // namespace roofwalk
