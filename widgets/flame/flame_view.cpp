#include "widgets/flame/flame_view.h"

#include "analysis/base/format.h"
#include "model/wording.h"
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

// A search alone only fades frames, so that the graph keeps its shape and its zoom as one types.
const std::shared_ptr<const Breakdown>& flameSourceOf(const Snapshot& snapshot) {
    return std::ranges::all_of(snapshot.breakdown->query.filters, &Filter::isSearch)
               ? snapshot.unsearched
               : snapshot.breakdown;
}

}  // namespace

FlameView::FlameView(Document& document)
    : DocumentView(document),
      m_canvas(new FlameCanvas("flame graph", subject())),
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
        m_building.cancelQuietly();
        m_source.reset();
        m_canvas->setFlame(nullptr);
        m_look = {.colors = m_look.colors};
    });
}

FlameCanvas::Subject FlameView::subject() {
    return {
        .label = [this](NodeId node) { return m_look.label(node); },
        .color = [this](NodeId node) { return m_look.color(node); },
        .opacity = [this](NodeId node) { return m_look.opacity(node); },
        .card = [this](NodeId node) { return m_look.card(node); },
        .isModule =
            [this](NodeId node) { return m_look.flame->tree.nodes[node].level == Level::Module; },
        .picked = [this](std::optional<NodeId> node) { pick(node); }};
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
        addMenuChoice(menu, "Colour by category", m_look.colors == FlameColors::Category,
                      [this] { setColors(FlameColors::Category); });
        addMenuChoice(menu, "Colour by efficiency", m_look.colors == FlameColors::Efficiency,
                      [this] { setColors(FlameColors::Efficiency); });
        menu->addSeparator();
        addMenuChoice(menu, "Hide framework frames", m_foldsFramework,
                      [this] { setFoldsFramework(!m_foldsFramework); });
    }));
    m_canvas->addControls(*this, controls);
    return controls;
}

void FlameView::addFlameActions() {
    const auto add = [this](const QString& text, const QKeySequence& keys, const Callback& run) {
        addCanvasAction(m_canvas, text, {keys}, run);
    };
    add("Switch between top down and bottom up", Qt::Key_B, [this] {
        setShape(m_shape == FlameShape::BottomUp ? FlameShape::TopDown : FlameShape::BottomUp);
    });
    add("Colour by category or efficiency", Qt::Key_E, [this] {
        const bool isByCategory = m_look.colors == FlameColors::Category;
        setColors(isByCategory ? FlameColors::Efficiency : FlameColors::Category);
    });
    add("Hide or show framework frames", Qt::Key_P,
        [this] { setFoldsFramework(!m_foldsFramework); });
}

void FlameView::showSnapshot() {
    for (std::size_t row = 0; row < kShapeChoices.size(); ++row) {
        m_shapeButtons[row]->setChecked(kShapeChoices[row].shape == m_shape);
    }
    const bool isEmpty = flameSourceOf(document().snapshot())->groups.empty();
    m_empty->setReason(isEmpty ? whyNoOps(document()) : std::nullopt);
    if (m_source != flameSourceOf(document().snapshot())) rebuild();
}

void FlameView::rebuild() {
    m_source = flameSourceOf(document().snapshot());
    const TreeOptions options{
        .grouping = m_shape == FlameShape::Modules ? Grouping::Module : Grouping::CallStack,
        .foldFramework = m_foldsFramework,
        .bottomUp = m_shape == FlameShape::BottomUp};
    m_building.start(
        [source = m_source, options](const Job& job) {
            return std::make_shared<const Flame>(flameOf(*source, options, job));
        },
        [this, source = m_source](std::shared_ptr<const Flame> flame) {
            m_canvas->setFlame({flame, &flame->layout});
            m_look = {std::move(flame), source, m_look.colors};
            m_followed = {};
            showAgain();
        });
}

void FlameView::showSelection() {
    m_footer->setContent(m_source->groups.empty() ? RichText{} : legend() + note());
    if (!m_canvas->flame()) return;
    const Tree& tree = m_look.flame->tree;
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
    if (m_source.get() == &breakdown) return m_canvas->setLit(std::nullopt);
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
    m_look.colors = colors;
    m_canvas->redraw();
    showAgain();
}

void FlameView::pick(std::optional<NodeId> node) {
    m_followed = {};
    if (node) m_followed = selectionOfNode(document().profile(), m_look.flame->tree, *node);
    // A frame and its only child are one selection, of which the document says nothing.
    if (m_followed == document().selection()) return showSelection();
    document().select(m_followed);
}

RichText FlameView::legend() const {
    RichText entries;
    if (m_look.colors == FlameColors::Category) {
        for (const CategoryStats& stats : m_source->categories) {
            entries += rich::legendEntry(colorOf(stats.category, stats.kind),
                                         categoryLabel(stats.category, stats.kind));
        }
        return entries;
    }
    for (const int percent : {0, 25, 50, 75}) {
        entries +=
            rich::legendEntry(efficiencyColor(percent / 100.0), std::to_string(percent) + "%");
    }
    return entries + rich::legendEntry(efficiencyColor(1), "100% of the roof") +
           rich::legendEntry(efficiencyColor(std::nullopt), "Unknown");
}

RichText FlameView::note() const {
    const Profile& profile = document().profile();
    const Breakdown& breakdown = document().breakdown();
    if (!breakdown.query.filters.empty()) {
        return rich::text(
            (m_source->query.filters.empty() ? "The search matches " : "The filters keep ") +
            formatPercent(breakdown.shareOf(breakdown.total)) + " of " + timeName(profile) + ".");
    }
    if (profile.stacks.has(FrameKind::Python) || profile.stacks.has(FrameKind::Module)) {
        const std::string borrowed = borrowedFramesText(profile);
        return borrowed.empty() ? RichText() : rich::muted(borrowed);
    }
    return rich::muted("No Python stacks. " + profile.howToGet(Capability::Stacks).plain());
}

}  // namespace roofwalk
