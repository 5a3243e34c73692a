#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/report/blocks.h"

namespace roofwalk {

// What `roofwalk tree` prints. With no `depth`, it opens the rows that hold much, down to their
// ops.
doc::Blocks treePage(const Breakdown& breakdown, Grouping grouping,
                     std::optional<std::size_t> depth);

}  // namespace roofwalk
