#pragma once

#include "widgets/common/empty_state.h"
#include "widgets/common/rich_text.h"

// The parts of a finding as rich text, for its card, the overview and the inspector.
namespace roofwalk {

Html findingFigures(const Breakdown& breakdown, const Finding& finding);  // share and saving
Html findingEvidence(const Finding& finding);
Html findingSites(const Finding& finding);

EmptyReason whyNoFindings(Document& document);

}  // namespace roofwalk
