#include <QHeaderView>
#include <QTabBar>

#include "tests/widgets/support/window_driver.h"
#include "widgets/roofline/plot_labels.h"
#include "widgets/roofline/roofline_chart.h"
#include "widgets/theme/theme.h"

namespace roofwalk::test {
namespace {

struct RooflineDriver : WindowDriver {
    RooflineDriver() {
        open(transformerRun());
        showView("roofline");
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

TEST_CASE_METHOD(RooflineDriver, "roofs that do not limit the selection are dimmed", "[roofline]") {
    const auto litRoofs = [this] {
        std::vector<std::optional<Math>> maths;
        for (const PlotRoof& roof : chart().roofs()) {
            if (!roof.isDimmed && !roof.isAchievable) maths.push_back(roof.math);
        }
        return maths;
    };
    using Maths = std::vector<std::optional<Math>>;
    TraceBuilder trace = transformerRun();
    trace.op("aten::mm", {fp32({2048, 2048}), fp32({2048, 2048})},
             {{"ampere_sgemm_128x64_nn", 1ms}});
    open(trace, "fp32.json");
    CHECK(litRoofs() == Maths{Math::Matrix16, Math::VectorFp32});
    for (const char* op : {"aten::bmm", "aten::_softmax"}) {
        clickRow("table", op);
        CHECK(litRoofs() == Maths{Math::Matrix16});
    }
    clickRow("table", "fp32[2048,2048]");
    CHECK(litRoofs() == Maths{Math::VectorFp32});
    CHECK(std::ranges::any_of(
        chart().roofs(), [](const PlotRoof& roof) { return !roof.isDimmed && roof.hasSlope; }));
}

TEST_CASE_METHOD(RooflineDriver, "the table gives the time that tuning can save", "[roofline]") {
    // 2 calls move 3.22 GB each, which takes 1.20 ms at 80% of 3,350 GB/s. They take 10 ms in all.
    const auto& table = find<QTreeView>("table");
    int column = 0;
    while (table.model()->headerData(column, Qt::Horizontal) != "Room to tune")
        REQUIRE(++column < table.model()->columnCount());
    CHECK_FALSE(table.isColumnHidden(column));
    CHECK(table.model()->index(0, column).data().toString() == "7.60 ms");
}

TEST_CASE_METHOD(QtSession, "labels keep off a crowd of dots", "[roofline]") {
    const PlotFrame frame{{0, 0, 6, 4}, {0, 0, 600, 400}};
    Plot plot{.roofs = {{.ridge = {3, 2}, .hasSlope = true, .label = "bf16 matrix"}}};
    for (int column = 0; column < 40; ++column) {
        for (int row = 0; row < 16; ++row)
            plot.dots.push_back({.at = {2 + column / 10.0, 1 + row / 10.0}});
    }
    QImage picture(600, 400, QImage::Format_ARGB32);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    PlotLabeller labeller(painter, plot, plot.roofs, frame);
    labeller.labelRoofs();
    labeller.labelDot(plot.dots[300], "mm");
    painter.end();
    const auto hasInk = [&](const QRect& area) {
        QImage blank(area.size(), picture.format());
        blank.fill(Qt::transparent);
        return picture.copy(area) != blank;
    };
    CHECK(hasInk({0, 0, 100, 30}));             // the roof's name, in the corner
    CHECK_FALSE(hasInk({310, 150, 280, 150}));  // the crowd, past the ridge's mark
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
    showView("roofline");
    clickRow("table", "mystery");
    CHECK(find("roofline chart").accessibleDescription().startsWith("No dot: "));
    clickRow("table", "aten::mm");
    CHECK(find("roofline chart").accessibleDescription().isEmpty());
}

TEST_CASE_METHOD(WindowDriver, "clicking a view's tab gives it the keyboard", "[roofline]") {
    open(transformerRun());
    QTabBar& tabs = *window.findChild<QTabBar*>();
    click(tabs, tabs.tabRect(2).center());
    press(Qt::Key_B);
    CHECK(find<RooflineChart>("roofline chart").plot().mode == PlotMode::Bandwidth);
}

}  // namespace roofwalk::test
