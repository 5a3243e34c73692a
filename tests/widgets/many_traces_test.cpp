#include <fmt/format.h>

#include "tests/support/rank_traces.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/canvas/excerpt_canvas.h"
#include "widgets/roofline/roofline_chart.h"

namespace roofwalk::test {
namespace {

TraceBuilder runWithMatmulOf(Nanos time) {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm", time}});
    trace.op("aten::relu", {bf16({4096, 4096})}, {{"relu", 100us}});
    return trace;
}

// A first step, and then one for each of these times of the matmul. A 100 µs relu follows it.
TraceBuilder stepsWithMatmulsOf(const std::vector<Nanos>& times) {
    TraceBuilder trace;
    for (std::size_t step = 0; step <= times.size(); ++step) {
        trace.step(static_cast<int>(step), [&] {
            trace.op("aten::mm", {}, {{"gemm", step == 0 ? 9ms : times[step - 1]}});
            trace.op("aten::relu", {}, {{"relu", 100us}});
        });
    }
    return trace;
}

}  // namespace

TEST_CASE_METHOD(WindowDriver, "a step of each run lies one above the other, on one scale",
                 "[compare]") {
    open(stepsWithMatmulsOf({900us, 900us}));
    document.showView("compare");
    document.baseline().adopt(stepsWithMatmulsOf({3900us, 1500us, 1900us}).profile());
    settle();
    auto& steps = find<ExcerptCanvas>("stacked steps");
    CHECK(steps.excerpts().at(0)->title == "Before · Step 3 · 2.00 ms");
    CHECK(steps.excerpts().at(1)->title == "After · Step 1 · 1.00 ms");
    const ExcerptCanvas::Place gemmBefore{0, 0, 0};
    const ExcerptCanvas::Place gemmAfter{1, 0, 0};
    CHECK(steps.boxOf(gemmBefore).left() == steps.boxOf(gemmAfter).left());
    CHECK(steps.boxOf(gemmAfter).width() / steps.boxOf(gemmBefore).width() ==
          Approx(9.0 / 19).margin(0.01));

    const auto isLit = [&](ExcerptCanvas::Place place) {
        const QPoint corner = steps.boxOf(place).topLeft().toPoint() + QPoint(2, 1);
        return steps.grab().toImage().pixel(corner) == colorOf(Category::Gemm).rgb();
    };
    click(steps, steps.boxOf(gemmBefore).center().toPoint());
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
    CHECK(isLit(gemmBefore));
    click(steps, steps.boxOf({1, 0, 1}).center().toPoint());
    CHECK(selectedOps() == std::vector<std::string>{"aten::relu"});
    CHECK_FALSE(isLit(gemmBefore));

    chooseFromMenu("Before: Step 3", {"Slowest"});
    CHECK(steps.excerpts().at(0)->title == "Before · Step 1 · 4.00 ms");
    clickButton("Swap");
    CHECK(steps.excerpts().at(1)->title == "After · Step 3 · 2.00 ms");
}

TEST_CASE_METHOD(WindowDriver, "a comparison's table sorts all its rows before it sums the rest",
                 "[compare]") {
    // Op 0 is the longest, and changes least.
    const auto runOf = [](Nanos growth) {
        TraceBuilder trace;
        for (int op = 0; op < 62; ++op) {
            trace.op(fmt::format("my::op{:02}", op), {},
                     {{fmt::format("kernel{}", op), (op == 0 ? 9ms : 1ms) + op * growth}});
        }
        return trace;
    };
    open(runOf(1us));
    document.showView("compare");
    document.baseline().adopt(runOf(0us).profile());
    settle();
    const auto firstOp = [&] {
        const std::string text = textOf("Change by op");
        return text.substr(text.find("my::op"), 8);
    };
    CHECK(firstOp() == "my::op61");
    CHECK_CONTAINS(textOf("Change by op"), "(2 more)\n10.0 ms → 10.0 ms");
    clickItem("Change by op", "Sort by before");
    CHECK(firstOp() == "my::op00");
    clickItem("Change by op", "Sort by op");
    CHECK(firstOp() == "my::op00");
    clickItem("Change by op", "Sort by op");
    CHECK(firstOp() == "my::op61");
}

TEST_CASE_METHOD(WindowDriver, "a chosen collective is drawn on every rank, ending together",
                 "[ranks]") {
    // Rank 1 is late for the first, and rank 2, after a long sort, for the second.
    for (int rank = 0; rank < 3; ++rank) {
        TraceBuilder trace = rankTrace(rank, 3);
        addCollective(trace, rank == 1 ? 100us : 300us, 3);
        if (rank == 2) trace.op("aten::sort", {}, {{"radix_sort", 600us}});
        addCollective(trace, rank == 2 ? 100us : 700us, 3, 500'000);
        folder.write(fmt::format("job/{}.json", rank), trace.json());
    }
    document.open({folder.path() / "job"});
    document.showView("ranks");
    settle();
    auto& ranks = find<ExcerptCanvas>("collective on every rank");
    CHECK_CONTAINS(textOf("Chosen collective"),
                   "2 of 2: allreduce, 2.00 MB. Rank 2 came last, 600 µs after");
    CHECK(ranks.labelOf({0, 1, 0}) == "600 µs waiting");
    CHECK(ranks.labelOf({0, 0, 0}) == "600 µs late");
    CHECK(ranks.boxOf({0, 0, 1}).right() == ranks.boxOf({0, 2, 1}).right());
    REQUIRE(ranks.excerpts().size() == 2);
    CHECK(ranks.labelOf({1, 0, 1}) == "radix_sort");
    CHECK(ranks.boxOf({1, 0, 1}).width() == ranks.boxOf({0, 0, 0}).width());

    clickItem("Waiting by rank and collective", "Rank 2, collective 1");
    CHECK_CONTAINS(textOf("Chosen collective"), "Rank 1 came last, 200 µs after");
    CHECK(document.selection().event == EventId{0});
    document.select(selectionOfEvent(document.profile(), EventId{1}));
    settle();
    CHECK_CONTAINS(textOf("Chosen collective"), "2 of 2");

    std::filesystem::remove(folder.path() / "job/1.json");
    clickButton("Previous collective");
    CHECK_CONTAINS(textOf("Chosen collective"), "1.json");
    CHECK(ranks.excerpts().size() == 1);
}

TEST_CASE_METHOD(WindowDriver, "a comparison shows what changed, and selects the op", "[compare]") {
    open(runWithMatmulOf(400us), "after.json");
    document.showView("compare");
    CHECK_CONTAINS(textOf("compare"), "Did your change help?");

    document.baseline().open({folder.write("before.json", runWithMatmulOf(900us).json())});
    settle();
    CHECK_CONTAINS(textOf("Comparison"), "GPU time fell by 50%, from 1.00 ms to 500 µs");
    clickItem("Change by op", "900 µs → 400 µs");
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});

    clickButton("Swap");
    CHECK_CONTAINS(textOf("Comparison"), "GPU time rose by 100%");
    clickButton("Stop comparing");
    CHECK_CONTAINS(textOf("compare"), "Did your change help?");
}

TEST_CASE_METHOD(WindowDriver, "a vanished op leaves no other selected", "[compare]") {
    open(runWithMatmulOf(400us));
    showView("ranks");
    CHECK_CONTAINS(textOf("ranks"), "This run has no collectives");
    TraceBuilder before = runWithMatmulOf(900us);
    before.op("aten::sort", {}, {{"radix_sort", 50us}});
    document.baseline().adopt(before.profile());
    showView("compare");
    settle();
    clickItem("Change by op", "aten::mm");
    clickItem("Change by op", "aten::sort");
    CHECK(document.selection().empty());
}

TEST_CASE_METHOD(WindowDriver, "the baseline takes the open run's choice of steps", "[compare]") {
    const auto layersOf = [](Nanos time) {
        TraceBuilder trace;
        for (int layer = 0; layer < 12; ++layer) trace.op("aten::mm", {}, {{"gemm", time}});
        return trace;
    };
    open(layersOf(100us), "after.json");
    document.showView("compare");
    document.baseline().open({folder.write("before.json", layersOf(200us).json())});
    settle();
    CHECK_CONTAINS(textOf("Comparison"), "Step time fell by 50%, from 200 µs to 100 µs");

    document.open({.path = folder.write("after.json", layersOf(100us).json()), .steps = {4}});
    settle();
    CHECK_CONTAINS(textOf("Comparison"), "Step time fell by 50%, from 600 µs to 300 µs");
}

TEST_CASE_METHOD(WindowDriver, "an arrow joins an op's two dots, and follows the open run",
                 "[compare]") {
    open(runWithMatmulOf(400us));
    document.baseline().adopt(runWithMatmulOf(800us).profile());
    document.showView("roofline");
    settle();
    const auto& chart = find<RooflineChart>("roofline chart");
    REQUIRE(chart.plot().arrows.size() == 1);
    CHECK(chart.plot().arrows[0].line.p2() == chart.plot().dots.at(0).at);
    CHECK(chart.plot().arrows[0].line.dy() == Approx(std::log10(2.0)));

    open(runWithMatmulOf(200us), "faster.json");
    CHECK(chart.plot().arrows.at(0).line.dy() == Approx(std::log10(4.0)));
    CHECK_CONTAINS(textOf("Coverage"), "to faster.json");
    clickLink("Coverage", "Stop comparing");
    CHECK(chart.plot().arrows.empty());
}

TEST_CASE_METHOD(WindowDriver, "a baseline that cannot be read leaves the run as it was",
                 "[compare]") {
    open(runWithMatmulOf(400us));
    QString failure;
    QObject::connect(&document, &Document::failed, &window,
                     [&](const QString& why) { failure = why; });
    document.baseline().open({folder.path() / "absent.json"});
    settle();
    CHECK(failure.contains("absent.json"));
    CHECK(document.breakdown().total.time == 500us);
    CHECK_FALSE(document.baseline().comparison());
}

TEST_CASE_METHOD(WindowDriver, "a folder shows its straggler, and a click opens that rank",
                 "[ranks]") {
    for (int rank = 0; rank < 3; ++rank) {
        TraceBuilder trace = rankTrace(rank, 3);
        addCollective(trace, rank == 2 ? 100us : 700us, 3);
        folder.write(fmt::format("job/{}.json", rank), trace.json());
    }
    document.open({folder.path() / "job"});
    document.showView("ranks");
    settle();
    CHECK(document.profile().name == "job, rank 0");
    CHECK_CONTAINS(textOf("Stragglers"), "Rank 2 is late");

    CHECK_CONTAINS(textOf("Waiting by rank and collective"), "Came last, 600 µs after the first");
    clickItem("Waiting by rank and collective", "Open rank 2");
    CHECK(document.profile().name == "job, rank 2");
    CHECK(document.breakdown().total.time == 100us);
    clickItem("Bus bandwidth against message size", "allreduce, 1.00 MB");
    CHECK(selectedOps() == std::vector<std::string>{"record_param_comms"});

    document.reload();
    settle();
    CHECK(document.profile().name == "job, rank 2");
}

}  // namespace roofwalk::test
