#include "tests/support/memory_runs.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/memory/memory_chart.h"
#include "widgets/timeline/timeline_canvas.h"

namespace roofwalk::test {
namespace {

// Halfway through the first step's last kernel, when the blocks of relu and sum are alive.
int xDuringSum(const BarCanvas& canvas) {
    return qRound(canvas.viewport().xOf(1s + 2500us));
}

}  // namespace

TEST_CASE_METHOD(NewUserDriver, "one click from the overview shows who holds the peak",
                 "[memory]") {
    open(allocatingRun());
    clickItem("Figures", "Peak memory");
    CHECK_CONTAINS(textOf("memory words"), "The peak: 600 MB");
    CHECK_CONTAINS(textOf("memory words"), "Blocks from Linear hold 300 MB (50%)");
    CHECK_CONTAINS(textOf("holder table"), "aten::mm | Linear, model.py:10");
    CHECK_CONTAINS(textOf("holder table"), "From before recording");
}

TEST_CASE_METHOD(WindowDriver, "a click on the curve lists and selects the blocks alive then",
                 "[memory]") {
    open(allocatingRun());
    showView("memory");
    auto& chart = find<MemoryChart>("memory chart");
    click(chart, {xDuringSum(chart), chart.height() / 2});
    CHECK_CONTAINS(textOf("memory words"), "Allocated: 301 MB");
    CHECK(selectedOps() == std::vector<std::string>{"aten::sum", "aten::relu"});

    clickRow("holder table", "aten::relu");
    CHECK(selectedOps() == std::vector<std::string>{"aten::relu"});
    CHECK_CONTAINS(textOf("memory words"), "Allocated: 301 MB");
    CHECK_CONTAINS(textOf("Memory"), "400 MB in all");
    CHECK_CONTAINS(textOf("Memory"), "200 MB, 33% of it");

    clickLink("memory words", "Go to the peak");
    CHECK_CONTAINS(textOf("memory words"), "The peak: 600 MB");
    document.goBack();
    settle();
    CHECK_CONTAINS(textOf("memory words"), "Allocated: 301 MB");
}

TEST_CASE_METHOD(WindowDriver, "the curve stacks by module, phase or op", "[memory]") {
    open(allocatingRun());
    showView("memory");
    CHECK_CONTAINS(textOf("memory legend"), "ReLU");
    clickButton("Phase");
    CHECK_CONTAINS(textOf("memory legend"), "Forward");
}

TEST_CASE_METHOD(WindowDriver, "the timeline has the curve as a track, which takes clicks",
                 "[memory]") {
    open(allocatingRun());
    showView("timeline");
    auto& canvas = find<TimelineCanvas>("timeline tracks");
    QPoint point(xDuringSum(canvas), 0);
    const auto isOnCurve = [&] {
        const auto hover = canvas.hoverAt(point);
        return hover && hover->card.title == "301 MB allocated";
    };
    while (point.y() < canvas.height() && !isOnCurve()) ++point.ry();
    click(canvas, point);
    CHECK(selectedOps() == std::vector<std::string>{"aten::sum", "aten::relu"});
    showView("memory");
    CHECK_CONTAINS(textOf("memory words"), "Allocated: 301 MB");
}

TEST_CASE_METHOD(WindowDriver, "the table can show bytes allocated and held", "[memory]") {
    open(allocatingRun());
    chooseFromMenu("Columns", {"Allocated"});
    CHECK_CONTAINS(textOf("table"), "600 MB");
}

TEST_CASE_METHOD(WindowDriver, "the memory view says how to record what it lacks", "[memory]") {
    open(transformerRun());
    showView("memory");
    CHECK_CONTAINS(textOf("memory"), "profile_memory=True");
}

}  // namespace roofwalk::test
