#pragma once

#include "model/document.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// What the selection means to the step, with links that suppose it fixed, faster or removed.
// `paths` are those selected. It is empty where there is nothing to say.
RichText whatIfFacts(TextBlock& block, Document& document, std::span<const PathId> paths);

}  // namespace roofwalk
