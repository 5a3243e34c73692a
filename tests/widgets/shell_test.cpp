#include <QFileDialog>
#include <QLabel>
#include <QMimeData>
#include <QTabBar>

#include "analysis/base/files.h"
#include "analysis/report/report.h"
#include "model/settings.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/common/item_canvas.h"
#include "widgets/view_list.h"

namespace roofwalk::test {
namespace {

void exportThroughDialog(WindowDriver& driver, const std::filesystem::path& folder,
                         const std::function<void(QDialog&)>& thenAnswer = {}) {
    driver.answerDialog([&](QDialog& dialog) {
        WindowDriver::type(dialog, "Folder", pathText(folder));
        driver.clickButton("Export");
        if (thenAnswer) driver.answerDialog(thenAnswer);
    });
    driver.clickButton("Export findings");
}

}  // namespace

TEST_CASE_METHOD(WindowDriver, "clicks lead from a category to its kernel, and on to an export",
                 "[window]") {
    open(transformerRun());
    CHECK_CONTAINS(textOf("tree"), "Reduce | 2 | 10.0 ms | 50%");
    for (const char* row : {"Reduce", "aten::_softmax", "bf16[48,4096,4096]", "SelfAttention",
                            "cunn_SoftMaxForward"}) {
        clickRow("tree", row);
        CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
    }
    // 2 × 48 × 4096² × 2 bytes in 5 ms is 644 GB/s, of the H100's 3,350.
    CHECK_CONTAINS(textOf("inspector"), "19% of peak bandwidth");
    CHECK_CONTAINS(textOf("Call stack"), "model.py(20): attend");

    exportThroughDialog(*this, folder.path() / "out");
    waitUntil([this] { return findVisible("Message"); });
    const std::string written =
        readTextFile(folder.path() / "out/category_findings/reduce_findings.md");
    CHECK_CONTAINS(written, "Flash Attention");
    exportReport(document.breakdown(), document.findings(), folder.path() / "direct");
    CHECK(written == readTextFile(folder.path() / "direct/category_findings/reduce_findings.md"));

    document.open({.path = folder.path() / "out"});
    settle();
    REQUIRE(!document.profile().supports(Capability::Timestamps));
    CHECK_CONTAINS(textOf("tree"), "10.0 ms | 50%");
}

TEST_CASE_METHOD(WindowDriver, "an export replaces someone else's file only when told to",
                 "[window]") {
    open(transformerRun());
    const std::filesystem::path theirs = folder.write("out/summary.md", "my notes");
    const bool agrees = GENERATE(false, true);
    bool asked = false;
    exportThroughDialog(*this, folder.path() / "out", [&](QDialog&) {
        asked = true;
        clickButton(agrees ? "Replace" : "Cancel");
    });
    waitUntil([&] { return asked && (!agrees || findVisible("Message")); });
    CHECK((readTextFile(theirs) == "my notes") != agrees);
}

TEST_CASE_METHOD(WindowDriver, "the start page opens a dropped file, a recent one and the sample",
                 "[window]") {
    QMimeData dropped;
    dropped.setUrls(
        {QUrl::fromLocalFile(pathText(folder.write("dropped.json", cpuOnlyRun().json())))});
    QDragEnterEvent enter({50, 50}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({50, 50}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    settle();
    REQUIRE(document.isOpen());

    press(Qt::Key_W, Qt::ControlModifier);
    clickLink("Recent files", "dropped.json");
    CHECK(document.profile().name == "dropped.json");

    press(Qt::Key_W, Qt::ControlModifier);
    clickLink("Recording snippet", "Copy the snippet");
    CHECK(QApplication::clipboard()->text().contains("record_shapes=True"));
    clickButton("Try the sample");
    REQUIRE(document.isOpen());
    CHECK(document.profile().trace.synthetic);
}

TEST_CASE_METHOD(WindowDriver,
                 "steps, devices and ranges change totals until their chip is clicked",
                 "[window]") {
    Nanos filtered = 10ms;
    SECTION("a step") {
        open(transformerRun());
        chooseFromMenu("Range", {"Step 2"});
    }
    SECTION("a range") {
        open(transformerRun());
        const Nanos start = document.profile().trace.gpu.start.front();
        document.setRange(TimeRange{start, start + 10ms});
        settle();
    }
    SECTION("a device") {
        open(twoDeviceRun());
        chooseFromMenu("Range", {"Device 1"});
        filtered = 1ms;
    }
    CHECK(document.breakdown().total.time == filtered);
    click(find("chip"), {5, 5});
    CHECK(document.breakdown().total.time > filtered);
    CHECK_FALSE(findVisible("chip"));
}

TEST_CASE_METHOD(WindowDriver, "an unknown GPU gets efficiencies from typed peaks", "[window]") {
    open(unknownGpuRun());
    CHECK_CONTAINS(textOf("warnings"), "1 warning");
    CHECK_CONTAINS(textOf("Trace health"), "Acme 9000");
    CHECK_FALSE(document.breakdown().groups[0].efficiency);

    QString mistake;
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Memory bandwidth", "fast");
        clickButton("Use these peaks");
        mistake = dialog.findChild<QLabel*>("mistake")->text();
        type(dialog, "Memory bandwidth", "2000");
        type(dialog, qt(mathLabel(Math::Matrix16)), "1000");
        clickButton("Use these peaks");
    });
    clickLink("Trace health", "Unknown: give its peaks");
    CHECK(mistake.contains("Memory bandwidth must be a number"));
    // 2 × 8192 × 4096 × 8192 FLOPs in 1 ms is 550 TFLOP/s.
    CHECK_CONTAINS(textOf("table"), "55%");
}

TEST_CASE_METHOD(WindowDriver, "choosing another GPU redraws, and warns that it is not the trace's",
                 "[window]") {
    open(transformerRun());
    chooseFromMenu("GPU:", {"AMD", "MI300X"});
    CHECK_CONTAINS(textOf("table"), "12%");  // the softmax's 644 GB/s, of 5,300
    CHECK_CONTAINS(textOf("warnings"), "1 warning");
}

TEST_CASE_METHOD(WindowDriver, "a rules file moves ops, and a bad one changes nothing",
                 "[window]") {
    const std::filesystem::path trace = open(transformerRun());
    document.open({trace, folder.write("bad.json", "{")});
    settle();
    CHECK_CONTAINS(textOf("Message"), "bad.json");
    CHECK_CONTAINS(textOf("tree"), "Reduce");

    document.open(
        {trace,
         folder.write(
             "mine.json",
             R"({"format": 1, "rules": [{"ops": ["aten::_softmax"], "category": "moe"}]})")});
    settle();
    CHECK_CONTAINS(textOf("tree"), "MoE | 2 | 10.0 ms");
}

TEST_CASE_METHOD(WindowDriver, "digits switch views, and hidden views catch up", "[window]") {
    open(transformerRun());
    for (std::size_t row = 0; row < viewList().size(); ++row) {
        press(viewKey(row).key(), viewKey(row).keyboardModifiers());
        CHECK(findVisible(viewList()[row].name));
    }
    open(cpuOnlyRun());
    press(Qt::Key_1);
    CHECK_CONTAINS(textOf("overview"), "CPU time by category");
}

TEST_CASE_METHOD(WindowDriver, "everything that takes the focus has a name", "[window]") {
    open(transformerRun());
    for (const auto* widget : window.findChildren<QWidget*>()) {
        const bool isOurs = dynamic_cast<const ItemCanvas*>(widget) ||
                            widget->inherits("QTextEdit") || widget->inherits("QTreeView") ||
                            widget->inherits("QLineEdit") || widget->inherits("QGraphicsView");
        INFO(widget->metaObject()->className());
        if (isOurs) CHECK_FALSE(widget->accessibleName().isEmpty());
    }
}

}  // namespace roofwalk::test
