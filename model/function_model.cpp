#include "model/function_model.h"

#include <map>
#include <unordered_map>

#include "analysis/base/format.h"
#include "model/qt_text.h"

namespace roofwalk {
namespace {

const std::array kFunctionColumns{
    ColumnHeader{
        "Function", "A Python function on the call stack of some launch.", {"function", 12, 3, 0}},
    ColumnHeader{
        "File",
        "The profiler gives the line at which a function starts, and not that of each call in it.",
        {"file", 9, 2, 1}},
    ColumnHeader{"Own",
                 "The time of the work that it launches with no other function of this list in "
                 "between. Backward work counts under its forward call.",
                 {"own", 4.6, 0, 1},
                 true},
    ColumnHeader{"Share", "Its own time over all the time in range.", {"share", 6.6, 0, 3}, true},
    ColumnHeader{"Total",
                 "Its own time, and that of all the functions that it calls.",
                 {"total", 4.6, 0, 2},
                 true},
};

// Of each `forward`, the class of the modules that call it. Empty where there are several.
std::map<StringId, std::string_view> classesOfForwards(const Profile& profile) {
    const Stacks& stacks = profile.stacks;
    std::map<StringId, std::string_view> classes;
    for (const StackId id : stacks.ids()) {
        if (!profile.text(stacks[id].name).ends_with("): forward")) continue;
        StackId caller = stacks[id].parent;
        while (caller != kNone<StackId> &&
               profile.text(stacks[caller].name).ends_with("_call_impl"))
            caller = stacks[caller].parent;
        const bool isModule = caller != kNone<StackId> && stacks[caller].kind == FrameKind::Module;
        const std::string_view name =
            isModule ? moduleClass(profile.text(stacks[caller].name)) : "";
        std::string_view& known = classes.try_emplace(stacks[id].name, name).first->second;
        if (known != name) known = {};
    }
    return classes;
}

}  // namespace

void FunctionModel::setBreakdown(std::shared_ptr<const Breakdown> breakdown, bool withFramework) {
    beginResetModel();
    m_breakdown = std::move(breakdown);
    m_functions.clear();
    if (m_breakdown) {
        const Profile& profile = *m_breakdown->profile;
        std::unordered_map<StringId, bool> isListed;
        m_listed = profile.stacks.innermost([&](const StackNode& node) {
            if (node.kind != FrameKind::Python) return false;
            const auto [entry, isNew] = isListed.try_emplace(node.name);
            const std::string_view name = profile.text(node.name);
            if (isNew)
                entry->second = parseSourceLine(name) && (withFramework || !isFrameworkFrame(name));
            return entry->second;
        });
        tallyFunctions();
        sortFunctions();
    }
    endResetModel();
}

void FunctionModel::tallyFunctions() {
    const Profile& profile = *m_breakdown->profile;
    std::map<StackId, Nanos> byStack;
    for (const GroupStats& group : m_breakdown->groups) {
        for (const PathId path : group.paths)
            byStack[listedAt(profile.paths[path].siteStack())] +=
                m_breakdown->weight(m_breakdown->paths[path]);
    }
    struct Running {
        FunctionTime time;
        StackId countedFor = kNone<StackId>;
    };
    std::map<StringId, Running> byFrame;
    for (const auto& [stack, time] : byStack) {
        for (StackId id = stack; id != kNone<StackId>; id = listedAt(profile.stacks[id].parent)) {
            Running& function = byFrame[profile.stacks[id].name];
            if (id == stack) function.time.own += time;
            if (std::exchange(function.countedFor, stack) != stack) function.time.total += time;
        }
    }
    std::map<StringId, std::string_view> classes = classesOfForwards(profile);
    for (const auto& [frame, function] : byFrame) {
        std::string name(classes[frame]);
        name += name.empty() ? "" : ".";
        name += parseSourceLine(profile.text(frame)).value_or(SourceLine{}).function;
        m_functions.push_back({frame, std::move(name), function.time.own, function.time.total});
    }
}

void FunctionModel::sortFunctions() {
    const auto keyOf = [this](const FunctionTime& function) {
        const std::string_view frame = m_breakdown->profile->text(function.frame);
        std::string_view words;
        if (m_sortColumn == NameColumn) words = function.name;
        if (m_sortColumn == PlaceColumn) words = frame.substr(frame.find_last_of("/\\") + 1);
        return std::tuple(words, m_sortColumn == TotalColumn ? function.total : function.own,
                          function.total, function.frame);
    };
    std::ranges::sort(m_functions, {}, keyOf);
    if (m_sortOrder == Qt::DescendingOrder) std::ranges::reverse(m_functions);
}

int FunctionModel::rowOf(std::string_view frame) const {
    for (int row = 0; row < rowCount(); ++row) {
        if (frameOf(row) == frame) return row;
    }
    return -1;
}

std::string_view FunctionModel::innermostFrame(std::span<const PathId> paths) const {
    const Profile& profile = *m_breakdown->profile;
    std::string_view frame;
    Nanos longest = Nanos::min();
    for (const PathId path : paths) {
        const StackId stack = listedAt(profile.paths[path].siteStack());
        const Nanos time = m_breakdown->weight(m_breakdown->paths[path]);
        if (stack == kNone<StackId> || time <= longest) continue;
        longest = time;
        frame = profile.text(profile.stacks[stack].name);
    }
    return frame;
}

int FunctionModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_functions.size());
}

int FunctionModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(kFunctionColumns.size());
}

std::string FunctionModel::text(int row, int column) const {
    const FunctionTime& function = m_functions[row];
    const SourceLine line = parseSourceLine(frameOf(row)).value_or(SourceLine{});
    switch (column) {
    case NameColumn: return function.name;
    case PlaceColumn: return fileAndLine(line);
    case OwnColumn: return function.own > Nanos{} ? formatTime(function.own) : "";
    case TotalColumn: return formatTime(function.total);
    default:
        return function.own > Nanos{} ? formatPercent(share(function.own, m_breakdown->wholeWeight))
                                      : "";
    }
}

QVariant FunctionModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole: return qt(text(index.row(), column));
    case Qt::ToolTipRole: return plainToolTip(qt(frameOf(index.row())));
    case Qt::TextAlignmentRole: return kFunctionColumns[column].alignment();
    case BarRole:
        return column == ShareColumn && m_functions[index.row()].own > Nanos{}
                   ? QVariant(share(m_functions[index.row()].own, m_breakdown->wholeWeight))
                   : QVariant();
    default: return {};
    }
}

QVariant FunctionModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const ColumnHeader& header = kFunctionColumns[section];
    if (role == Qt::InitialSortOrderRole)
        return header.isNumber ? Qt::DescendingOrder : Qt::AscendingOrder;
    return header.data(role);
}

void FunctionModel::sort(int column, Qt::SortOrder order) {
    if (column < 0) return;
    beginResetModel();
    m_sortColumn = column;
    m_sortOrder = order;
    sortFunctions();
    endResetModel();
}

}  // namespace roofwalk
