#include "model/tree_model.h"

#include "analysis/base/format.h"
#include "analysis/report/palette.h"
#include "model/qt_text.h"
#include "model/wording.h"

namespace roofwalk {
namespace {

constexpr std::array<ColumnHeader, 6> kTreeColumns{{
    {"Name", "Each row holds all the rows beneath it.", {"name", 15, 1, 0}},
    {"Calls", "Calls of ops; for a kernel, its launches.", {"calls", 4.2, 0, 3}, true},
    {"Time",
     "The sum of the durations of the GPU events beneath. On a trace with no GPU work, the ops' "
     "own CPU time.",
     {"time", 4.7, 0, 1},
     true},
    {"Share", "Its time over all the time in range.", {"share", 5.6, 0, 1}, true},
    kAllocatedColumn,
    kAtPeakColumn,
}};

}  // namespace

void TreeModel::setSnapshot(Snapshot snapshot) {
    beginResetModel();
    m_snapshot = std::move(snapshot);
    m_marked.assign(m_snapshot.tree ? m_snapshot.tree->nodes.size() : 0, false);
    endResetModel();
}

void TreeModel::mark(std::span<const PathId> paths) {
    Table<NodeId, bool> marked = nodesOnPaths(*m_snapshot.tree, paths);
    if (marked == m_marked) return;
    m_marked = std::move(marked);
    if (rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(0, ShareColumn), {MarkedRole});
}

NodeId TreeModel::nodeAt(const QModelIndex& index) {
    return index.isValid() ? static_cast<NodeId>(index.internalId()) : kRootNode;
}

QModelIndex TreeModel::indexOfNode(NodeId node) const {
    if (node == kRootNode || node == kNone<NodeId>) return {};
    return createIndex(static_cast<int>(m_snapshot.tree->nodes[node].row), 0, indexOf(node));
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent)) return {};
    return createIndex(row, column, indexOf(m_snapshot.tree->nodes[nodeAt(parent)].children[row]));
}

QModelIndex TreeModel::parent(const QModelIndex& index) const {
    if (!index.isValid()) return {};
    return indexOfNode(m_snapshot.tree->nodes[nodeAt(index)].parent);
}

int TreeModel::rowCount(const QModelIndex& parent) const {
    if (!m_snapshot.tree || parent.column() > 0) return 0;
    return static_cast<int>(m_snapshot.tree->nodes[nodeAt(parent)].children.size());
}

int TreeModel::columnCount(const QModelIndex&) const {
    return static_cast<int>(kTreeColumns.size());
}

QVariant TreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const NodeId id = nodeAt(index);
    const TreeNode& node = m_snapshot.tree->nodes[id];
    const Profile& profile = *m_snapshot.breakdown->profile;
    const OpGroup& longest = profile.groups[profile.paths[node.longestPath].group];
    const QVariant color = categoryColor(longest.category, longest.kind);
    const bool isName = index.column() == NameColumn;
    // Below a category row, every row is of that category.
    const bool hasSwatch =
        node.level == Level::Category ||
        (node.level == Level::Op && m_snapshot.tree->nodes[node.parent].level != Level::Category);
    const bool mixesCategories = node.level != Level::Category && node.level < Level::Op;
    switch (role) {
    case Qt::DisplayRole: return qt(text(id, index.column()));
    case Qt::ToolTipRole: return plainToolTip(qt(withNote(tip(id), note(id))));
    case NoteRole: return isName && !note(id).empty();
    case Qt::TextAlignmentRole: return kTreeColumns[index.column()].alignment();
    case SwatchRole: return isName && hasSwatch ? color : QVariant();
    case BarRole:
        return index.column() == ShareColumn ? m_snapshot.breakdown->shareOf(node) : QVariant();
    case BarColorRole: return mixesCategories ? QVariant() : color;
    case QuietRole: return isName && node.level == Level::Shape;
    case MarkedRole: return isName && m_marked[id];
    default: return {};
    }
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    ColumnHeader header = kTreeColumns[section];
    if (section == AtPeakColumn &&
        !(m_snapshot.breakdown && m_snapshot.breakdown->supports(Capability::Memory)))
        header.fit.rank = ColumnFit::kOnRequest;
    return header.data(role);
}

std::string TreeModel::text(NodeId id, int column) const {
    const TreeNode& node = m_snapshot.tree->nodes[id];
    switch (column) {
    case CountColumn: return formatCount(countOf(node));
    case TimeColumn: return formatTime(m_snapshot.breakdown->weight(node));
    case ShareColumn: return formatPercent(m_snapshot.breakdown->shareOf(node));
    case AllocatedColumn:
    case AtPeakColumn: {
        const auto memory = m_snapshot.breakdown->memory.sumOf(m_snapshot.tree->pathsOf(id));
        return memory ? formatMemory(column == AtPeakColumn ? memory->atPeak : memory->allocated)
                      : "–";
    }
    default: break;
    }
    const std::string label(m_snapshot.tree->label(id));
    const bool holdsLayers = !node.children.empty() && node.level == Level::Module &&
                             m_snapshot.tree->nodes[node.children.front()].level == Level::Layer;
    return holdsLayers ? label + " × " + formatCount(std::ssize(node.children)) : label;
}

// An op's row stands for its shapes too, as it is often closed.
std::string TreeModel::note(NodeId id) const {
    const Level level = m_snapshot.tree->nodes[id].level;
    if (level != Level::Op && level != Level::Shape) return {};
    const Profile& profile = *m_snapshot.breakdown->profile;
    std::vector<const PlacedNote*> notes;
    for (const PlacedNote& placed : m_snapshot.notes->all) {
        const auto isOfGroup = [&](PathId path) {
            return profile.paths[path].group == placed.group;
        };
        if (placed.group && std::ranges::any_of(m_snapshot.tree->pathsOf(id), isOfGroup))
            notes.push_back(&placed);
    }
    return textOfNotes(notes);
}

std::string TreeModel::tip(NodeId id) const {
    const TreeNode& node = m_snapshot.tree->nodes[id];
    const Profile& profile = *m_snapshot.breakdown->profile;
    std::string name = text(id, NameColumn);
    if (node.level == Level::Kernel)
        name = profile.nameOf(profile.paths[node.longestPath].kernel).full;
    if (node.level == Level::Frame) name = profile.text(node.frame);
    return text(id, TimeColumn) + ", " + text(id, ShareColumn) + " of " + timeName(profile) + "\n" +
           name;
}

}  // namespace roofwalk
