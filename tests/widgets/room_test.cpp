// The window as a new user finds it: what has room, and what is within reach.

#include <QTabBar>
#include <QTextTable>

#include <fmt/format.h>

#include "model/settings.h"
#include "tests/support/rank_traces.h"
#include "tests/support/transformer.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/common/text_block.h"
#include "widgets/findings/fix_list.h"
#include "widgets/timeline/timeline_canvas.h"

namespace roofwalk::test {
namespace {

// Each step waits for the host, and then runs one slow thing of each kind.
TraceBuilder runWithManyFaults() {
    const Arg matrix = bf16({4096, 4096});
    TraceBuilder trace;
    for (int number = 1; number <= 4; ++number) {
        trace.step(number, [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(30ms); });
            trace.launch({"Memcpy HtoD (Pageable -> Device)", 5ms, R"("bytes": 20000000)"});
            trace.op("aten::mm", {matrix, matrix}, {{"sm90_xmma_gemm_bf16bf16", 5ms}});
            trace.op("aten::_softmax", {matrix, scalar("-1"), scalar("False")}, {{"softmax", 5ms}});
            trace.op("aten::native_layer_norm",
                     {matrix, scalarList({4096}), bf16({4096}), bf16({4096}), scalar("1e-05")},
                     {{"layer_norm_kernel", 5ms}});
            trace.op("aten::mm", {bf16({4096, 4093}), bf16({4093, 4096})},
                     {{"cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_nn_align1", 5ms}});
            trace.op("aten::add", {matrix, matrix, scalar("1")}, {{"elementwise_kernel", 5ms}});
            trace.launch({"Memcpy DtoD (Device -> Device)", 5ms, R"("bytes": 20000000)"});
            trace.launch({"mystery", 10ms});
            addCollective(trace, 10ms, 2);
            trace.synchronize();
        });
    }
    return trace;
}

using Rgb = std::array<double, 3>;
using ColorMatrix = std::array<Rgb, 3>;

Rgb transformed(const ColorMatrix& matrix, const Rgb& color) {
    Rgb result{};
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t at = 0; at < 3; ++at) result[row] += matrix[row][at] * color[at];
    }
    return result;
}

// In Oklab, where about 0.02 can just be noticed. `eye` acts on linear RGB.
Rgb colorAsSeen(const QColor& color, const ColorMatrix& eye) {
    Rgb linear{color.redF(), color.greenF(), color.blueF()};
    for (double& part : linear)
        part = part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
    Rgb seen = transformed(eye, linear);
    for (double& part : seen) part = std::clamp(part, 0.0, 1.0);
    Rgb cones =
        transformed({{{0.412, 0.536, 0.051}, {0.212, 0.681, 0.107}, {0.088, 0.282, 0.630}}}, seen);
    for (double& part : cones) part = std::cbrt(part);
    return transformed({{{0.210, 0.794, -0.004}, {1.978, -2.429, 0.451}, {0.026, 0.783, -0.809}}},
                       cones);
}

}  // namespace

TEST_CASE_METHOD(NewUserDriver, "on a laptop the timeline's tracks get half of the window",
                 "[room]") {
    open(sampleTrace());
    showView("timeline");
    const auto tracksArea = [this] {
        const auto& tracks = find<TimelineCanvas>("timeline tracks");
        return tracks.width() * (tracks.height() - tracks.rulerHeight());
    };
    REQUIRE(window.size() == QSize(1366, 768));
    CHECK(tracksArea() >= 1366 * 768 / 2);
    // Also above the bar of ticked fixes.
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    REQUIRE(findVisible("scenario"));
    CHECK(tracksArea() >= 1366 * 768 / 2);
}

TEST_CASE_METHOD(NewUserDriver, "on a laptop every predicted stream is in sight", "[room]") {
    constexpr int kStreams = 6;
    TraceBuilder trace;
    for (int number = 1; number <= 4; ++number) {
        trace.step(number, [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(30ms); });
            for (int stream = 0; stream < kStreams; ++stream)
                trace.launch({.name = "gemm", .duration = 5ms, .stream = stream});
            trace.synchronize("cudaDeviceSynchronize");
        });
    }
    open(trace);
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    clickButton("Show on the timeline");
    auto& tracks = find<TimelineCanvas>("timeline tracks");
    REQUIRE(tracks.derivedTracks().size() == kStreams + 1);
    // Each has a coloured edge, which is taller than a line of text.
    const QImage picture = tracks.grab().toImage();
    int edge = 0;
    for (int y = 0; y < picture.height(); ++y) edge += picture.pixel(1, y) == theme().accent.rgb();
    CHECK(edge >= (kStreams + 1) * em(1.3));
}

TEST_CASE_METHOD(NewUserDriver, "on a laptop eight findings fit without scrolling", "[room]") {
    open(runWithManyFaults());
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    showView("findings");
    const auto& list = find<FixList>("Fixes");
    REQUIRE(list.itemCount() >= 8);
    CHECK(isInSight(list, list.itemRect(0) | list.itemRect(7)));
    CHECK(isInSight(find("Evidence"), QRect(0, 0, 100, em(4))));
}

TEST_CASE_METHOD(NewUserDriver, "the first page shows the critical path, and each list once",
                 "[room]") {
    open(sampleTrace());
    for (const char* name : {"Critical path", "Longest ops"})
        CHECK(isInSight(find(name), find(name).rect()));
    CHECK(findVisible("Time by category"));
    CHECK_FALSE(findVisible("tree"));
    CHECK_FALSE(findVisible("table"));
    showView("roofline");
    CHECK(findVisible("tree"));
    CHECK(findVisible("table"));
    CHECK_FALSE(findVisible("Longest ops"));
}

TEST_CASE_METHOD(NewUserDriver, "three clicks give the step after two fixes", "[room]") {
    TraceBuilder trace;
    for (int number = 1; number <= 6; ++number) {
        trace.step(number, [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(30ms); });
            trace.op("aten::mm", {bf16({8192, 4096}), bf16({4096, 8192})},
                     {{"sm90_xmma_gemm_bf16bf16", 10ms}});
            trace.synchronize();
        });
    }
    open(trace);
    QTabBar& tabs = *window.findChild<QTabBar*>();
    click(tabs, tabs.tabRect(1).center());
    auto& list = find<FixList>("Fixes");
    for (const int row : {0, 1}) click(list, list.tickRect(row).center().toPoint());
    REQUIRE(document.scenario().items().size() == 2);
    CHECK_CONTAINS(textOf("Predicted step"), "from 40.0 ms to about");
    // The host's 30 ms are gone, and some of the GEMM's 10.
    CHECK(document.scenario().forecast()->together.value().step.likely < 9ms);
}

TEST_CASE_METHOD(NewUserDriver, "the decode time per token needs no click", "[room]") {
    TraceBuilder trace;
    for (int step = 0; step < 4; ++step)
        trace.annotation("step[DECODE bs=4]", [&] { trace.launch({"gemm", 10ms}); });
    open(trace);
    CHECK_CONTAINS(textOf("Figures"), "10.0 ms per output token");
    CHECK(isInSight(find("Figures"), find("Figures").rect()));
}

TEST_CASE_METHOD(NewUserDriver, "each view remembers its own panels", "[room]") {
    const std::filesystem::path trace = open(transformerRun());
    const int before = find("inspector").width();
    QWidget& handle = find("qt_splithandle_inspector");
    drag(handle, handle.rect().center(), handle.rect().center() - QPoint(80, 0));
    const int dragged = find("inspector").width();
    CHECK(dragged > before + 70);
    showView("findings");
    CHECK_FALSE(findVisible("inspector"));
    clickButton("Show the tree");
    CHECK(findVisible("tree"));
    showView("flame");
    CHECK_FALSE(findVisible("tree"));
    CHECK(find("inspector").width() == before);
    window.close();

    MainWindow again(document);
    again.resize(window.size());
    again.show();
    document.open({.path = trace});
    settle();
    CHECK(again.findChild<QWidget*>("inspector")->width() == dragged);
    CHECK_FALSE(again.findChild<QWidget*>("tree")->isVisible());
    document.showView("findings");
    CHECK(again.findChild<QWidget*>("tree")->isVisible());
}

TEST_CASE_METHOD(NewUserDriver, "the findings' list keeps its width until the layout is reset",
                 "[room]") {
    open(transformerRun());
    showView("findings");
    const int before = find("finding").width();
    QWidget& handle = find("qt_splithandle_finding");
    drag(handle, handle.rect().center(), handle.rect().center() - QPoint(200, 0));
    waitUntil([] { return setting("layout/findings/list-share").isValid(); });
    CHECK(setting("layout/findings/list-share").toDouble() ==
          Approx(0.46 - 200.0 / 1366).margin(0.01));
    chooseFromMenuBar("Reset this view");
    CHECK(find("finding").width() == before);
}

TEST_CASE_METHOD(NewUserDriver, "one key maximises a view, and puts it back", "[room]") {
    open(transformerRun());
    showView("roofline");
    press(Qt::Key_2, Qt::ControlModifier);
    const QSize before = find("roofline").size();
    press(Qt::Key_F11);
    CHECK(find("roofline").width() == window.width());
    CHECK(find("roofline").height() > before.height());
    press(Qt::Key_F11);
    CHECK(find("roofline").size() == before);
    chooseFromMenuBar("Reset this view");
    CHECK(findVisible("table"));
}

TEST_CASE_METHOD(NewUserDriver, "arrows step through the findings, whose listings are tables",
                 "[findings]") {
    open(sampleTrace());
    showView("findings");
    CHECK(textOf("Evidence").starts_with("1. "));
    CHECK(document.selection().empty());
    press(Qt::Key_Down);
    CHECK(document.selection().finding == 1U);
    CHECK(textOf("Evidence").starts_with("2. "));

    const doc::Table& listing = document.findings().ranked[1].listing;
    REQUIRE_FALSE(listing.rows.empty());
    const auto frames = find<TextBlock>("Evidence").document()->rootFrame()->childFrames();
    REQUIRE(frames.size() == 1);
    const auto& table = dynamic_cast<const QTextTable&>(*frames.front());
    CHECK(table.cellAt(1, 0).firstCursorPosition().block().text() == "aten::_softmax");
    CHECK(table.rows() == std::ssize(listing.rows) + 1);
    CHECK(table.cellAt(0, 3).firstCursorPosition().block().text() == "Time");
    CHECK_CONTAINS(textOf("Finding's kernels"), "cunn_SoftMaxForward");

    // One of another category is never selected out of sight.
    chooseFromMenu("All categories", {"Norm"});
    document.selectFinding(0);
    CHECK(textOf("Evidence").starts_with("1. "));
}

TEST_CASE_METHOD(NewUserDriver, "the preview follows links, and draws the figure", "[findings]") {
    open(transformerRun());
    showView("findings");
    clickButton("Preview markdown");
    auto& preview = find<QTextBrowser>("markdown");
    for (QTextCursor word = preview.document()->find("unfused-attention"); !word.isNull();
         word = preview.document()->find("unfused-attention", word)) {
        if (!word.charFormat().isAnchor()) continue;
        word.setPosition(word.selectionStart() + 2);
        preview.setTextCursor(word);
        click(*preview.viewport(), preview.cursorRect().center());
        break;
    }
    CHECK(textOf("markdown").starts_with("Reduce"));
    CHECK(preview.textCursor().block().text() == "1. unfused-attention");
    CHECK(preview.viewport()->rect().contains(preview.cursorRect()));

    const auto picture = [&](const char* name) {
        return preview.document()
            ->resource(QTextDocument::ImageResource, QUrl(name))
            .value<QImage>();
    };
    CHECK(preview.document()->toHtml().contains("reduce_roofline.svg"));
    const QImage figure = picture("reduce_roofline.svg");
    REQUIRE(figure.width() == 800);
    CHECK(figure.pixelColor(700, 370).lightness() > 200);  // the plot's ground
    figure.save(pathText(folder.path() / "other.png"));
    CHECK(picture((folder.path() / "other.png").c_str()).width() == 1);
}

TEST_CASE_METHOD(NewUserDriver, "the toolbar picks a rank, where there are several", "[room]") {
    open(transformerRun());
    CHECK(std::ranges::none_of(window.findChildren<QToolButton*>(), [](const QToolButton* button) {
        return button->isVisible() && button->accessibleName() == "Rank";
    }));
    for (int rank = 0; rank < 3; ++rank) {
        TraceBuilder trace = rankTrace(rank, 3);
        addCollective(trace, rank == 2 ? 100us : 700us, 3);
        folder.write(fmt::format("job/{}.json", rank), trace.json());
    }
    document.open({folder.path() / "job"});
    settle();
    chooseFromMenu("Rank: 0", {"late"});
    CHECK(document.profile().name == "job, rank 2");
    chooseFromMenu("Rank: 2", {"Rank 1"});
    CHECK(document.profile().name == "job, rank 1");
}

TEST_CASE_METHOD(NewUserDriver, "Help lists the keys of the menus and of each view", "[room]") {
    QString listed;
    answerDialog([&](QDialog& dialog) {
        for (const auto* column : dialog.findChildren<QTextBrowser*>())
            listed += column->toPlainText();
    });
    press(Qt::Key_F1);
    for (const char* line :
         {"F11\tMaximise the view", "Ctrl+N\tNew window", "In Timeline", "B\tSwitch between"})
        CHECK_CONTAINS(listed.toStdString(), line);
}

TEST_CASE_METHOD(NewUserDriver, "a new window opens another run, and leaves this one", "[room]") {
    open(transformerRun());
    QTest::keyClick(&window, Qt::Key_N, Qt::ControlModifier);
    QPointer<QWidget> other;
    for (QWidget* top : QApplication::topLevelWidgets()) {
        if (top != &window && dynamic_cast<MainWindow*>(top)) other = top;
    }
    REQUIRE(other);
    for (auto* button : other->findChildren<QToolButton*>()) {
        if (button->text() == "Try the sample") QTest::mouseClick(button, Qt::LeftButton);
    }
    waitUntil([&] { return other->windowTitle().contains("sample"); });
    CHECK(document.profile().name == "run.json");
    other->close();
    settle();
    CHECK_FALSE(other);
    CHECK(document.isOpen());
}

TEST_CASE("any two categories can be told apart, with or without colour blindness", "[theme]") {
    // Full protanopia, deuteranopia and tritanopia, after Machado, Oliveira and Fernandes.
    const ColorMatrix eye = GENERATE(
        ColorMatrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        ColorMatrix{{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
        ColorMatrix{{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
        ColorMatrix{{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}});
    std::vector<QColor> colors;
    for (const Category category : kCategories) colors.push_back(colorOf(category));
    for (const Kind kind : {Kind::Communication, Kind::Memory, Kind::Graph})
        colors.push_back(colorOf(Category::Other, kind));
    for (std::size_t one = 0; one < colors.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
            const Rgb a = colorAsSeen(colors[one], eye), b = colorAsSeen(colors[other], eye);
            INFO(one << " and " << other);
            CHECK(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) > 0.06);
        }
    }
}

}  // namespace roofwalk::test
