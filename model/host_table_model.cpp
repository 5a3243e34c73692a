#include "model/host_table_model.h"

#include "analysis/base/format.h"
#include "model/columns.h"
#include "model/qt_text.h"
#include "model/sort_rows.h"
#include "model/wording.h"

namespace roofwalk {
namespace {

constexpr std::array<ColumnHeader, HostTableModel::ColumnCount> kHostColumns{{
    {"Function",
     "A Python function, module class, annotation, op or runtime call",
     {"name", 11, 1, 0}},
    {"Self", "Its time outside everything that it calls", {"self", 4.7, 0, 1}, true},
    {"Share", "Its self time over all the time in the graph", {"share", 6, 0, 2}, true},
    {"Total",
     "With everything that it calls. Where it calls itself, that time counts once.",
     {"total", 4.7, 0, 3},
     true},
    {"Calls", "Those that reach into the time in the graph", {"calls", 5.4, 0, 4}, true},
}};

std::int64_t hostSortKey(const HostFunction& function, int column) {
    if (column == HostTableModel::Calls) return function.calls;
    return (column == HostTableModel::Total ? function.total : function.self).count();
}

}  // namespace

QString functionLabel(const HostFunction& function) {
    const bool isFrame = function.role == HostRole::Own || function.role == HostRole::Plumbing;
    return isFrame ? frameLabel(function.name) : qt(function.name);
}

HostTableModel::HostTableModel(RoleColor colorOfRole, QObject* parent)
    : QAbstractTableModel(parent), m_colorOfRole(std::move(colorOfRole)) {}

void HostTableModel::setRows(std::shared_ptr<const HostFlame> flame, std::vector<FunctionId> rows) {
    beginResetModel();
    m_flame = std::move(flame);
    m_rows = std::move(rows);
    if (m_sortColumn == Name) {
        sortRowsBy(m_rows, m_sortOrder, [this](FunctionId id) {
            return functionLabel(m_flame->functions[id]).toLower();
        });
    } else {
        sortRowsBy(m_rows, m_sortOrder, [this](FunctionId id) {
            return hostSortKey(m_flame->functions[id], m_sortColumn);
        });
    }
    endResetModel();
}

int HostTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int HostTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString HostTableModel::cellText(const HostFunction& function, int column) const {
    switch (column) {
    case Name: return functionLabel(function);
    case Self: return qt(formatTime(function.self));
    case Share: return qt(formatPercent(share(function.self, m_flame->total())));
    case Total: return qt(formatTime(function.total));
    default: return function.role == HostRole::Unrecorded ? "–" : qt(formatCount(function.calls));
    }
}

QVariant HostTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const HostFunction& function = m_flame->functions[m_rows[index.row()]];
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole: return cellText(function, column);
    case Qt::ToolTipRole:
        return plainToolTip(qt(function.name) + '\n' + qt(hostRoleLabel(function.role)));
    case Qt::TextAlignmentRole: return kHostColumns[column].alignment();
    case SwatchRole: return column == Name ? QVariant(m_colorOfRole(function.role)) : QVariant();
    case BarColorRole: return m_colorOfRole(function.role);
    case BarRole:
        return column == Share ? QVariant(share(function.self, m_flame->total())) : QVariant();
    case QuietRole: return column >= Total;
    default: return {};
    }
}

QVariant HostTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    if (role == Qt::InitialSortOrderRole)
        return section == Name ? Qt::AscendingOrder : Qt::DescendingOrder;
    return kHostColumns[section].data(role);
}

void HostTableModel::sort(int column, Qt::SortOrder order) {
    if (column < 0) return;
    m_sortColumn = column;
    m_sortOrder = order;
    setRows(m_flame, m_rows);
}

}  // namespace roofwalk
