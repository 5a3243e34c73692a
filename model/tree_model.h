#pragma once

#include <QAbstractItemModel>

#include "model/columns.h"
#include "model/snapshot.h"

namespace roofwalk {

// A snapshot's tree. An index holds its node's id, and the root is not shown.
class TreeModel : public QAbstractItemModel {
public:
    enum Column : int {
        NameColumn,
        CountColumn,
        TimeColumn,
        ShareColumn,
        AllocatedColumn,
        AtPeakColumn
    };

    using QAbstractItemModel::QAbstractItemModel;

    void setSnapshot(Snapshot snapshot);
    const Snapshot& snapshot() const { return m_snapshot; }
    // Sets MarkedRole on the nodes that these paths pass through.
    void mark(std::span<const PathId> paths);

    static NodeId nodeAt(const QModelIndex& index);
    QModelIndex indexOfNode(NodeId node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::string text(NodeId id, int column) const;
    std::string note(NodeId id) const;
    std::string tip(NodeId id) const;

    Snapshot m_snapshot;
    Table<NodeId, bool> m_marked;
};

}  // namespace roofwalk
