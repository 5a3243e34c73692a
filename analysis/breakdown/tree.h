#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

// The levels of a tree. Each ends in the kernel, unless it starts there.
enum class Grouping : std::uint8_t {
    Category,    // category, op, shape, call site
    Module,      // nested modules, op, shape
    Layer,       // nested modules by instance, each repeated class over its own; op, shape
    Annotation,  // nested annotations, op, shape
    CallStack,   // frames, modules and annotations, op; backward work under its forward stack
    Kernel,      // kernel, op, shape, call site
    Library,     // library, op, shape, call site
    Phase,       // phase, category, op, shape, call site
};
inline constexpr std::array kGroupings{Grouping::Category,   Grouping::Module,    Grouping::Layer,
                                       Grouping::Annotation, Grouping::CallStack, Grouping::Kernel,
                                       Grouping::Library,    Grouping::Phase};
std::string_view groupingLabel(Grouping grouping);  // "Call stack"
std::string_view groupingKey(Grouping grouping);    // "stack", as --by takes it
// What the run lacks for this grouping to tell anything, and how to get it. Nothing if it does.
struct GroupingLack {
    std::string_view noun;  // "modules"
    std::string advice;
};
std::optional<GroupingLack> lackFor(const Profile& profile, Grouping grouping);

enum class Level : std::uint8_t {
    Root,
    Category,
    Library,
    Phase,
    Module,  // a class
    Layer,   // one instance
    Frame,
    Annotation,
    Op,
    Shape,  // one op group
    CallSite,
    Kernel,  // and under it one for each grid, if it has several and its op no shapes
};

enum class NodeId : std::uint32_t {};  // Tree::nodes
constexpr NodeId kRootNode{};

// Its tally is that of all the paths through it.
struct TreeNode : Tally {
    Level level = Level::Root;
    StringId label{};  // in Tree::labels
    StringId frame{};  // a frame's, module's or annotation's name as recorded; of the trace
    NodeId parent = kNone<NodeId>;  // always a smaller id
    std::uint32_t row = 0;          // among its parent's children
    std::vector<NodeId> children;   // longest first
    PathId longestPath = kNone<PathId>;
    std::uint32_t firstPath = 0;  // into Tree::paths
    std::uint32_t pathCount = 0;
};

// Calls of ops; for a kernel, its launches.
inline std::int64_t countOf(const TreeNode& node) {
    return node.level >= Level::Kernel ? node.events : node.calls;
}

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
    bool namesKernelsOnce = false;  // no op over a kernel that owns itself
    // The rest apply to Grouping::CallStack.
    bool foldFramework = true;  // leave out the frames of PyTorch and Python themselves
    bool bottomUp = false;      // the op first, then its callers outwards; no kernels
    bool framesOnly = false;    // no ops either: with `bottomUp`, or with Grouping::Layer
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
