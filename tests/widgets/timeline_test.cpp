#include "analysis/base/text.h"
#include "analysis/report/markdown_files.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/canvas/ruler.h"
#include "widgets/theme/time_colors.h"
#include "widgets/timeline/minimap.h"

namespace roofwalk::test {
namespace {

struct TimelineDriver : WindowDriver {
    void show(const TraceBuilder& trace) {
        window.resize(1600, 1000);
        open(trace);
        showView("timeline");
    }

    TimelineCanvas& canvas() { return find<TimelineCanvas>("timeline tracks"); }
    const Timeline& timeline() { return *canvas().timeline(); }
    TimeRange visible() { return canvas().viewport().visible(); }

    // The first span on a track of this kind whose label holds `label`.
    SpanRef span(TrackKind kind, const QString& label = {}) {
        for (const TrackId id : timeline().tracks.ids()) {
            if (timeline().tracks[id].kind != kind) continue;
            for (const Lane& lane : timeline().tracks[id].lanes) {
                for (const std::uint32_t row : lane.rows()) {
                    if (spanLabel(timeline(), {id, row}).contains(label)) return {id, row};
                }
            }
        }
        FAIL("no span " << label.toStdString());
        return {};
    }
    QPoint centreOf(SpanRef of) { return canvas().boxOf(of).value().center().toPoint(); }
    QRgb pixelAt(QPoint point) { return canvas().grab().toImage().pixel(point); }
    // Below the label.
    QRgb fillOf(SpanRef of) {
        return pixelAt({centreOf(of).x(), qRound(canvas().boxOf(of)->bottom()) - 3});
    }
    int xAt(Nanos time) { return qRound(canvas().viewport().xOf(time)); }

    void turnWheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers = {}) {
        QWheelEvent wheel(point, canvas().mapToGlobal(point), {}, {0, 120 * notches}, {}, modifiers,
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(&canvas(), &wheel);
    }
};

}  // namespace

TEST_CASE_METHOD(TimelineDriver, "the wheel, keys and drags move a view that stays on the run",
                 "[timeline]") {
    show(transformerRun());
    const TimeRange all = document.profile().trace.extent;
    REQUIRE(visible() == all);
    const QPoint point(400, 200);
    const Nanos under = canvas().viewport().timeAt(point.x());
    turnWheel(point, 5);
    CHECK(visible().duration() < all.duration() / 3);
    CHECK(xAt(under) == point.x());
    drag(canvas(), point, point - QPoint(60, 0));
    CHECK(xAt(under) == point.x() - 60);
    CHECK(document.selection().empty());

    const TimeRange before = visible();
    press(Qt::Key_D);
    CHECK(visible().start > before.start);
    press(Qt::Key_W);
    CHECK(visible().duration() < before.duration());
    turnWheel(point, 200);
    CHECK(visible().duration() == 20ns);
    turnWheel(point, -200);
    press(Qt::Key_A);
    press(Qt::Key_S);
    CHECK(visible() == all);

    QWidget& minimap = find("minimap");
    CHECK(minimap.mapToGlobal(QPoint()).x() == canvas().mapToGlobal(QPoint(xAt(all.start), 0)).x());
    CHECK(minimap.width() == xAt(all.end) - xAt(all.start));
    drag(minimap, {minimap.width() / 2, 5}, {minimap.width(), 5});
    CHECK(share(visible().duration(), all.duration()) == Approx(0.5).margin(0.01));
    CHECK(visible().end == all.end);
    press(Qt::Key_0);
    CHECK(visible() == all);
}

TEST_CASE_METHOD(TimelineDriver,
                 "a click on a kernel selects it everywhere, and ties it to its launch",
                 "[timeline]") {
    show(transformerRun());
    const SpanRef softmax = span(TrackKind::Stream, "SoftMax");
    const QImage before = canvas().grab().toImage();
    click(canvas(), centreOf(softmax));
    CHECK(selectedOps() == std::vector<std::string>{"aten::_softmax"});
    CHECK(document.selection().event == eventOf(timeline(), softmax));
    CHECK_CONTAINS(textOf("inspector"), "aten::_softmax");
    CHECK_CONTAINS(textOf("timeline details"), "after cudaLaunchKernel in aten::_softmax");
    // The arrow's head is just below the kernel.
    const QPoint head = canvas().boxOf(softmax)->bottomLeft().toPoint() + QPoint(6, 5);
    CHECK(pixelAt(head) == theme().text.rgb());
    CHECK(before.pixel(head) != theme().text.rgb());

    press(Qt::Key_F);
    CHECK(visible().duration() == 7500us);  // 5 ms and a quarter on each side
    press(Qt::Key_N);
    CHECK(document.profile().calls[document.selection().call].step == 1);
    CHECK(visible().contains(timeline().range(*canvas().focused()).start));
    click(canvas(), {400, canvas().height() - 2});
    CHECK(document.selection().empty());
}

TEST_CASE_METHOD(TimelineDriver,
                 "what is selected or found elsewhere lights up, and can be stepped through",
                 "[timeline]") {
    show(transformerRun());
    const SpanRef softmax = span(TrackKind::Stream, "SoftMax");
    const SpanRef gemm = span(TrackKind::Stream, "gemm");
    CHECK(fillOf(gemm) == colorOf(Category::Gemm).rgb());

    clickRow("tree", "Reduce");
    CHECK(fillOf(softmax) == colorOf(Category::Reduce).rgb());
    CHECK(fillOf(gemm) != colorOf(Category::Gemm).rgb());
    CHECK(textOf("match count") == "2 events");
    for (const char* place : {"1 of 2", "2 of 2", "1 of 2"}) {
        clickButton("Next match");
        CHECK_CONTAINS(textOf("match count"), place);
    }
    CHECK(canvas().focused() == softmax);
    clickButton("Previous match");
    CHECK_CONTAINS(textOf("match count"), "2 of 2");
    CHECK(document.selection().title == "Reduce");

    document.selectFinding(0);
    settle();
    CHECK(textOf("match count") == "6 events");  // two bmms and a softmax, twice
    document.select({});
    search("Mlp");
    CHECK(textOf("match count") == "4 events");
    CHECK(fillOf(softmax) != colorOf(Category::Reduce).rgb());
}

TEST_CASE_METHOD(TimelineDriver, "a click on a frame selects what it launched", "[timeline]") {
    show(transformerRun());
    press(Qt::Key_U);
    const SpanRef mix = span(TrackKind::Frames, "mix");
    canvas().reveal(mix);
    click(canvas(), centreOf(mix));
    CHECK(selectedOps() == std::vector<std::string>{"aten::mm", "aten::copy_"});
    CHECK(canvas().focused() == mix);
}

TEST_CASE_METHOD(TimelineDriver, "wrappers unfold only while one is shown", "[timeline]") {
    show(wrappedRun());
    document.showOnTimeline(runsNamed(document.profile().trace, "job.py(2): retry").front());
    settle();
    CHECK(canvas().pythonFrames() == PythonFrames::All);
    press(Qt::Key_Escape);
    CHECK(canvas().pythonFrames() == PythonFrames::Folded);
}

TEST_CASE_METHOD(TimelineDriver, "a click on a gap says what the host was doing", "[timeline]") {
    show(starvedRun());
    const SpanRef gap = span(TrackKind::Idle);
    const int streamY = centreOf(span(TrackKind::Stream)).y();
    click(canvas(), {centreOf(gap).x(), GENERATE(true, false) ? streamY : centreOf(gap).y()});
    CHECK_CONTAINS(textOf("timeline details"), "GPU idle for 49.0 ms");
    CHECK_CONTAINS(textOf("timeline details"), "Host code.");
    CHECK_CONTAINS(textOf("timeline details"), "load.py:7 resize");
    clickLink("timeline details", "Copy call stack");
    CHECK(QApplication::clipboard()->text().endsWith("load.py(7): resize\n"));
    press(Qt::Key_Escape);
    CHECK_FALSE(canvas().focused());

    document.selectFinding(0);
    settle();
    CHECK_CONTAINS(textOf("timeline details"), "Selected: 1. ");
    CHECK(textOf("match count") == "2 gaps");
}

TEST_CASE_METHOD(TimelineDriver, "each part of a gap has its cause's colour and explanation",
                 "[timeline]") {
    show(coldStartRun());
    const SpanRef compiling = span(TrackKind::Idle, "Warm-up · 200 ms");
    const SpanRef loading = span(TrackKind::Idle, "Host code · 90.0 ms");
    CHECK(fillOf(compiling) == colorOf(IdleCause::WarmUp).rgb());
    CHECK(fillOf(loading) == colorOf(IdleCause::Host).rgb());

    // Before the first kernel, which the span does not hold.
    click(canvas(), centreOf(compiling));
    for (const char* words : {"GPU idle for 200 ms", "in step 1. Warm-up.", "a gap of 230 ms",
                              "convert_frame.py:1 _compile"})
        CHECK_CONTAINS(textOf("timeline details"), words);
    click(canvas(), centreOf(loading));
    CHECK_CONTAINS(textOf("timeline details"), "in step 5. Host code.");
    CHECK_FALSE(contains(textOf("timeline details"), "part of a gap"));

    clickItem("Split of the span", "host code");
    CHECK(textOf("match count").ends_with("6 gaps"));
    CHECK(fillOf(loading) == colorOf(IdleCause::Host).rgb());
    CHECK(fillOf(compiling) != colorOf(IdleCause::WarmUp).rgb());
}

TEST_CASE_METHOD(TimelineDriver, "idle time that no launch ends is explained without one",
                 "[timeline]") {
    TraceBuilder trace;
    const char* expected = "No more GPU work follows.";
    SECTION("after a lone step's last kernel") {
        trace.step(1, [&] {
            trace.launch({"gemm", 1ms});
            trace.wait(11ms);
        });
    }
    SECTION("with no launch calls") {
        trace.unlaunched({"gemm", 1ms});
        trace.wait(11ms);
        trace.unlaunched({"gemm", 1ms});
        expected = "cannot tell why";
    }
    show(trace);
    click(canvas(), centreOf(span(TrackKind::Idle, "10.0 ms")));
    CHECK_CONTAINS(textOf("timeline details"), expected);
}

TEST_CASE_METHOD(TimelineDriver, "a step lies on the GPU where its work ran", "[timeline]") {
    TraceBuilder trace;
    trace.step(1, [&] { trace.op("aten::mm", {}, {{"gemm", 10ms}}); });
    trace.step(2, [&] { trace.op("aten::relu", {}, {{"elementwise_kernel", 12ms}}); });
    show(trace);
    const SpanRef onGpu = span(TrackKind::GpuSteps, "Step 2");
    CHECK(timeline().range(onGpu) == timeline().range(span(TrackKind::Stream, "elementwise")));
    CHECK(timeline().range(span(TrackKind::Steps, "Step 2")).end < timeline().range(onGpu).start);
    click(canvas(), centreOf(onGpu));
    CHECK(selectedOps() == std::vector<std::string>{"aten::relu"});
    CHECK_CONTAINS(textOf("timeline details"), "Step 2 on the GPU for 12.0 ms");
}

TEST_CASE_METHOD(TimelineDriver, "the timeline fades what is not in a warm step", "[timeline]") {
    show(coldStartRun());
    const SpanRef coldKernel = span(TrackKind::Stream);
    CHECK_CONTAINS(spanLabel(timeline(), span(TrackKind::GpuSteps)).toStdString(), "cold");
    CHECK(fillOf(coldKernel) == colorOf(Category::Gemm).rgb());
    chooseFromMenu("Range", {"Warm steps"});
    CHECK(fillOf(coldKernel) != colorOf(Category::Gemm).rgb());
    CHECK(textOf("match count") == "5 events");
}

TEST_CASE_METHOD(TimelineDriver,
                 "a range dragged on the ruler filters the other views and the export",
                 "[timeline]") {
    show(transformerRun());
    const TimeRange softmax = timeline().range(span(TrackKind::Stream, "SoftMax"));
    drag(canvas(), {xAt(softmax.start + 2ms), 5}, {xAt(softmax.start - 500us), 5});
    CHECK(document.breakdown().total.time == 5ms);
    CHECK_CONTAINS(textOf("tree"), "Reduce | 1 | 5.00 ms | 100%");
    CHECK_CONTAINS(categoryMarkdown(document.breakdown(), document.findings(), Category::Reduce),
                   scopeText(document.breakdown()));
    click(canvas(), {400, 5});
    CHECK(document.breakdown().total.time == 20ms);
}

TEST_CASE_METHOD(TimelineDriver, "overlapping and tiny kernels can be seen and clicked",
                 "[timeline]") {
    TraceBuilder trace;
    const auto addKernel = [&](const char* name, const char* start, const char* micros) {
        trace.raw(QString(R"({"ph": "X", "cat": "kernel", "name": "%1", "pid": 0, "tid": 7,
                              "ts": %2, "dur": %3, "args": {"device": 0, "stream": 7}})")
                      .arg(name, start, micros)
                      .toStdString());
    };
    addKernel("first", "1000", "300000");
    addKernel("second", "100000", "300000");
    addKernel("speck", "700000", "0.001");
    addKernel("last", "900000", "100000");
    show(trace);
    for (const char* name : {"first", "second", "speck"}) {
        click(canvas(), centreOf(span(TrackKind::Stream, name)));
        CHECK(selectedOps() == std::vector<std::string>{name});
    }
    CHECK(centreOf(span(TrackKind::Stream, "second")).y() >
          centreOf(span(TrackKind::Stream, "first")).y());
    press(Qt::Key_Escape);
    const SpanRef speck = span(TrackKind::Stream, "speck");
    const auto column = static_cast<int>(canvas().viewport().xOf(timeline().range(speck).start));
    CHECK(qGray(pixelAt({column, centreOf(speck).y() + 4})) < 220);
}

TEST_CASE_METHOD(TimelineDriver, "work under a pixel is as tall as the share that it fills",
                 "[timeline]") {
    TraceBuilder trace;
    for (int launch = 0; launch < 6000; ++launch) {
        trace.launch({"gemm", 10us});
        trace.wait(38us);
    }
    show(trace);
    const QImage picture = canvas().grab().toImage();
    const auto heightOf = [&](TrackKind kind) {
        const SpanRef first = span(kind);
        const QRect lane = canvas().boxOf(first)->toRect();
        const QRgb color = SpanPalette(timeline()).color(first);
        double inked = 0;
        for (int x = 400; x < 500; ++x) {
            for (int y = lane.top(); y <= lane.bottom(); ++y)
                inked += picture.pixel(x, y) == color ? 1 : 0;
        }
        return inked / 100 / lane.height();
    };
    CHECK(heightOf(TrackKind::Stream) == Approx(0.25).margin(0.04));
    CHECK(heightOf(TrackKind::Idle) == Approx(0.75).margin(0.04));
    CHECK_CONTAINS(textOf("timeline details"), "GEMM");  // the legend
}

TEST_CASE_METHOD(TimelineDriver, "sections fold, and Python frames hide", "[timeline]") {
    show(transformerRun());
    const SpanRef frame = span(TrackKind::FoldedFrames);
    const int unfolded = centreOf(frame).y();
    const QPoint cpuHeading(30, centreOf(span(TrackKind::Ops)).y() - em(1.3));
    click(canvas(), cpuHeading);
    CHECK(centreOf(frame).y() < unfolded);
    click(canvas(), cpuHeading);
    CHECK(centreOf(frame).y() == unfolded);
    press(Qt::Key_P);
    CHECK_FALSE(canvas().boxOf(frame));
    chooseFromMenu("Python", {"Without"});
    CHECK(canvas().boxOf(span(TrackKind::OwnFrames)));
}

TEST_CASE_METHOD(TimelineDriver, "a chain of wrappers is one lane until it is unfolded",
                 "[timeline]") {
    show(wrappedRun());
    const SpanRef work = span(TrackKind::FoldedFrames);
    CHECK(spanLabel(timeline(), work) == "work  job.py:3 · +2 wrappers");
    const int top = centreOf(work).y();
    CHECK(centreOf(span(TrackKind::FoldedFrames, "sleep")).y() == top + em(1.15));
    press(Qt::Key_U);
    CHECK_FALSE(canvas().boxOf(work));
    CHECK(centreOf(span(TrackKind::Frames, "sleep")).y() == top + 3 * em(1.15));

    // A frame that is drawn keeps its outline, and one that is not unfolds the rest to be seen.
    click(canvas(), centreOf(span(TrackKind::Frames, "work")));
    press(Qt::Key_U);
    CHECK(centreOf(*canvas().focused()).y() == top);
    document.showOnTimeline(runsNamed(document.profile().trace, "job.py(2): retry").at(0));
    settle();
    CHECK(centreOf(*canvas().focused()).y() == top + em(1.15));
}

TEST_CASE_METHOD(TimelineDriver, "an annotation on the GPU selects that one run of it",
                 "[timeline]") {
    TraceBuilder trace;
    for (const Nanos time : {2ms, 5ms})
        trace.annotation("decode", [&] { trace.op("aten::mm", {}, {{"gemm", time}}); });
    show(trace);
    const SpanRef second = span(TrackKind::GpuAnnotations, "decode · 5.00 ms");
    CHECK(centreOf(second).y() < centreOf(span(TrackKind::Stream)).y());
    click(canvas(), centreOf(second));
    CHECK(document.selectedBreakdown().total.time == 5ms);
    CHECK(textOf("match count") == "1 event");
    CHECK(fillOf(span(TrackKind::Stream)) != colorOf(Category::Gemm).rgb());
    CHECK_CONTAINS(textOf("timeline details"),
                   "This run launched 1 GPU event, which ran for 5.00 ms");
}

TEST_CASE_METHOD(TimelineDriver, "a CPU-only trace shows its ops, and markup stays text",
                 "[timeline]") {
    show(cpuOnlyRun());
    click(canvas(), centreOf(span(TrackKind::Ops, "relu")));
    CHECK(selectedOps() == std::vector<std::string>{"aten::relu"});
    show(markupNamedRun());
    click(canvas(), centreOf(span(TrackKind::Stream)));
    CHECK_CONTAINS(textOf("timeline details"), "=<b>op</b> & co");
}

TEST_CASE("ticks are round, and have the digits that tell them apart", "[timeline]") {
    const Nanos epoch{1'700'000'000'000'000'001};
    Viewport viewport;
    viewport.setBounds({epoch, epoch + 5s});
    viewport.setPixels(0, 1000);
    Nanos origin = epoch;
    const auto labels = [&](Nanos from, Nanos to) {
        viewport.show({epoch + from, epoch + to});
        QStringList texts;
        for (const Tick& tick : ticksOf(viewport, origin, 400)) texts << tick.label;
        return texts.join('|').toStdString();
    };
    CHECK(labels(0s, 5s) == "0|2 s|4 s");
    CHECK(labels(1ms, 2ms) == "1.0 ms|1.5 ms|2.0 ms");
    CHECK(labels(3s + 10ns, 3s + 110ns) == "3.00000005 s|3.00000010 s");
    origin = epoch + 5s;
    CHECK(labels(0s, 5s) == "−4 s|−2 s|0");
}

}  // namespace roofwalk::test
