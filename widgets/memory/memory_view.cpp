#include "widgets/memory/memory_view.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/memory/memory_text.h"
#include "analysis/report/pages/memory_page.h"
#include "model/qt_text.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/list_splitter.h"

namespace roofwalk {

MemoryView::MemoryView(Document& document)
    : DocumentView(document),
      m_chart(new MemoryChart([this](MemoryPoint point) { pickMoment(point); })),
      m_model(new HolderTableModel(this)),
      m_table(new RowsView(m_model, "holder table", "Blocks alive, by op and call site")) {
    fillWithSurface(this);
    setFocusProxy(m_chart);
    auto* content = new QWidget;
    QVBoxLayout* layout = columnLayout(content, 2);
    layout->addLayout(makeControls());
    layout->addWidget(makeBody(), 1);
    m_empty = new EmptyState(content);
    columnLayout(this)->addWidget(m_empty);

    m_chart->addMoveActions(*this);
    addCanvasAction(m_chart, "Go to the peak", {Qt::Key_P}, [this] {
        if (const PoolUse* use = shownUse()) pickMoment(use->peak.point);
    });
    addCanvasAction(m_chart, "Next memory event", {Qt::Key_N}, [this] { stepMoment(1); });
    addCanvasAction(m_chart, "Previous memory event", {Qt::SHIFT | Qt::Key_N},
                    [this] { stepMoment(-1); });
    addSelectionMenu(m_chart, document);
    addSelectionMenu(m_table, document);

    document.watch(m_stacking);
    // At once, even out of sight: a stack keeps its whole run in memory.
    connect(&document, &Document::profileChanged, this, &MemoryView::forgetRun);
}

QLayout* MemoryView::makeControls() {
    QHBoxLayout* controls = rowLayout(nullptr, 2);
    controls->setContentsMargins(10, 6, 6, 2);
    m_poolButton = menuButton("Device", [this](QMenu* menu) { fillPoolMenu(menu); });
    controls->addWidget(m_poolButton);
    controls->addWidget(mutedLabel("Stack by "));
    for (const StackBy by : kStackChoices) {
        QToolButton* button = textButton(qt(stackByLabel(by)), [this, by] {
            m_by = by;
            showAgain();
        });
        button->setCheckable(true);
        controls->addWidget(m_stackButtons.emplace_back(button));
    }
    m_summary->setObjectName("memory summary");
    controls->addSpacing(10);
    controls->addWidget(m_summary, 1);
    QToolButton* fit = iconButton(Glyph::Fit, "Fit", [this] { m_chart->showAll(); });
    fit->setToolTip("Fit the whole run (0)");
    controls->addWidget(fit);
    return controls;
}

QWidget* MemoryView::makeBody() {
    m_table->setRootIsDecorated(false);
    m_table->setItemsExpandable(false);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->header()->setSortIndicator(HolderTableModel::Size, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    connect(m_table->header(), &QHeaderView::sortIndicatorChanged, this,
            &MemoryView::markSelectedRows);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &MemoryView::pickRows);
    connect(m_table, &QTreeView::activated, this, [this] {
        if (!document().selection().empty()) document().showView("roofline");
    });

    const auto stacked = [](QWidget* upper, QWidget* lower, QWidget* stretched) {
        auto* both = new QWidget;
        QVBoxLayout* column = columnLayout(both, 4);
        column->setContentsMargins(0, 2, 0, 4);
        for (QWidget* part : {upper, lower}) column->addWidget(part, part == stretched ? 1 : 0);
        return both;
    };
    return new ListSplitter("memory", stacked(m_chart, m_legend, m_chart),
                            stacked(m_words, m_table, m_table), 0.53);
}

void MemoryView::fillPoolMenu(QMenu* menu) {
    for (const PoolUse& use : document().breakdown().memory.pools) {
        addMenuChoice(menu, qt(poolName(document().profile(), use.pool) + ": " + peakText(use)),
                      &use == shownUse(), [this, pool = use.pool] {
                          m_pool = pool;
                          document().select({});
                          showAgain();
                      });
    }
}

void MemoryView::forgetRun() {
    m_stacking.cancelQuietly();
    m_pool.reset();
    m_stack.reset();
    m_chart->setStack(nullptr);
    m_model->setMoment(nullptr, {});
}

const PoolUse* MemoryView::shownUse() const {
    const MemoryUse& memory = document().breakdown().memory;
    const auto chosen = std::ranges::find_if(
        memory.pools, [this](const PoolUse& use) { return use.pool == m_pool; });
    if (chosen != memory.pools.end()) return &*chosen;
    return memory.main() || memory.pools.empty() ? memory.main() : &memory.pools.front();
}

void MemoryView::showSnapshot() {
    const Breakdown& breakdown = document().breakdown();
    const PoolUse* use = shownUse();
    if (!use) {
        m_model->setMoment(nullptr, {});
        EmptyReason reason{"No memory to show", qt(whyNoMemory(breakdown).plain())};
        if (breakdown.supports(Capability::Memory)) {
            reason.remedy = "Show the whole trace";
            reason.runRemedy = [this] { document().clearFilters(); };
        }
        return m_empty->setReason(reason);
    }
    m_empty->setReason(std::nullopt);
    m_poolButton->setVisible(breakdown.memory.pools.size() > 1);
    m_poolButton->setText(withoutMnemonic(qt(poolName(document().profile(), use->pool))));
    m_summary->setText(qt(peakSentences(document().profile(), *use)));
    restack(use->pool);
    m_model->setMoment(nullptr, {});
    if (!m_stack) return;
    if (m_chart->ranges() != use->ranges)
        m_chart->showRange(livelyRangeOf(document().profile(), *use));
    m_chart->setRanges(use->ranges);
    m_chart->setFailures(m_stack->pool() == use->pool ? use->failures : std::vector<MemoryPoint>{});
    showLegend();
}

void MemoryView::restack(PoolId pool) {
    const StackBy by = m_by.value_or(usualStacking(document().profile()));
    for (const StackBy choice : kStackChoices)
        m_stackButtons[indexOf(choice)]->setChecked(choice == by);
    if (m_stack && m_stack->pool() == pool && m_stack->stacking() == by) return m_stacking.cancel();
    m_stacking.start(
        [profile = document().breakdown().profile, pool, by](const Job& job) {
            return std::make_shared<const MemoryStack>(profile, pool, by, job);
        },
        [this](std::shared_ptr<const MemoryStack> stack) {
            m_stack = std::move(stack);
            m_chart->setStack(m_stack);
            showAgain();
        });
}

void MemoryView::showLegend() {
    constexpr std::size_t kLongestBandName = 40;  // characters
    RichText legend;
    for (const MemoryStack::Band& band : m_stack->bands())
        legend += rich::legendEntry(band.color, elide(band.name, kLongestBandName));
    const Profile& profile = document().profile();
    if (m_stack->stacking() == StackBy::Module && !profile.stacks.has(FrameKind::Module))
        legend += rich::muted("No modules. " + profile.howToGet(Capability::Stacks).plain());
    m_legend->setContent(legend);
}

void MemoryView::showSelection() {
    const std::optional<MemoryPoint> moment = document().selection().moment;
    const PoolUse* use = shownUse();
    if (use && moment && moment->pool != use->pool &&
        std::exchange(m_pool, moment->pool) != moment->pool) {
        showSnapshot();
        use = shownUse();
    }
    if (!use || !m_stack || m_stack->pool() != use->pool) return;
    const MemoryPoint point = moment && moment->pool == use->pool ? *moment : use->peak.point;
    if (!m_model->hasMoment() || m_model->moment().point != point) showMoment(point);
    if (!m_isPicking) markSelectedRows();
}

void MemoryView::showMoment(MemoryPoint point) {
    m_model->setMoment(m_stack,
                       momentAt(document().profile(), point, document().breakdown().memory.listed));
    m_table->fitColumns();
    m_chart->setMarked(point);
    if (document().selection().moment) m_chart->reveal(point);
    showWords();
}

void MemoryView::showWords() {
    Document& run = document();
    const Profile& profile = run.profile();
    const PoolUse& use = *shownUse();
    const MemoryMoment& moment = m_model->moment();
    const bool isPeak = moment.point == use.peak.point;
    const std::string size = (use.isLeast ? "at least " : "") + formatMemory(moment.allocated);
    RichText heading = rich::large(rich::text((isPeak ? "The peak: " : "Allocated: ") + size)) +
                       rich::muted("  " + whenText(profile, moment.point) + " ");
    if (!isPeak)
        heading += m_words->link(rich::unbroken(rich::text("Go to the peak")),
                                 [this, peak = use.peak.point] { pickMoment(peak); });
    RichText words = rich::paragraph(heading, 0) +
                     rich::paragraph(rich::text(largestHolderSentence(profile, moment)));

    const rich::Linker toFinding = [this, &run](RichText label, const Link& link) {
        return m_words->link(std::move(label), [&run, link] {
            run.selectFinding(link.index);
            run.showView("findings");
        });
    };
    for (const Prose& line : memoryFindingLines(run.findings(), use.pool))
        words += rich::paragraph(rich::text(line, toFinding));
    std::vector<Prose> notes{whyNoMemory(run.breakdown())};
    if (!run.breakdown().query.filters.empty())
        notes.emplace_back("Only the blocks of work that matches the filters are listed.");
    if (const auto lost = lossWarning(profile, use.pool)) notes.emplace_back(lost->message);
    for (const Warning& warning : gapWarnings(profile, use.pool))
        notes.emplace_back(warning.message);
    m_words->setContent(words + rich::paragraph(rich::muted(joinProse(notes, " "))));
}

// The rows that hold some of the selection, unless all of them do.
void MemoryView::markSelectedRows() {
    const QScopedValueRollback marking(m_isMarking, true);
    const Selection& selection = document().selection();
    QItemSelection marked;
    bool isAll = true;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        const std::vector<PathId>& paths = m_model->holderAt(row).paths;
        const bool holds = std::ranges::any_of(
            paths, [&](PathId path) { return selection.contains(document().profile(), path); });
        if (holds)
            marked.select(m_model->index(row, 0),
                          m_model->index(row, HolderTableModel::ColumnCount - 1));
        isAll &= holds || paths.empty();
    }
    m_table->selectionModel()->select(isAll && marked.size() > 1 ? QItemSelection() : marked,
                                      QItemSelectionModel::ClearAndSelect);
}

void MemoryView::pickMoment(MemoryPoint point) {
    document().select(selectionOfMoment(document().breakdown(), point));
}

void MemoryView::pickRows() {
    if (m_isMarking || !m_model->hasMoment()) return;
    const QScopedValueRollback picking(m_isPicking, true);
    const Profile& profile = document().profile();
    std::vector<Holder> holders;
    for (const QModelIndex& row : m_table->selectionModel()->selectedRows())
        holders.push_back(m_model->holderAt(row.row()));
    const bool isOne = holders.size() == 1 && !holders.front().origins.empty();
    document().select(
        selectionOfHolders(profile, m_model->moment().point, holders,
                           isOne ? originText(profile, mainOrigin(profile, holders.front())).plain()
                                 : "Holding memory"));
}

void MemoryView::stepMoment(int events) {
    if (!m_model->hasMoment()) return;
    const MemoryPoint from = m_model->moment().point;
    const std::int64_t row = std::int64_t{from.row} + events;
    if (row >= 0 && row < std::ssize(document().profile().trace.pools[from.pool]))
        pickMoment({from.pool, static_cast<std::uint32_t>(row)});
}

}  // namespace roofwalk
