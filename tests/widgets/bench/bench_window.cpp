// Times the real window on a trace: bench_window TRACE, or a folder of ranks. Every figure includes
// painting. With --expand, it prints only the CPU seconds that `*` takes in the tree of call
// stacks. With --memory, it times only the views that draw memory.

#include <QApplication>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QLoggingCategory>
#include <QTemporaryDir>
#include <QTreeView>
#include <ctime>
#include <random>

#include <fmt/format.h>
#include <sys/resource.h>

#include "model/settings.h"
#include "widgets/canvas/bar_canvas.h"
#include "widgets/main_window.h"
#include "widgets/roofline/roofline_chart.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr double kFrameBudget = 16;  // milliseconds, as is the next
constexpr double kQueryBudget = 200;

enum class Until : std::uint8_t { Painted, Settled };

class WindowBench {
public:
    explicit WindowBench(Document& document) : m_document(document), m_window(document) {
        m_window.resize(1920, 1080);
        m_window.show();
    }

    // Until everything that changed is laid out and painted.
    static void paint() {
        for (int pass = 0; pass < 4; ++pass) QApplication::processEvents();
    }

    // The same, once the work of other threads has come in too.
    void settle() {
        while (m_document.isBusy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        paint();
    }

    // Prints the median and the worst time of `action(0)` to `action(count - 1)`.
    void measure(std::string_view name, double budget, int count,
                 const std::function<void(int)>& action, Until until = Until::Settled) {
        settle();
        std::vector<double> times;
        for (int turn = 0; turn < count; ++turn) {
            QElapsedTimer timer;
            timer.start();
            action(turn);
            until == Until::Painted ? paint() : settle();
            times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
            settle();
        }
        std::ranges::sort(times);
        fmt::print("{:<34}{:>8.1f} ms  worst {:>6.1f} ms  budget {:>3} ms\n", name,
                   times[times.size() / 2], times.back(), budget);
    }

    // Ops, categories and findings in turn, with one view in front.
    void measureSelection(const char* view) {
        const Breakdown& run = m_document.breakdown();
        const std::size_t findings = m_document.findings().ranked.size();
        if (run.groups.empty()) return;
        m_document.showView(view);
        const auto select = [&](int turn) {
            const std::size_t row = turn / 3;
            const CategoryStats& stats = run.categories[row % run.categories.size()];
            if (turn % 3 == 0)
                return m_document.select(selectionOfCategory(run, stats.category, stats.kind));
            if (turn % 3 == 1 && findings > 0) return m_document.selectFinding(row % findings);
            m_document.select(selectionOfGroups({run.groups[row % run.groups.size()].id}));
        };
        // Only the timeline has more to come after it paints: another thread finds the events to
        // light.
        const bool lightsLater = std::string_view(view) == "timeline";
        measure(fmt::format("selection, in the {} view", view), kFrameBudget, 60, select,
                lightsLater ? Until::Painted : Until::Settled);
        if (lightsLater) measure("the same, until its events are lit", kQueryBudget, 60, select);
        m_document.select({});
    }

    // Single runs of annotations, spread over the trace, and then each of the model's layers.
    void measureRunsAndLayers() {
        constexpr int kTurns = 30;
        const Profile& profile = m_document.profile();
        m_document.showView("roofline");
        const auto busiest = std::ranges::max_element(
            profile.trace.threads, {}, [](const Thread& one) { return one.annotations.size(); });
        if (busiest != profile.trace.threads.end() && busiest->annotations.size() > 0) {
            measure("selection of one run", kFrameBudget, kTurns, [&](int turn) {
                const HostSpan span{
                    static_cast<ThreadId>(busiest - profile.trace.threads.begin()),
                    SpanKind::Annotation,
                    static_cast<std::uint32_t>(busiest->annotations.size() * turn / kTurns)};
                m_document.select(selectionOfHostSpan(profile, span, "Run"));
            });
        }
        if (const auto modules = m_document.snapshot().modules; !modules->empty()) {
            const std::vector<Layer>& layers = modules->front().layers;
            measure("selection of one layer", kFrameBudget, kTurns, [&](int turn) {
                const Filter layer{FilterKind::Inside, layers[turn % layers.size()].name};
                m_document.select(selectionOfFilter(profile, layer));
            });
        }
        m_document.select({});
    }

    void measureRoofline() {
        constexpr std::size_t kManyDots = 20'000;
        m_document.showView("roofline");
        auto& chart = dynamic_cast<RooflineChart&>(*m_window.findChild<QWidget*>("roofline chart"));
        const auto zoomInAndOut = [&](int turn) {
            chart.zoom(turn < 20 ? 1.15 : 1 / 1.15, chart.frame().pixels.center());
        };
        measure("roofline frame", kFrameBudget, 40, zoomInAndOut);

        // The trace's own dots, with synthetic ones strewn evenly over the whole plot.
        Plot crowded = chart.plot();
        const std::size_t real = crowded.dots.size();
        if (real == 0) return;
        std::mt19937 random(1);
        std::uniform_real_distribution<double> along;
        while (crowded.dots.size() < kManyDots) {
            PlotDot dot = crowded.dots[random() % real];
            dot.at = crowded.bounds.topLeft() + QPointF(along(random) * crowded.bounds.width(),
                                                        along(random) * crowded.bounds.height());
            dot.size = 1 / std::sqrt(static_cast<double>(crowded.dots.size()));
            crowded.dots.push_back(dot);
        }
        chart.setPlot(std::move(crowded));
        measure("roofline frame, 20,000 dots", kFrameBudget, 40, zoomInAndOut);
    }

    // From the whole run down to the closest zoom, with a pan at each, and scrolling as it goes.
    void measureBars(const char* view, const char* canvasName) {
        constexpr int kZooms = 100;
        measure(fmt::format("{}, first shown", view), kQueryBudget, 1,
                [&](int) { m_document.showView(view); });
        auto& canvas = dynamic_cast<BarCanvas&>(*m_window.findChild<QWidget*>(canvasName));
        const auto zoomAndPan = [&](int turn) {
            if (turn == 0) canvas.showAll();
            if (turn % 2 == 0) return canvas.pan({15, turn % 40 < 20 ? 60.0 : -60.0});
            canvas.zoom(1.5, canvas.width() * 0.6);
        };
        measure(fmt::format("{} frame", view), kFrameBudget, kZooms, zoomAndPan);
        if (m_document.breakdown().categories.empty()) return;
        const CategoryStats& busiest = *std::ranges::max_element(m_document.breakdown().categories,
                                                                 {}, &CategoryStats::events);
        m_document.select(
            selectionOfCategory(m_document.breakdown(), busiest.category, busiest.kind));
        measure(fmt::format("{} frame, a category lit", view), kFrameBudget, kZooms, zoomAndPan);
        m_document.select({});
    }

    void measureMemory() {
        constexpr int kTurns = 30;
        measureBars("memory", "memory chart");
        const std::size_t events = m_document.profile().trace.pools.front().size();
        measure("selection of a moment", kFrameBudget, kTurns, [&](int turn) {
            const MemoryPoint moment{PoolId{}, static_cast<std::uint32_t>(events * turn / kTurns)};
            m_document.select(selectionOfMoment(m_document.breakdown(), moment));
        });
        m_document.select({});
    }

    void measureQueries() {
        m_document.showView("overview");
        const TimeRange all = m_document.profile().trace.extent;
        measure("new range", kQueryBudget, 9, [&](int turn) {
            m_document.setRange(TimeRange{all.start + all.duration() * turn / 20, all.end});
        });
        m_document.clearFilters();
        constexpr std::array kSearches{"conv", "aten::", "norm",      "forward",
                                       "[64,", "e",      "no such op"};
        measure("new search", kQueryBudget, kSearches.size(),
                [&](int turn) { m_document.setSearch(kSearches[turn]); });
        m_document.clearFilters();
    }

    double cpuSecondsToExpandStacks() {
        m_document.showView("roofline");
        m_document.setGrouping(Grouping::CallStack);
        settle();
        auto& tree = *m_window.findChild<QTreeView*>("tree");
        tree.setCurrentIndex(tree.model()->index(0, 0));
        settle();
        const std::clock_t start = std::clock();
        QKeyEvent press(QEvent::KeyPress, Qt::Key_Asterisk, Qt::NoModifier, "*");
        QApplication::sendEvent(&tree, &press);
        settle();
        return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    }

private:
    Document& m_document;
    MainWindow m_window;
};

double peakMegabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace
}  // namespace roofwalk

int main(int argc, char** argv) {
    using namespace roofwalk;
    const bool expands = argc == 3 && std::string_view(argv[1]) == "--expand";
    const bool isOfMemory = argc == 3 && std::string_view(argv[1]) == "--memory";
    if (argc != 2 && !expands && !isOfMemory) {
        fmt::print(stderr, "Usage: bench_window [--expand|--memory] TRACE\n");
        return 2;
    }
    QElapsedTimer sinceStart;
    sinceStart.start();
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    QLoggingCategory::setFilterRules("default.warning=false");  // of features that platform lacks
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    keepSettingsIn(settings.path());
    Document document;
    QObject::connect(&document, &Document::failed,
                     [](const QString& why) { fmt::print(stderr, "{}\n", why.toStdString()); });
    document.open({.path = argv[argc - 1]});
    applyTheme(ThemeChoice::Light);
    WindowBench bench(document);
    bench.settle();
    if (!document.isOpen()) return 1;
    if (expands) {
        fmt::print("{}\n", bench.cpuSecondsToExpandStacks());
        return 0;
    }

    if (isOfMemory) {
        bench.measureMemory();
        bench.measureBars("timeline", "timeline tracks");
        return 0;
    }

    fmt::print("{:<34}{:>8} ms\n", "first view", sinceStart.elapsed());
    for (const char* view : {"overview", "roofline", "findings", "source"})
        bench.measureSelection(view);
    bench.measureRunsAndLayers();
    bench.measureRoofline();
    bench.measureBars("timeline", "timeline tracks");
    bench.measureBars("flame", "flame graph");
    bench.measureBars("host", "host flame graph");
    for (const char* view : {"timeline", "flame", "host"}) bench.measureSelection(view);
    bench.measureQueries();
    fmt::print("{:<34}{:>8.0f} MB\n", "peak memory", peakMegabytes());

    // After the peak is taken, as these two hold more than one run.
    document.baseline().adopt(document.breakdown().profile);
    bench.measureBars("compare", "stacked steps");
    bench.measureSelection("compare");
    if (!document.profile().peers) return 0;
    bench.measureBars("ranks", "collective on every rank");
    bench.measureSelection("ranks");
}
