#include <fmt/format.h>

#include "tests/support/rank_traces.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/roofline/roofline_chart.h"

namespace roofwalk::test {
namespace {

TraceBuilder runWithMatmulOf(Nanos time) {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm", time}});
    trace.op("aten::relu", {bf16({4096, 4096})}, {{"relu", 100us}});
    return trace;
}

}  // namespace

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

    clickItem("Waiting by rank and collective", "Came last, 600 µs after the first");
    CHECK(document.profile().name == "job, rank 2");
    CHECK(document.breakdown().total.time == 100us);
    clickItem("Bus bandwidth against message size", "allreduce, 1.00 MB");
    CHECK(selectedOps() == std::vector<std::string>{"record_param_comms"});

    document.reload();
    settle();
    CHECK(document.profile().name == "job, rank 2");
}

}  // namespace roofwalk::test
