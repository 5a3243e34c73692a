#include "tests/widgets/support/window_driver.h"
#include "widgets/common/item_canvas.h"
#include "widgets/timeline/timeline_canvas.h"

namespace roofwalk::test {
namespace {

// In all, the blocks take 4.4, 11.4 and 4.4 ms, and the loss 1.2 ms.
struct LayersDriver : WindowDriver {
    LayersDriver() {
        open(layeredRun());
        show("roofline");
    }

    void show(const char* view) {
        document.showView(view);
        settle();
    }
    Nanos countedTime() const { return document.breakdown().total.time; }
    TimelineCanvas& tracks() { return find<TimelineCanvas>("timeline tracks"); }

    void chooseOnRow(const QString& row, const QString& item) {
        clickRow("tree", row);
        auto& rows = find<QTreeView>("tree");
        chooseFromContextMenu(*rows.viewport(), rows.visualRect(rows.currentIndex()).center(),
                              item);
    }
    // A point on one run of an annotation, on the timeline.
    QPoint pointOnRun(const char* name, std::size_t run) {
        show("timeline");
        const HostSpan span = runsNamed(document.profile().trace, name).at(run);
        const SpanRef shown = spanOnTimeline(*tracks().timeline(), span).value();
        tracks().reveal(shown);
        return tracks().boxOf(shown).value().center().toPoint();
    }
};

}  // namespace

TEST_CASE_METHOD(LayersDriver, "the slowest layer is named at once, and a click selects it",
                 "[window][layers]") {
    // 11.4 over 4.4, less 1, is 1.59.
    CHECK_CONTAINS(textOf("layer panel"), "Slowest: Block_1 takes 11.4 ms, 159% over the median");
    clickItem("Layers", "Block_1");
    CHECK_CONTAINS(textOf("inspector"), "11.4 ms");
    CHECK_CONTAINS(textOf("table summary"), "2 groups · 11.4 ms");
    clickRow("table", "aten::mm");
    CHECK_CONTAINS(textOf("inspector"), "Selected: 11.0 ms");

    chooseFromMenu("Category", {"Module"});
    chooseOnRow("Block", "Expand into its instances");
    CHECK_CONTAINS(textOf("tree"), "Block × 3 | 24 | 20.2 ms");
    CHECK_CONTAINS(textOf("tree"), "Block_1 | 8 | 11.4 ms");
}

TEST_CASE_METHOD(WindowDriver, "a tree says what the trace lacks for it", "[window][layers]") {
    open(gpuOnlyRun());
    document.showView("roofline");
    settle();
    CHECK_FALSE(findVisible("layer panel"));
    chooseFromMenu("Category", {"Annotation"});
    CHECK_CONTAINS(textOf("tree panel"), "record_function");
    clickButton("Group by category");
    CHECK(findVisible("tree"));
}

TEST_CASE_METHOD(LayersDriver, "filters from the context menu stack as chips, and outlast a reload",
                 "[window][layers]") {
    auto& chart = find<ItemCanvas>("Layers");
    chooseFromContextMenu(chart, chart.itemRect(1).center().toPoint(), "Hide Block_1");
    CHECK(countedTime() == 10ms);
    chooseOnRow("GEMM", "Show only GEMM");
    CHECK(countedTime() == 8ms);
    CHECK(textOf("filter chips") == "Not in Block_1\nGEMM");

    document.reload();
    settle();
    CHECK(countedTime() == 8ms);
    clickButton("Not in Block_1");
    CHECK(countedTime() == 19ms);

    document.addFilter({FilterKind::Inside, "loss"});
    settle();
    CHECK_CONTAINS(textOf("tree panel"), "No work passes these filters");
    clickButton("Remove the last filter");
    CHECK(countedTime() == 19ms);
}

TEST_CASE_METHOD(LayersDriver, "a list's context menu is of the row under the pointer",
                 "[window][layers]") {
    show("overview");
    auto& categories = find<ItemCanvas>("Time by category");
    chooseFromContextMenu(categories, categories.itemRect(0).center().toPoint(), "Hide GEMM");
    CHECK(countedTime() == 2400us);
    QTest::mouseClick(find<QAbstractScrollArea>("Top finding 1").viewport(), Qt::RightButton);
    CHECK(document.selection().finding == 0U);
}

TEST_CASE_METHOD(LayersDriver, "chips beyond three go into a menu", "[window][layers]") {
    for (const char* name : {"Block_0", "Block_1", "Block_2", "loss"})
        document.addFilter({FilterKind::Inside, name, true});
    settle();
    CHECK(countedTime() == 0ms);
    chooseFromMenu("2 more", {"Block_1"});
    CHECK(countedTime() == 11400us);
}

TEST_CASE_METHOD(LayersDriver, "selecting one run of an annotation means that run",
                 "[window][layers]") {
    const QPoint third = pointOnRun("forward", 2);
    click(tracks(), third);
    CHECK(tracks().spotlight().matches.size() == 6);
    show("roofline");
    CHECK_CONTAINS(textOf("table summary"), "2 groups · 7.30 ms");
    CHECK_CONTAINS(textOf("inspector"), "7.30 ms");
    clickRow("table", "aten::mm");
    CHECK_CONTAINS(textOf("inspector"), "Only its calls launched in");
    CHECK(find<ItemCanvas>("Calls").itemCount() == 3);

    const QPoint first = pointOnRun("forward", 0);
    chooseFromContextMenu(tracks(), first, "Show only forward, run 1");
    CHECK(countedTime() == 4300us);
}

TEST_CASE_METHOD(LayersDriver, "an op's calls are listed, and a click goes to one",
                 "[window][layers]") {
    clickRow("table", "aten::mm");
    auto& calls = find<ItemCanvas>("Calls");
    CHECK(calls.describe(0).startsWith("5.00 ms"));
    CHECK_CONTAINS(calls.describe(0).toStdString(), "Block_1, step 3");
    clickLink("Order of calls", "In order");
    clickLink("Order of calls", "Next");
    CHECK_CONTAINS(textOf("Order of calls"), "9–12 of 12");
    CHECK_CONTAINS(calls.describe(0).toStdString(), "Block_2, step 3");

    clickItem("Calls", "Block_1, step 4");
    const CallId call = document.selection().call;
    CHECK(document.profile().calls[call].time == 2ms);
    CHECK(tracks().focused() == spanOf(*tracks().timeline(), call));
}

TEST_CASE_METHOD(LayersDriver, "a search is a regular expression by choice", "[window][layers]") {
    search("^block_[02]$");
    CHECK(countedTime() == 0ms);
    clickButton(".*");
    CHECK(countedTime() == 8800us);

    QTest::keyClicks(&find("search"), "(");
    press(Qt::Key_F, Qt::ControlModifier);
    press(Qt::Key_Return);
    CHECK_CONTAINS(textOf("search box"), "missing )");
    CHECK(countedTime() == 8800us);
}

TEST_CASE_METHOD(LayersDriver, "a search leads to a frame that launched nothing",
                 "[window][layers]") {
    search("load.py");
    CHECK_CONTAINS(textOf("tree panel"), "load.py:7 read: 8.00 ms in 4 runs");
    chooseFromMenu("Host: 1", {"load.py:7"});
    const SpanRef outlined = tracks().focused().value();
    CHECK(document.profile().text(recordedName(*tracks().timeline(), outlined)) ==
          "load.py(7): read");
    CHECK(tracks().spotlight().matches.size() == 4);
    CHECK(window.focusWidget() == &tracks());
    press(Qt::Key_F, Qt::ControlModifier);
    press(Qt::Key_Escape);
    CHECK(window.focusWidget() == &tracks());
}

TEST_CASE_METHOD(LayersDriver, "the search and the filters apply to both runs of a comparison",
                 "[window][layers]") {
    document.baseline().adopt(layeredRun().profile());
    show("compare");
    CHECK(document.baseline().comparison()->ops.size() == 3);
    document.addFilter({FilterKind::Inside, "Block_0"});
    search("add");
    const Comparison& comparison = *document.baseline().comparison();
    CHECK(comparison.time.before == 100us);
    CHECK(comparison.time.after == 100us);
    CHECK(comparison.ops.size() == 1);
    CHECK_CONTAINS(textOf("compare"), "'add', in Block_0");
}

}  // namespace roofwalk::test
