#include <QAbstractItemModelTester>
#include <latch>

#include "model/op_table_model.h"
#include "model/tree_model.h"
#include "tests/widgets/support/window_driver.h"

namespace roofwalk::test {

TEST_CASE("only the latest job's result is delivered", "[model]") {
    const QtSession session;
    std::latch release(1);
    std::vector<int> delivered;
    const auto keep = [&](int result) { delivered.push_back(result); };
    JobRunner runner;
    runner.start(
        [&](const Job&) {
            release.wait();
            return 1;
        },
        keep);
    runner.start([](const Job&) { return 2; }, keep);
    release.count_down();
    REQUIRE(QTest::qWaitFor([&] { return !runner.isBusy(); }, 60'000));
    QTest::qWait(20);
    CHECK(delivered == std::vector{2});
}

TEST_CASE("back and forward retrace selections, and a new one drops what lay ahead", "[model]") {
    const Selection both = selectionOfGroups({GroupId{2}, GroupId{1}}, "Both");
    const Selection inside = selectionOfGroups({GroupId{1}});
    const Selection outside = selectionOfGroups({GroupId{3}});
    SelectionHistory history;
    CHECK(history.push(both));
    CHECK(history.push(inside));
    CHECK_FALSE(history.push(inside));
    CHECK(history.listed() == both);

    CHECK(history.back());
    CHECK(history.current() == both);
    CHECK(history.canGoForward());
    CHECK(history.push(outside));
    CHECK_FALSE(history.forward());
    CHECK(history.listed().empty());
}

TEST_CASE("a selected finding is followed by its id, to whatever it then covers", "[model]") {
    const Profile profile;
    const Finding skinny{.id = "slow-gemm.skinny", .subject = "GEMM", .groups = {GroupId{1}}};
    const Finding waves{.id = "slow-gemm.waves", .subject = "GEMM", .groups = {GroupId{1}}};
    Finding wider = skinny;
    wider.groups.push_back(GroupId{2});
    const Findings first{{skinny}}, second{{waves, wider}}, third{{waves}};

    SelectionHistory history;
    history.push(selectionOfFinding(profile, first, 0));
    history.followFindings(profile, first, second);
    CHECK(history.current().finding == 1U);
    CHECK(history.current().contains(GroupId{2}));
    CHECK(history.listed().contains(GroupId{2}));
    history.followFindings(profile, second, third);
    CHECK_FALSE(history.current().finding);
}

TEST_CASE_METHOD(WindowDriver, "the item models keep Qt's rules through every change", "[model]") {
    TreeModel tree;
    OpTableModel table;
    const QAbstractItemModelTester treeTester(
        &tree, QAbstractItemModelTester::FailureReportingMode::Fatal);
    const QAbstractItemModelTester tableTester(
        &table, QAbstractItemModelTester::FailureReportingMode::Fatal);
    for (const TraceBuilder& trace : {transformerRun(), cpuOnlyRun(), gpuOnlyRun()}) {
        open(trace);
        for (const Grouping grouping : kGroupings) {
            document.setGrouping(grouping);
            settle();
            tree.setSnapshot(document.snapshot());
            tree.mark(document.snapshot().tree->paths);
            CHECK(tree.index(0, 0).data(MarkedRole).toBool());
        }
        std::vector<const GroupStats*> rows;
        for (const GroupStats& group : document.breakdown().groups) rows.push_back(&group);
        table.setRows(document.snapshot(), rows);
        for (int column = 0; column < table.columnCount(); ++column)
            table.sort(column, Qt::AscendingOrder);
        CHECK(table.rowCount() == std::ssize(rows));
    }
}

TEST_CASE_METHOD(WindowDriver, "a file that cannot be read leaves the open trace as it was",
                 "[window]") {
    open(transformerRun());
    clickRow("tree", "Reduce");
    document.open({.path = folder.write("notes.txt", "not a trace")});
    settle();
    CHECK_CONTAINS(textOf("Message"), "notes.txt");
    CHECK(document.profile().name == "run.json");
    CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
}

TEST_CASE_METHOD(WindowDriver, "a load that is cancelled, replaced or closed never shows",
                 "[window]") {
    open(transformerRun());
    const Source other{.path = folder.write("other.json", cpuOnlyRun().json())};
    document.open(other);
    CHECK_CONTAINS(textOf("loading page"), "Opening other.json");
    CHECK_FALSE(findVisible("tree"));

    SECTION("cancelled") {
        clickButton("Cancel");
        CHECK_CONTAINS(textOf("tree"), "Reduce");
    }
    SECTION("replaced") {
        open(shapelessRun(), "third.json");
        CHECK(window.windowTitle().startsWith("third.json"));
    }
    SECTION("closed") {
        document.close();
        CHECK(findVisible("start page"));
    }
    QTest::qWait(30);
    CHECK_FALSE(window.windowTitle().contains("other.json"));
}

TEST_CASE_METHOD(WindowDriver, "a changed file is read again, keeping the selected op",
                 "[window]") {
    open(transformerRun());
    clickRow("table", "aten::_softmax");
    TraceBuilder longer = transformerRun();
    longer.launch({"extra_kernel", 4ms});
    folder.write("run.json", longer.json());
    waitUntil([this] { return document.breakdown().total.time == 24ms; });
    CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
}

TEST_CASE_METHOD(WindowDriver, "a step that the trace lacks opens it whole and says so",
                 "[window]") {
    document.open({.path = folder.write("run.json", transformerRun().json())},
                  {{.steps = StepRange{9, 9}}});
    settle();
    CHECK(document.breakdown().total.time == 20ms);
    CHECK_CONTAINS(textOf("Message"), "steps 1 to 2");
}

}  // namespace roofwalk::test
