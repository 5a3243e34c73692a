#pragma once

#include <QAbstractTableModel>

#include "model/op_columns.h"

namespace roofwalk {

// Op groups as rows: a window onto a snapshot, which sorts pointers and copies nothing.
class OpTableModel : public QAbstractTableModel {
public:
    static constexpr int kTimeColumn = 4;

    using QAbstractTableModel::QAbstractTableModel;

    // `rows` are groups of the snapshot's breakdown, or parts of them, and must outlive their use.
    void setRows(Snapshot snapshot, std::vector<const GroupStats*> rows);
    std::span<const GroupStats* const> rows() const { return m_rows; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    void sortRows();

    Snapshot m_snapshot;
    std::vector<const GroupStats*> m_rows;
    int m_sortColumn = kTimeColumn;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

}  // namespace roofwalk
