#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/layout/lanes.h"
#include "analysis/layout/wrappers.h"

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

// What a flame graph needs to know of a tree's node. The first is the root.
struct FlameNode {
    NodeId parent = kNone<NodeId>;  // always a smaller id
    Nanos time{};                   // with that of its children
    FrameSort sort = FrameSort::Other;
};

// Which nodes are drawn, and how far down.
struct FlameRows {
    Table<NodeId, NodeId> barOf;             // itself, or the frame that is drawn for its chain
    Table<NodeId, std::uint32_t> standsFor;  // how many nodes that are not drawn
    Table<NodeId, std::uint32_t> depth;
    std::vector<Lane> lanes;  // by depth; their rows are nodes
};

// Each node is as wide as its time, and lies within its parent, widest first. The lanes point into
// it, so it can be moved but not copied.
struct FlameLayout {
    Table<NodeId, NodeId> parent;
    Table<NodeId, Nanos> start;
    Table<NodeId, Nanos> end;
    FlameRows unfolded;
    FlameRows folded;  // with one frame for each chain of wrappers

    TimeRange range(NodeId node) const { return {start[node], end[node]}; }
    // These nodes, and all that lie under or over them.
    Table<NodeId, bool> withDescendants(Table<NodeId, bool> nodes) const;
    Table<NodeId, bool> withAncestors(Table<NodeId, bool> nodes) const;
};

FlameLayout layOutFlame(const Table<NodeId, FlameNode>& nodes, bool isBottomUp = false,
                        const Job& job = {});

// The flame graph of a breakdown's time.
struct Flame {
    Tree tree;
    FlameLayout layout;
    Table<NodeId, FlameMix> mix;
};

Flame flameOf(const Breakdown& breakdown, const TreeOptions& options, const Job& job = {});

}  // namespace roofwalk
