#include <QHeaderView>

#include "analysis/base/text.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/render/terminal.h"
#include "model/op_table_model.h"
#include "model/settings.h"
#include "model/tree_model.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/view_list.h"

namespace roofwalk::test {

using OpNames = std::vector<std::string>;

TEST_CASE_METHOD(WindowDriver, "the table lists the tree's selection, and a row narrows it",
                 "[table]") {
    open(transformerRun());
    clickRow("tree", "GEMM");
    CHECK(textOf("table summary") == "3 groups · 8.00 ms · 40% of GPU time");

    clickRow("table", "aten::mm");
    CHECK(selectedOps() == OpNames{"aten::mm"});
    CHECK(find<QTreeView>("table").model()->rowCount() == 3);
    CHECK(find<QTreeView>("tree").currentIndex().data().toString().contains("[8192,4096]"));
    clickRow("table", "aten::bmm", Qt::ControlModifier);
    CHECK(selectedOps() == OpNames{"aten::mm", "aten::bmm"});

    press(Qt::Key_Left, Qt::AltModifier);
    CHECK(selectedOps() == OpNames{"aten::mm"});
    press(Qt::Key_Escape);
    CHECK(textOf("table summary") == "5 groups · 20.0 ms · 100% of GPU time");
}

TEST_CASE_METHOD(WindowDriver, "the table sorts, copies rows and remembers its columns",
                 "[table]") {
    open(transformerRun());
    QHeaderView& header = *find<QTreeView>("table").header();
    CHECK(textOf("table").starts_with("aten::_softmax"));
    click(*header.viewport(), {header.sectionViewportPosition(OpTableModel::kTimeColumn) + 20, 8});
    CHECK(textOf("table").starts_with("aten::bmm"));

    clickRow("table", "aten::mm");
    chooseFromMenu("Columns", {"Call site"});
    CHECK(setting("columns/table").toStringList().contains("site"));
    press(Qt::Key_C, Qt::ControlModifier);
    const QStringList copied = QApplication::clipboard()->text().trimmed().split('\n');
    REQUIRE(copied.size() == 2);
    CHECK(copied[0].endsWith("\tCall site"));
    CHECK(copied[1].contains("\t4.00 ms\t20%\t"));
}

TEST_CASE_METHOD(WindowDriver, "the tree regroups, and follows the arrow keys", "[tree]") {
    open(transformerRun());
    chooseFromMenu("Category", {"Module"});
    CHECK_CONTAINS(textOf("tree"), "SelfAttention | 8 | 16.0 ms | 80%");
    clickRow("tree", "Mlp");
    CHECK(selectedOps() == OpNames{"aten::mm", "aten::copy_"});
    // Only the half of aten::mm that this module launched.
    CHECK_CONTAINS(textOf("Selection's figures"), "GPU time: 4.00 ms");
    press(Qt::Key_Down);
    CHECK(selectedOps().size() == 1);
}

TEST_CASE_METHOD(WindowDriver, "a search narrows the tree and table, but not the verdict",
                 "[search]") {
    open(transformerRun());
    const std::string verdict = textOf("Verdict");
    search("BMM");
    CHECK(textOf("table summary") == "2 groups · 4.00 ms · 20% of GPU time");
    CHECK_FALSE(contains(textOf("tree"), "Reduce"));
    CHECK(textOf("Verdict") == verdict);
    press(Qt::Key_Return);
    CHECK(selectedOps() == OpNames{"aten::bmm"});

    search("no such op");
    CHECK_CONTAINS(textOf("empty"), "Nothing matches");
    CHECK_CONTAINS(textOf("inspector"), "hides it");
    clickButton("Clear search");
    CHECK(document.breakdown().total.time == 20ms);
}

TEST_CASE_METHOD(WindowDriver, "a range with no work in it says so", "[search]") {
    open(transformerRun());
    document.setRange(TimeRange{1ns, 2ns});
    settle();
    CHECK_CONTAINS(textOf("empty"), "No work in this range");
    clickButton("Show the whole trace");
    CHECK(document.breakdown().total.time == 20ms);
}

TEST_CASE_METHOD(WindowDriver, "the overview's categories, steps and findings can be clicked",
                 "[overview]") {
    open(transformerRun());
    CHECK_CONTAINS(textOf("Verdict"), "GPU-bound.");
    clickItem("Time by category", "Elementwise");
    CHECK(selectedOps() == OpNames{"aten::copy_"});
    clickLink("Top finding 1", "attention");
    CHECK(selectedOps() == OpNames{"aten::_softmax", "aten::bmm", "aten::bmm"});
    clickItem("Time by step", "Step 2");
    CHECK(document.breakdown().total.time == 10ms);
    CHECK(document.selection().finding == 0U);
    clickItem("Time by step", "Step 2");
    CHECK(document.breakdown().total.time == 20ms);

    find("Time by category").setFocus();
    for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Up, Qt::Key_Return}) press(key);
    CHECK(selectedOps() == OpNames{"aten::_softmax"});
}

TEST_CASE_METHOD(WindowDriver, "a narrow tree still shows its shares", "[tree]") {
    window.resize(900, 600);
    open(transformerRun());
    const auto& tree = find<QTreeView>("tree");
    const int last = TreeModel::ShareColumn;
    CHECK(tree.model()->index(0, last).data() == "50%");
    CHECK(tree.viewport()->rect().contains(tree.visualRect(tree.model()->index(0, last))));
}

TEST_CASE_METHOD(WindowDriver, "copied text has none of the marks that steer its wrapping",
                 "[findings]") {
    open(starvedRun());
    showView("findings");

    find("Evidence").setFocus();
    press(Qt::Key_A, Qt::ControlModifier);
    press(Qt::Key_C, Qt::ControlModifier);
    CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(), "load.py:7 resize");
    CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(), "98.0 ms");
}

TEST_CASE_METHOD(WindowDriver, "the wait for the first kernel is part of the step", "[overview]") {
    TraceBuilder trace;
    trace.step(1, [&] {
        trace.wait(20ms);
        trace.launch({"k", 10ms});
    });
    open(trace);
    CHECK_CONTAINS(textOf("Figures"), "Step time: 30.0 ms");
    CHECK_CONTAINS(textOf("Split of the span"), "Idle: host code 67% of the step");
}

TEST_CASE_METHOD(WindowDriver, "one click on idle time names the line that starves the GPU",
                 "[overview]") {
    open(starvedRun());
    clickItem("Split of the span", "Idle");
    CHECK_CONTAINS(textOf("Call stack"), "load.py(7): resize");
    clickLink("Call stack options", "Copy");
    CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(), "load.py(7): resize\n");
}

TEST_CASE_METHOD(WindowDriver, "the inspector merges stacks by time, and folds the framework",
                 "[inspector]") {
    open(transformerRun());
    CHECK_FALSE(findVisible("Longest ops"));  // the table lists them
    press(Qt::Key_2, Qt::ControlModifier);
    clickItem("Longest ops", "aten::mm");
    press(Qt::Key_2, Qt::ControlModifier);
    CHECK_CONTAINS(textOf("Call stack"), "model.py(20): attend");
    CHECK_CONTAINS(textOf("Call stack"), "model.py(40): mix");
    CHECK_CONTAINS(textOf("Inputs"), "bf16[8192,4096]");
    CHECK_CONTAINS(textOf("Cost"), "550 GFLOP");  // 2 × 8192 × 4096 × 8192
    clickItem("Call times", "4 calls");
    CHECK_CONTAINS(textOf("Selection"), "This call: 1.00 ms");

    clickRow("table", "aten::_softmax");
    CHECK_CONTAINS(textOf("Kernels"), "196,608 blocks");
    CHECK_FALSE(contains(textOf("Call stack"), "functional.py"));
    clickLink("Call stack options", "Framework frames");
    CHECK_CONTAINS(textOf("Call stack"), "functional.py");
    clickLink("Findings on the selection", "attention");
    CHECK(document.selection().finding == 0U);
}

TEST_CASE_METHOD(WindowDriver,
                 "a finding's line selects its ops, and its category previews and copies",
                 "[findings]") {
    open(transformerRun());
    clickLink("Verdict", "Show");
    press(Qt::Key_Escape);
    CHECK_CONTAINS(textOf("finding"), "Path B");
    clickItem("Fixes", "1. ");
    CHECK(selectedOps() == OpNames{"aten::_softmax", "aten::bmm", "aten::bmm"});
    CHECK(textOf("table summary") == "3 groups · 14.0 ms · 70% of GPU time");

    chooseFromMenu("All categories", {"Elementwise"});
    CHECK_CONTAINS(textOf("findings"), "Nothing worth changing");
    chooseFromMenu("Elementwise", {"Reduce"});
    clickButton("Preview markdown");
    CHECK_CONTAINS(textOf("markdown"), "Flash Attention");
    clickButton("Copy markdown");
    CHECK(QApplication::clipboard()->text().contains("# Reduce"));
}

TEST_CASE_METHOD(WindowDriver, "a finding's detail says every word that the terminal does",
                 "[findings]") {
    open(GENERATE(transformerRun(), starvedRun()));
    showView("findings");
    const std::string printed = renderTerminal(
        findingSection({document.unsearched(), document.findings()}, 0, Medium::Screen),
        {.width = 10'000});
    const std::string card = textOf("finding");
    for (const std::string_view line :
         split(std::string_view(printed).substr(printed.find(' ')), '\n')) {
        for (const std::string_view word : split(line, ' ')) {
            if (word != "-") CHECK_CONTAINS(card, word);
        }
    }
}

TEST_CASE_METHOD(WindowDriver, "views that a trace cannot fill say what would", "[empty]") {
    SECTION("no GPU work") {
        open(cpuOnlyRun());
        CHECK_CONTAINS(textOf("table summary"), "of CPU time");
        for (const char* view : {"roofline", "findings"}) {
            document.showView(view);
            CHECK_CONTAINS(textOf(view), "ProfilerActivity.CUDA");
        }
    }
    SECTION("no shapes, or no ops at all") {
        open(GENERATE(shapelessRun(), gpuOnlyRun()));
        clickRow("tree", "GEMM");
        CHECK_CONTAINS(textOf("inspector"), "with_stack=True");
        document.showView("roofline");
        CHECK_CONTAINS(textOf("roofline"), "record_shapes=True");
    }
}

TEST_CASE_METHOD(WindowDriver, "names from a trace stay text", "[window]") {
    open(markupNamedRun());
    clickRow("table", "<b>op</b>");
    CHECK_CONTAINS(textOf("Selection"), "=<b>op</b> & co");
    CHECK(find<QTreeView>("table")
              .model()
              ->index(0, 0)
              .data(Qt::ToolTipRole)
              .toString()
              .contains("&lt;b&gt;"));
    press(Qt::Key_C, Qt::ControlModifier);
    CHECK(QApplication::clipboard()->text().contains("\n'=<b>op"));
    document.showView("findings");
    clickButton("Preview markdown");
    CHECK_CONTAINS(textOf("markdown"), "<b>op</b>");
}

TEST_CASE_METHOD(WindowDriver, "* opens the tree below a row, but no deeper than can be laid out",
                 "[window]") {
    TraceBuilder trace;
    trace.nestedModules("Block", 300, [&] { trace.op("aten::mm", {}, {{"gemm", 1ms}}); });
    open(trace);
    document.setGrouping(Grouping::CallStack);
    settle();
    auto& tree = find<QTreeView>("tree");
    tree.setCurrentIndex(tree.model()->index(0, 0));
    tree.setFocus();
    press(Qt::Key_Asterisk);
    int opened = 0;
    for (QModelIndex row = tree.model()->index(0, 0); tree.isExpanded(row);
         row = tree.model()->index(0, 0, row)) {
        ++opened;
    }
    CHECK(opened == 200);
}

}  // namespace roofwalk::test
