#include "model/op_table_model.h"

#include "analysis/base/text.h"
#include "analysis/report/palette.h"
#include "model/qt_text.h"
#include "model/wording.h"

namespace roofwalk {
namespace {

std::string cellText(const OpColumn& column, const OpRow& row) {
    if (column.text) return column.text(row);
    const std::optional<double> number = column.number(row);
    if (!number) return "–";
    const std::string text = column.format(*number);
    const bool isLeast =
        column.look == OpColumn::Look::RoofBar &&
        column.format(row.stats.efficiency->ofPeakAtMost.value_or(*number)) != text;
    return isLeast ? "≥ " + text : text;
}

// Text in full, as the cell may cut it; for an unknown number, the reason.
std::string cellTip(const OpColumn& column, const OpRow& row) {
    if (column.text) return column.text(row);
    const bool known = column.number(row).has_value();
    if (column.look == OpColumn::Look::RoofBar && known && row.stats.efficiency->ofPeak > 1) {
        return explainAboveRoof(*row.group().knownCost(), *row.breakdown().gpu);
    }
    if (!known && column.needsPath) {
        return row.snapshot.critical->exists() ? "It does not run in the steps that are replayed"
                                               : row.breakdown().stepModel.withheld;
    }
    if (!known && column.needsMemory) return whyNoPathMemory(row.breakdown());
    if (known || !column.needsGpu) return {};
    if (const auto* reason = std::get_if<NoCost>(&row.group().cost)) {
        return "Unknown: " + std::string(noCostText(*reason));
    }
    return row.breakdown().gpu ? "" : "Unknown until a GPU is chosen";
}

// Works out each key once. Unknown keys go last either way, and ties keep the longest first.
template <typename KeyOf>
void sortByKey(std::vector<const GroupStats*>& rows, Qt::SortOrder order, KeyOf keyOf) {
    std::vector<std::pair<decltype(keyOf(rows[0])), const GroupStats*>> keyed;
    keyed.reserve(rows.size());
    for (const GroupStats* row : rows) keyed.emplace_back(keyOf(row), row);
    std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
        if (a.first == b.first) return a.second < b.second;
        if (!a.first || !b.first) return a.first.has_value();
        return (a.first < b.first) == (order == Qt::AscendingOrder);
    });
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = keyed[at].second;
}

}  // namespace

void OpTableModel::setRows(Snapshot snapshot, std::vector<const GroupStats*> rows) {
    beginResetModel();
    m_snapshot = std::move(snapshot);
    m_rows = std::move(rows);
    sortRows();
    endResetModel();
}

int OpTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int OpTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(opColumns().size());
}

QVariant OpTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    using Look = OpColumn::Look;
    const OpColumn& column = opColumns()[index.column()];
    const OpRow row{m_snapshot, *m_rows[index.row()]};
    const QVariant color = categoryColor(row.group().category, row.group().kind);
    const auto note = [&] {
        return index.column() == 0 ? textOfNotes(m_snapshot.notes->onGroup(row.stats.id)) : "";
    };
    switch (role) {
    case NoteRole: return !note().empty();
    case Qt::DisplayRole: return qt(cellText(column, row));
    case Qt::ToolTipRole: return plainToolTip(qt(withNote(cellTip(column, row), note())));
    case Qt::TextAlignmentRole: return column.header.alignment();
    case SwatchRole: return column.look == Look::Swatch ? color : QVariant();
    case BarColorRole: return column.look == Look::ShareBar ? color : QVariant();
    case QuietRole: return column.look == Look::Quiet || (column.number && !column.number(row));
    case BarRole: {
        const bool hasBar = column.look == Look::ShareBar || column.look == Look::RoofBar;
        return hasBar && column.number(row) ? QVariant(*column.number(row)) : QVariant();
    }
    default: return {};
    }
}

QVariant OpTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const OpColumn& column = opColumns()[section];
    // A first click on a column of numbers puts the largest on top.
    if (role == Qt::InitialSortOrderRole)
        return column.number ? Qt::DescendingOrder : Qt::AscendingOrder;
    ColumnHeader header = column.header;
    if (column.needsGpu && m_snapshot.breakdown &&
        !m_snapshot.breakdown->profile->supports(Capability::GpuWork)) {
        header.fit.rank = ColumnFit::kOnRequest;
    }
    if (column.needsPath && !(m_snapshot.critical && m_snapshot.critical->exists()))
        header.fit.rank = ColumnFit::kOnRequest;
    if (column.needsMemory &&
        !(m_snapshot.breakdown && m_snapshot.breakdown->supports(Capability::Memory)))
        header.fit.rank = ColumnFit::kOnRequest;
    return header.data(role);
}

void OpTableModel::sort(int column, Qt::SortOrder order) {
    if (column < 0) return;
    m_sortColumn = column;
    m_sortOrder = order;
    setRows(m_snapshot, m_rows);
}

void OpTableModel::sortRows() {
    const OpColumn& column = opColumns()[m_sortColumn];
    if (column.number) {
        sortByKey(m_rows, m_sortOrder, [&](const GroupStats* stats) {
            return column.number({m_snapshot, *stats});
        });
        return;
    }
    sortByKey(m_rows, m_sortOrder, [&](const GroupStats* stats) {
        const std::string text = toLower(column.text({m_snapshot, *stats}));
        return text.empty() ? std::nullopt : std::optional(text);
    });
}

}  // namespace roofwalk
