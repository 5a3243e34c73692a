#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/report/blocks.h"

namespace roofwalk {

// What `roofwalk tree` prints. With no `depth`, it opens the rows that hold much, down to their
// ops.
doc::Blocks treePage(const Breakdown& breakdown, Grouping grouping,
                     std::optional<std::size_t> depth);

// The same for a browser, in which a row opens. It has about `mostRows` of the longest.
doc::Blocks treeOutline(const Breakdown& breakdown, Grouping grouping, std::size_t mostRows);

}  // namespace roofwalk
