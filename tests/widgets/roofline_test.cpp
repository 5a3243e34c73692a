#include <QTabBar>

#include "tests/widgets/support/window_driver.h"
#include "widgets/roofline/roofline_chart.h"
#include "widgets/theme/theme.h"

namespace roofwalk::test {
namespace {

struct RooflineDriver : WindowDriver {
    RooflineDriver() {
        open(transformerRun());
        press(Qt::Key_2);
    }

    RooflineChart& chart() { return find<RooflineChart>("roofline chart"); }

    const PlotDot* dotOf(std::string_view op) {
        for (const PlotDot& dot : chart().plot().dots) {
            if (document.profile().groups[dot.group].name == op) return &dot;
        }
        return nullptr;
    }
    QPoint pixelOf(std::string_view op) { return chart().frame().toPixel(dotOf(op)->at).toPoint(); }
};

}  // namespace

TEST_CASE_METHOD(RooflineDriver, "a dot sits at its intensity and rate, on QtCharts' own axes",
                 "[roofline]") {
    // 2 × 8192 × 4096 × 8192 FLOPs in 1 ms, over (2 × 8192 × 4096 + 8192²) × 2 bytes.
    const QPointF expected =
        chart().chart()->mapToPosition({2048, 549.76e12}, chart().chart()->series().front());
    CHECK((expected - pixelOf("aten::mm")).manhattanLength() < 2);
}

TEST_CASE_METHOD(RooflineDriver, "an op selected elsewhere is ringed", "[roofline]") {
    const auto colorBesideDot = [&] {
        const double ring = dotOf("aten::_softmax")->radiusIn(chart().frame()) + 3.5;
        return chart().viewport()->grab().toImage().pixelColor(pixelOf("aten::_softmax") -
                                                               QPoint(qRound(ring), 0));
    };
    CHECK(colorBesideDot().lightness() > 200);
    clickRow("tree", "Reduce");
    CHECK(colorBesideDot().lightness() < 140);
}

TEST_CASE_METHOD(RooflineDriver, "dots are selected by click and by box", "[roofline]") {
    QWidget& canvas = *chart().viewport();
    click(canvas, pixelOf("aten::mm"));
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm"});
    CHECK(find<QTreeView>("table").currentIndex().data() == "aten::mm");
    click(canvas, pixelOf("aten::_softmax"), Qt::ControlModifier);
    CHECK(selectedOps().size() == 2);

    drag(canvas, pixelOf("aten::bmm") - QPoint(15, 15), pixelOf("aten::bmm") + QPoint(15, 15));
    CHECK(selectedOps() == std::vector<std::string>{"aten::bmm", "aten::bmm"});
    click(canvas, chart().frame().pixels.topLeft().toPoint() + QPoint(5, 5));
    CHECK(document.selection().empty());
}

TEST_CASE_METHOD(RooflineDriver, "the wheel zooms about the pointer, within limits, and 0 fits",
                 "[roofline]") {
    const QRectF fitted = chart().frame().range;
    const QPoint dot = pixelOf("aten::mm");
    const auto turnWheel = [&](int notches) {
        QWheelEvent wheel(dot, chart().mapToGlobal(dot), {}, {0, 120 * notches}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(chart().viewport(), &wheel);
    };
    turnWheel(2);
    CHECK(chart().frame().range.width() == Approx(fitted.width() / 1.25 / 1.25));
    CHECK((pixelOf("aten::mm") - dot).manhattanLength() <= 2);
    drag(*chart().viewport(), {300, 100}, {260, 130}, Qt::ShiftModifier);
    CHECK((pixelOf("aten::mm") - dot - QPoint(-40, 30)).manhattanLength() <= 2);

    turnWheel(500);
    CHECK(chart().frame().range.height() > 0.2);
    turnWheel(-500);
    CHECK(chart().frame().range.width() < 20);
    press(Qt::Key_0);
    CHECK(chart().frame().range == fitted);
}

TEST_CASE_METHOD(RooflineDriver,
                 "the legend hides dots, a search dims them, and copies show under Bandwidth",
                 "[roofline]") {
    clickItem("Legend", "GEMM");
    CHECK_FALSE(dotOf("aten::mm"));
    CHECK(document.breakdown().total.time == 20ms);
    CHECK_CONTAINS(textOf("Coverage"), "The legend hides 40%");
    clickItem("Legend", "GEMM");
    search("softmax");
    CHECK_FALSE(dotOf("aten::mm")->matches);
    CHECK(dotOf("aten::_softmax")->matches);

    CHECK_FALSE(dotOf("aten::copy_"));
    CHECK_CONTAINS(textOf("Coverage"), "includes 10% with no FLOPs");
    clickLink("Coverage", "Show bandwidth");
    CHECK(dotOf("aten::copy_"));
}

TEST_CASE_METHOD(WindowDriver, "an op with no dot is told of on the chart", "[roofline]") {
    TraceBuilder trace = transformerRun();
    trace.launch({"mystery", 1ms});
    open(trace);
    press(Qt::Key_2);
    clickRow("table", "mystery");
    CHECK(find("roofline chart").accessibleDescription().startsWith("No dot: "));
    clickRow("table", "aten::mm");
    CHECK(find("roofline chart").accessibleDescription().isEmpty());
}

TEST_CASE_METHOD(WindowDriver, "clicking a view's tab gives it the keyboard", "[roofline]") {
    open(transformerRun());
    QTabBar& tabs = *window.findChild<QTabBar*>();
    click(tabs, tabs.tabRect(1).center());
    press(Qt::Key_B);
    CHECK(find<RooflineChart>("roofline chart").plot().mode == PlotMode::Bandwidth);
}

}  // namespace roofwalk::test
