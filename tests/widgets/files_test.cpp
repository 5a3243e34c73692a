#include "analysis/base/files.h"

#include <QFileDialog>

#include "analysis/report/report.h"
#include "tests/support/vendor_files.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/theme/theme.h"

namespace roofwalk::test {

TEST_CASE_METHOD(WindowDriver, "the table is saved as CSV, with the rows that it lists",
                 "[files]") {
    open(transformerRun());
    clickRow("tree", "GEMM");
    answerWithFile(folder.path() / "gemm");
    press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier);
    const std::string csv = readTextFile(folder.path() / "gemm.csv");
    CHECK_CONTAINS(csv, "aten::bmm");
    CHECK_FALSE(contains(csv, "softmax"));
}

TEST_CASE_METHOD(WindowDriver, "a database opens by dialog, and views name its profiler's options",
                 "[files]") {
    TraceBuilder run;
    run.op("aten::mm", {}, {{"ampere_sgemm_128x64_tn", 50us}});
    open(run);
    const std::filesystem::path file = runSql(folder.path() / "run.sqlite", nsightSql(run));
    answerWithFile(file);
    press(Qt::Key_O, Qt::ControlModifier);
    settle();
    REQUIRE(document.source().path == file);
    showView("roofline");
    CHECK_CONTAINS(textOf("roofline"), "--pytorch=autograd-shapes-nvtx");
    showView("flame");
    CHECK_FALSE(contains(textOf("flame"), "with_stack"));
}

TEST_CASE_METHOD(WindowDriver, "the roofline is saved as a PNG with its legend, and as SVG",
                 "[files]") {
    open(transformerRun());
    showView("roofline");
    answerWithFile(folder.path() / "chart.png");
    chooseFromMenu("Save", {"PNG"});
    const QImage picture(pathText(folder.path() / "chart.png"));
    const QImage aboveChart = picture.copy(0, 0, picture.width(), 2 * em(4.5));
    const auto pixels = std::span(reinterpret_cast<const QRgb*>(aboveChart.constBits()),
                                  aboveChart.sizeInBytes() / sizeof(QRgb));
    CHECK(std::ranges::count(pixels, colorOf(Category::Reduce, Kind::None).rgb()) > 10);

    answerWithFile(folder.path() / "chart.svg");
    chooseFromMenu("Save", {"SVG"});
    CHECK_CONTAINS(readTextFile(folder.path() / "chart.svg"), "<svg");
}

TEST_CASE_METHOD(WindowDriver, "saving replaces neither what is open nor another kind of file",
                 "[files]") {
    open(transformerRun());
    for (const char* name : {"before", "after"})
        exportReport(document.breakdown(), document.findings(), folder.path() / name);
    document.open({.path = folder.path() / "after"});
    settle();
    document.baseline().open({.path = folder.path() / "before"});
    settle();
    const auto [name, reason] =
        GENERATE(std::pair("after/category_data/gemm_ops.csv", "never replaces"),
                 std::pair("before/category_data/gemm_ops.csv", "never replaces"),
                 std::pair("run.json", "is a trace"));
    const std::filesystem::path file = folder.path() / name;
    const std::string content = readTextFile(file);
    answerDialog([&](QDialog& dialog) {
        // As if the user had agreed to replace it.
        dynamic_cast<QFileDialog&>(dialog).setOption(QFileDialog::DontConfirmOverwrite);
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(pathText(file));
        dialog.accept();
    });
    press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier);
    CHECK_CONTAINS(textOf("Message"), reason);
    CHECK(readTextFile(file) == content);
}

TEST_CASE_METHOD(WindowDriver, "Close stops a load, and leaves no run open", "[files]") {
    open(transformerRun());
    document.open({.path = folder.write("next.json", starvedRun().json())});
    REQUIRE(document.isLoading());
    press(Qt::Key_W, Qt::ControlModifier);
    CHECK_FALSE(document.isOpen());
}

TEST_CASE_METHOD(WindowDriver, "peaks saved as a GPU file load again", "[files]") {
    open(unknownGpuRun());
    showView("roofline");
    const std::filesystem::path file = folder.path() / "mine.json";
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Memory bandwidth", "1234");
        type(dialog, qt(mathLabel(Math::Matrix16)), "500");
        answerWithFile(file);
        clickButton("Save");
        type(dialog, "Memory bandwidth", "1");
        answerWithFile(file);
        clickButton("Load");
        clickButton("Use these peaks");
    });
    clickLink("Coverage", "give its peaks");
    CHECK(document.breakdown().gpu.value().bandwidth == 1234e9);
}

TEST_CASE_METHOD(WindowDriver, "an attached capture names the ops inside a graph's replay",
                 "[files]") {
    TraceBuilder captured;
    captured.runtimeCall("cudaStreamBeginCapture", 2us);
    captured.opAround("aten::mm", {bf16({64, 32}), bf16({32, 16})},
                      [&] { captured.runtimeCall("cudaLaunchKernel", 2us); });
    captured.runtimeCall("cudaStreamEndCapture", 2us);
    TraceBuilder replayed;
    replayed.graphLaunch({{"nvjet_tst_64x64", 10us}});
    open(replayed);
    CHECK_FALSE(contains(textOf("table"), "aten::mm"));

    answerWithFile(folder.write("capture.json", captured.json()));
    chooseFromMenuBar("capture");
    CHECK_CONTAINS(textOf("table"), "aten::mm");
}

TEST_CASE_METHOD(WindowDriver, "the warning of a graph replay attaches a twin", "[files]") {
    TraceBuilder twin, replayed;
    twin.op("aten::mm", {bf16({64, 32}), bf16({32, 16})}, {{"nvjet_tst_64x64", 10us}});
    replayed.graphLaunch({{"nvjet_tst_64x64", 10us}});
    open(replayed);
    document.showView("overview");
    settle();

    answerWithFile(folder.write("twin.json", twin.json()));
    clickLink("Trace health", "Attach a capture or a twin");
    CHECK_CONTAINS(textOf("Trace health"), "borrowed from 'twin.json'");
    CHECK(document.profile().groups.front().name == "aten::mm");
}

TEST_CASE_METHOD(WindowDriver, "a folder is opened, and compared with another", "[files]") {
    folder.write("after/run.json", transformerRun().json());
    folder.write("before/run.json", starvedRun().json());
    answerWithFile(folder.path() / "after");
    chooseFromMenuBar("Open folder");
    CHECK(document.source().path == folder.path() / "after");

    answerWithFile(folder.path() / "before");
    chooseFromMenuBar("Compare with a folder");
    CHECK_CONTAINS(textOf("compare"), "GPU time rose 6.67×, from 3.00 ms to 20.0 ms");
}

}  // namespace roofwalk::test
