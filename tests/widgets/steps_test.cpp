#include <QMenu>

#include "analysis/base/text.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/common/item_canvas.h"
#include "widgets/theme/theme.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk::test {
namespace {

struct StepsDriver : WindowDriver {
    std::string itemText(const QString& canvas, int item) {
        return find<ItemCanvas>(canvas).describe(item).toStdString();
    }

    // How many pixels down the middle of a step's column have this colour.
    int heightOf(int item, const QColor& color) {
        auto& chart = find<ItemCanvas>("Time by step");
        const QImage picture = chart.grab().toImage();
        const int x = qRound(chart.itemRect(item).center().x());
        int pixels = 0;
        for (int y = 0; y < picture.height(); ++y) pixels += picture.pixel(x, y) == color.rgb();
        return pixels;
    }

    void giveStepCount(const QString& count) {
        answerDialog([&](QDialog& dialog) {
            type(dialog, "Steps", count);
            clickButton("Split");
        });
        chooseFromMenu("Range", {"What a step is", "A number of steps"});
    }
};

}  // namespace

TEST_CASE_METHOD(StepsDriver, "the overview starts with the step time and what it rests on",
                 "[steps]") {
    open(coldStartRun());
    CHECK(itemText("Figures", 0)
              .starts_with("Step time: 40.0 ms\nmedian of 5 warm steps, 40.0 ms to 100 ms"));
    // Four steps wait 30 ms and one 90 ms: 210 ms of 260 ms.
    CHECK_CONTAINS(textOf("Figures"), "GPU idle: 81%\n42.0 ms a step");
    CHECK_CONTAINS(textOf("Split of the span"), "Idle: host code 81% of the step");
    CHECK_CONTAINS(textOf("Notes on the step"), "Left out: step 1 (warm-up)");
    CHECK_CONTAINS(textOf("Notes on the step"), "step 5");
}

TEST_CASE_METHOD(StepsDriver, "prefill and decode have a figure each", "[steps]") {
    TraceBuilder trace;
    for (const bool isPrefill : {false, true, false, false, false}) {
        trace.annotation(isPrefill ? "step[EXTEND bs=1 toks=1000]" : "step[DECODE bs=4]", [&] {
            trace.launch({"gemm", isPrefill ? 50ms : 10ms});
        });
    }
    open(trace);
    CHECK(itemText("Figures", 0).starts_with("Decode: 10.0 ms"));
    CHECK_CONTAINS(itemText("Figures", 0), "\nbatch of 4: 400 tokens/s, 10.0 ms per output token");
    CHECK(itemText("Figures", 1).starts_with("Prefill: 50.0 ms"));
    CHECK_CONTAINS(textOf("More figures"), "GPU time: 90.0 ms");
    CHECK_CONTAINS(itemText("Time by step", 1), "(prefill, warm)");
}

TEST_CASE_METHOD(StepsDriver, "inferred steps say so, beside the way to correct them", "[steps]") {
    open(starvedRun());
    CHECK_CONTAINS(textOf("Notes on the step"), "inferred");
    CHECK_CONTAINS(textOf("Trace health"), "Inferred");
    clickLink("Notes on the step", "Choose");
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    REQUIRE(menu);
    CHECK(menu->actions().front()->text() == "Automatic");
    CHECK(menu->actions().front()->isChecked());
    menu->close();
}

TEST_CASE_METHOD(StepsDriver, "the step chart splits each step by cause, and marks the odd ones",
                 "[steps]") {
    applyTheme(GENERATE(ThemeChoice::Light, ThemeChoice::Dark));
    open(coldStartRun());
    CHECK(itemText("Time by step", 0).starts_with("Step 1: 240 ms (cold, so left out)"));
    CHECK_CONTAINS(itemText("Time by step", 0), "Idle: warm-up 200 ms, 83%");
    CHECK(itemText("Time by step", 1) ==
          "Step 2: 40.0 ms (warm)\nCompute 10.0 ms, 25%\nIdle: host code 30.0 ms, 75%");
    CHECK(itemText("Time by step", 4).starts_with("Step 5: 100 ms (slow)"));
    for (const char* entry : {"Idle: warm-up", "Idle: host code", "◆ Cold", "▲ Slow", "broken"})
        CHECK_CONTAINS(textOf("Legend of the steps"), entry);
    CHECK_FALSE(contains(textOf("Legend of the steps"), "cut off"));

    CHECK(heightOf(0, colorOf(IdleCause::WarmUp)) > 0);
    CHECK(heightOf(1, colorOf(IdleCause::WarmUp)) == 0);
    const int waitOfWarmStep = heightOf(1, colorOf(IdleCause::Host));
    CHECK(waitOfWarmStep > 5);
    CHECK(heightOf(4, colorOf(IdleCause::Host)) == Approx(3 * waitOfWarmStep).margin(4));
}

TEST_CASE_METHOD(StepsDriver, "a column of many steps still tells of a slow one", "[steps]") {
    TraceBuilder trace;
    for (int number = 1; number <= 96; ++number)
        trace.step(number, [&] { trace.launch({"gemm", number == 20 ? 5ms : 1ms}); });
    open(trace);
    CHECK(itemText("Time by step", 9)
              .starts_with("Steps 19–20: 3.00 ms on average (1 slow; 1 warm)"));
    CHECK_CONTAINS(textOf("Legend of the steps"), "▲ Slow");
}

TEST_CASE_METHOD(StepsDriver, "a click on a cause selects the finding on that cause", "[steps]") {
    open(coldStartRun());
    clickItem("Split of the span", "host code");
    CHECK(document.findings().ranked.at(document.selection().finding.value()).rule->name ==
          "host-stall");
}

TEST_CASE_METHOD(StepsDriver, "warm steps are a range, which a step or its chip replaces",
                 "[steps]") {
    open(coldStartRun());
    chooseFromMenu("Range", {"Step 1"});
    chooseFromMenu("Range", {"Warm steps"});
    CHECK(textOf("chip") == "Warm steps");
    CHECK_CONTAINS(textOf("inspector"), "warm steps");
    CHECK(document.breakdown().total.time == 50ms);

    SECTION("the chip") {
        click(find("chip"), {5, 5});
    }
    SECTION("the whole trace") {
        chooseFromMenu("Range", {"Whole trace"});
    }
    SECTION("all steps") {
        document.setSteps(StepRange{1, 6});
        settle();
    }
    CHECK(document.breakdown().total.time == 60ms);
}

TEST_CASE_METHOD(StepsDriver, "a step can be an annotation, or one of a number", "[steps]") {
    open(coldStartRun());
    clickRow("table", "aten::mm");
    chooseFromMenu("Range", {"Step 6"});

    chooseFromMenu("Range", {"What a step is", "Each “<b>pair</b> & co” (3×)"});
    CHECK(document.profile().steps.size() == 3);
    CHECK_CONTAINS(itemText("Time by step", 1), "Step 2: 80.0 ms");
    CHECK_CONTAINS(textOf("Trace health"), "Each <b>pair</b> & co");
    CHECK_FALSE(findVisible("chip"));
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});

    giveStepCount("1");
    CHECK(document.profile().steps.size() == 1);
    document.reload();
    settle();
    CHECK(document.profile().steps.size() == 1);

    chooseFromMenu("Range", {"What a step is", "Automatic"});
    CHECK(document.profile().steps.size() == 6);
}

TEST_CASE_METHOD(StepsDriver, "a number of steps that cannot fit is refused, and nothing is lost",
                 "[steps]") {
    open(coldStartRun());
    clickRow("table", "aten::mm");
    chooseFromMenu("Range", {"Step 2"});
    const Snapshot before = document.snapshot();

    giveStepCount("4");
    CHECK_CONTAINS(textOf("Message"), "do not split into 4 like steps");
    CHECK(document.snapshot().breakdown == before.breakdown);
    CHECK(document.source().steps == StepChoice{});
    CHECK(textOf("chip") == "Step 2");
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
}

}  // namespace roofwalk::test
