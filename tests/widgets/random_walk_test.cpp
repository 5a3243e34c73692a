#include <QAction>
#include <QMenu>
#include <QMenuBar>
#include <QTimer>
#include <random>

#include "analysis/hardware/gpu_table.h"
#include "model/function_model.h"
#include "tests/support/memory_runs.h"
#include "tests/support/rank_traces.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/canvas/excerpt_canvas.h"
#include "widgets/canvas/flame_canvas.h"
#include "widgets/commands/suppose.h"
#include "widgets/common/item_canvas.h"
#include "widgets/timeline/timeline_canvas.h"
#include "widgets/view_list.h"

namespace roofwalk::test {
namespace {

// Does anything that a person could, in any order, often without waiting for the last thing.
class RandomWalker : public WindowDriver {
public:
    RandomWalker(unsigned seed, Panels panels) : WindowDriver(panels), m_random(seed) {
        folder.write("model.py", std::string(19, '\n') + "def attend():\n    pass\n");
        for (const TraceBuilder& trace :
             {transformerRun(), cpuOnlyRun(), gpuOnlyRun(), shapelessRun(), unknownGpuRun(),
              twoDeviceRun(), starvedRun(), layeredRun(), markupNamedRun(), allocatingRun()}) {
            m_files.push_back(folder.write(std::to_string(m_files.size()) + ".json", trace.json()));
        }
        for (const int rank : {0, 1}) {
            TraceBuilder trace = rankTrace(rank, 2);
            for (const int late : {0, 1, 1})
                addCollective(trace, std::chrono::microseconds(rank == late ? 100 : 700), 2);
            folder.write("job/" + std::to_string(rank) + ".json", trace.json());
        }
        m_files.push_back(folder.path() / "job");
        m_files.push_back(folder.path() / "missing.json");
        QObject::connect(&m_answerer, &QTimer::timeout, [this] { answerPopups(); });
        m_answerer.start(0);
        qputenv("ROOFWALK_EDITOR", "true");
        open(transformerRun());
    }

    void step() {
        switch (below(12)) {
        case 0: openSomething(); break;
        case 1: changeQuery(); break;
        case 2: triggerMenuItem(); break;
        case 3: document.showView(pick(viewList()).name); break;
        case 4:
        case 5: pressKey(); break;
        default: useMouse(); break;
        }
        QApplication::processEvents();
        if (below(3) > 0) settle();
    }

private:
    static bool staysInTheWindow(const QAction& action) {
        return !action.text().contains("Quit") && !action.text().contains("New window");
    }

    int below(std::size_t limit) { return static_cast<int>(m_random() % limit); }

    template <typename Choices>
    typename Choices::value_type pick(const Choices& choices) {
        return choices[below(choices.size())];
    }

    void openSomething() {
        if (below(4) == 0) document.open({.path = pick(m_files)});
        if (!document.isOpen()) document.open({.path = m_files.front()});
        if (below(4) == 0) document.baseline().open({.path = pick(m_files)});
        if (below(8) == 0) window.resize(900 + below(900), 600 + below(400));
    }

    void changeQuery() {
        if (!document.isOpen()) return;
        const TimeRange all = document.profile().trace.extent;
        const Nanos start = all.start + all.duration() * below(10) / 10;
        switch (below(12)) {
        case 0: return document.setSearch(pick(std::array{"", "mm", "soft", "<", "none"}));
        case 1: return document.setRange(TimeRange{start, start + all.duration() / 3});
        case 2: return document.setSteps(StepRange{below(3), 2});
        case 3: return document.setGpu(pick(gpuTable()));
        case 4: return document.setGrouping(pick(kGroupings));
        case 5: return document.keepWarmSteps();
        case 6: return document.setStepChoice({.count = below(4)});
        case 7: return toggleOnSelection(document, Supposition::Kind::Faster);
        case 8: return document.setSearch(pick(std::array{"^aten::b?mm$", "load|sync"}), true);
        case 9: return filterBySelection();
        case 10: return selectHostSpan();
        default: return document.clearFilters();
        }
    }

    void filterBySelection() {
        const std::vector<Filter> filters =
            filtersOfSelection(document.profile(), document.selection());
        Filter filter = filters.empty() ? Filter{FilterKind::Inside, "*_0"} : pick(filters);
        filter.excludes = below(2) == 0;
        document.addFilter(filter);
    }

    void selectHostSpan() {
        const Trace& trace = document.profile().trace;
        if (trace.threads.empty()) return;
        HostSpan span{static_cast<ThreadId>(below(trace.threads.size())), pick(kSpanKinds)};
        const std::size_t count = spansOf(trace.threads[span.thread], span.kind).size();
        if (count == 0) return;
        span.row = below(count);
        document.showOnTimeline(span);
    }

    // Down from the menu bar, opening each menu as a click would.
    void triggerMenuItem() {
        QAction* action = pick(window.menuBar()->actions());
        while (QMenu* menu = action->isEnabled() ? action->menu() : nullptr) {
            Q_EMIT menu->aboutToShow();
            action = pick(menu->actions());
        }
        if (staysInTheWindow(*action)) action->trigger();
    }

    void pressKey() {
        const std::array keys{
            Qt::Key_Tab,      Qt::Key_Up, Qt::Key_Down, Qt::Key_Left, Qt::Key_Right, Qt::Key_Return,
            Qt::Key_Escape,   Qt::Key_F3, Qt::Key_F6,   Qt::Key_Plus, Qt::Key_Minus, Qt::Key_W,
            Qt::Key_Asterisk, Qt::Key_0,  Qt::Key_F,    Qt::Key_N,    Qt::Key_R,     Qt::Key_P,
            Qt::Key_B,        Qt::Key_C,  Qt::Key_K,    Qt::Key_T,    Qt::Key_Space, Qt::Key_F11,
            Qt::Key_U,        Qt::Key_I};
        QTest::keyClick(window.windowHandle(), pick(keys));
    }

    void useMouse() {
        QWindow* screen = window.windowHandle();
        const auto somewhere = [this] {
            return QPoint(1 + below(window.width() - 1), 30 + below(window.height() - 30));
        };
        const QPoint point = somewhere();
        QTest::mouseMove(screen, point);
        switch (below(8)) {
        case 0: return QTest::mouseDClick(screen, Qt::LeftButton, {}, point);
        case 1: return QTest::mouseClick(screen, Qt::RightButton, {}, point);
        case 2: return turnWheel(point);
        case 3: {
            const QPoint end = somewhere();
            QTest::mousePress(screen, Qt::LeftButton, {}, point);
            QTest::mouseMove(screen, end);
            return QTest::mouseRelease(screen, Qt::LeftButton, {}, end);
        }
        default: return QTest::mouseClick(screen, Qt::LeftButton, {}, point);
        }
    }

    void turnWheel(QPoint point) {
        QWheelEvent wheel(point, window.mapToGlobal(point), {}, {0, 120 * (below(9) - 4)}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(window.windowHandle(), &wheel);
    }

    // Dialogs are dismissed, so nothing is written. A menu gets one of its items chosen.
    void answerPopups() {
        if (auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget())) {
            QAction* action = menu->isEmpty() ? nullptr : pick(menu->actions());
            menu->close();
            // Later, because this timer cannot fire again while the item's dialog is open.
            if (action && staysInTheWindow(*action))
                QTimer::singleShot(0, action, &QAction::trigger);
        } else if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) {
            dialog->reject();
        }
    }

    std::mt19937 m_random;
    std::vector<std::filesystem::path> m_files;
    QTimer m_answerer;
};

int walkLength() {
    return qEnvironmentVariableIsSet("ROOFWALK_WALK_STEPS")
               ? qEnvironmentVariableIntValue("ROOFWALK_WALK_STEPS")
               : 150;
}

void checkBarViews(const RandomWalker& walker) {
    const Document& document = walker.document;
    if (document.isBusy()) return;
    if (const auto* tracks = dynamic_cast<TimelineCanvas*>(walker.findVisible("timeline tracks"))) {
        REQUIRE(tracks->timeline()->profile == document.breakdown().profile);
        const TimeRange visible = tracks->viewport().visible();
        REQUIRE(overlap(visible, document.profile().trace.extent) == visible.duration());
    }
    if (const auto* graph = dynamic_cast<FlameCanvas*>(walker.findVisible("flame graph"))) {
        const bool onlySearches =
            std::ranges::all_of(document.breakdown().query.filters, &Filter::isSearch);
        const Breakdown& whole = onlySearches ? document.unsearched() : document.breakdown();
        REQUIRE(graph->flame()->range(kRootNode).duration() == whole.weight(whole.total));
    }
    if (const auto* graph = dynamic_cast<FlameCanvas*>(walker.findVisible("host flame graph"))) {
        const Trace& trace = document.profile().trace;
        REQUIRE(graph->flame()->end[kRootNode] <=
                trace.extent.duration() * std::ssize(trace.threads));
    }
    for (const char* name : {"stacked steps", "collective on every rank"}) {
        if (const auto* canvas = dynamic_cast<ExcerptCanvas*>(walker.findVisible(name)))
            REQUIRE(canvas->excerpts().size() == 2);
    }
}

void checkLists(const RandomWalker& walker) {
    const Breakdown& breakdown = walker.document.breakdown();
    if (const auto* fixes = dynamic_cast<ItemCanvas*>(walker.findVisible("Fixes")))
        REQUIRE(fixes->itemCount() <= std::ssize(walker.document.findings().ranked));
    if (const auto* list = qobject_cast<QTreeView*>(walker.findVisible("functions"))) {
        Nanos own{};
        for (const FunctionTime& function :
             dynamic_cast<FunctionModel&>(*list->model()).functions())
            own += function.own;
        REQUIRE(own <= breakdown.weight(breakdown.total));
    }
}

}  // namespace

TEST_CASE("a random walk over the window keeps every view on one snapshot", "[window][walk]") {
    const unsigned seed = GENERATE(1U, 2U);
    RandomWalker walker(seed,
                        seed == 1 ? QtSession::Panels::AllOpen : QtSession::Panels::AsAtFirst);
    for (int step = 0; step < walkLength(); ++step) {
        INFO("seed " << seed << ", step " << step);
        walker.step();
        const Document& document = walker.document;
        if (!document.isOpen()) continue;
        const Breakdown& breakdown = document.breakdown();
        REQUIRE(document.snapshot().tree->nodes[kRootNode].time == breakdown.total.time);
        for (const GroupId group : document.selection().groups)
            REQUIRE(indexOf(group) < document.profile().groups.size());
        checkBarViews(walker);
        checkLists(walker);
        const auto* table = qobject_cast<QTreeView*>(walker.findVisible("table"));
        if (!table) continue;
        const Selection& listed = document.history().listed();
        const std::size_t rows =
            listed.groups.empty()
                ? breakdown.groups.size()
                : selectedGroups(*document.snapshotFor(listed).breakdown, listed).size();
        REQUIRE(static_cast<std::size_t>(table->model()->rowCount()) == rows);
    }
}

// The walk above seldom has a second run or other ranks open while it is in their views.
TEST_CASE("a random walk stays on the host, the comparison or the ranks", "[window][walk]") {
    const char* view = GENERATE(as<const char*>(), "host", "compare", "ranks");
    RandomWalker walker(3, QtSession::Panels::AsAtFirst);
    for (int step = 0; step < walkLength() / 4; ++step) {
        INFO(view << ", step " << step);
        if (step % 12 == 0) {
            walker.document.open({.path = walker.folder.path() / "job"});
            walker.document.baseline().open({.path = walker.folder.path() / "job/1.json"});
            walker.settle();
        }
        walker.document.showView(view);
        walker.step();
        if (walker.document.isOpen()) checkBarViews(walker);
    }
}

}  // namespace roofwalk::test
