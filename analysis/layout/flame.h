#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/layout/lanes.h"

namespace roofwalk {

// What the time under a node is made of.
struct FlameMix {
    // The category with the most of it, and that category's share.
    Category category = Category::Other;
    Kind kind = Kind::None;
    double share = 0;
    // Ideal time at data-sheet rates over measured time, for the part that has a cost. Nothing if
    // that part is less than half.
    std::optional<double> efficiency;
};

// A tree laid out so that each node is as wide as its time, and lies within its parent.
// Its lanes point into it, so it can be moved but not copied.
struct Flame {
    Tree tree;
    Table<NodeId, Nanos> start;
    Table<NodeId, Nanos> end;
    Table<NodeId, std::uint32_t> depth;
    Table<NodeId, FlameMix> mix;
    std::vector<Lane> lanes;  // by depth; their rows are nodes

    TimeRange range(NodeId node) const { return {start[node], end[node]}; }
};

Flame flameOf(const Breakdown& breakdown, const TreeOptions& options, const Job& job = {});

}  // namespace roofwalk
