#pragma once

#include <QAbstractTableModel>

#include "analysis/layout/memory_stack.h"

namespace roofwalk {

// Who holds memory at one moment, with what came before recording as one more row.
class HolderTableModel : public QAbstractTableModel {
public:
    enum Column : std::uint8_t { Op, Site, PhaseColumn, Blocks, Largest, Size, Share, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    // `stack` gives the rows their colours. With none, there are no rows.
    void setMoment(std::shared_ptr<const MemoryStack> stack, MemoryMoment moment);
    bool hasMoment() const { return m_stack != nullptr; }
    const MemoryMoment& moment() const { return m_moment; }
    // It has no origins if it is the memory from before recording.
    const Holder& holderAt(int row) const { return m_rows[row]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    std::string cellText(const Holder& holder, int column) const;
    void sortRows();

    std::shared_ptr<const MemoryStack> m_stack;
    MemoryMoment m_moment;
    std::vector<Holder> m_rows;
    int m_sortColumn = Size;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

}  // namespace roofwalk
