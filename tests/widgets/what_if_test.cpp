#include <QCheckBox>

#include "tests/support/transformer.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/findings/fix_list.h"
#include "widgets/timeline/timeline_canvas.h"

namespace roofwalk::test {
namespace {

using namespace std::chrono_literals;

// The figures below are those of steadyRun(): 30 ms on the host, then a 10 ms GEMM beside a 2 ms
// add.
struct WhatIfDriver : WindowDriver {
    void tick(const QString& box) { click(find(box), find(box).rect().center()); }
    void suppose(const QString& op, Qt::Key key) {
        document.select({});
        clickRow("table", op);
        press(key, Qt::ControlModifier);
    }
    std::string predicted() { return textOf("Predicted step"); }

    TimelineCanvas& tracks() { return find<TimelineCanvas>("timeline tracks"); }
    const DerivedTrack* derived(std::string_view title) {
        for (const auto& track : tracks().derivedTracks()) {
            if (track->title() == title) return track.get();
        }
        return nullptr;
    }
    // The names of the ops whose GPU events are lit, with how many.
    std::map<std::string, int> litOps() {
        std::map<std::string, int> ops;
        const Timeline& timeline = *tracks().timeline();
        for (const TrackId stream : timeline.streams) {
            for (const Lane& lane : tracks().spotlight().lanes[stream]) {
                for (const std::uint32_t row : lane.rows()) {
                    const GroupId group =
                        document.profile().groupOf(eventOf(timeline, {stream, row}));
                    ++ops[document.profile().groups[group].name];
                }
            }
        }
        return ops;
    }
};

}  // namespace

TEST_CASE_METHOD(WhatIfDriver, "a finding gives its predicted step in every view", "[whatif]") {
    open(steadyRun());
    CHECK_CONTAINS(textOf("Verdict"), "about 10.0 ms");
    CHECK_CONTAINS(textOf("Top finding 1"), "step 40.0 ms → 10.0 ms");
    CHECK_CONTAINS(textOf("Figures"), "After 1 fix: 10.0 ms");
    showView("findings");
    CHECK_CONTAINS(textOf("finding"), "step 40.0 ms → 10.0 ms");
    CHECK_CONTAINS(textOf("Notes on the predictions"), "profiled time");
    clickItem("Fixes", "1. ");
    CHECK_CONTAINS(textOf("Selection's figures"), "Step after the fix: 10.0 ms");
    CHECK(document.scenario().items().empty());
}

TEST_CASE_METHOD(WhatIfDriver, "a fix that the step would not notice is marked", "[whatif]") {
    TraceBuilder trace;
    for (int number = 1; number <= 6; ++number) {
        // The slow GEMM runs while the host loads, so the step waits only for the host.
        trace.step(number, [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(30ms); });
            trace.op("aten::mm", {bf16({8192, 4096}), bf16({4096, 8192})},
                     {{"sm90_xmma_gemm_bf16bf16", 10ms}});
        });
    }
    open(trace);
    CHECK_CONTAINS(textOf("Top finding 2"), "little gain until the host is fixed");
    showView("findings");
    clickItem("Fixes", "2. ");
    CHECK_CONTAINS(textOf("finding"), "little gain until the host is fixed");
}

TEST_CASE_METHOD(WhatIfDriver, "large work with no finding is listed", "[whatif]") {
    open(steadyRun(0ms));
    showView("findings");
    REQUIRE_FALSE(document.findings().unflagged.empty());
    CHECK_CONTAINS(textOf("Large, with no finding"), "aten::mm");
}

TEST_CASE_METHOD(WhatIfDriver, "the parts of a finding stand beneath it", "[whatif]") {
    open(sampleTrace());
    const std::vector<Finding>& ranked = document.findings().ranked;
    REQUIRE(ranked.at(1).partOf == 0U);
    CHECK_CONTAINS(textOf("Top finding 1"), "└ 2. " + ranked[1].subject);
    showView("findings");
    const auto& list = find<FixList>("Fixes");
    CHECK(list.tickRect(1).left() > list.tickRect(0).left() + 10);
}

TEST_CASE_METHOD(WhatIfDriver, "fixes and selections are predicted together, and dropped singly",
                 "[whatif]") {
    open(steadyRun());
    CHECK_FALSE(findVisible("scenario"));
    suppose("aten::mm", Qt::Key_D);
    CHECK_CONTAINS(predicted(), "from 40.0 ms to about 35.0 ms");
    CHECK_CONTAINS(predicted(), "limited by the host");

    tick("Top fix 1");
    CHECK_CONTAINS(predicted(), "about 5.0");
    CHECK_CONTAINS(predicted(), "limited by the GPU");
    CHECK_CONTAINS(textOf("Suppositions"), "By itself: 35.0 ms");

    // Removing it takes the place of making it faster, and leaves the add.
    clickLink("What if", "Removed");
    CHECK(document.scenario().items().size() == 2);
    CHECK_CONTAINS(predicted(), "about 2.0");

    clickItem("Suppositions", "fixed");
    CHECK_FALSE(find<QCheckBox>("Top fix 1").isChecked());
    CHECK_CONTAINS(predicted(), "about 32.0 ms");
    clickButton("Clear all");
    CHECK_FALSE(findVisible("scenario"));
}

TEST_CASE_METHOD(WhatIfDriver, "work off the critical path leaves the step as it is", "[whatif]") {
    open(steadyRun());
    suppose("aten::add", Qt::Key_D);
    CHECK_CONTAINS(textOf("What if"), "None of its GPU time is on the critical path");
    CHECK_CONTAINS(predicted(), "would stay at 40.0 ms");
    clickRow("table", "aten::mm");
    CHECK_CONTAINS(textOf("What if"), "All of its GPU time is on the critical path");

    const QAbstractItemModel& table = *find<QTreeView>("table").model();
    int column = 0;
    while (table.headerData(column, Qt::Horizontal) != "Critical")
        REQUIRE(++column < table.columnCount());
    CHECK_FALSE(find<QTreeView>("table").isColumnHidden(column));
    CHECK(table.index(0, column).data().toString() == "100%");
    CHECK(table.index(1, column).data().toString() == "0%");
}

TEST_CASE_METHOD(WhatIfDriver, "fixes are ticked and dropped by keyboard", "[whatif]") {
    open(steadyRun());
    showView("findings");
    find("Fixes").setFocus();
    press(Qt::Key_Space);
    CHECK(document.scenario().has(fixOf(document.findings().ranked.front())));
    CHECK_CONTAINS(predicted(), "about 10.0 ms");
    for (int panel = 0; panel < 3; ++panel) press(Qt::Key_F6);
    REQUIRE(find("Suppositions").hasFocus());
    press(Qt::Key_Return);
    CHECK(document.scenario().items().empty());
}

TEST_CASE_METHOD(WhatIfDriver, "only the latest scenario's forecast is shown", "[whatif]") {
    open(steadyRun());
    clickRow("table", "aten::mm");
    std::vector<std::size_t> forecastSizes;
    const QObject listener;
    QObject::connect(&document.scenario(), &Scenario::changed, &listener, [&] {
        if (const Forecast* forecast = document.scenario().forecast())
            forecastSizes.push_back(forecast->items.size());
    });
    document.scenario().toggle(fixOf(document.findings().ranked.front()));
    document.scenario().toggle(
        suppositionOn(document.snapshot(), document.selection(), Supposition::Kind::Faster)
            .value());
    CHECK_CONTAINS(predicted(), "Replaying");
    settle();
    CHECK(forecastSizes == std::vector<std::size_t>{2});
}

TEST_CASE_METHOD(WhatIfDriver, "the scenario outlasts filters and a reload, but not the run",
                 "[whatif]") {
    open(steadyRun());
    tick("Top fix 1");
    suppose("aten::mm", Qt::Key_D);
    document.setSteps(StepRange{3, 5});
    search("add");
    CHECK_CONTAINS(predicted(), "about 5.0");
    document.clearFilters();
    settle();

    // The stall has been fixed, so its tick has nothing to do.
    folder.write("run.json", steadyRun(0ms).json());
    press(Qt::Key_F5);
    CHECK_CONTAINS(textOf("Suppositions"), "fixed (no prediction here)");
    CHECK_CONTAINS(predicted(), "from 10.0 ms to about 5.0");

    open(steadyRun(), "other.json");
    CHECK(document.scenario().items().empty());
    CHECK_FALSE(findVisible("scenario"));
}

TEST_CASE_METHOD(WhatIfDriver, "a module is made faster without its op's other calls", "[whatif]") {
    open(transformerRun());
    document.setGrouping(Grouping::Module);
    settle();
    clickRow("tree", "Mlp");
    press(Qt::Key_D, Qt::ControlModifier);
    // Its GEMM and its copy take 1 ms each. The attention's GEMM has the same shape.
    const Nanos gain = *document.unsearched().stepModel.step -
                       document.scenario().forecast()->together.value().step.likely;
    CHECK(std::chrono::abs(gain - 1ms) < 20us);

    // A part of an op group has no name that lasts.
    press(Qt::Key_F5);
    CHECK(document.scenario().items().empty());
}

TEST_CASE_METHOD(WhatIfDriver, "a run that cannot be replayed says why, and offers nothing",
                 "[whatif]") {
    open(gpuOnlyRun());
    const std::string why = document.unsearched().stepModel.withheld;
    REQUIRE_FALSE(why.empty());
    CHECK_CONTAINS(textOf("Note on the critical path"), why);
    suppose("gemm", Qt::Key_D);
    CHECK(document.scenario().items().empty());
    CHECK_FALSE(findVisible("What if"));
    showView("timeline");
    press(Qt::Key_K);
    CHECK(tracks().derivedTracks().empty());
}

TEST_CASE_METHOD(WhatIfDriver, "the critical path is summed, drawn, and lit", "[whatif]") {
    open(steadyRun());
    CHECK_CONTAINS(textOf("Critical path"), "30.0 ms, 75%");
    CHECK_CONTAINS(textOf("Critical path"), "aten::mm\n10.0 ms, 25%");
    clickItem("Critical path", "aten::mm");
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
    press(Qt::Key_Escape);

    clickLink("Note on the critical path", "timeline");
    REQUIRE(derived("Critical path"));
    // The first step is left out of the step time, so it is not replayed.
    CHECK(derived("Critical path")->pieces().front().kind == DerivedTrack::Kind::NotReplayed);
    CHECK(tracks().viewport().visible().start > document.profile().trace.extent.start + 20ms);
    CHECK(litOps() == std::map<std::string, int>{{"aten::mm", 5}});
    CHECK_CONTAINS(textOf("timeline details"), "path of 5 replayed steps");

    clickRow("table", "aten::add");
    CHECK(litOps().empty());
    clickButton("Critical path");
    CHECK_FALSE(derived("Critical path"));
    CHECK(litOps() == std::map<std::string, int>{{"aten::add", 6}});
}

TEST_CASE_METHOD(WhatIfDriver, "a collective on the critical path can be selected", "[whatif]") {
    TraceBuilder trace;
    trace.op("record_param_comms", {},
             {{"ncclDevKernel_Generic", 5ms, R"("Collective name": "allreduce")"}});
    open(trace);
    clickItem("Critical path", "allreduce");
    CHECK(selectedOps() == std::vector<std::string>{"record_param_comms"});
}

TEST_CASE_METHOD(WhatIfDriver, "the predicted step is drawn under a recorded one", "[whatif]") {
    open(steadyRun());
    suppose("aten::mm", Qt::Key_D);
    clickButton("Show on the timeline");
    REQUIRE(derived("Predicted step"));
    const TimeRange step = derived("Predicted step")->pieces().front().range;
    CHECK(std::chrono::abs(step.duration() - 35ms) < 50us);
    CHECK(derived("Stream 7")->pieces().front().range.duration() == 5ms);
    CHECK(derived("Stream 8")->pieces().front().range.duration() == 2ms);
    CHECK(tracks().viewport().visible().contains(step.start));
    CHECK(tracks().viewport().visible().duration() < 50ms);

    tracks().setFocus();
    press(Qt::Key_T);
    CHECK(tracks().derivedTracks().empty());
    press(Qt::Key_T);
    CHECK(tracks().derivedTracks().size() == 3);
    clickButton("Clear all");
    CHECK(tracks().derivedTracks().empty());
}

TEST_CASE_METHOD(WhatIfDriver, "a comparison holds a prediction against the measurement",
                 "[whatif]") {
    open(steadyRun(0ms));
    document.baseline().adopt(steadyRun().profile());
    document.showView("compare");
    settle();
    CHECK_CONTAINS(textOf("Predicted against measured"), "predicted to take 10.0 ms");
    CHECK_CONTAINS(textOf("Predicted against measured"), "It takes 10.0 ms");
    CHECK_CONTAINS(textOf("compare"), "Predicted with this fix by itself: 10.0 ms");
}

}  // namespace roofwalk::test
