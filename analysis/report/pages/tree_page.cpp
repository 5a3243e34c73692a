#include "analysis/report/pages/tree_page.h"

#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/layers.h"
#include "analysis/report/exhibits.h"
#include "analysis/report/palette.h"

namespace roofwalk {
namespace {

std::vector<Prose> treeCells(const Breakdown& breakdown, Prose name, const Tally& tally,
                             std::int64_t count) {
    return {std::move(name), formatCount(count), formatTime(breakdown.weight(tally)),
            formatPercent(breakdown.shareOf(tally))};
}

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
        m_table.rows.push_back(
            treeCells(m_breakdown, std::string(2 * level, ' ') + elide(name, 56), tally, count));
    }

    const Breakdown& m_breakdown;
    const Tree& m_tree;
    std::optional<std::size_t> m_depth;
    doc::Table m_table;
};

class TreeOutline {
public:
    TreeOutline(const Breakdown& breakdown, const Tree& tree, std::size_t mostRows)
        : m_breakdown(breakdown), m_tree(tree), m_isListed(tree.nodes.size()) {
        // A parent is no shorter than its children and has a smaller id, so it comes before them.
        std::vector<NodeId> order;
        for (const NodeId id : tree.nodes.ids()) order.push_back(id);
        std::ranges::stable_sort(order, std::greater(),
                                 [&](NodeId id) { return breakdown.weight(tree.nodes[id]); });
        for (const NodeId id : firstOf(order, mostRows + 1)) m_isListed[id] = true;
    }

    std::vector<doc::Outline::Node> childrenOf(NodeId parent, std::size_t depth = 0) const {
        std::vector<doc::Outline::Node> rows;
        Tally rest;
        std::int64_t unlisted = 0, count = 0;
        for (const NodeId id : m_tree.nodes[parent].children) {
            const TreeNode& node = m_tree.nodes[id];
            if (depth < kDeepest && (m_isListed[id] || node.level == Level::Category)) {
                rows.push_back(rowOf(id, depth));
                continue;
            }
            rest += node;
            count += countOf(node);
            ++unlisted;
        }
        if (unlisted > 0) {
            const Prose name =
                rows.empty() ? prose("{} not listed", unlisted) : prose("and {} more", unlisted);
            rows.push_back({treeCells(m_breakdown, name, rest, count), m_breakdown.shareOf(rest)});
        }
        return rows;
    }

private:
    static constexpr std::size_t kDeepest = 24;
    static constexpr std::size_t kMostOpenAtFirst = 8;  // more would hide the other rows
    static constexpr std::size_t kLongestName = 120;    // characters

    doc::Outline::Node rowOf(NodeId id, std::size_t depth) const {
        const TreeNode& node = m_tree.nodes[id];
        const GroupId longest = m_breakdown.profile->paths[node.longestPath].group;
        const OpGroup& group = m_breakdown.profile->groups[longest];
        doc::Outline::Node row{
            .cells =
                treeCells(m_breakdown, elide(m_tree.label(id), kLongestName), node, countOf(node)),
            .share = m_breakdown.shareOf(node),
            .isOpen = depth == 0 && node.row == 0 && node.children.size() <= kMostOpenAtFirst,
            .children = childrenOf(id, depth + 1)};
        // A module holds work of many categories.
        if (node.level != Level::Module) row.color = categoryColor(group.category, group.kind);
        if (node.level == Level::Category)
            row.target = Link{Link::To::Category, indexOf(group.category)};
        return row;
    }

    const Breakdown& m_breakdown;
    const Tree& m_tree;
    Table<NodeId, bool> m_isListed;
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

doc::Blocks treeOutline(const Breakdown& breakdown, Grouping grouping, std::size_t mostRows) {
    const Tree tree = treeOf(breakdown, {.grouping = grouping, .namesKernelsOnce = true});
    return doc::exhibit(doc::Outline{{"Name", "Calls", timeName(*breakdown.profile), "Share"},
                                     TreeOutline(breakdown, tree, mostRows).childrenOf(kRootNode)});
}

}  // namespace roofwalk
