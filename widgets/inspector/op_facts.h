#pragma once

#include "model/document.h"
#include "widgets/common/text_block.h"

// The inspector's sections of text. Each is empty when it has nothing to say.
namespace roofwalk {

RichText inputFacts(const OpGroup& group);
RichText costFacts(const Breakdown& breakdown, const GroupStats& stats);
RichText kernelFacts(TextBlock& block, Document& document, std::span<const PathId> paths);
RichText aboutGroup(const OpGroup& group);
// Empty without memory events.
RichText memoryFacts(TextBlock& block, Document& document, std::span<const PathId> paths);
RichText runFacts(const Breakdown& breakdown);

}  // namespace roofwalk
