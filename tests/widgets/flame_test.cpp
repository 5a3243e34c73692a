#include <QHeaderView>
#include <QRegularExpression>

#include "tests/widgets/support/window_driver.h"
#include "widgets/canvas/flame_canvas.h"
#include "widgets/flame/flame_look.h"

namespace roofwalk::test {
namespace {

struct FlameDriver : WindowDriver {
    void show(const TraceBuilder& trace) {
        open(trace);
        showView("flame");
    }

    void showHost(const TraceBuilder& trace) {
        open(trace);
        showView("host");
    }

    FlameCanvas& canvas() {
        return find<FlameCanvas>(findVisible("host") ? "host flame graph" : "flame graph");
    }
    const FlameLayout& flame() { return *canvas().flame(); }

    std::optional<NodeId> node(const QString& label) {
        for (const NodeId id : flame().parent.ids()) {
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
        for (NodeId id = node(label).value(); id != kRootNode; id = flame().parent[id]) {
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
    CHECK(textOf("table summary") == "2 groups · 4.00 ms · 20% of GPU time");
    press(Qt::Key_Left, Qt::ShiftModifier);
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
    document.addFilter({FilterKind::Inside, "Mlp"});
    document.setSearch({});
    settle();
    CHECK(node("Filtered GPU time, 2.00 ms"));
    CHECK_FALSE(node("SelfAttention"));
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
    showView("host");
    CHECK_CONTAINS(textOf("host"), "This bundle has no timestamps");
    document.baseline().adopt(transformerRun().profile());
    showView("compare");
    CHECK_CONTAINS(textOf("Steps in sight"), "has no timestamps, so its steps cannot be drawn");
    CHECK_FALSE(findVisible("stacked steps"));
}

TEST_CASE_METHOD(FlameDriver, "a chain of wrappers is one row until it is unfolded", "[flame]") {
    show(wrappedRun());
    const auto rowOf = [&](const QString& label) {
        return qRound(canvas().boxOf(*node(label)).top() / em(1.35));
    };
    CHECK(canvas().labelOf(*node("work")) == "work  job.py:3 · +2 wrappers");
    CHECK(rowOf("work") == 1);
    CHECK(rowOf("aten::mm") == 2);
    click(canvas(), centreOf("aten::mm"));
    press(Qt::Key_Up, Qt::ShiftModifier);
    press(Qt::Key_Up, Qt::ShiftModifier);
    CHECK_FALSE(canvas().focused());
    clickButton("Fold wrappers");
    CHECK(canvas().labelOf(*node("work")) == "work  job.py:3");
    CHECK(rowOf("aten::mm") == 4);
    press(Qt::Key_U);
    CHECK(rowOf("aten::mm") == 2);
}

TEST_CASE_METHOD(FlameDriver,
                 "the host's time is ranked by function, in all or while the GPU waits", "[host]") {
    showHost(steadyRun());
    // Six steps, each of 30 ms of loading and 10 ms of waiting for the GEMM.
    CHECK(textOf("host table")
              .starts_with("resize  load.py:7 | 180 ms | 75% | 180 ms | 6\n"
                           "cudaDeviceSynchronize | 60.0 ms | 25%"));
    CHECK(node("All host time, 240 ms"));
    clickButton("While the GPU is idle");
    CHECK(textOf("host table").starts_with("resize  load.py:7 | 180 ms | 99.9%"));
    document.setSteps(StepRange{2, 3});
    settle();
    CHECK(node("Host time while the GPU is idle, 60.0 ms"));
    press(Qt::Key_I);
    CHECK(node("All host time, 80.0 ms"));

    QHeaderView& header = *find<QTreeView>("host table").header();
    click(*header.viewport(), {20, 5});
    CHECK(textOf("host table").starts_with("aten::add"));
}

TEST_CASE_METHOD(FlameDriver, "a host function leads to its longest call on the timeline",
                 "[host]") {
    showHost(coldStartRun());
    clickRow("host table", "resize");
    press(Qt::Key_Return);
    CHECK_CONTAINS(textOf("timeline details"), "resize  load.py:7 for 90.0 ms");

    press(Qt::Key_Left, Qt::AltModifier);
    auto& rows = find<QTreeView>("host table");
    clickRow("host table", "resize");
    chooseFromContextMenu(*rows.viewport(), rows.visualRect(rows.currentIndex()).center(),
                          "its source");
    CHECK_CONTAINS(textOf("source"), "load.py was not found");
    press(Qt::Key_Left, Qt::AltModifier);
    document.addFilter({FilterKind::Op, "aten::mm"});
    settle();
    CHECK_CONTAINS(textOf("host summary"), "do not apply here");
    press(Qt::Key_Right, Qt::AltModifier);
    CHECK(findVisible("source"));
}

TEST_CASE_METHOD(
    FlameDriver,
    "a host function selects what it launched, and follows the selection and the search",
    "[host]") {
    showHost(transformerRun());
    clickRow("host table", "mix  model.py:40");
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm", "aten::copy_"});
    CHECK(canvas().isLit(*node("Mlp")));
    CHECK_FALSE(canvas().isLit(*node("SelfAttention")));
    CHECK(filterSubject(filtersOfSelection(document.profile(), document.selection()).at(0)) ==
          "model.py:40 mix");

    click(canvas(), centreOf("aten::_softmax"));
    CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
    CHECK(find<QTreeView>("host table").currentIndex().data() == "aten::_softmax");

    document.select(selectionOfCategory(document.breakdown(), Category::Elementwise, Kind::None));
    settle();
    CHECK(canvas().isLit(*node("aten::copy_")));
    CHECK_FALSE(canvas().isLit(*node("aten::_softmax")));

    document.select({});
    search("helper");
    CHECK(find<QTreeView>("host table").model()->rowCount() == 1);
    CHECK(canvas().isLit(*node("aten::_softmax")));
    CHECK_FALSE(canvas().isLit(*node("Mlp")));
}

TEST_CASE_METHOD(FlameDriver, "the host view says what a trace lacks", "[host]") {
    showHost(cpuOnlyRun());
    CHECK_CONTAINS(textOf("host footer"), "with_stack=True");
    clickButton("While the GPU is idle");
    CHECK_CONTAINS(textOf("host"), "This trace has no GPU");
    open(shapelessRun());
    CHECK_CONTAINS(textOf("host"), "The GPU never waits for the host here");
    clickButton("Show the whole run");
    CHECK_CONTAINS(textOf("host table"), "cudaLaunchKernel | 2.00 µs");
    open(gpuOnlyRun());
    CHECK_CONTAINS(textOf("host"), "This trace has nothing of the host");
}

TEST_CASE("a shortened cell keeps no part of a number", "[window]") {
    CHECK(withWholeNumbers("gemm_256x128_nt", "gemm_2…28_nt") == "gemm_…_nt");
    CHECK(withWholeNumbers("bf16[8,12,3137]", "bf16[8,12,31…") == "bf16[8,12,…");
    CHECK(withWholeNumbers("took 12.5 ms", "took 12…") == "took …");
    CHECK(withWholeNumbers("gemm_256x128_nt", "gemm…128_nt") == "gemm…128_nt");
}

TEST_CASE_METHOD(QtSession, "a shortened frame keeps its function apart from its file",
                 "[window]") {
    const QString frame = "read_video_pyav  video_classification.py:174";
    const int name = qRound(textWidth(uiFont(), "read_video_pyav"));
    CHECK(shortenedText(uiFont(), frame, name + em(2), Qt::ElideMiddle) == "read_video_pyav");
    CHECK(shortenedText(uiFont(), frame, name + em(7), Qt::ElideMiddle)
              .startsWith("read_video_pyav  v"));
}

TEST_CASE_METHOD(QtSession, "a label loses its middle, and never a part of a number",
                 "[flame][timeline]") {
    // Every form that it takes as its room shrinks.
    const auto formsOf = [](const QString& text) {
        constexpr int kEllipsis = 9;
        const ShapedLabel label(text, 1);
        QStringList forms;
        for (int room = label.mask().width(); room >= 0; --room) {
            const LabelCut cut = label.cutTo(room, kEllipsis);
            REQUIRE(label.edge(cut.headEnd) - label.edge(cut.from) +
                        (cut.hasEllipsis() ? kEllipsis : 0) + label.edge(cut.to) -
                        label.edge(cut.tailStart) <=
                    room);
            forms << label.text().mid(cut.from, cut.headEnd - cut.from) +
                         (cut.hasEllipsis() ? "…" : "") +
                         label.text().mid(cut.tailStart, cut.to - cut.tailStart);
        }
        forms.removeDuplicates();
        return forms;
    };
    const QStringList op = formsOf("aten::convolution_backward");
    CHECK(op.at(1) == "convolution_backward");
    CHECK_FALSE(op.filter(QRegularExpression("^conv\\w*…\\w*ward$")).isEmpty());
    CHECK(formsOf("Host code · 218 ms").at(1) == "Host code");
    CHECK(formsOf("12.5 ms exposed") == QStringList{"12.5 ms exposed", "12.5 ms", ""});

    const QString kernel = QString(300, 'x') + "_1234";
    for (const QString& text :
         {QString("forward  resnet.py:1234"), QString("Step 1234 · 1,234.5 µs"),
          QString("tile1234x1234_stage1234_kernel"), kernel}) {
        for (QString form : formsOf(text)) {
            INFO(form.toStdString());
            CHECK_FALSE(
                form.remove("1,234.5 µs").remove("1234").contains(QRegularExpression("\\d")));
        }
    }
}

}  // namespace roofwalk::test
