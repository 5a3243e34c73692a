#include "tests/widgets/support/window_driver.h"
#include "widgets/flame/flame_canvas.h"

namespace roofwalk::test {
namespace {

struct FlameDriver : WindowDriver {
    void show(const TraceBuilder& trace) {
        open(trace);
        showView("flame");
    }

    FlameCanvas& canvas() { return find<FlameCanvas>("flame graph"); }
    const Flame& flame() { return *canvas().flame(); }

    std::optional<NodeId> node(const QString& label) {
        for (const NodeId id : flame().tree.nodes.ids()) {
            if (canvas().labelOf(id).startsWith(label)) return id;
        }
        return std::nullopt;
    }
    QPoint centreOf(const QString& label) {
        return canvas().boxOf(node(label).value()).center().toPoint();
    }
    // The labels from the root down to a frame, without the root's.
    std::string stackOf(const QString& label) {
        QStringList labels;
        for (NodeId id = node(label).value(); id != kRootNode; id = flame().tree.nodes[id].parent) {
            labels.prepend(canvas().labelOf(id).section(' ', 0, 0));
        }
        return labels.join(" > ").toStdString();
    }
};

}  // namespace

TEST_CASE_METHOD(FlameDriver, "the flame graph turns over, and unfolds the framework", "[flame]") {
    show(transformerRun());
    CHECK(stackOf("aten::_softmax") == "main > Net > SelfAttention > attend > aten::_softmax");
    CHECK(canvas().boxOf(*node("aten::_softmax")).width() ==
          Approx(canvas().viewport().width() / 2).margin(1));
    press(Qt::Key_P);
    CHECK_CONTAINS(stackOf("aten::_softmax"), "attend > helper > aten::_softmax");
    clickButton("Bottom up");
    CHECK(stackOf("attend") == "aten::_softmax > helper > attend");
    clickButton("Modules");
    CHECK(stackOf("aten::_softmax") == "Net > SelfAttention > aten::_softmax");
}

TEST_CASE_METHOD(FlameDriver, "a frame is selected by click or keys, and zoomed to by double click",
                 "[flame]") {
    show(transformerRun());
    click(canvas(), centreOf("Mlp"));
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm", "aten::copy_"});
    // Half of aten::mm's 4 ms is another module's.
    CHECK_CONTAINS(textOf("table summary"),
                   "6.00 ms · 30% of GPU time, of which 4.00 ms is in Mlp");
    press(Qt::Key_Left, Qt::ShiftModifier);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_Down, Qt::ShiftModifier);
    CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});

    QTest::mouseDClick(&canvas(), Qt::LeftButton, {}, centreOf("Mlp"));
    CHECK(canvas().viewport().visible() == TimeRange{16ms, 20ms});
    press(Qt::Key_0);
    CHECK(canvas().viewport().showsAll());
}

TEST_CASE_METHOD(FlameDriver, "the flame graph follows the selection, the search and the range",
                 "[flame]") {
    show(transformerRun());
    clickRow("tree", "GEMM");
    CHECK(canvas().isLit(*node("aten::bmm")));
    CHECK_FALSE(canvas().isLit(*node("aten::_softmax")));
    clickRow("tree", "Reduce");
    CHECK(canvas().focused() == node("cunn_SoftMax"));

    document.select({});
    search("copy");
    CHECK(canvas().isLit(*node("Mlp")));
    CHECK_FALSE(canvas().isLit(*node("SelfAttention")));
    CHECK_CONTAINS(textOf("flame footer"), "matches 10% of GPU time");
    document.setSteps(StepRange{1, 1});
    settle();
    CHECK(node("All GPU time, 10.0 ms"));
}

TEST_CASE_METHOD(FlameDriver, "an op has its category's colour, or its efficiency's", "[flame]") {
    show(transformerRun());
    const QRectF box = canvas().boxOf(*node("aten::_softmax"));
    const auto fill = [&] {
        return canvas().grab().toImage().pixel(box.topRight().toPoint() + QPoint(-5, 2));
    };
    CHECK(fill() == colorOf(Category::Reduce).rgb());
    press(Qt::Key_E);
    CHECK(fill() == efficiencyColor(0.1923));  // 644 of 3,350 GB/s
}

TEST_CASE_METHOD(FlameDriver, "backward time lies under the forward module", "[flame]") {
    TraceBuilder trace;
    trace.module("Head_0", [&] {
        trace.forwardOp("aten::mm", 4, [&] { trace.launch({"gemm", 1ms}); });
    });
    trace.useThread(2);
    trace.backwardNode("MmBackward0", 4, [&] { trace.op("aten::mm", {}, {{"gemm", 2ms}}); });
    show(trace);
    CHECK(flame().range(*node("Head")).duration() == 3ms);
}

TEST_CASE_METHOD(FlameDriver, "a trace with no GPU work or stacks has a flame graph of CPU time",
                 "[flame]") {
    show(cpuOnlyRun());
    CHECK(node("All CPU time, 4.00 ms"));
    CHECK(stackOf("aten::mm") == "aten::mm");
    CHECK_CONTAINS(textOf("flame footer"), "with_stack=True");
}

TEST_CASE_METHOD(FlameDriver, "a bundle has a flame graph, and says that it has no timeline",
                 "[flame][timeline]") {
    open(transformerRun());
    answerDialog([&](QDialog& dialog) {
        type(dialog, "Folder", pathText(folder.path() / "out"));
        clickButton("Export");
    });
    clickButton("Export findings");
    waitUntil([this] { return findVisible("Message"); });
    document.open({.path = folder.path() / "out"});
    settle();
    showView("timeline");
    CHECK_CONTAINS(textOf("timeline"), "This bundle has no timestamps");
    clickButton("Show the flame graph");
    CHECK(flame().range(*node("aten::_softmax")).duration() == 10ms);
}

}  // namespace roofwalk::test
