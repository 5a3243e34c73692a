#include "analysis/layout/flame.h"

#include <map>

namespace roofwalk {
namespace {

// The sums from which a FlameMix follows.
struct MixSums {
    std::map<std::pair<Category, Kind>, Nanos> byCategory;
    Nanos modelled{};
    double idealSeconds = 0;

    void addPath(const Breakdown& breakdown, PathId path) {
        const GroupStats& stats = *breakdown.find(breakdown.profile->paths[path].group);
        const OpGroup& group = breakdown.group(stats);
        const Nanos time = breakdown.weight(breakdown.paths[path]);
        byCategory[{group.category, group.kind}] += time;
        if (!stats.efficiency) return;
        modelled += time;
        idealSeconds += stats.efficiency->ofPeak * toSeconds(time);
    }

    void add(const MixSums& other) {
        for (const auto& [category, time] : other.byCategory) byCategory[category] += time;
        modelled += other.modelled;
        idealSeconds += other.idealSeconds;
    }

    FlameMix mixOf(Nanos total) const {
        if (byCategory.empty()) return {};
        const auto most = std::ranges::max_element(byCategory, {},
                                                   [](const auto& entry) { return entry.second; });
        FlameMix mix{most->first.first, most->first.second, share(most->second, total)};
        if (share(modelled, total) >= 0.5) mix.efficiency = idealSeconds / toSeconds(modelled);
        return mix;
    }
};

// Children follow their parents, so one pass backwards sums the tree.
Table<NodeId, FlameMix> mixesOf(const Tree& tree, const Breakdown& breakdown, const Job& job) {
    Table<NodeId, MixSums> sums(tree.nodes.size());
    for (const PathId path : tree.paths) sums[tree.leafOf[path]].addPath(breakdown, path);
    Table<NodeId, FlameMix> mixes(tree.nodes.size());
    for (std::size_t row = tree.nodes.size(); row-- > 0;) {
        job.checkStop();
        const auto id = static_cast<NodeId>(row);
        const MixSums whole = std::move(sums[id]);
        mixes[id] = whole.mixOf(breakdown.weight(tree.nodes[id]));
        if (id != kRootNode) sums[tree.nodes[id].parent].add(whole);
    }
    return mixes;
}

Table<NodeId, FlameNode> flameNodesOf(const Tree& tree, const Breakdown& breakdown) {
    Memo<1, FrameSort> sorts;
    Table<NodeId, FlameNode> nodes;
    for (const TreeNode& node : tree.nodes) {
        FrameSort sort = node.level == Level::Module ? FrameSort::Module : FrameSort::Other;
        if (node.level == Level::Frame) {
            sort = sorts.get([&] { return sortOfFrame(breakdown.profile->text(node.frame)); },
                             node.frame);
        }
        nodes.add({node.parent, breakdown.weight(node), sort});
    }
    return nodes;
}

void placeFlameNodes(FlameLayout& layout, const Table<NodeId, FlameNode>& nodes) {
    std::vector<NodeId> widestFirst;
    for (const NodeId id : nodes.ids()) widestFirst.push_back(id);
    // No node is wider than its parent, so this order too has parents before their children.
    std::ranges::stable_sort(widestFirst, std::greater(),
                             [&](NodeId id) { return nodes[id].time; });
    layout.start.resize(nodes.size());
    layout.end.resize(nodes.size());
    Table<NodeId, Nanos> nextFree(nodes.size());
    for (const NodeId id : widestFirst) {
        if (id != kRootNode) {
            layout.start[id] = nextFree[id] = nextFree[nodes[id].parent];
            nextFree[nodes[id].parent] += nodes[id].time;
        }
        layout.end[id] = layout.start[id] + nodes[id].time;
    }
}

Table<NodeId, NodeId> barsOfChains(const Table<NodeId, FlameNode>& nodes, bool isBottomUp) {
    Table<NodeId, bool> hasChildren(nodes.size());
    for (const FlameNode& node : std::span(nodes).subspan(1)) hasChildren[node.parent] = true;
    std::vector<WrapperChain> chains;
    Table<NodeId, std::size_t> chainOf;
    for (const NodeId id : nodes.ids()) {
        const FlameNode& node = nodes[id];
        const WrapperChain::Frame frame{static_cast<std::uint32_t>(id), node.sort, node.time};
        if (id != kRootNode && hasChildren[id] && chains[chainOf[node.parent]].take(frame)) {
            chainOf.add(chainOf[node.parent]);
        } else {
            chainOf.add(chains.size());
            chains.emplace_back(frame, isBottomUp);
        }
    }
    Table<NodeId, NodeId> bars;
    for (const std::size_t chain : chainOf) bars.add(static_cast<NodeId>(chains[chain].shown()));
    return bars;
}

FlameRows flameRowsOf(const FlameLayout& layout, Table<NodeId, NodeId> barOf) {
    FlameRows rows{std::move(barOf)};
    rows.standsFor.resize(layout.parent.size());
    std::vector<std::vector<std::uint32_t>> levels;
    for (const NodeId id : layout.parent.ids()) {
        const NodeId parent = layout.parent[id];
        rows.depth.add(
            id == kRootNode ? 0 : rows.depth[parent] + (rows.barOf[parent] == parent ? 1 : 0));
        if (rows.barOf[id] != id) {
            ++rows.standsFor[rows.barOf[id]];
            continue;
        }
        if (rows.depth[id] == levels.size()) levels.emplace_back();
        levels[rows.depth[id]].push_back(static_cast<std::uint32_t>(id));
    }
    const TimeColumns times{layout.start, layout.end};
    for (std::vector<std::uint32_t>& level : levels) {
        std::ranges::stable_sort(level, {}, [&](std::uint32_t row) {
            return std::pair(times.start[row], times.end[row]);
        });
        rows.lanes.emplace_back(times, std::move(level));
    }
    return rows;
}

}  // namespace

Table<NodeId, bool> FlameLayout::withDescendants(Table<NodeId, bool> nodes) const {
    for (const NodeId id : parent.ids()) {
        if (id != kRootNode && nodes[parent[id]]) nodes[id] = true;
    }
    return nodes;
}

Table<NodeId, bool> FlameLayout::withAncestors(Table<NodeId, bool> nodes) const {
    for (std::size_t row = parent.size() - 1; row > 0; --row) {
        const auto id = static_cast<NodeId>(row);
        if (nodes[id]) nodes[parent[id]] = true;
    }
    return nodes;
}

FlameLayout layOutFlame(const Table<NodeId, FlameNode>& nodes, bool isBottomUp, const Job& job) {
    FlameLayout layout;
    Table<NodeId, NodeId> themselves;
    for (const NodeId id : nodes.ids()) {
        layout.parent.add(nodes[id].parent);
        themselves.add(id);
    }
    placeFlameNodes(layout, nodes);
    job.checkStop();
    layout.unfolded = flameRowsOf(layout, std::move(themselves));
    job.checkStop();
    layout.folded = flameRowsOf(layout, barsOfChains(nodes, isBottomUp));
    return layout;
}

Flame flameOf(const Breakdown& breakdown, const TreeOptions& options, const Job& job) {
    TreeOptions stacked = options;
    stacked.namesKernelsOnce = true;
    Flame flame{treeOf(breakdown, stacked, job)};
    flame.layout = layOutFlame(flameNodesOf(flame.tree, breakdown), options.bottomUp, job);
    flame.mix = mixesOf(flame.tree, breakdown, job);
    return flame;
}

}  // namespace roofwalk
