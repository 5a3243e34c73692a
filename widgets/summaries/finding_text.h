#pragma once

#include "widgets/common/empty_state.h"
#include "widgets/common/rich_text.h"

// The parts of a finding as rich text, for its card, the overview and the inspector.
namespace roofwalk {

RichText findingFigures(const Breakdown& breakdown, const Finding& finding);  // share and saving
RichText findingEvidence(const Finding& finding);
RichText findingSites(const Finding& finding);

EmptyReason whyNoFindings(Document& document);

}  // namespace roofwalk
