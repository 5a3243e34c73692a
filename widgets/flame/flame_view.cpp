#include "widgets/flame/flame_view.h"

#include "analysis/base/format.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

struct ShapeChoice {
    FlameShape shape;
    const char* name;
    const char* explanation;
};
constexpr std::array kShapeChoices{
    ShapeChoice{FlameShape::TopDown, "Top down",
                "From the outermost frame to the op and its kernels. Backward work lies under the "
                "code that ran its forward op."},
    ShapeChoice{FlameShape::BottomUp, "Bottom up", "From each op outwards through its callers"},
    ShapeChoice{FlameShape::Modules, "Modules", "Modules alone, then op, inputs and kernel"}};

RichText legendEntry(const QColor& color, std::string_view name) {
    return rich::unbroken(rich::swatch(color) + rich::text(name)) + rich::text("  ");
}

}  // namespace

FlameView::FlameView(Document& document)
    : DocumentView(document),
      m_canvas(new FlameCanvas([this](std::optional<NodeId> node) { pick(node); })),
      m_empty(new EmptyState(m_canvas)) {
    fillWithSurface(this);
    setFocusProxy(m_canvas);
    QVBoxLayout* layout = columnLayout(this, 4);
    layout->addLayout(makeControls());
    layout->addWidget(m_empty, 1);
    layout->addWidget(m_footer);
    layout->addSpacing(2);
    addFlameActions();
    addSelectionMenu(m_canvas, document);

    document.watch(m_building);
    // At once, even out of sight: a breakdown keeps its whole run in memory.
    connect(&document, &Document::profileChanged, this, [this] {
        const QSignalBlocker quiet(m_building);  // other views have yet to hear of the new run
        m_building.cancel();
        m_source.reset();
        m_canvas->setFlame(nullptr, nullptr);
    });
}

QLayout* FlameView::makeControls() {
    QHBoxLayout* controls = rowLayout(nullptr, 2);
    controls->setContentsMargins(10, 6, 6, 2);
    for (const ShapeChoice& choice : kShapeChoices) {
        QToolButton* button = textButton(choice.name, [this, &choice] { setShape(choice.shape); });
        button->setCheckable(true);
        button->setToolTip(choice.explanation);
        controls->addWidget(m_shapeButtons.emplace_back(button));
    }
    controls->addStretch();
    controls->addWidget(menuButton("Show", [this](QMenu* menu) {
        addMenuChoice(menu, "Colour by category", m_canvas->colors() == FlameColors::Category,
                      [this] { setColors(FlameColors::Category); });
        addMenuChoice(menu, "Colour by efficiency", m_canvas->colors() == FlameColors::Efficiency,
                      [this] { setColors(FlameColors::Efficiency); });
        menu->addSeparator();
        addMenuChoice(menu, "Fold framework frames", m_foldsFramework,
                      [this] { setFoldsFramework(!m_foldsFramework); });
    }));
    QToolButton* fit = iconButton(Glyph::Fit, "Fit", [this] { m_canvas->showAll(); });
    fit->setToolTip("Fit (0). A double click zooms to a frame.");
    controls->addWidget(fit);
    return controls;
}

void FlameView::addFlameActions() {
    const auto add = [this](const QString& text, const QKeySequence& keys, const Callback& run) {
        addCanvasAction(m_canvas, text, {keys}, run);
    };
    m_canvas->addMoveActions(*this);
    add("Fit the selection", Qt::Key_F, [this] {
        if (m_canvas->flame()) m_canvas->zoomTo(m_canvas->focused().value_or(kRootNode));
    });
    add("Select the frame above", Qt::SHIFT | Qt::Key_Up, [this] { moveFocus(-1, 0); });
    add("Select the widest frame below", Qt::SHIFT | Qt::Key_Down, [this] { moveFocus(1, 0); });
    add("Select the frame to the left", Qt::SHIFT | Qt::Key_Left, [this] { moveFocus(0, -1); });
    add("Select the frame to the right", Qt::SHIFT | Qt::Key_Right, [this] { moveFocus(0, 1); });
    add("Switch between top down and bottom up", Qt::Key_B, [this] {
        setShape(m_shape == FlameShape::BottomUp ? FlameShape::TopDown : FlameShape::BottomUp);
    });
    add("Colour by category or efficiency", Qt::Key_E, [this] {
        const bool isByCategory = m_canvas->colors() == FlameColors::Category;
        setColors(isByCategory ? FlameColors::Efficiency : FlameColors::Category);
    });
    add("Fold or unfold framework frames", Qt::Key_P,
        [this] { setFoldsFramework(!m_foldsFramework); });
}

// A search only fades frames, so the graph is of the unsearched breakdown and keeps its zoom.
void FlameView::showSnapshot() {
    for (std::size_t row = 0; row < kShapeChoices.size(); ++row) {
        m_shapeButtons[row]->setChecked(kShapeChoices[row].shape == m_shape);
    }
    const bool isEmpty = document().unsearched().groups.empty();
    m_empty->setReason(isEmpty ? whyNoOps(document()) : std::nullopt);
    if (m_source != document().snapshot().unsearched) rebuild();
}

void FlameView::rebuild() {
    m_source = document().snapshot().unsearched;
    const TreeOptions options{
        .grouping = m_shape == FlameShape::Modules ? Grouping::Module : Grouping::CallStack,
        .foldFramework = m_foldsFramework,
        .bottomUp = m_shape == FlameShape::BottomUp};
    m_building.start(
        [source = m_source, options](const Job& job) {
            return std::make_shared<const Flame>(flameOf(*source, options, job));
        },
        [this, source = m_source](std::shared_ptr<const Flame> flame) {
            m_canvas->setFlame(std::move(flame), source);
            m_followed = {};
            showAgain();
        });
}

void FlameView::showSelection() {
    m_footer->setContent(document().unsearched().groups.empty() ? RichText{} : legend() + note());
    if (!m_canvas->flame()) return;
    const Tree& tree = m_canvas->flame()->tree;
    const Breakdown& breakdown = document().breakdown();
    const Selection& selection = document().selection();
    const std::vector<PathId> selected = selectedPaths(breakdown, selection);
    if (std::exchange(m_followed, selection) != selection) {
        const NodeId common = commonNode(tree, selected);
        const bool isOneFrame = common != kNone<NodeId> && common != kRootNode &&
                                tree.nodes[common].pathCount == selected.size();
        m_canvas->setFocused(isOneFrame ? std::optional(common) : std::nullopt);
        if (isOneFrame) m_canvas->reveal(common);
    }

    // An outline says all there is to say of one frame, and the rest stays readable beside it.
    if (!selection.groups.empty() && !m_canvas->focused()) {
        return m_canvas->setLit(nodesOnPaths(tree, selected));
    }
    if (breakdown.query.filters.empty()) return m_canvas->setLit(std::nullopt);
    std::vector<PathId> matching;
    for (const GroupStats& group : breakdown.groups) {
        matching.insert(matching.end(), group.paths.begin(), group.paths.end());
    }
    m_canvas->setLit(nodesOnPaths(tree, matching));
}

void FlameView::setShape(FlameShape shape) {
    if (std::exchange(m_shape, shape) != shape) m_source.reset();
    showAgain();
}

void FlameView::setFoldsFramework(bool folds) {
    m_foldsFramework = folds;
    m_source.reset();
    showAgain();
}

void FlameView::setColors(FlameColors colors) {
    m_canvas->setColors(colors);
    showAgain();
}

void FlameView::pick(std::optional<NodeId> node) {
    if (node == kRootNode) node.reset();
    m_canvas->setFocused(node);
    m_followed = {};
    if (node) m_followed = selectionOfNode(document().profile(), m_canvas->flame()->tree, *node);
    // A frame and its only child are one selection, of which the document says nothing.
    if (m_followed == document().selection()) return showSelection();
    document().select(m_followed);
}

void FlameView::moveFocus(int down, int along) {
    const Flame* flame = m_canvas->flame();
    if (!flame) return;
    NodeId node = m_canvas->focused().value_or(kRootNode);
    const TreeNode& entry = flame->tree.nodes[node];
    if (down < 0 && node != kRootNode) node = entry.parent;
    if (down > 0 && !entry.children.empty()) node = entry.children.front();
    if (along != 0) {
        const std::span<const std::uint32_t> rows = flame->lanes[flame->depth[node]].rows();
        const std::ptrdiff_t at = std::ranges::find(rows, indexOf(node)) - rows.begin() + along;
        if (at >= 0 && at < std::ssize(rows)) node = static_cast<NodeId>(rows[at]);
    }
    pick(node);
    m_canvas->reveal(node);
}

RichText FlameView::legend() const {
    RichText entries;
    if (m_canvas->colors() == FlameColors::Category) {
        for (const CategoryStats& stats : document().unsearched().categories) {
            entries += legendEntry(colorOf(stats.category, stats.kind),
                                   categoryLabel(stats.category, stats.kind));
        }
        return entries;
    }
    for (const int percent : {0, 25, 50, 75}) {
        entries += legendEntry(efficiencyColor(percent / 100.0), std::to_string(percent) + "%");
    }
    return entries + legendEntry(efficiencyColor(1), "100% of the roof") +
           legendEntry(efficiencyColor(std::nullopt), "Unknown");
}

RichText FlameView::note() const {
    const Profile& profile = document().profile();
    const Breakdown& breakdown = document().breakdown();
    if (!breakdown.query.filters.empty()) {
        return rich::text("The search matches " +
                          formatPercent(breakdown.shareOf(breakdown.total)) + " of " +
                          timeName(profile) + ".");
    }
    if (profile.stacks.has(FrameKind::Python) || profile.stacks.has(FrameKind::Module)) return {};
    return rich::muted("No Python stacks: record with with_stack=True to see them.");
}

}  // namespace roofwalk
