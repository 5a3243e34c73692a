#include "analysis/report/pages/tree_page.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/layers.h"

namespace roofwalk {
namespace {

class TreeTable {
public:
    TreeTable(const Breakdown& breakdown, const Tree& tree, std::optional<std::size_t> depth)
        : m_breakdown(breakdown), m_tree(tree), m_depth(depth) {}

    doc::Table build() {
        constexpr auto kNumber = doc::Column::Number;
        m_table.columns = {{"Name"},
                           {"Calls", kNumber},
                           {timeName(*m_breakdown.profile), kNumber},
                           {"Share", kNumber}};
        addChildren(kRootNode, 0);
        return std::move(m_table);
    }

private:
    static constexpr std::size_t kDeepest = 40;  // unless a depth is asked for, as are the next two
    static constexpr double kLeastOpened = 0.05;
    static constexpr double kLeastListed = 0.005;

    double partOfAll(const Tally& tally) const {
        return share(m_breakdown.weight(tally), m_breakdown.weight(m_breakdown.total));
    }

    bool opens(const TreeNode& node, std::size_t level) const {
        if (m_depth) return level + 1 < *m_depth;
        // Layers are there to be set side by side, and are mostly alike inside.
        const bool isLesserLayer = node.level == Level::Layer && node.row > 0 &&
                                   m_tree.nodes[node.parent].level == Level::Module;
        return level + 1 < kDeepest && node.level < Level::Op && !isLesserLayer &&
               partOfAll(node) >= kLeastOpened;
    }

    void addChildren(NodeId parent, std::size_t level) {
        Tally rest;
        std::int64_t unlisted = 0;
        for (const NodeId id : m_tree.nodes[parent].children) {
            const TreeNode& node = m_tree.nodes[id];
            if (!m_depth && level > 0 && partOfAll(node) < kLeastListed) {
                rest += node;
                ++unlisted;
                continue;
            }
            addRow(m_tree.label(id), level, node, countOf(node));
            if (opens(node, level)) addChildren(id, level + 1);
        }
        if (unlisted > 0) addRow(formatCount(unlisted) + " more", level, rest, rest.calls);
    }

    void addRow(std::string_view name, std::size_t level, const Tally& tally, std::int64_t count) {
        m_table.rows.push_back({std::string(2 * level, ' ') + elide(name, 56), formatCount(count),
                                formatTime(m_breakdown.weight(tally)),
                                formatPercent(m_breakdown.shareOf(tally))});
    }

    const Breakdown& m_breakdown;
    const Tree& m_tree;
    std::optional<std::size_t> m_depth;
    doc::Table m_table;
};

doc::Blocks slowestLayerNote(const Breakdown& breakdown) {
    const std::vector<RepeatedModule> modules = repeatedModules(breakdown);
    if (modules.empty()) return {};
    const RepeatedModule& layers = modules.front();
    return doc::paragraph(fmt::format("The slowest of {}: {}.",
                                      counted(std::ssize(layers.layers), "layer"),
                                      layerText(layers, layers.slowest)));
}

}  // namespace

doc::Blocks treePage(const Breakdown& breakdown, Grouping grouping,
                     std::optional<std::size_t> depth) {
    if (breakdown.groups.empty()) return doc::paragraph("No ops match.");
    const Tree tree = treeOf(breakdown, {grouping});
    return (grouping == Grouping::Layer ? slowestLayerNote(breakdown) : doc::Blocks()) +
           doc::table(TreeTable(breakdown, tree, depth).build());
}

}  // namespace roofwalk
