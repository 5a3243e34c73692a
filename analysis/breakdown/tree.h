#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

// The levels of a tree. Each ends in the kernel, unless it starts there.
enum class Grouping : std::uint8_t {
    Category,   // category, op, shape, call site
    Module,     // nested modules, op, shape
    CallStack,  // frames, modules and annotations, op; backward work under its forward stack
    Kernel,     // kernel, op, shape, call site
    Library,    // library, op, shape, call site
    Phase,      // phase, category, op, shape, call site
};
inline constexpr std::array kGroupings{Grouping::Category, Grouping::Module,  Grouping::CallStack,
                                       Grouping::Kernel,   Grouping::Library, Grouping::Phase};
std::string_view groupingLabel(Grouping grouping);  // "Call stack"

enum class Level : std::uint8_t {
    Root,
    Category,
    Library,
    Phase,
    Module,
    Frame,
    Annotation,
    Op,
    Shape,  // one op group
    CallSite,
    Kernel,
};

enum class NodeId : std::uint32_t {};  // Tree::nodes
constexpr NodeId kRootNode{};

// Its tally is that of all the paths through it.
struct TreeNode : Tally {
    Level level = Level::Root;
    StringId label{};  // in Tree::labels
    StringId frame{};  // of a Level::Frame: its name as recorded, in the trace's strings
    NodeId parent = kNone<NodeId>;  // always a smaller id
    std::uint32_t row = 0;          // among its parent's children
    std::vector<NodeId> children;   // longest first
    PathId longestPath = kNone<PathId>;
    std::uint32_t firstPath = 0;  // into Tree::paths
    std::uint32_t pathCount = 0;
};

// Paths, grouped. Each path ends at one node, so every level adds up to the same total.
struct Tree {
    StringPool labels;
    Table<NodeId, TreeNode> nodes;
    std::vector<PathId> paths;     // depth first
    Table<PathId, NodeId> leafOf;  // kNone for a path that is not in the tree

    std::string_view label(NodeId node) const { return labels[nodes[node].label]; }
    std::span<const PathId> pathsOf(NodeId node) const {
        return std::span(paths).subspan(nodes[node].firstPath, nodes[node].pathCount);
    }
};

struct TreeOptions {
    Grouping grouping = Grouping::Category;
    // The rest apply to Grouping::CallStack.
    bool foldFramework = true;  // leave out the frames of PyTorch and Python themselves
    bool bottomUp = false;      // the op first, then its callers outwards; no kernels
    bool framesOnly = false;    // with `bottomUp`: no ops either, so that they share their callers
    // With `bottomUp`, stacks share no outer frames, so a deep one would cost its depth squared.
    std::size_t mostCallers = 400;
};

// Of all the paths in the breakdown, or of some.
Tree treeOf(const Breakdown& breakdown, const TreeOptions& options = {}, const Job& job = {});
Tree treeOfPaths(const Breakdown& breakdown, std::span<const PathId> paths,
                 const TreeOptions& options, const Job& job = {});

// For each node, whether any of these paths passes through it.
Table<NodeId, bool> nodesOnPaths(const Tree& tree, std::span<const PathId> paths);
// The deepest node that all these paths pass through; kNone if none of them is in the tree.
NodeId commonNode(const Tree& tree, std::span<const PathId> paths);

}  // namespace roofwalk
