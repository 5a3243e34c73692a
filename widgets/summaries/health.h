#pragma once

#include "model/document.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// Fills `block` with the run's warnings, and what the trace does and does not record.
void showHealth(TextBlock& block, Document& document);

}  // namespace roofwalk
