#pragma once

#include <QAbstractTableModel>

#include "analysis/layout/host_flame.h"

namespace roofwalk {

// The host's functions as rows, with the time that each takes itself.
class HostTableModel : public QAbstractTableModel {
public:
    enum Column : std::uint8_t { Name, Self, Share, Total, Calls, ColumnCount };
    using RoleColor = std::function<std::uint32_t(HostRole)>;  // 0xRRGGBB

    HostTableModel(RoleColor colorOfRole, QObject* parent);

    // `rows` are of `flame`, which may be null.
    void setRows(std::shared_ptr<const HostFlame> flame, std::vector<FunctionId> rows);
    std::span<const FunctionId> rows() const { return m_rows; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    QString cellText(const HostFunction& function, int column) const;

    RoleColor m_colorOfRole;
    std::shared_ptr<const HostFlame> m_flame;
    std::vector<FunctionId> m_rows;
    int m_sortColumn = Self;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

// "forward  model.py:12", "aten::mm"
QString functionLabel(const HostFunction& function);

}  // namespace roofwalk
