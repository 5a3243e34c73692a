#include "widgets/host/host_view.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "analysis/base/format.h"
#include "analysis/base/search_pattern.h"
#include "model/qt_text.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/list_splitter.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

struct ScopeChoice {
    HostScope scope;
    const char* name;
    const char* explanation;
};
constexpr std::array kScopeChoices{
    ScopeChoice{HostScope::WholeRun, "Whole run",
                "All the recorded time of the threads that run ops or launch work (I)"},
    ScopeChoice{HostScope::GpuIdle, "While the GPU is idle",
                "What the thread that makes the next launch does while the GPU waits for it (I)"}};

// Runtime calls have the colours of the idle time that they cause.
QRgb hostRoleColor(HostRole role) {
    switch (role) {
    case HostRole::Own: return 0x8DB84E;
    case HostRole::Module: return 0x9B82D8;
    case HostRole::Annotation: return 0x3F9E88;
    case HostRole::Op: return 0x4A7FD6;
    case HostRole::Runtime: return colorOf(IdleCause::Launch).rgb();
    case HostRole::Sync: return colorOf(IdleCause::Sync).rgb();
    case HostRole::Allocator: return colorOf(IdleCause::Allocator).rgb();
    case HostRole::Unrecorded: return 0xD08770;
    default: return 0x8C9BB2;
    }
}

// As in the graph of GPU time, the work is in full colour and the code above it is paler.
double hostBarOpacity(HostRole role) {
    const bool isCall =
        role == HostRole::Runtime || role == HostRole::Sync || role == HostRole::Allocator;
    const bool isQuiet = role == HostRole::Plumbing || role == HostRole::Heading;
    return isCall ? 1 : isQuiet ? 0.2 : 0.36;
}

// Why the total differs from the run's length, or from its idle time.
std::string hostScopeNote(const HostFlame& flame) {
    if (flame.total() == Nanos{}) return {};
    if (flame.notWaitingForHost > Nanos{}) {
        return "Without " + formatTime(flame.notWaitingForHost) +
               " in which the next launch was already made, or is unknown";
    }
    const bool hasThreads =
        std::ranges::count(flame.functions, HostRole::Heading, &HostFunction::role) > 2;
    return flame.scope == HostScope::WholeRun && hasThreads
               ? "Threads run at the same time, and their times add up"
               : "";
}

// Nothing for an op, which need not own the work that is launched inside it.
std::optional<Filter> filterOfFunction(const HostFunction& function) {
    if (function.role == HostRole::Module || function.role == HostRole::Annotation)
        return Filter{FilterKind::Inside, function.name};
    if (function.role != HostRole::Own) return std::nullopt;
    return Filter{
        .kind = FilterKind::Frame, .text = function.name, .label = frameText(function.name)};
}

}  // namespace

HostView::HostView(Document& document)
    : DocumentView(document),
      m_canvas(new FlameCanvas("host flame graph", subject())),
      m_model(new HostTableModel(hostRoleColor, this)),
      m_table(new RowsView(m_model, "host table", "Host time by function")) {
    fillWithSurface(this);
    setFocusProxy(m_canvas);
    QVBoxLayout* layout = columnLayout(this, 2);
    layout->addLayout(makeControls());
    m_empty = new EmptyState(makeBody());
    layout->addWidget(m_empty, 1);
    addCanvasAction(m_canvas, "Switch between the whole run and idle time", {Qt::Key_I}, [this] {
        setScope(m_scope == HostScope::GpuIdle ? HostScope::WholeRun : HostScope::GpuIdle);
    });
    for (QWidget* part : std::array<QWidget*, 2>{m_canvas, m_table})
        addSelectionMenu(part, document, [this](QMenu* menu) { fillFunctionMenu(menu); });
    connect(&document, &Document::selectionCleared, this, [this] {
        if (!std::exchange(m_chosen, std::nullopt)) return;
        m_canvas->setFocused(std::nullopt);
        showAgain();
    });

    document.watch(m_building);
    // At once, even out of sight: a breakdown keeps its whole run in memory.
    connect(&document, &Document::profileChanged, this, &HostView::forgetFlame);
}

FlameCanvas::Subject HostView::subject() {
    return {
        .label = [this](NodeId node) { return labelOf(node); },
        .color = [this](NodeId node) { return hostRoleColor(m_flame->functionAt(node).role); },
        .opacity = [this](NodeId node) { return hostBarOpacity(m_flame->functionAt(node).role); },
        .card = [this](NodeId node) { return cardOf(node); },
        .isModule =
            [this](NodeId node) { return m_flame->functionAt(node).role == HostRole::Module; },
        .picked = [this](std::optional<NodeId> node) { pickNode(node); }};
}

QLayout* HostView::makeControls() {
    QHBoxLayout* controls = rowLayout(nullptr, 2);
    controls->setContentsMargins(10, 6, 6, 2);
    for (const ScopeChoice& choice : kScopeChoices) {
        QToolButton* button = textButton(choice.name, [this, &choice] { setScope(choice.scope); });
        button->setCheckable(true);
        button->setToolTip(choice.explanation);
        controls->addWidget(m_scopeButtons.emplace_back(button));
    }
    m_summary->setObjectName("host summary");
    controls->addSpacing(10);
    controls->addWidget(m_summary, 1);
    m_canvas->addControls(*this, controls);
    return controls;
}

QWidget* HostView::makeBody() {
    m_table->setRootIsDecorated(false);
    m_table->setItemsExpandable(false);
    m_table->header()->setSortIndicator(HostTableModel::Self, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    connect(m_table->header(), &QHeaderView::sortIndicatorChanged, this, &HostView::markChosenRow);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!m_isMarking && !rows.isEmpty())
                    pickFunction(m_model->rows()[rows.front().top()]);
            });

    connect(m_table, &QTreeView::activated, this, [this](const QModelIndex& row) {
        if (const std::optional<HostSpan> call =
                m_flame->functions[m_model->rows()[row.row()]].longest)
            document().showOnTimeline(*call);
    });

    auto* graph = new QWidget;
    QVBoxLayout* column = columnLayout(graph, 4);
    column->setContentsMargins(0, 2, 0, 4);
    column->addWidget(m_canvas, 1);
    column->addWidget(m_footer);
    return new ListSplitter("host", graph, m_table, 0.62);
}

void HostView::setScope(HostScope scope) {
    if (std::exchange(m_scope, scope) != scope) m_source.reset();
    showAgain();
}

void HostView::forgetFlame() {
    m_building.cancelQuietly();
    m_source.reset();
    m_chosen.reset();
    m_canvas->setFlame(nullptr);
    m_model->setRows(nullptr, {});
    m_flame.reset();
}

void HostView::showSnapshot() {
    for (std::size_t row = 0; row < kScopeChoices.size(); ++row)
        m_scopeButtons[row]->setChecked(kScopeChoices[row].scope == m_scope);
    if (m_source != document().snapshot().unsearched) rebuild();
    m_empty->setReason(whyNoFlame());
    showWords();
    listFunctions();
}

void HostView::rebuild() {
    m_source = document().snapshot().unsearched;
    m_building.start(
        [source = m_source, scope = m_scope](const Job& job) {
            return std::make_shared<const HostFlame>(hostFlameOf(*source, scope, job));
        },
        [this](std::shared_ptr<const HostFlame> flame) {
            m_canvas->setFlame({flame, &flame->layout});
            m_flame = std::move(flame);
            m_chosen.reset();
            m_followed = {};
            showAgain();
        });
}

std::optional<EmptyReason> HostView::whyNoFlame() {
    if (auto reason = whyUnsupported(document(), {Capability::Timestamps})) return reason;
    const bool isEmpty = m_flame && m_flame->scope == m_scope && m_flame->total() == Nanos{};
    if (m_scope == HostScope::GpuIdle) {
        auto reason = whyUnsupported(document(), {Capability::GpuWork, Capability::Launches});
        if (!reason && isEmpty) {
            reason = {"The GPU never waits for the host here",
                      "Whenever it is idle, its next work has already been launched."};
        }
        if (!reason) return std::nullopt;
        reason->remedy = "Show the whole run";
        reason->runRemedy = [this] { setScope(HostScope::WholeRun); };
        return reason;
    }
    if (!isEmpty) return std::nullopt;
    if (document().breakdown().query.window != Window{}) {
        return EmptyReason{
            "The host recorded nothing in this range", {}, "Show the whole trace", [this] {
                document().clearFilters();
            }};
    }
    return EmptyReason{"This trace has nothing of the host",
                       qt(document().profile().howToGet(Capability::Launches).plain())};
}

void HostView::showWords() {
    if (!m_flame) return m_summary->setText("Summing the host's time…");
    m_summary->setText(qt(hostScopeNote(*m_flame)));
    std::array<Nanos, indexOf(HostRole::Heading)> timeOfRole{};
    for (const FunctionId id : m_flame->bySelfTime)
        timeOfRole[indexOf(m_flame->functions[id].role)] += m_flame->functions[id].total;
    RichText legend;
    for (std::size_t row = 0; row < timeOfRole.size(); ++row) {
        const auto role = static_cast<HostRole>(row);
        if (timeOfRole[row] > Nanos{})
            legend += rich::legendEntry(hostRoleColor(role), hostRoleLabel(role));
    }
    if (std::ranges::none_of(document().profile().trace.threads,
                             [](const Thread& thread) { return thread.frames.size() > 0; }))
        legend += rich::muted("No Python stacks. " +
                              document().profile().howToGet(Capability::Stacks).plain());
    m_footer->setContent(legend);
}

// A search hides the other rows, and fades the other frames.
void HostView::listFunctions() {
    if (!m_flame) return;
    const Query& query = document().breakdown().query;
    std::vector<FunctionId> rows = m_flame->bySelfTime;
    if (!query.search().empty()) {
        const SearchPattern pattern(query.search(), query.searchesByRegex());
        std::erase_if(rows, [&](FunctionId id) {
            const std::string& name = m_flame->functions[id].name;
            return !pattern.isIn(name) && !pattern.isIn(frameText(name));
        });
        m_summary->setText(qt("The search matches " + counted(std::ssize(rows), "function")));
    }
    if (!std::ranges::all_of(query.filters, &Filter::isSearch))
        m_summary->setText("Filters choose GPU work, and do not apply here. " + m_summary->text());
    m_model->setRows(m_flame, std::move(rows));
    m_table->fitColumns();
}

void HostView::showSelection() {
    if (!m_flame) return;
    if (std::exchange(m_followed, document().selection()) != document().selection()) {
        m_chosen.reset();
        m_canvas->setFocused(std::nullopt);
    }
    markChosenRow();
    m_canvas->setLit(litNodes());
}

void HostView::fillFunctionMenu(QMenu* menu) {
    if (!m_flame || !m_chosen) return;
    const HostFunction& function = m_flame->functions[*m_chosen];
    if (parseSourceLine(function.name)) {
        addMenuAction(menu, "Show its source",
                      [this, frame = function.name] { document().showSource(frame); });
    }
    if (function.longest) {
        addMenuAction(menu, "Show its longest call on the timeline",
                      [this, call = *function.longest] { document().showOnTimeline(call); });
    }
    menu->addSeparator();
}

void HostView::markChosenRow() {
    const QScopedValueRollback marking(m_isMarking, true);
    const std::span<const FunctionId> rows = m_model->rows();
    const auto row = m_chosen ? std::ranges::find(rows, *m_chosen) : rows.end();
    if (row == rows.end()) return m_table->clearSelection();
    const QModelIndex index = m_model->index(static_cast<int>(row - rows.begin()), 0);
    m_table->selectionModel()->setCurrentIndex(
        index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void HostView::pickNode(std::optional<NodeId> node) {
    Table<NodeId, bool> nodes(m_flame->functionOf.size());
    m_chosen.reset();
    if (node) {
        nodes[*node] = true;
        m_chosen = m_flame->functionOf[*node];
    }
    selectLaunchesUnder(nodes);
}

void HostView::pickFunction(FunctionId function) {
    m_chosen = function;
    m_canvas->setFocused(std::nullopt);
    const Table<NodeId, bool> nodes = nodesOf({&function, 1});
    std::optional<NodeId> busiest;
    for (const NodeId id : nodes.ids()) {
        if (nodes[id] && (!busiest || m_flame->self[id] > m_flame->self[*busiest])) busiest = id;
    }
    if (busiest) m_canvas->reveal(*busiest);
    selectLaunchesUnder(nodes);
}

void HostView::selectLaunchesUnder(const Table<NodeId, bool>& nodes) {
    const Table<NodeId, bool> inside = m_flame->layout.withDescendants(nodes);
    std::vector<PathId> paths;
    for (const auto& [node, path] : m_flame->launches) {
        if (inside[node]) paths.push_back(path);
    }
    m_followed = selectionOfPaths(
        document().profile(), std::move(paths),
        m_chosen ? functionLabel(m_flame->functions[*m_chosen]).toStdString() : std::string());
    if (!m_followed.empty()) m_followed.subject = filterOfFunction(m_flame->functions[*m_chosen]);
    if (m_followed == document().selection()) return showSelection();
    document().select(m_followed);
}

Table<NodeId, bool> HostView::nodesOf(std::span<const FunctionId> functions) const {
    Table<FunctionId, bool> isWanted(m_flame->functions.size());
    for (const FunctionId id : functions) isWanted[id] = true;
    Table<NodeId, bool> nodes;
    for (const FunctionId id : m_flame->functionOf) nodes.add(isWanted[id]);
    return nodes;
}

// A chosen row with its callers, else the stacks that launched the selection, else the search's
// matches with their callers. An outline says all there is to say of one frame.
std::optional<Table<NodeId, bool>> HostView::litNodes() const {
    const FlameLayout& layout = m_flame->layout;
    const Selection& selection = document().selection();
    if (m_chosen && !m_canvas->focused()) {
        Table<NodeId, bool> nodes = nodesOf({&*m_chosen, 1});
        for (const NodeId id : nodes.ids()) {
            if (nodes[id]) nodes[layout.folded.barOf[id]] = true;
        }
        return layout.withAncestors(std::move(nodes));
    }
    if (!m_chosen && !selection.groups.empty()) {
        Table<NodeId, bool> nodes(m_flame->functionOf.size());
        for (const auto& [node, path] : m_flame->launches) {
            if (selection.contains(document().profile(), path)) nodes[node] = true;
        }
        return layout.withAncestors(std::move(nodes));
    }
    if (m_model->rows().size() == m_flame->bySelfTime.size()) return std::nullopt;
    return layout.withAncestors(layout.withDescendants(nodesOf(m_model->rows())));
}

QString HostView::labelOf(NodeId node) const {
    if (node != kRootNode) return functionLabel(m_flame->functionAt(node));
    const bool isIdle = m_flame->scope == HostScope::GpuIdle;
    return qt((isIdle ? "Host time while the GPU is idle, " : "All host time, ") +
              formatTime(m_flame->total()));
}

HoverCard HostView::cardOf(NodeId node) const {
    const HostRole role = m_flame->functionAt(node).role;
    const Nanos time = m_flame->layout.range(node).duration();
    return {hostRoleColor(role),
            labelOf(node),
            qt(hostRoleLabel(role)),
            {{"Host time", qt(formatTime(time))},
             {"Share", qt(formatPercent(share(time, m_flame->total())))},
             {"Self", qt(formatTime(m_flame->self[node]))}}};
}

}  // namespace roofwalk
