#pragma once

#include <QAbstractTableModel>

#include "analysis/breakdown/breakdown.h"
#include "model/columns.h"

namespace roofwalk {

// A Python function, with the work that was launched in it. Backward work counts under its forward
// call. The profiler records no line of a call, so there is no finer grain.
struct FunctionTime {
    StringId frame{};
    std::string name;  // "Attention.forward" where one class of module runs it, else "forward"
    Nanos own{};       // with no other listed function in between
    Nanos total{};     // once, however deep it recurses
};

// The functions that launch a breakdown's work, as rows.
class FunctionModel : public QAbstractTableModel {
public:
    enum Column : int { NameColumn, PlaceColumn, OwnColumn, ShareColumn, TotalColumn };

    using QAbstractTableModel::QAbstractTableModel;

    // Without the framework's functions, their time is the own time of the user's that call them.
    void setBreakdown(std::shared_ptr<const Breakdown> breakdown, bool withFramework);
    std::span<const FunctionTime> functions() const { return m_functions; }
    std::string_view frameOf(int row) const {
        return m_breakdown->profile->text(m_functions[row].frame);
    }
    int rowOf(std::string_view frame) const;  // -1 for none

    // The listed function nearest to the launch of the longest of these paths that has one.
    std::string_view innermostFrame(std::span<const PathId> paths) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    StackId listedAt(StackId stack) const {
        return stack == kNone<StackId> ? stack : m_listed[stack];
    }
    void tallyFunctions();
    void sortFunctions();
    std::string text(int row, int column) const;

    std::shared_ptr<const Breakdown> m_breakdown;
    Table<StackId, StackId>
        m_listed;  // of each stack, its innermost frame that is a listed function
    std::vector<FunctionTime> m_functions;
    int m_sortColumn = OwnColumn;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

}  // namespace roofwalk
