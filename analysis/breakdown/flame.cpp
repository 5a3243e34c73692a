#include "analysis/breakdown/flame.h"

#include <map>

namespace roofwalk {
namespace {

FlameMix mixOfPaths(const Breakdown& breakdown, std::span<const PathId> paths) {
    const Profile& profile = *breakdown.profile;
    std::map<std::pair<Category, Kind>, Nanos> byCategory;
    Nanos total{};
    Nanos modelled{};
    double idealSeconds = 0;
    for (const PathId path : paths) {
        const GroupStats& stats = *breakdown.find(profile.paths[path].group);
        const OpGroup& group = breakdown.group(stats);
        const Nanos time = breakdown.weight(breakdown.paths[path]);
        byCategory[{group.category, group.kind}] += time;
        total += time;
        if (!stats.efficiency) continue;
        modelled += time;
        idealSeconds += stats.efficiency->ofPeak * toSeconds(time);
    }
    if (byCategory.empty()) return {};
    const auto most =
        std::ranges::max_element(byCategory, {}, [](const auto& entry) { return entry.second; });
    FlameMix mix{most->first.first, most->first.second, share(most->second, total)};
    if (share(modelled, total) >= 0.5) mix.efficiency = idealSeconds / toSeconds(modelled);
    return mix;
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
    const Table<NodeId, TreeNode>& nodes = flame.tree.nodes;
    for (const NodeId id : nodes.ids()) {
        job.checkStop();
        // Most frames of a deep stack hold just what their parent does.
        const NodeId parent = nodes[id].parent;
        const bool isAsParent = id != kRootNode && nodes[id].pathCount == nodes[parent].pathCount;
        flame.mix.add(isAsParent ? flame.mix[parent]
                                 : mixOfPaths(breakdown, flame.tree.pathsOf(id)));
    }
    flame.lanes = flameLanes(flame);
    return flame;
}

}  // namespace roofwalk
