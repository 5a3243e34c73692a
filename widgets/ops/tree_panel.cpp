#include "widgets/ops/tree_panel.h"

#include <QScopedValueRollback>
#include <map>
#include <queue>

#include "model/qt_text.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

int depthOf(const Tree& tree, NodeId node) {
    int depth = 0;
    for (; node != kRootNode; node = tree.nodes[node].parent) ++depth;
    return depth;
}

// The nodes of `after` that have the same names, all the way up, as these of `before`. Parents
// come before their children.
std::vector<NodeId> namesakes(const Tree& before, std::span<const NodeId> nodes,
                              const Tree& after) {
    // Of siblings with one name, the first.
    std::map<std::pair<NodeId, std::string_view>, NodeId> childByName;
    std::map<NodeId, NodeId> twins;
    const auto pairUp = [&](NodeId node, NodeId twin) {
        twins[node] = twin;
        for (const NodeId child : after.nodes[twin].children)
            childByName.try_emplace({twin, after.label(child)}, child);
    };
    pairUp(kRootNode, kRootNode);
    std::vector<NodeId> found;
    for (const NodeId node : nodes) {
        const auto parent = twins.find(before.nodes[node].parent);
        if (parent == twins.end()) continue;
        const auto twin = childByName.find({parent->second, before.label(node)});
        if (twin == childByName.end()) continue;
        found.push_back(twin->second);
        pairUp(node, twin->second);
    }
    return found;
}

}  // namespace

TreePanel::TreePanel(Document& document) : DocumentView(document) {
    fillWithSurface(this);
    setObjectName("tree panel");
    setFocusProxy(m_rows);
    m_grouping =
        menuButton("Group by", [&document](QMenu* menu) { fillGroupingMenu(menu, document); });
    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(mutedLabel("Group by"));
    strip->addWidget(m_grouping);
    strip->addStretch();
    layout->addWidget(m_empty, 1);
    layout->addWidget(m_layers);

    m_rows->setExpandsOnDoubleClick(false);
    connect(m_rows->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!m_following && !selected.isEmpty()) selectNode(selected.front().topLeft());
            });
    connect(m_rows, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        selectNode(index);
        m_rows->expand(index.siblingAtColumn(0));
    });
    connect(m_rows, &QTreeView::activated, this, &TreePanel::expandToKernel);
    // One key can open thousands of rows, each with a signal of its own.
    m_rowsFolded.setSingleShot(true);
    connect(&m_rowsFolded, &QTimer::timeout, this, &TreePanel::makeRoomForDepth);
    for (const auto signal : {&QTreeView::expanded, &QTreeView::collapsed}) {
        connect(m_rows, signal, this, [this] {
            if (!m_following && !m_rowsFolded.isActive()) m_rowsFolded.start();
        });
    }
    // Marks change at any depth, and the view would repaint only the row that the signal names.
    connect(m_model, &TreeModel::dataChanged, m_rows->viewport(), qOverload<>(&QWidget::update));
    addSelectionMenu(m_rows, document);
    connect(&document, &Document::profileChanged, this, [this] { m_model->setSnapshot({}); });
}

void TreePanel::showSnapshot() {
    const QScopedValueRollback following(m_following, true);
    const Snapshot before = m_model->snapshot();
    const Snapshot& after = document().snapshot();
    const bool keepsItsShape = before.tree && before.grouping == after.grouping &&
                               before.breakdown->query.filters == after.breakdown->query.filters;
    const std::vector<NodeId> wereOpen = keepsItsShape ? expandedNodes() : std::vector<NodeId>();
    m_model->setSnapshot(after);
    if (keepsItsShape) {
        for (const NodeId node : namesakes(*before.tree, wereOpen, tree())) {
            m_rows->expand(m_model->indexOfNode(node));
        }
    } else if (!expandLayers()) {
        expandLargest();
    }

    m_grouping->setText(qt(groupingLabel(after.grouping)));
    m_empty->setReason(whyNoRows());
}

std::optional<EmptyReason> TreePanel::whyNoRows() {
    const Profile& profile = document().profile();
    const std::optional<GroupingLack> lack = lackFor(profile, document().snapshot().grouping);
    if (!lack || profile.groups.empty()) return whyNoOps(document());
    return EmptyReason{"This " + qt(profile.noun()) + " has no " + qt(lack->noun), qt(lack->advice),
                       "Group by category", [this] { document().setGrouping(Grouping::Category); }};
}

void TreePanel::showSelection() {
    const QScopedValueRollback following(m_following, true);
    const Selection& selection = document().selection();
    const std::vector<PathId> paths = selectedPaths(document().breakdown(), selection);
    const QModelIndex index = m_model->indexOfNode(nodeOfSelection(paths));
    // A row holds every run of its work.
    const bool isOneRow = index.isValid() && !selection.run &&
                          tree().nodes[TreeModel::nodeAt(index)].pathCount == paths.size();
    m_model->mark(isOneRow ? std::span<const PathId>() : paths);
    if (!isOneRow) m_rows->clearSelection();
    if (index.isValid()) {
        m_rows->scrollTo(index);  // which opens the rows above it
        if (isOneRow) m_rows->setCurrentIndex(index);
        const bool holdsLayers = document().snapshot().grouping == Grouping::Layer &&
                                 tree().nodes[TreeModel::nodeAt(index)].level == Level::Module;
        if (isOneRow && holdsLayers) m_rows->expand(index);
    }
    m_layers->showSelection();
    makeRoomForDepth();
}

void TreePanel::selectNode(const QModelIndex& index) {
    document().select(selectionOfNode(document().profile(), tree(), TreeModel::nodeAt(index)));
}

// A chain of only children all hold the same paths. The row that the user is on wins, then the
// one with the selection's name, then the op's shape; a GPU event goes right down to its kernel.
NodeId TreePanel::nodeOfSelection(std::span<const PathId> paths) const {
    const Selection& selection = document().selection();
    NodeId deepest = commonNode(tree(), paths);
    if (deepest == kNone<NodeId>) return deepest;
    for (int depth = depthOf(tree(), deepest); depth > RowsView::kDeepestOpened; --depth) {
        deepest = tree().nodes[deepest].parent;
    }
    if (selection.event != kNone<EventId>) return deepest;
    const NodeId current = TreeModel::nodeAt(m_rows->currentIndex());
    const bool isCurrent =
        current != kRootNode && selectionOfNode(document().profile(), tree(), current) == selection;
    if (isCurrent) return current;
    NodeId best = deepest;
    for (NodeId node = deepest; node != kRootNode && tree().nodes[node].pathCount == paths.size();
         node = tree().nodes[node].parent) {
        if (tree().label(node) == selection.title) return node;
        if (tree().nodes[node].level == Level::Shape) best = node;
    }
    return best;
}

// Level by level.
std::vector<NodeId> TreePanel::expandedNodes() const {
    std::vector<NodeId> open{kRootNode};
    for (std::size_t at = 0; at < open.size(); ++at) {
        for (const NodeId child : tree().nodes[open[at]].children) {
            if (m_rows->isExpanded(m_model->indexOfNode(child))) open.push_back(child);
        }
    }
    open.erase(open.begin());
    return open;
}

// Opens the longest rows, down to their ops, for as long as all rows stay within a small screen.
void TreePanel::expandLargest() {
    constexpr std::size_t kRowsAtFirst = 24;
    constexpr double kLeastShare = 0.05;
    const Breakdown& breakdown = document().breakdown();
    std::priority_queue<std::pair<Nanos, NodeId>> waiting;
    waiting.emplace(breakdown.weight(breakdown.total), kRootNode);
    std::size_t rows = 0;
    while (!waiting.empty()) {
        const auto [time, id] = waiting.top();
        waiting.pop();
        const TreeNode& node = tree().nodes[id];
        if (node.level >= Level::Op) continue;
        const bool opens = rows + node.children.size() <= kRowsAtFirst &&
                           share(time, breakdown.weight(breakdown.total)) >= kLeastShare;
        if (id != kRootNode && !opens) break;
        rows += node.children.size();
        m_rows->expand(m_model->indexOfNode(id));
        for (const NodeId child : node.children)
            waiting.emplace(breakdown.weight(tree().nodes[child]), child);
    }
}

// Opens the rows down to the model's layers, however many those are. False if the tree has none.
bool TreePanel::expandLayers() {
    const Snapshot& snapshot = m_model->snapshot();
    if (snapshot.grouping != Grouping::Layer || snapshot.modules->empty()) return false;
    bool found = false;
    for (const NodeId id : tree().nodes.ids()) {
        const TreeNode& node = tree().nodes[id];
        if (node.level != Level::Module || tree().label(id) != snapshot.modules->front().name)
            continue;
        if (depthOf(tree(), id) > RowsView::kDeepestOpened) break;
        for (NodeId at = id; at != kRootNode; at = tree().nodes[at].parent)
            m_rows->expand(m_model->indexOfNode(at));
        found = true;
    }
    return found;
}

void TreePanel::expandToKernel(const QModelIndex& index) {
    QModelIndex row = index.siblingAtColumn(0);
    for (int depth = depthOf(tree(), TreeModel::nodeAt(row));
         row.isValid() && depth < RowsView::kDeepestOpened; ++depth) {
        m_rows->expand(row);
        row = m_model->index(0, 0, row);
    }
}

void TreePanel::makeRoomForDepth() {
    if (!m_model->snapshot().tree) return;
    const std::vector<NodeId> open = expandedNodes();
    m_rows->setOpenDepth(open.empty() ? 0 : depthOf(tree(), open.back()));
}

}  // namespace roofwalk
