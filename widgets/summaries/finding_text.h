#pragma once

#include "analysis/findings/finding.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/rich_text.h"

// What the overview and the list of findings share.
namespace roofwalk {

RichText savingBadge(const Finding& finding);  // "saves 110–122 ms"; empty without a saving

EmptyReason whyNoFindings(Document& document);

}  // namespace roofwalk
