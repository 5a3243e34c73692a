#include "model/holder_table_model.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/memory/memory_text.h"
#include "model/columns.h"
#include "model/qt_text.h"
#include "model/sort_rows.h"

namespace roofwalk {
namespace {

constexpr std::array<ColumnHeader, HolderTableModel::ColumnCount> kHolderColumns{{
    {"Allocated by",
     "The nearest op around the allocation that does more than allocate",
     {"op", 11, 2, 0}},
    {"Call site", "Backward work has that of its forward op", {"site", 13, 4, 2}},
    {"Phase", "In which the blocks were allocated", {"phase", 6, 0, 5}},
    {"Blocks", "Those that are alive", {"blocks", 4, 0, 3}, true},
    {"Largest", "Of those blocks", {"largest", 4.7, 0, 6}, true},
    {"Bytes",
     "As the allocator gave them, which can be more than the tensors need",
     {"bytes", 4.7, 0, 1},
     true},
    {"Share", "Of all that is allocated at this moment", {"share", 6, 0, 1}, true},
}};

std::int64_t holderSortKey(const Holder& holder, int column) {
    if (column == HolderTableModel::Blocks) return holder.blocks;
    return column == HolderTableModel::Largest ? holder.largest : holder.bytes;
}

}  // namespace

void HolderTableModel::setMoment(std::shared_ptr<const MemoryStack> stack, MemoryMoment moment) {
    beginResetModel();
    m_stack = std::move(stack);
    m_moment = std::move(moment);
    m_rows = m_moment.holders;
    if (m_moment.earlier > 0) m_rows.emplace_back().bytes = m_moment.earlier;
    sortRows();
    endResetModel();
}

int HolderTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int HolderTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

std::string HolderTableModel::cellText(const Holder& holder, int column) const {
    if (column == Size) return formatMemory(holder.bytes);
    if (column == Share) return formatPercent(share(holder.bytes, m_moment.allocated));
    if (holder.origins.empty()) return std::string(column == Op ? kEarlierMemoryName : "");
    const Profile& profile = m_stack->profile();
    const Origin& origin = mainOrigin(profile, holder);
    switch (column) {
    case Op: return opText(profile, origin);
    case Site: return callSiteText(siteOf(profile, origin));
    case PhaseColumn:
        return std::string(origin.phase == Phase::Unknown ? "" : phaseKey(origin.phase));
    case Blocks: return formatCount(holder.blocks);
    default: return formatMemory(holder.largest);
    }
}

QVariant HolderTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Holder& holder = m_rows[index.row()];
    const int column = index.column();
    const std::uint32_t color =
        m_stack->bands()[holder.origins.empty() ? 0 : m_stack->bandOf(holder.origins.front())]
            .color;
    switch (role) {
    case Qt::DisplayRole: return qt(cellText(holder, column));
    case Qt::ToolTipRole: {
        if (holder.origins.empty())
            return plainToolTip(
                "Weights, optimiser state and whatever else has no recorded allocation");
        const Profile& profile = m_stack->profile();
        return plainToolTip(qt(cellText(holder, Op) + '\n' +
                               fullCallSiteText(siteOf(profile, mainOrigin(profile, holder))))
                                .trimmed());
    }
    case Qt::TextAlignmentRole: return kHolderColumns[column].alignment();
    case SwatchRole: return column == Op ? QVariant(color) : QVariant();
    case BarColorRole: return color;
    case BarRole:
        return column == Share ? QVariant(share(holder.bytes, m_moment.allocated)) : QVariant();
    case QuietRole: return column > Op && column < Size;
    default: return {};
    }
}

QVariant HolderTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    ColumnHeader header = kHolderColumns[section];
    if (role == Qt::InitialSortOrderRole)
        return header.isNumber ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (section == Site && m_stack && !m_stack->profile().supports(Capability::Stacks))
        header.fit.rank = ColumnFit::kOnRequest;
    return header.data(role);
}

void HolderTableModel::sort(int column, Qt::SortOrder order) {
    if (column < 0) return;
    m_sortColumn = column;
    m_sortOrder = order;
    setMoment(m_stack, m_moment);
}

void HolderTableModel::sortRows() {
    if (kHolderColumns[m_sortColumn].isNumber) {
        sortRowsBy(m_rows, m_sortOrder,
                   [this](const Holder& holder) { return holderSortKey(holder, m_sortColumn); });
    } else {
        sortRowsBy(m_rows, m_sortOrder, [this](const Holder& holder) {
            return toLower(cellText(holder, m_sortColumn));
        });
    }
}

}  // namespace roofwalk
