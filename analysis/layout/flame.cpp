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

// Children follow their parents, so one pass in order of id places every node.
void placeFlameNodes(Flame& flame, const Breakdown& breakdown) {
    const Table<NodeId, TreeNode>& nodes = flame.tree.nodes;
    flame.start.resize(nodes.size());
    flame.end.resize(nodes.size());
    flame.depth.resize(nodes.size());
    for (const NodeId id : nodes.ids()) {
        Nanos at = flame.start[id];
        flame.end[id] = at + breakdown.weight(nodes[id]);
        for (const NodeId child : nodes[id].children) {
            flame.start[child] = at;
            flame.depth[child] = flame.depth[id] + 1;
            at += breakdown.weight(nodes[child]);
        }
    }
}

std::vector<Lane> flameLanes(const Flame& flame) {
    std::vector<Lane> lanes;
    std::vector<std::uint32_t> level{static_cast<std::uint32_t>(kRootNode)};
    while (!level.empty()) {
        std::vector<std::uint32_t> below;
        for (const std::uint32_t row : level) {
            for (const NodeId child : flame.tree.nodes[static_cast<NodeId>(row)].children) {
                below.push_back(static_cast<std::uint32_t>(child));
            }
        }
        lanes.emplace_back(TimeColumns{flame.start, flame.end}, std::move(level));
        level = std::move(below);
    }
    return lanes;
}

}  // namespace

Flame flameOf(const Breakdown& breakdown, const TreeOptions& options, const Job& job) {
    Flame flame{treeOf(breakdown, options, job)};
    placeFlameNodes(flame, breakdown);
    flame.mix = mixesOf(flame.tree, breakdown, job);
    flame.lanes = flameLanes(flame);
    return flame;
}

}  // namespace roofwalk
