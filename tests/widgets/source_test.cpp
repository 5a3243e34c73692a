#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QTextBlock>

#include "model/function_model.h"
#include "model/source_files.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/source/code_view.h"

namespace roofwalk::test {
namespace {

constexpr const char* kNetSource = R"(class Net:
    @torch.no_grad()
    def forward(self, x):
        """Return it,
        if # 1."""
        return self.mix(x)  # "done"

    def mix(self, x):
        return x @ x
)";

// main launches 1 ms itself, and forward 2 ms. mix calls itself, and launches 4 ms through PyTorch.
TraceBuilder clusterRun() {
    TraceBuilder trace;
    const auto mix = [&](const std::function<void()>& inside) {
        trace.frame("/mnt/job/pkg/net.py(8): mix", inside);
    };
    const auto forward = [&] {
        trace.op("aten::add", {}, {{"add", 2ms}});
        mix([&] {
            mix([&] {
                trace.frame("torch/functional.py(3): mm", [&] {
                    trace.op("aten::mm", {}, {{"gemm", 4ms}});
                });
            });
        });
    };
    trace.frame("/mnt/job/train.py(1): main", [&] {
        trace.op("aten::fill_", {}, {{"fill", 1ms}});
        trace.module("Net_0", [&] { trace.frame("/mnt/job/pkg/net.py(2): forward", forward); });
    });
    return trace;
}

struct SourceDriver : WindowDriver {
    SourceDriver() {
        open(clusterRun());
        showView("source");
    }

    std::filesystem::path locate(const std::string& text = kNetSource) {
        const std::filesystem::path file = folder.write("mine/pkg/net.py", text);
        answerWithFile(file);
        clickButton("Locate it");
        return std::filesystem::canonical(file);
    }
    CodeView& code() { return find<CodeView>("Source code"); }
    int shownLine() { return code().extraSelections().at(0).cursor.blockNumber() + 1; }
};

}  // namespace

TEST_CASE_METHOD(SourceDriver, "functions are listed by their own time, and select their work",
                 "[source]") {
    const QAbstractItemModelTester tester(find<QTreeView>("functions").model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    CHECK(textOf("functions") ==
          "mix | net.py:8 | 4.00 ms | 57% | 4.00 ms\n"
          "Net.forward | net.py:2 | 2.00 ms | 29% | 6.00 ms\n"
          "main | train.py:1 | 1.00 ms | 14% | 7.00 ms");
    clickRow("functions", "mix");
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
    press(Qt::Key_Down);
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm", "aten::add"});
    clickRow("table", "aten::mm");
    CHECK(find<QTreeView>("functions").currentIndex().data() == "mix");
    press(Qt::Key_Left, Qt::AltModifier);
    CHECK(find<QTreeView>("functions").currentIndex().data() == "Net.forward");

    clickButton("Framework functions");
    CHECK(textOf("functions").starts_with("mm | functional.py:3 | 4.00 ms"));
    QHeaderView& header = *find<QTreeView>("functions").header();
    click(*header.viewport(), {20, 8});
    CHECK(textOf("functions").starts_with("Net.forward"));
    search("fill");
    CHECK(textOf("functions summary") == "1 function · 14% of GPU time");
}

TEST_CASE_METHOD(SourceDriver, "locating one file finds its project, until that is forgotten",
                 "[source]") {
    CHECK_CONTAINS(textOf("source"), "net.py was not found");
    folder.write("mine/train.py", "def main():\r\n    pass\r\n");
    locate();
    CHECK(shownLine() == 8);
    CHECK(code().marks().at(2).figure == "6.00 ms");
    CHECK(code().marks().at(8).figure == "4.00 ms");
    click(
        find("margin"),
        {10, code().cursorRect(QTextCursor(code().document()->findBlockByNumber(1))).center().y()});
    CHECK(shownLine() == 2);
    CHECK(selectedOps().size() == 2);

    open(clusterRun(), "next.json");
    clickRow("functions", "main");
    CHECK(textOf("Source code") == "def main():\n    pass");
    CHECK(localSourceFile("/mnt/jobtrain.py", {}).isEmpty());
    for (QAction* action : find("source").actions()) {
        if (action->text().startsWith("Forget")) action->trigger();
    }
    CHECK_CONTAINS(textOf("source"), "train.py was not found");
}

TEST_CASE_METHOD(SourceDriver, "a file that has changed since gets no figures at wrong lines",
                 "[source]") {
    locate("import torch\n" + std::string(kNetSource));
    CHECK(code().marks().empty());
    CHECK_CONTAINS(textOf("Caution on the source"), "no mix at line 8");
}

TEST_CASE_METHOD(SourceDriver, "a frame of a call stack leads to its line, and on to the editor",
                 "[source]") {
    const QString file = pathText(locate());
    showView("overview");
    clickRow("table", "aten::mm");
    clickItem("Call stack", "net.py(2)");
    CHECK(shownLine() == 2);
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
    qputenv("ROOFWALK_EDITOR", "touch {file}.line{line}");
    clickButton("Open in the editor");
    qunsetenv("ROOFWALK_EDITOR");
    waitUntil([&] { return QFile::exists(file + ".line2"); });
}

TEST_CASE_METHOD(SourceDriver, "words in strings and comments are not taken for code", "[source]") {
    locate();
    const auto colorAt = [&](int line, const QString& word) {
        const QTextBlock block = code().document()->findBlockByNumber(line - 1);
        const qsizetype at = block.text().indexOf(word);
        for (const QTextLayout::FormatRange& range : block.layout()->formats()) {
            if (at >= range.start && at < range.start + range.length)
                return range.format.foreground().color();
        }
        return QColor();
    };
    CHECK(colorAt(5, "if") == theme().good);
    CHECK(colorAt(5, "#") == theme().good);
    CHECK(colorAt(6, "return") == theme().keyword);
    CHECK(colorAt(6, "done") == theme().muted);
    CHECK_FALSE(colorAt(9, "@").isValid());
}

TEST_CASE_METHOD(WindowDriver, "the source view says what a trace lacks for it", "[source]") {
    open(shapelessRun());
    showView("source");
    CHECK_CONTAINS(textOf("source"), "with_stack=True");

    TraceBuilder trace;
    trace.frame("torch/functional.py(3): mm", [&] { trace.op("aten::mm", {}, {{"gemm", 4ms}}); });
    open(trace);
    clickButton("List them too");
    CHECK_CONTAINS(textOf("functions"), "functional.py:3");
}

TEST_CASE_METHOD(QtSession, "only a Python file of a fair size is read", "[source]") {
    const std::filesystem::path trace = folder.path() / "run.json";
    const QString beside =
        pathText(std::filesystem::canonical(folder.write("model.py", std::string(2'000'001, '#'))));
    std::filesystem::create_symlink(folder.write("run.sh", ""), folder.path() / "link.py");
    CHECK(localSourceFile("model.py", trace) == beside);
    for (const char* name : {"run.sh", "link.py", "absent.py"})
        CHECK(localSourceFile(name, trace).isEmpty());
    CHECK_CONTAINS(errorFrom([&] { readSourceLines(beside); }), "too long");
}

TEST_CASE("a frame's line is in its function, or in that one's decorators", "[source]") {
    const QStringList lines = QString(kNetSource).split('\n');
    for (const std::int64_t line : {2, 3, 6}) CHECK(holdsFunction(lines, {"", line, "forward"}));
    for (const std::int64_t line : {-1, 0, 1, 8, 9, 99})
        CHECK_FALSE(holdsFunction(lines, {"", line, "forward"}));
}

}  // namespace roofwalk::test
