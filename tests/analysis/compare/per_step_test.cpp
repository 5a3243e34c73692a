#include <nlohmann/json.hpp>

#include "analysis/base/text.h"
#include "analysis/compare/compare_text.h"
#include "analysis/compare/stacked_steps.h"
#include "analysis/report/json/compare_json.h"
#include "analysis/report/markdown_files.h"
#include "tests/support/catch.h"
#include "tests/support/exact_trace.h"
#include "tests/support/trace_builder.h"

// In these synthetic runs the host stays ahead, so a step's window is the time of its kernels.
namespace roofwalk::test {
namespace {

Comparison compareStepped(const TraceBuilder& before, const TraceBuilder& after,
                          const Query& query = {}) {
    return compareRuns(breakDown(before.profile(), query), breakDown(after.profile(), query));
}

void addSquareMatmul(TraceBuilder& trace, Nanos time) {
    trace.op("aten::mm", {bf16({512, 512}), bf16({512, 512})}, {{"gemm", time}});
}

TraceBuilder markedSteps(const std::vector<Nanos>& times, bool inGraph = false) {
    TraceBuilder trace;
    int number = 0;
    for (const Nanos time : times) {
        trace.step(number++, [&] {
            inGraph ? trace.graphLaunch({{"gemm", time}}) : addSquareMatmul(trace, time);
        });
    }
    return trace;
}

TraceBuilder likeLayers(int count, Nanos matmul) {
    TraceBuilder trace;
    for (int layer = 0; layer < count; ++layer) {
        addSquareMatmul(trace, matmul);
        trace.op("aten::relu", {bf16({512, 512})}, {{"relu_kernel", 20us}});
    }
    return trace;
}

TraceBuilder graphsOfLayers(int replays, int layers, const std::vector<Work>& layer) {
    std::vector<Work> graph;
    for (int copy = 0; copy < layers; ++copy) graph.insert(graph.end(), layer.begin(), layer.end());
    TraceBuilder trace;
    for (int replay = 0; replay < replays; ++replay) trace.graphLaunch(graph);
    return trace;
}

// A first step, which is never warm, then prefills and decodes.
TraceBuilder servingSteps(int prefills, Nanos prefill, int decodes, Nanos decode) {
    TraceBuilder trace;
    for (int step = prefills > 0 ? -1 : 0; step < prefills; ++step)
        trace.annotation("step[EXTEND bs=2 toks=64]", [&] { addSquareMatmul(trace, prefill); });
    for (int step = 0; step < decodes; ++step)
        trace.annotation("step[DECODE bs=2]", [&] { addSquareMatmul(trace, decode); });
    return trace;
}

std::string notesOf(const Comparison& comparison) {
    return join(compareBasis(comparison), " ");
}

TEST_CASE("a compared step is cut out of its run, and starts at 0", "[compare]") {
    const Comparison comparison =
        compareStepped(markedSteps({9ms, 3ms, 1ms, 2ms}), markedSteps({1ms, 1ms}));
    const std::vector<StepSpan> steps = stepSpansOf(comparison.before);
    std::vector<std::string> names;
    for (const std::size_t row : stepsByLength(steps)) names.push_back(steps[row].name);
    CHECK(names ==
          std::vector<std::string>{"Step 2", "Step 3", "Step 1"});  // the first is not warm

    const Excerpt excerpt = excerptOfStep(comparison.before, steps.at(2));
    CHECK(excerpt.range == TimeRange{0ms, 2ms});
    REQUIRE(excerpt.rows.size() == 1);  // the host finished long before
    CHECK(excerpt.rows[0].pieces.size() == 1);
    CHECK(excerpt.rows[0].range(0) == TimeRange{0ms, 2ms});
}

TEST_CASE("an excerpt cuts work to its window, and keeps only the outermost ops", "[compare]") {
    ExactTrace trace;
    trace.span("user_annotation", "forward", 0, 200);
    trace.span("cpu_op", "aten::linear", 0, 50);
    trace.span("cpu_op", "aten::mm", 5, 40);
    trace.kernel("gemm", 10, 20, 60);
    trace.kernel("relu", 95, 100, 50);
    const Breakdown run = trace.run();
    const Nanos from = run.profile->trace.extent.start + 30us;
    const Excerpt excerpt =
        excerptOf(*run.profile, {{from, from + 90us}, from, DeviceId{}}, run.pace.slices);
    std::vector<std::string> pieces;
    for (const ExcerptRow& row : excerpt.rows) {
        for (std::size_t at = 0; at < row.pieces.size(); ++at) {
            pieces.push_back(fmt::format(
                "{}: {} {:g}-{:g} of {:g}", row.title, excerpt.labels[row.pieces[at].label],
                toMicros(row.start[at]), toMicros(row.end[at]), toMicros(row.pieces[at].length)));
        }
    }
    CHECK(pieces == std::vector<std::string>{
                        "Stream 7: gemm 0-50 of 60", "Stream 7: relu 70-90 of 50",
                        "Idle: Launching 50-70 of 20", "Annotations: forward 0-90 of 200",
                        "Host ops: aten::linear 0-20 of 50"});
}

TEST_CASE("steps that are compared as one are cut out together", "[compare]") {
    const std::vector<Work> layer{{"gemm", 100us}, {"relu_kernel", 20us}};
    const Comparison comparison =
        compareStepped(likeLayers(20, 100us), graphsOfLayers(5, 4, layer));
    REQUIRE(comparison.before.joined == 4);
    const StepSpan step = stepSpansOf(comparison.before).back();
    CHECK(step.name.starts_with("Steps "));
    CHECK(step.window.duration() == 480us);
    CHECK(excerptOfStep(comparison.before, step).rows.at(0).pieces.size() == 8);
}

TEST_CASE("warm steps are compared, so a slow first step changes nothing", "[compare]") {
    const Comparison comparison = compareStepped(markedSteps({9ms, 400us, 410us, 390us}),
                                                 markedSteps({1ms, 500us, 490us, 540us}));
    CHECK(compareHeadline(comparison) ==
          "Step time rose by 25%, from 400 µs to 500 µs. "
          "GPU time per step rose by 25%, from 400 µs to 500 µs.");
    CHECK(comparison.ops.at(0).before == 400us);
    CHECK(comparison.ops.at(0).after == 510us);  // the mean
    CHECK(comparison.ops.at(0).afterSide.calls == 1);
    CHECK(comparedTotals(comparison).back().name == "Mean GPU time per step");
    CHECK_CONTAINS(notesOf(comparison), "3 warm steps (spread 390 µs to 410 µs) before");
    CHECK_CONTAINS(gateOn(comparison, 24.9).regression.value(), "Step time grew by 25.00%");
    CHECK_FALSE(gateOn(comparison, 25.1).regression);

    const nlohmann::json step = nlohmann::json::parse(compareJson(comparison, {})).at("step");
    CHECK(step.at("before_us") == 400);
    CHECK(step.at("after_us") == 500);
    CHECK(step.at("change") == 0.25);
    CHECK(step.at("gpu_change") == 0.25);
    CHECK(step.at("noise") == false);
}

TEST_CASE("a change within the steps' spread is noise wherever it shows", "[compare]") {
    const TraceBuilder slower = markedSteps({1ms, 420us, 440us, 480us});
    const Comparison comparison = compareStepped(markedSteps({1ms, 360us, 400us, 430us}), slower);
    CHECK_CONTAINS(compareHeadline(comparison),
                   "No change beyond noise. Step time is within noise, at 400 µs before and 440");
    CHECK(growthText(comparison.categories.at(0)) == "noise");
    CHECK(comparison.ops.at(0).change == Trend::Noise);
    CHECK(compareMarkdown(comparison, 10).find("+10%") == std::string::npos);
    CHECK_FALSE(gateOn(comparison, 1).regression);

    const TraceBuilder graphed = markedSteps({1ms, 360us, 400us, 430us}, true);
    CHECK_CONTAINS(compareAnswers(compareStepped(slower, graphed)).at(0), "did not pay off");
}

TEST_CASE("one slow step does not make noise of a change in the other direction", "[compare]") {
    const Comparison comparison = compareStepped(markedSteps({1ms, 400us, 400us, 2ms}),
                                                 markedSteps({1ms, 200us, 200us, 210us}));
    CHECK(comparison.steps.at(0).time.realGrowth() == -0.5);
}

TEST_CASE("with one warm step nothing is noise", "[compare]") {
    const Comparison comparison =
        compareStepped(markedSteps({1ms, 300us, 400us, 500us}), markedSteps({440us}));
    CHECK(gateOn(comparison, 5).regression);
    CHECK_CONTAINS(notesOf(comparison), "One step has no spread");
}

TEST_CASE("the gate judges the step and its GPU time, and forgives a shorter step", "[compare]") {
    const auto run = [](Nanos kernel, Nanos host) {
        TraceBuilder trace;
        for (int step = 0; step < 4; ++step) {
            trace.step(step, [&] {
                addSquareMatmul(trace, kernel);
                trace.wait(host);
            });
        }
        return trace;
    };
    const auto regressionOf = [&](const TraceBuilder& after) {
        return gateOn(compareStepped(run(100us, 500us), after), 5).regression.value_or("none");
    };
    CHECK_CONTAINS(regressionOf(run(100us, 600us)), "Step time grew");
    CHECK_CONTAINS(regressionOf(run(120us, 500us)), "GPU time per step grew by 20.00%");
    CHECK(regressionOf(run(120us, 300us)) == "none");
}

TEST_CASE("serving runs compare like kinds of step", "[compare]") {
    const TraceBuilder before = servingSteps(2, 2ms, 6, 100us);
    const Comparison mix = compareStepped(before, servingSteps(4, 2ms, 3, 100us));
    CHECK(mix.kind == BatchKind::Decode);
    CHECK(mix.time.before == 100us);
    CHECK(mix.time.after == 100us);
    CHECK_FALSE(gateOn(mix, 1).regression);

    const Comparison slowPrefill = compareStepped(before, servingSteps(2, 3ms, 6, 100us));
    CHECK_CONTAINS(compareHeadline(slowPrefill), "Decode step time is unchanged at 100 µs");
    CHECK_CONTAINS(gateOn(slowPrefill, 5).regression.value(), "Prefill step time grew by 50.00%");

    const Comparison unlike =
        compareStepped(servingSteps(0, {}, 4, 100us), servingSteps(3, 2ms, 0, {}));
    CHECK(unlike.steps.empty());
    CHECK_CONTAINS(notesOf(unlike), "no kind of step in common");
    CHECK(gateOn(unlike, 5).cannotJudge);
}

TEST_CASE("layers inferred as steps are joined to match the other run's step", "[compare]") {
    const int replays = GENERATE(5, 7);
    const TraceBuilder eager = likeLayers(20, 100us);
    const TraceBuilder graphed =
        graphsOfLayers(replays, 4, {{"gemm", 70us}, {"relu_kernel", 20us}});
    const Comparison comparison = compareStepped(eager, graphed);
    CHECK(comparison.steps.at(0).time.before == 480us);
    CHECK(comparison.steps.at(0).time.after == 360us);
    CHECK(comparison.time.before == 480us);
    CHECK_CONTAINS(notesOf(comparison), "4 steps of the run before count as one");
    CHECK(compareStepped(graphed, eager).after.joined == 4);
    CHECK(compareStepped(eager, graphed, Query().withSearch("relu")).time.before == 80us);
}

TEST_CASE("inferred steps of the same work stay as they are, however slow", "[compare]") {
    const Comparison comparison = compareStepped(likeLayers(20, 100us), likeLayers(5, 460us));
    CHECK(comparison.basis == Basis::Steps);
    CHECK(comparison.steps.at(0).time.growth() == 3.0);
    CHECK_CONTAINS(notesOf(comparison), "inferred from repeats, 20 before and 5 after");
    CHECK_CONTAINS(notesOf(compareStepped(likeLayers(5, 100us), markedSteps({1ms, 1ms, 1ms}))),
                   "The run before marks no steps, so its 5 are inferred");
}

TEST_CASE("inferred steps that cannot be reconciled give whole runs", "[compare]") {
    const std::vector<Work> layer{{"gemm", 100us}};
    const Comparison comparison =
        compareStepped(graphsOfLayers(6, 2, layer), graphsOfLayers(4, 3, layer));
    CHECK(comparison.time.before == 1200us);
    CHECK(comparison.time.after == 1200us);
    CHECK_CONTAINS(notesOf(comparison), "could not be matched as one unit of work");
    CHECK(nlohmann::json::parse(compareJson(comparison, {})).at("step").is_null());
}

TEST_CASE("a run without steps stands in for one only if it does one step's work", "[compare]") {
    const TraceBuilder marked = markedSteps({1ms, 400us, 400us, 400us});
    TraceBuilder unmarked;
    addSquareMatmul(unmarked, 300us);
    const Comparison once = compareStepped(marked, unmarked);
    CHECK(once.steps.at(0).time.growth() == -0.25);
    CHECK_CONTAINS(notesOf(once), "all of it stands in for a step");

    addSquareMatmul(unmarked, 300us);
    const Comparison twice = compareStepped(marked, unmarked);
    CHECK(twice.time.before == 2200us);
    CHECK_CONTAINS(notesOf(twice), "The run after has no steps, so whole runs are compared");
}

TEST_CASE("findings are compared per warm step", "[compare]") {
    const auto stalling = [](int steps) {
        TraceBuilder trace;
        for (int step = 0; step < steps; ++step) {
            trace.step(step, [&] {
                trace.frame("train.py(7): prepare", [&] { trace.wait(10ms); });
                addSquareMatmul(trace, 100us);
            });
        }
        return trace;
    };
    const Comparison comparison = compareStepped(stalling(3), stalling(9));
    const auto stall = std::ranges::find(comparison.findings, "host-stall",
                                         [](const FindingChange& row) { return row.rule->name; });
    REQUIRE(stall != comparison.findings.end());
    // The kernel hides 100 µs of each 10 ms.
    CHECK(toMicros(stall->before) == Approx(9900).margin(10));
    CHECK(toMicros(stall->after) == Approx(9900).margin(10));
}

TEST_CASE("a matmul pairs with its compiled twin, which has lost its bias", "[compare]") {
    const bool hasShapes = GENERATE(true, false);
    const auto inputs = [&](std::vector<Arg> args) {
        return hasShapes ? args : std::vector<Arg>();
    };
    TraceBuilder eager, compiled;
    eager.op("aten::addmm", inputs({bf16({32}), bf16({8, 64}), bf16({64, 32})}), {{"gemm", 100us}});
    eager.op("aten::gelu", inputs({bf16({8, 32})}), {{"gelu_kernel", 30us}});
    compiled.op("aten::mm", inputs({bf16({8, 64}), bf16({64, 32})}), {{"other_gemm", 90us}});
    compiled.op("triton_poi_fused_gelu_0", {}, {{"triton_poi_fused_gelu_0", 20us}});
    const Comparison comparison = compareStepped(eager, compiled);
    CHECK(comparison.pairedShare == Approx(190.0 / 240));
    CHECK(comparison.replacements.at(0).removed == std::vector<std::string>{"aten::gelu"});

    const auto timesUnder = [&](const Filter& filter) {
        const TimePair time = compareStepped(eager, compiled, Query().withFilter(filter)).time;
        return std::vector{time.before, time.after};
    };
    CHECK(timesUnder({FilterKind::Search, "aten::addmm"}) == std::vector<Nanos>{100us, 90us});
    CHECK(timesUnder({FilterKind::Op, "aten::mm"}) == std::vector<Nanos>{100us, 90us});
    CHECK(timesUnder({FilterKind::Op, "aten::mm", true}) == std::vector<Nanos>{30us, 20us});
    CHECK(timesUnder({FilterKind::Op, "aten::gelu"}) == std::vector<Nanos>{30us, 0us});
}

TEST_CASE("a search for some of an op's calls finds only those in each run", "[compare]") {
    TraceBuilder trace;
    trace.annotation("encode", [&] { addSquareMatmul(trace, 100us); });
    addSquareMatmul(trace, 300us);
    CHECK(compareStepped(trace, trace, Query().withSearch("encode")).time.after == 100us);
}

TEST_CASE("every kernel of an op pairs with it when a graph replays them", "[compare]") {
    const std::vector<Work> kernels{{"split_k_gemm", 100us}, {"gemm_reduction", 10us}};
    TraceBuilder eager, graphed;
    eager.op("aten::mm", {}, kernels);
    graphed.graphLaunch(kernels);
    for (const Comparison& both :
         {compareStepped(eager, graphed), compareStepped(graphed, eager)}) {
        REQUIRE(both.ops.size() == 1);
        CHECK(both.ops[0].change == Trend::Same);
    }
}

TEST_CASE("ops that share a replayed kernel share a row", "[compare]") {
    TraceBuilder eager, graphed;
    eager.op("aten::mm", {}, {{"wide_gemm", 100us}, {"gemm_reduction", 10us}});
    eager.op("aten::bmm", {}, {{"tall_gemm", 50us}, {"gemm_reduction", 10us}});
    graphed.graphLaunch({{"wide_gemm", 100us},
                         {"gemm_reduction", 10us},
                         {"tall_gemm", 50us},
                         {"gemm_reduction", 10us}});
    const Comparison comparison = compareStepped(eager, graphed);
    REQUIRE(comparison.ops.size() == 1);
    CHECK(comparison.ops[0].change == Trend::Same);
}

TEST_CASE("attention's forward and backward kernels keep their ops in a graph", "[compare]") {
    const Work forward{"fmha_cutlassF_f32", 100us}, backward{"fmha_cutlassB_f32", 250us};
    TraceBuilder eager, graphed;
    eager.op("aten::_efficient_attention_forward", {}, {forward});
    eager.op("aten::_efficient_attention_backward", {}, {backward});
    graphed.graphLaunch({forward, backward});
    const Comparison comparison = compareStepped(eager, graphed);
    REQUIRE(comparison.ops.size() == 2);
    for (const OpChange& op : comparison.ops) CHECK(op.change == Trend::Same);
}

TEST_CASE("a replaced kernel is found inside a graph", "[compare]") {
    const Comparison comparison = compareStepped(
        graphsOfLayers(4, 1, {{"sm80_gemm", 30us}, {"sm80_gemm", 100us}}),
        graphsOfLayers(4, 1, {{"triton_tem_fused_addmm_0", 50us}, {"sm80_gemm", 100us}}));
    REQUIRE(comparison.replacements.size() == 1);
    CHECK(comparison.replacements[0].before == 30us);
    CHECK(comparison.replacements[0].after == 50us);
    CHECK_CONTAINS(compareAnswers(comparison).at(0),
                   "not worth it: triton_tem_fused_addmm_0 replaced sm80_gemm");
}

}  // namespace
}  // namespace roofwalk::test
