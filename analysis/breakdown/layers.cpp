#include "analysis/breakdown/layers.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/median.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/tree.h"

namespace roofwalk {
namespace {

struct InstanceTallies {
    std::map<std::string_view, Tally> byName;
    std::uint32_t countedPaths = 0;  // in the tree's order
};

std::map<std::string_view, InstanceTallies> instancesByClass(const Tree& tree) {
    std::vector<NodeId> outerFirst;
    for (const NodeId id : tree.nodes.ids()) {
        if (tree.nodes[id].level == Level::Layer) outerFirst.push_back(id);
    }
    std::ranges::stable_sort(outerFirst, {}, [&](NodeId id) { return tree.nodes[id].firstPath; });
    std::map<std::string_view, InstanceTallies> classes;
    for (const NodeId id : outerFirst) {
        const TreeNode& node = tree.nodes[id];
        InstanceTallies& instances = classes[moduleClass(tree.label(id))];
        if (node.firstPath < instances.countedPaths) continue;
        instances.countedPaths = node.firstPath + node.pathCount;
        instances.byName[tree.label(id)] += node;
    }
    return classes;
}

RepeatedModule repeatedModuleOf(const Breakdown& breakdown, std::string_view className,
                                const InstanceTallies& instances) {
    RepeatedModule module{std::string(className)};
    std::vector<Nanos> weights;
    for (const auto& [name, tally] : instances.byName) {
        module.layers.push_back({tally, std::string(name), breakdown.weight(tally)});
        module.weight += weights.emplace_back(breakdown.weight(tally));
    }
    // The names differ only in their numbers, and are in the order of the alphabet.
    std::ranges::stable_sort(module.layers, {},
                             [](const Layer& layer) { return layer.name.size(); });
    module.median = medianOf(std::move(weights));
    module.slowest =
        std::ranges::max_element(module.layers, {}, &Layer::weight) - module.layers.begin();
    return module;
}

}  // namespace

std::vector<RepeatedModule> repeatedModules(const Breakdown& breakdown, const Job& job) {
    if (lackFor(*breakdown.profile, Grouping::Layer)) return {};
    const Tree tree = treeOf(breakdown, {.grouping = Grouping::Layer, .framesOnly = true}, job);
    std::vector<RepeatedModule> modules;
    for (const auto& [name, instances] : instancesByClass(tree)) {
        if (instances.byName.size() > 1)
            modules.push_back(repeatedModuleOf(breakdown, name, instances));
    }
    std::ranges::stable_sort(modules, std::greater(), [](const RepeatedModule& module) {
        const bool isContainer =
            isOneOf(module.name, {"Sequential", "CheckpointWrapper", "FullyShardedDataParallel"});
        return std::tuple(!isContainer, module.weight);
    });
    return modules;
}

std::string layerText(const RepeatedModule& module, std::size_t row) {
    const Layer& layer = module.layers[row];
    std::string text = fmt::format("{} takes {}", layer.name, formatTime(layer.weight));
    if (layer.weight == module.median) {
        text += ", the median";
    } else if (module.median > Nanos{}) {
        text += fmt::format(
            ", {} {} the median",
            formatPercent(share(std::chrono::abs(layer.weight - module.median), module.median)),
            layer.weight > module.median ? "over" : "under");
    }
    // A recording that starts or ends within a pass holds more runs of some layers.
    std::vector<std::int64_t> calls;
    for (const Layer& other : module.layers) calls.push_back(other.calls);
    if (const std::int64_t usual = medianOf(std::move(calls)); usual != layer.calls)
        text += fmt::format(", in {} against {}", counted(layer.calls, "call"), formatCount(usual));
    return text;
}

}  // namespace roofwalk
