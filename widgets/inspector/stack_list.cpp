#include "widgets/inspector/stack_list.h"

#include <queue>

#include "analysis/base/format.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "widgets/commands/clipboard.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

std::size_t rowBudget(StackList::Options options) {
    return options.whole ? 400 : 10;
}

// The nodes most worth a row: long ones, and near the op. Always with their ancestors.
Table<NodeId, bool> nodesWorthShowing(const Breakdown& breakdown, const Tree& tree,
                                      std::size_t budget) {
    constexpr double kWorthPerLevel = 0.8;
    Table<NodeId, bool> shown(tree.nodes.size());
    std::priority_queue<std::tuple<double, double, NodeId>> waiting;
    waiting.emplace(0, 1, kRootNode);
    for (std::size_t count = 0; count <= budget && !waiting.empty(); ++count) {
        const auto [worth, discount, id] = waiting.top();
        waiting.pop();
        shown[id] = true;
        for (const NodeId child : tree.nodes[id].children) {
            waiting.emplace(toSeconds(breakdown.weight(tree.nodes[child])) * discount,
                            discount * kWorthPerLevel, child);
        }
    }
    return shown;
}

}  // namespace

StackList::StackList(Document& document) : RowList("Call stack", em(1) + 5), m_document(document) {}

bool StackList::showPaths(std::span<const PathId> paths, Options options) {
    const Breakdown& breakdown = m_document.selectedBreakdown();
    // One caller more than there are rows shows whether any is left out.
    const Tree tree = treeOfPaths(breakdown, paths,
                                  {.grouping = Grouping::CallStack,
                                   .foldFramework = options.foldFramework,
                                   .bottomUp = true,
                                   .framesOnly = true,
                                   .mostCallers = rowBudget(options) + 1});
    std::vector<Row> frames;
    addBranch(frames, tree, nodesWorthShowing(breakdown, tree, rowBudget(options)), kRootNode, 0);
    setRows(std::move(frames));
    return rows().size() + 1 < tree.nodes.size();
}

bool StackList::showHostWork(const Finding& finding, Options options) {
    std::vector<BusyFrame> frames = hostFramesOf(m_document.unsearched(), finding);
    std::vector<Row> shown;
    for (; !frames.empty() && shown.size() < rowBudget(options); frames.pop_back()) {
        const std::string_view name = m_document.profile().text(frames.back().name);
        const FrameKind kind = frames.back().kind;
        if (options.foldFramework && kind == FrameKind::Python && isFrameworkFrame(name)) continue;
        const bool isModule = kind == FrameKind::Module;
        shown.push_back({std::string(isModule ? moduleClass(name) : name), isModule});
    }
    setRows(std::move(shown));
    return !frames.empty();
}

// The rows below `node`. It recurses no deeper than there are rows.
void StackList::addBranch(std::vector<Row>& frames, const Tree& tree,
                          const Table<NodeId, bool>& shown, NodeId node, int indent) const {
    const Breakdown& breakdown = m_document.selectedBreakdown();
    const Nanos all = breakdown.weight(tree.nodes[kRootNode]);
    for (const NodeId id : tree.nodes[node].children) {
        if (!shown[id]) continue;
        const TreeNode& child = tree.nodes[id];
        const bool branches = child.pathCount != tree.nodes[node].pathCount;
        Row row{std::string(child.level == Level::Frame ? breakdown.profile->text(child.frame)
                                                        : tree.label(id)),
                child.level == Level::Module, indent + (branches ? 1 : 0)};
        if (branches) row.share = share(breakdown.weight(child), all);
        frames.push_back(row);
        addBranch(frames, tree, shown, id, row.indent);
    }
}

QString StackList::describe(int item) const {
    const Row& row = rows()[item];
    return qt(row.name) +
           (parseSourceLine(row.name) ? "\nClick to see its source." : "\nClick to copy it.");
}

void StackList::paintItem(QPainter& painter, int item) const {
    constexpr int kDeepestIndent = 6;
    const Row& row = rows()[item];
    paintHoverShade(painter, item);
    QRectF box = itemRect(item).adjusted(6, 0, -6, 0);
    // A line ends the stack above, so that it does not seem to go on in this one.
    if (row.share && item > 0 && rows()[item - 1].indent >= row.indent)
        painter.fillRect(QRectF(box.left(), box.top(), box.width(), 1), theme().faint);
    if (std::ranges::any_of(rows(), [](const Row& other) { return other.share.has_value(); })) {
        const QRectF margin(box.topLeft(), QSizeF(em(2.9), box.height()));
        if (row.share)
            paintText(painter, margin, qt(formatPercent(*row.share)), theme().text, Qt::AlignRight);
        box.setLeft(margin.right() + em(0.4));
    }
    const int indent = std::min(row.indent, kDeepestIndent);
    for (int level = 1; level <= indent; ++level) {
        // A branch's rule starts a little way down, which sets it off from the one above.
        const bool starts = row.share && level == indent;
        painter.fillRect(
            QRectF(box.left(), box.top() + (starts ? 4 : 0), 2, box.height() - (starts ? 4 : 0)),
            theme().border);
        box.setLeft(box.left() + em(0.6));
    }
    const std::optional<SourceLine> line = parseSourceLine(row.name);
    if (!line) {
        paintText(painter, box, qt(row.name), row.isModule ? theme().text : theme().muted,
                  Qt::AlignLeft, Qt::ElideMiddle);
        return;
    }
    // The place matters more than the function's name, and the line number most.
    const QString place =
        qt(line->file).section('/', -1).section('\\', -1) + ":" + QString::number(line->line);
    const QColor color = isFrameworkFrame(row.name) ? theme().muted : theme().accent;
    box.setLeft(box.left() + em(0.5) +
                paintText(painter, box, place, color, Qt::AlignLeft, Qt::ElideMiddle));
    if (box.width() > em(2)) paintText(painter, box, qt(line->function), theme().muted);
}

void StackList::activate(int item) {
    const std::string name = rows()[item].name;
    if (parseSourceLine(name)) return m_document.showSource(name);
    copyText(m_document, qt(name), qt(name));
}

}  // namespace roofwalk
