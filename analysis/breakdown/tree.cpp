#include "analysis/breakdown/tree.h"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

// What a frame of the trace becomes in a tree.
struct FrameRung {
    Level level = Level::Frame;
    StringId label{};
    StringId frame{};
    bool isFramework = false;
};

// A module's class within an instance of another, or within none, whose name is then empty.
using ClassInModule = std::pair<StringId, std::string_view>;

std::set<ClassInModule> repeatedClasses(const Profile& profile) {
    const Stacks& stacks = profile.stacks;
    const auto isModule = [](const StackNode& node) { return node.kind == FrameKind::Module; };
    const Table<StackId, StackId> moduleOf = stacks.innermost(isModule);
    std::map<ClassInModule, StringId> firstInstances;
    std::set<ClassInModule> repeated;
    for (const StackId id : stacks.ids()) {
        const StackNode& node = stacks[id];
        if (!isModule(node)) continue;
        const StackId outer = node.parent == kNone<StackId> ? node.parent : moduleOf[node.parent];
        const ClassInModule place{outer == kNone<StackId> ? StringId{} : stacks[outer].name,
                                  moduleClass(profile.text(node.name))};
        if (firstInstances.try_emplace(place, node.name).first->second != node.name)
            repeated.insert(place);
    }
    return repeated;
}

// Without shapes, only its grid tells a kernel's large calls from its small ones. The groups
// of an op can share a kernel's node, so all are split if one is, or the grids would not add up.
std::set<std::pair<GroupId, KernelNameId>> kernelsOfSeveralGrids(const Profile& profile) {
    std::map<std::pair<GroupId, KernelNameId>, const LaunchShape*> firstShapes;
    std::set<std::pair<std::string_view, KernelNameId>> varying;  // by the op's name
    for (const Path& path : profile.paths) {
        if (path.kernel == kNone<KernelId> ||
            profile.groups[path.group].args.shapes == Shapes::Recorded)
            continue;
        const Kernel& kernel = profile.kernels[path.kernel];
        if (!kernel.launch) continue;
        const LaunchShape* first =
            firstShapes.try_emplace({path.group, kernel.name}, &*kernel.launch).first->second;
        if (first->grid != kernel.launch->grid || first->block != kernel.launch->block)
            varying.emplace(operationName(profile.groups[path.group]), kernel.name);
    }
    std::set<std::pair<GroupId, KernelNameId>> found;
    for (const auto& [use, shape] : firstShapes) {
        if (varying.contains({operationName(profile.groups[use.first]), use.second}))
            found.insert(use);
    }
    return found;
}

class TreeBuilder {
public:
    TreeBuilder(const Breakdown& breakdown, const TreeOptions& options)
        : m_breakdown(breakdown),
          m_profile(*breakdown.profile),
          m_options(options),
          m_splitByGrid(kernelsOfSeveralGrids(m_profile)) {
        m_tree.nodes.add({});
        m_tree.leafOf.assign(m_profile.paths.size(), kNone<NodeId>);
        if (options.grouping == Grouping::Layer) m_repeated = repeatedClasses(m_profile);
    }

    void add(PathId id) {
        const NodeId leaf = leafFor(id);
        TreeNode& node = m_tree.nodes[leaf];
        node += m_breakdown.paths[id];
        ++node.pathCount;
        keepLongest(node, id);
        m_tree.leafOf[id] = leaf;
    }

    // Parents have smaller ids, so plain loops do what recursion could not on a very deep stack.
    Tree finish(std::span<const PathId> paths) {
        for (std::size_t row = m_tree.nodes.size() - 1; row > 0; --row) {
            const TreeNode& node = m_tree.nodes[static_cast<NodeId>(row)];
            TreeNode& parent = m_tree.nodes[node.parent];
            parent += node;
            parent.pathCount += node.pathCount;
            keepLongest(parent, node.longestPath);
        }
        Table<NodeId, std::uint32_t> nextFree(m_tree.nodes.size());
        for (const NodeId id : m_tree.nodes.ids()) nextFree[id] = placeChildren(m_tree.nodes[id]);
        m_tree.paths.resize(paths.size());
        for (const PathId path : paths) m_tree.paths[nextFree[m_tree.leafOf[path]]++] = path;
        return std::move(m_tree);
    }

private:
    NodeId leafFor(PathId id) {
        const Path& path = m_profile.paths[id];
        switch (m_options.grouping) {
        case Grouping::Category: return opToKernel(category(kRootNode, path), id);
        case Grouping::Module:
        case Grouping::Layer:
            return m_options.framesOnly ? modules(path) : opInPlace(modules(path), path);
        case Grouping::Annotation: return opInPlace(annotations(path), path);
        case Grouping::CallStack:
            if (!m_options.bottomUp) {
                const NodeId caller = frames(path.siteStack());
                return kernel(skipsOp(path) ? caller : op(caller, path), path);
            }
            return callers(m_options.framesOnly ? kRootNode : op(kRootNode, path),
                           path.siteStack());
        case Grouping::Kernel: return site(shape(op(kernel(kRootNode, path), path), path), id);
        case Grouping::Library: return opToKernel(library(path), id);
        case Grouping::Phase:
            return opToKernel(
                category(named(kRootNode, Level::Phase, phaseLabel(path.phase)), path), id);
        }
        return kRootNode;
    }

    NodeId opToKernel(NodeId parent, PathId id) {
        const Path& path = m_profile.paths[id];
        return kernel(site(shape(op(parent, path), path), id), path);
    }

    // Under a module or an annotation, which says enough of where it was called.
    NodeId opInPlace(NodeId place, const Path& path) {
        return kernel(skipsOp(path) ? place : shape(op(place, path), path), path);
    }

    bool skipsOp(const Path& path) const {
        return m_options.namesKernelsOnce && path.kernel != kNone<KernelId> &&
               m_profile.groups[path.group].args.shapes != Shapes::Recorded &&
               operationName(m_profile.groups[path.group]) ==
                   m_profile.nameOf(path.kernel).shortName;
    }

    // Children with the same level and key are one node. `describe` labels a new one.
    template <typename Key, typename Describe>
    NodeId child(NodeId parent, Level level, Key key, Describe describe) {
        const auto make = [&] {
            TreeNode node;
            node.level = level;
            node.parent = parent;
            describe(node);
            const NodeId id = m_tree.nodes.add(std::move(node));
            m_tree.nodes[parent].children.push_back(id);
            return id;
        };
        return m_children.get(make, parent, level, key);
    }

    NodeId labelled(NodeId parent, Level level, StringId label, StringId frame = {}) {
        return child(parent, level, label, [&](TreeNode& node) {
            node.label = label;
            node.frame = frame;
        });
    }

    NodeId named(NodeId parent, Level level, std::string_view label) {
        return labelled(parent, level, m_tree.labels.intern(label));
    }

    NodeId category(NodeId parent, const Path& path) {
        const OpGroup& group = m_profile.groups[path.group];
        return named(parent, Level::Category, categoryLabel(group.category, group.kind));
    }

    NodeId library(const Path& path) {
        const bool hasKernel = path.kernel != kNone<KernelId>;
        return named(kRootNode, Level::Library,
                     hasKernel ? libraryOf(m_profile, path.kernel) : "No kernel");
    }

    NodeId op(NodeId parent, const Path& path) {
        return named(parent, Level::Op, operationName(m_profile.groups[path.group]));
    }

    // Left out for groups with no arguments, whose rows nothing would tell apart.
    NodeId shape(NodeId parent, const Path& path) {
        const StringId label = m_shapeLabels.get(
            [&] { return m_tree.labels.intern(argumentsText(m_profile.groups[path.group])); },
            path.group);
        if (label == StringId{}) return parent;
        return child(parent, Level::Shape, path.group, [&](TreeNode& node) { node.label = label; });
    }

    // A level that would say nothing, as on a trace without Python stacks, is left out.
    NodeId site(NodeId parent, PathId id) {
        const StringId label = m_siteLabels.get(
            [&] { return m_tree.labels.intern(callSiteText(m_profile.callSite(id))); },
            m_profile.paths[id].siteStack());
        return label == StringId{} ? parent : labelled(parent, Level::CallSite, label);
    }

    NodeId kernel(NodeId parent, const Path& path) {
        if (path.kernel == kNone<KernelId>) return parent;
        const Kernel& launched = m_profile.kernels[path.kernel];
        const NodeId ofName = child(parent, Level::Kernel, launched.name, [&](TreeNode& node) {
            node.label = m_tree.labels.intern(m_profile.nameOf(path.kernel).shortName);
        });
        if (!launched.launch || !m_splitByGrid.contains({path.group, launched.name})) return ofName;
        return named(ofName, Level::Kernel, geometryText(*launched.launch));
    }

    // Work from before the recording may well have been inside something.
    NodeId unplaced(const Path& path, Level level, std::string_view outside) {
        const bool isUnknown = m_profile.groups[path.group].owner == Owner::NoLaunch;
        return named(kRootNode, level, isUnknown ? "Launch not recorded" : outside);
    }

    NodeId modules(const Path& path) {
        const NodeId node = frames(path.siteStack());
        return node == kRootNode ? unplaced(path, Level::Module, "Outside any module") : node;
    }

    NodeId annotations(const Path& path) {
        return path.annotations == kNone<StackId>
                   ? unplaced(path, Level::Annotation, "Outside any annotation")
                   : frames(path.annotations);
    }

    // The node of a stack, outermost frame first. Each frame of the run is visited once.
    NodeId frames(StackId stack) {
        std::vector<StackId> unseen;
        for (; stack != kNone<StackId> && !m_nodeOfStack.contains(stack);
             stack = m_profile.stacks[stack].parent) {
            unseen.push_back(stack);
        }
        NodeId node = stack == kNone<StackId> ? kRootNode : m_nodeOfStack[stack];
        for (auto at = unseen.rbegin(); at != unseen.rend(); ++at) {
            node = m_nodeOfStack[*at] = withFrame(node, m_profile.stacks[*at]);
        }
        return node;
    }

    NodeId callers(NodeId callee, StackId stack) {
        const auto climb = [&] {
            NodeId node = callee;
            StackId at = innermostShown(stack);
            for (std::size_t count = 0; at != kNone<StackId> && count < m_options.mostCallers;
                 ++count) {
                node = withFrame(node, m_profile.stacks[at]);
                at = innermostShown(m_profile.stacks[at].parent);
            }
            return node;
        };
        return m_outermostCallers.get(climb, callee, stack);
    }

    // Each frame that this tree leaves out is passed once.
    StackId innermostShown(StackId stack) {
        std::vector<StackId> passed;
        while (stack != kNone<StackId> && !shows(knownRung(m_profile.stacks[stack]))) {
            if (const auto known = m_shownAbove.find(stack); known != m_shownAbove.end()) {
                stack = known->second;
            } else {
                passed.push_back(std::exchange(stack, m_profile.stacks[stack].parent));
            }
        }
        for (const StackId hidden : passed) m_shownAbove[hidden] = stack;
        return stack;
    }

    // `parent` itself when this tree leaves the frame out.
    NodeId withFrame(NodeId parent, const StackNode& frame) {
        const FrameRung rung = knownRung(frame);
        if (!shows(rung)) return parent;
        if (m_options.grouping != Grouping::Layer)
            return labelled(parent, rung.level, rung.label, rung.frame);
        if (m_repeated.contains({m_tree.nodes[parent].frame, m_tree.labels[rung.label]}))
            parent = labelled(parent, Level::Module, rung.label, rung.frame);
        const std::string_view instance = moduleInstance(m_profile.text(rung.frame));
        return labelled(parent, Level::Layer, m_tree.labels.intern(instance), rung.frame);
    }

    bool shows(const FrameRung& rung) const {
        if (m_options.grouping == Grouping::Module || m_options.grouping == Grouping::Layer)
            return rung.level == Level::Module;
        // The innermost op is the path's own, which has a level to itself.
        return rung.level != Level::Op && !(rung.isFramework && m_options.foldFramework);
    }

    FrameRung knownRung(const StackNode& frame) {
        return m_rungs.get([&] { return rungOf(frame); }, frame.name, frame.kind);
    }

    FrameRung rungOf(const StackNode& frame) {
        const std::string_view name = m_profile.text(frame.name);
        switch (frame.kind) {
        case FrameKind::Module:
            return {Level::Module, m_tree.labels.intern(moduleClass(name)), frame.name};
        case FrameKind::Annotation:
            // Steps would split every stack in as many parts.
            return {Level::Annotation, m_tree.labels.intern(name), frame.name,
                    name.starts_with("ProfilerStep#")};
        case FrameKind::Op: return {Level::Op};
        case FrameKind::Python: break;
        }
        return {Level::Frame, m_tree.labels.intern(frameText(name)), frame.name,
                isFrameworkFrame(name)};
    }

    void keepLongest(TreeNode& node, PathId path) const {
        if (node.longestPath == kNone<PathId> ||
            m_breakdown.weight(m_breakdown.paths[path]) >
                m_breakdown.weight(m_breakdown.paths[node.longestPath])) {
            node.longestPath = path;
        }
    }

    // Orders a node's children and gives each its stretch of Tree::paths. Returns where the paths
    // that end at the node itself go.
    std::uint32_t placeChildren(TreeNode& node) {
        std::ranges::sort(node.children, [&](NodeId a, NodeId b) {
            return std::pair(m_breakdown.weight(m_tree.nodes[b]), a) <
                   std::pair(m_breakdown.weight(m_tree.nodes[a]), b);
        });
        std::uint32_t at = node.firstPath;
        std::uint32_t row = 0;
        for (const NodeId id : node.children) {
            m_tree.nodes[id].row = row++;
            m_tree.nodes[id].firstPath = at;
            at += m_tree.nodes[id].pathCount;
        }
        return at;
    }

    const Breakdown& m_breakdown;
    const Profile& m_profile;
    TreeOptions m_options;
    std::set<std::pair<GroupId, KernelNameId>> m_splitByGrid;
    Tree m_tree;
    std::set<ClassInModule> m_repeated;
    Memo<3, NodeId> m_children;
    Memo<2, NodeId> m_outermostCallers;
    Memo<2, FrameRung> m_rungs;
    Memo<1, StringId> m_shapeLabels;
    Memo<1, StringId> m_siteLabels;
    std::unordered_map<StackId, NodeId> m_nodeOfStack;
    std::unordered_map<StackId, StackId> m_shownAbove;
};

bool holds(const TreeNode& outer, const TreeNode& inner) {
    return outer.firstPath <= inner.firstPath &&
           inner.firstPath + inner.pathCount <= outer.firstPath + outer.pathCount;
}

}  // namespace

std::string_view groupingLabel(Grouping grouping) {
    constexpr std::array<std::string_view, kGroupings.size()> kLabels{
        "Category", "Module", "Layer", "Annotation", "Call stack", "Kernel", "Library", "Phase"};
    return kLabels[indexOf(grouping)];
}

std::string_view groupingKey(Grouping grouping) {
    constexpr std::array<std::string_view, kGroupings.size()> kKeys{
        "category", "module", "layer", "annotation", "stack", "kernel", "library", "phase"};
    return kKeys[indexOf(grouping)];
}

std::optional<GroupingLack> lackFor(const Profile& profile, Grouping grouping) {
    if (grouping == Grouping::Layer && !profile.stacks.has(FrameKind::Module)) {
        return GroupingLack{"modules",
                            profile.howToGet(Capability::Stacks).plain() +
                                " Compiled code and graph replays run outside their modules."};
    }
    const auto isAnnotated = [](const Path& path) { return path.annotations != kNone<StackId>; };
    if (grouping != Grouping::Annotation || std::ranges::any_of(profile.paths, isAnnotated))
        return std::nullopt;
    return GroupingLack{"annotated work", profile.supports(Capability::Timestamps)
                                              ? prose("Record with {} around parts of the step.",
                                                      profile.trace.recorder.ranges)
                                                    .plain()
                                              : "Open the trace that it was made from."};
}

Tree treeOf(const Breakdown& breakdown, const TreeOptions& options, const Job& job) {
    std::vector<PathId> paths;
    for (const GroupStats& group : breakdown.groups) {
        paths.insert(paths.end(), group.paths.begin(), group.paths.end());
    }
    return treeOfPaths(breakdown, paths, options, job);
}

Tree treeOfPaths(const Breakdown& breakdown, std::span<const PathId> paths,
                 const TreeOptions& options, const Job& job) {
    TreeBuilder builder(breakdown, options);
    for (const PathId path : paths) {
        job.checkStop();
        builder.add(path);
    }
    return builder.finish(paths);
}

Table<NodeId, bool> nodesOnPaths(const Tree& tree, std::span<const PathId> paths) {
    Table<NodeId, bool> reached(tree.nodes.size());
    for (const PathId path : paths) {
        for (NodeId node = tree.leafOf[path]; node != kNone<NodeId> && !reached[node];
             node = tree.nodes[node].parent) {
            reached[node] = true;
        }
    }
    return reached;
}

NodeId commonNode(const Tree& tree, std::span<const PathId> paths) {
    // A node's paths lie together in Tree::paths, so it is the nearest whose stretch has them all.
    NodeId common = kNone<NodeId>;
    for (const PathId path : paths) {
        const NodeId leaf = tree.leafOf[path];
        if (leaf == kNone<NodeId>) continue;
        if (common == kNone<NodeId>) common = leaf;
        while (!holds(tree.nodes[common], tree.nodes[leaf])) common = tree.nodes[common].parent;
    }
    return common;
}

}  // namespace roofwalk
