#include "tests/support/rank_traces.h"
#include "tests/widgets/support/window_driver.h"

// A load ends only in the event loop, so what a test does before it settles comes during the load.
namespace roofwalk::test {

TEST_CASE_METHOD(WindowDriver, "what is changed during a reload stays changed", "[reload]") {
    open(transformerRun());
    TraceBuilder longer = transformerRun();
    longer.useDevice(1);
    longer.launch({"extra_kernel", 4ms});
    folder.write("run.json", longer.json());
    document.reload();

    const auto timeShown = [this] {
        settle();
        REQUIRE(document.profile().trace.devices.size() == 2);
        return document.breakdown().total.time;
    };
    SECTION("the search") {
        document.setSearch("softmax");
        CHECK(timeShown() == 10ms);
        CHECK(find<QLineEdit>("search").text() == "softmax");
    }
    SECTION("the steps") {
        document.setSteps(StepRange{2, 2});
        CHECK(timeShown() == 10ms);
    }
    SECTION("the range") {
        const Nanos start = document.profile().trace.gpu.start[EventId{}];
        document.setRange(TimeRange{start, start + 1us});
        CHECK(timeShown() == 1ms);
    }
    SECTION("the device") {
        document.setDevice(0);
        CHECK(timeShown() == 20ms);
    }
    SECTION("the GPU") {
        document.setGpu(GpuSpec{.name = "Mine", .bandwidth = 1e12});
        CHECK(timeShown() == 24ms);
        CHECK(document.breakdown().gpu->name == "Mine");
    }
    SECTION("the grouping") {
        document.setGrouping(Grouping::Kernel);
        CHECK(timeShown() == 24ms);
        CHECK(document.snapshot().grouping == Grouping::Kernel);
    }
    SECTION("the selection") {
        document.select(selectionOfGroups({document.breakdown().groups.front().id}));
        CHECK(timeShown() == 24ms);
        CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
    }
    SECTION("the baseline") {
        document.baseline().adopt(transformerRun().profile());
        CHECK(timeShown() == 24ms);
        REQUIRE(document.baseline().comparison());
    }
}

TEST_CASE_METHOD(WindowDriver, "a filter that is cleared during a reload stays cleared",
                 "[reload]") {
    open(transformerRun());
    search("softmax");
    document.reload();
    document.clearFilters();
    settle();
    CHECK(document.breakdown().total.time == 20ms);
}

TEST_CASE_METHOD(WindowDriver, "a search made during the first load adds to the steps asked for",
                 "[reload]") {
    document.open({.path = folder.write("run.json", transformerRun().json())},
                  {{.steps = StepRange{1, 1}}});
    document.setSearch("softmax");
    settle();
    CHECK(document.breakdown().total.time == 5ms);
}

TEST_CASE_METHOD(WindowDriver, "a rank that is being opened takes a new search, but not a range",
                 "[reload]") {
    for (const int rank : {0, 1}) {
        TraceBuilder trace = rankTrace(rank, 2);
        trace.launch({"wanted", 3ms * (rank + 1)});
        addCollective(trace, 1ms, 2);
        folder.write("job/rank" + std::to_string(rank) + ".json", trace.json());
    }
    document.open({.path = folder.path() / "job"});
    settle();
    document.openRank(1);
    document.setSearch("wanted");
    document.setRange(TimeRange{0ns, 1ns});  // of rank 0's clock
    const bool alsoReloads = GENERATE(false, true);
    if (alsoReloads) document.reload();
    settle();
    CHECK(document.source().rank == 1);
    CHECK(document.breakdown().total.time == 6ms);
}

}  // namespace roofwalk::test
