#include <QPlainTextEdit>

#include "analysis/base/files.h"
#include "tests/widgets/support/window_driver.h"

namespace roofwalk::test {

TEST_CASE_METHOD(WindowDriver, "the selected op is exported as a replay", "[window][replay]") {
    open(transformerRun());
    clickRow("table", "aten::_softmax");
    const std::filesystem::path out = folder.path() / "out";
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Folder", pathText(out));
        clickButton("Export");
    });
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    waitUntil([&] { return std::filesystem::exists(out / "case.json"); });
    CHECK_CONTAINS(readTextFile(out / "case.json"), "aten::_softmax");
}

TEST_CASE_METHOD(WindowDriver, "a finding's Path B leads to its replay", "[window][replay]") {
    open(transformerRun());
    document.showView("findings");
    settle();
    const std::filesystem::path out = folder.path() / "out";
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Folder", pathText(out));
        clickButton("Export");
    });
    clickLink("Path B", "Export replay");
    waitUntil([&] { return std::filesystem::exists(out / "case.json"); });
    CHECK_CONTAINS(readTextFile(out / "case.json"),
                   std::string(document.findings().ranked[0].rule->name));
}

TEST_CASE_METHOD(WindowDriver, "an op that cannot be replayed says why", "[window][replay]") {
    open(shapelessRun());
    document.select(selectionOfGroups({document.breakdown().groups.front().id}));
    QString failure;
    const QObject listener;
    QObject::connect(&document, &Document::failed, &listener,
                     [&](const QString& why) { failure = why; });
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    CHECK_CONTAINS(failure.toStdString(), "record_shapes=True");
}

TEST_CASE_METHOD(WindowDriver, "the inspector shows a Triton kernel's source, or which to fetch",
                 "[window][replay]") {
    const std::string source = "@triton.jit\ndef triton_poi_fused_here_0(): '<b>'";
    TraceBuilder trace;
    const auto addKernel = [&](const std::string& name, const std::string& file) {
        trace.op(name, {fp32({8})}, {{name, 10us}},
                 R"("kernel_backend": "triton", "kernel_file": ")" + file + '"');
    };
    addKernel("triton_poi_fused_here_0", folder.write("cache/ab/cabc.py", source));
    addKernel("triton_poi_fused_away_1", "/gone/xy/cxyz.py");
    open(trace);

    clickRow("table", "here_0");
    waitUntil([&] { return findVisible("Triton source") != nullptr; });
    CHECK(find<QPlainTextEdit>("Triton source").toPlainText() == qt(source));
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Folder", pathText(folder.path() / "out"));
        clickButton("Export");
    });
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    waitUntil([&] { return findVisible("Message") != nullptr; });
    CHECK_CONTAINS(textOf("Message"), "cache/ab/cabc.py");

    clickRow("table", "away_1");
    waitUntil([&] { return contains(textOf("inspector"), "Fetch /gone/xy/cxyz.py"); });
    CHECK(!findVisible("Triton source"));
}

}  // namespace roofwalk::test
