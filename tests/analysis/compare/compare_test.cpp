#include <random>

#include <fmt/format.h>

#include "analysis/compare/compare_text.h"
#include "analysis/compare/gate.h"
#include "analysis/report/markdown_files.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/rank_traces.h"

namespace roofwalk::test {
namespace {

Comparison compareTraces(const TraceBuilder& before, const TraceBuilder& after) {
    return compareRuns(breakDown(before.profile()), breakDown(after.profile()));
}

void addMatmulAt(TraceBuilder& trace, const std::string& module, int line, std::int64_t size,
                 Nanos time, const std::string& kernel = "gemm") {
    trace.module(module, [&] {
        trace.frame(fmt::format("net.py({}): forward", line), [&] {
            trace.op("aten::mm", {bf16({size, size}), bf16({size, size})}, {{kernel, time}});
        });
    });
}

template <typename Row>
Nanos summedDifference(const std::vector<Row>& rows) {
    Nanos sum{};
    for (const Row& row : rows) sum += row.difference();
    return sum;
}

TEST_CASE("a run against itself shows no change", "[compare]") {
    TraceBuilder trace;
    addMatmulAt(trace, "Mlp_0", 5, 1024, 100us);
    addCollective(trace, 900us, 4);
    const Comparison comparison = compareTraces(trace, trace);
    CHECK(compareHeadline(comparison) == "No change. GPU time is unchanged at 1.00 ms.");
    CHECK(compareAnswers(comparison) ==
          std::vector<std::string>{"Both runs use the same collectives and message sizes."});
    CHECK(comparison.pairedShare == 1);
    CHECK(comparison.findings.at(0).fate == FindingFate::Remains);
    CHECK_FALSE(gateOn(comparison, 0).regression);
}

TEST_CASE("ops pair by call site first, and by coarser keys after a code change", "[compare]") {
    TraceBuilder before, after;
    addMatmulAt(before, "Up_0", 5, 1024, 100us);
    addMatmulAt(after, "Up_0", 5, 1024, 160us, "another_vendors_gemm");
    addMatmulAt(before, "Down_0", 9, 1024, 100us);
    addMatmulAt(after, "Down_0", 12, 1024, 50us);
    addMatmulAt(before, "Head_0", 20, 1001, 100us);
    addMatmulAt(after, "Head_0", 20, 1008, 60us);
    const std::vector<Arg> convolution{bf16({8, 3, 64, 64}), bf16({16, 3, 3, 3})};
    before.op("aten::cudnn_convolution", convolution, {{"conv", 100us}});
    after.op("aten::miopen_convolution", convolution, {{"conv", 70us}});
    before.op("aten::gelu", {bf16({64})}, {{"gelu", 20us}});
    after.op("aten::relu", {bf16({64})}, {{"relu", 10us}});

    using Row = std::tuple<std::string, Nanos, std::string_view, Trend>;
    std::vector<Row> rows;
    for (const OpChange& op : compareTraces(before, after).ops)
        rows.emplace_back(op.name, op.difference(), op.matchedBy, op.change);
    CHECK(rows == std::vector<Row>{{"aten::mm", 60us, "name, shapes and call site", Trend::Slower},
                                   {"aten::mm", -50us, "name, shapes and module", Trend::Faster},
                                   {"aten::mm", -40us, "name and module", Trend::Faster},
                                   {"aten::cudnn_convolution → aten::miopen_convolution", -30us,
                                    "category and shapes", Trend::Faster},
                                   {"aten::gelu", -20us, "", Trend::Vanished},
                                   {"aten::relu", 10us, "", Trend::Appeared}});
}

TEST_CASE("a change within the calls' own spread is noise", "[compare]") {
    const auto changeAfter = [](Nanos shift) {
        TraceBuilder before, after;
        for (const Nanos time : {80us, 120us}) {
            addMatmulAt(before, "Mlp_0", 5, 1024, time);
            addMatmulAt(after, "Mlp_0", 5, 1024, time + shift);
        }
        return compareTraces(before, after).ops.at(0).change;
    };
    CHECK(changeAfter(15us) == Trend::Noise);  // the standard deviation is 20 to 28 µs
    CHECK(changeAfter(30us) == Trend::Slower);
}

TEST_CASE("runs with different numbers of steps are compared per step", "[compare]") {
    TraceBuilder before, after;
    before.unlaunched({"left_over", 777us});
    for (int step = 0; step < 2; ++step)
        before.step(step, [&] { addMatmulAt(before, "Mlp_0", 5, 1024, 100us); });
    for (int step = 0; step < 5; ++step)
        after.step(step, [&] { addMatmulAt(after, "Mlp_0", 5, 1024, 110us); });
    const Comparison comparison = compareTraces(before, after);
    CHECK(comparison.time.before == 100us);
    CHECK(comparison.time.after == 110us);
    CHECK_CONTAINS(compareBasis(comparison).at(0), "Every figure is per step, from 2 warm steps");
    CHECK_CONTAINS(gateOn(comparison, 9.9).regression.value(), "Step time grew by 10.00%");
    CHECK_FALSE(gateOn(comparison, 10.1).regression);
}

TEST_CASE("work launched before recording began is counted, but is no regression", "[compare]") {
    TraceBuilder before, after;
    after.unlaunched({"gemm", 50us});
    for (TraceBuilder* trace : {&before, &after}) addMatmulAt(*trace, "Mlp_0", 5, 1024, 100us);
    const Comparison comparison = compareTraces(before, after);
    CHECK(comparison.time.after == 150us);
    CHECK_CONTAINS(compareHeadline(comparison), "recording began, it is unchanged at 100 µs");
    CHECK_FALSE(gateOn(comparison, 1).regression);
}

TEST_CASE("the differences add up to the total, whatever the runs", "[compare]") {
    std::mt19937 random(GENERATE(1, 2, 3, 4));
    Nanos perStep[2]{};
    TraceBuilder traces[2];
    for (const int side : {0, 1}) {
        const int steps = 3 + 4 * side;
        for (int step = 0; step < steps; ++step) {
            traces[side].step(step, [&] {
                for (int call = 0; call < 8; ++call) {
                    const Nanos time{1 + random() % 99'999};
                    if (step > 0) perStep[side] += time;  // the first is not warm
                    const char* const names[] = {"aten::mm", "aten::add", "aten::sum",
                                                 "acme::thing"};
                    traces[side].module(fmt::format("M{}_0", random() % 4), [&] {
                        traces[side].op(names[random() % 4],
                                        {bf16({8, std::int64_t(1 + random() % 3)})}, {{"k", time}});
                    });
                }
            });
        }
        perStep[side] /= steps - 1;
    }
    const Comparison comparison = compareTraces(traces[0], traces[1]);
    const Nanos total = perStep[1] - perStep[0];
    CHECK(comparison.time.difference() == total);
    CHECK(summedDifference(comparison.ops) == total);
    CHECK(summedDifference(comparison.categories) == total);
    CHECK(summedDifference(comparison.modules) == total);
}

TEST_CASE("a fused kernel is measured against the eager ops that it replaced", "[compare]") {
    const auto [fusedTime, answer] = GENERATE(table<Nanos, std::string>(
        {{100us, "is worth it in Block"}, {400us, "is not worth it in Block"}}));
    const Nanos time = fusedTime;
    TraceBuilder before, after;
    before.module("Block_0", [&] {
        addMatmulAt(before, "Up_0", 5, 1024, 500us);
        before.module("Gate_0", [&] {
            before.op("aten::silu", {bf16({4096, 4096})}, {{"silu", 120us}});
            before.op("aten::mul", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"mul", 180us}});
        });
    });
    before.module("Head_0", [&] { before.op("aten::tanh", {bf16({64})}, {{"tanh", 33us}}); });
    after.module("Block_0", [&] {
        addMatmulAt(after, "Up_0", 5, 1024, 500us);
        after.module("FastGate_0", [&] {
            after.frame("triton/runtime/jit.py(1): run", [&] {
                after.launch({"_gate_kernel", time}, "cuLaunchKernelEx");
            });
        });
    });
    const Comparison comparison = compareTraces(before, after);
    REQUIRE(comparison.replacements.size() == 1);
    CHECK(comparison.replacements[0].before == 300us);
    CHECK(comparison.replacements[0].after == time);
    CHECK_CONTAINS(compareAnswers(comparison).at(0), answer);
    CHECK_CONTAINS(compareMarkdown(comparison, 10),
                   R"(\_gate_kernel replaced aten::mul and aten::silu)");
}

TEST_CASE("two programs that share only op names replace nothing in each other", "[compare]") {
    const std::int64_t rowsAfter = GENERATE(1024, 77);
    TraceBuilder before, after;
    before.op("aten::mm", {bf16({1024, 64}), bf16({64, 64})}, {{"gemm", 500us}});
    before.op("aten::tanh", {bf16({4096})}, {{"tanh", 100us}});
    after.op("aten::mm", {bf16({rowsAfter, 64}), bf16({64, 64})}, {{"gemm", 500us}});
    after.op("triton_poi_fused_relu_0", {bf16({64})}, {{"triton_poi_fused_relu_0", 50us}});
    CHECK(compareTraces(before, after).replacements.size() == (rowsAfter == 1024 ? 1 : 0));
}

TEST_CASE("more than a doubling is told as a factor, unless from next to nothing", "[compare]") {
    CHECK(growthText({2ms, 4ms}) == "+100%");
    CHECK(growthText({2ms, 19ms}) == "9.50×");
    CHECK(growthText({11ns, 459ms}).empty());
    CHECK(growthText({2ms, 300ms}) == "150×");
    CHECK(growthText({20ms, 1ms}) == "−95%");
}

TEST_CASE("a graph that removes launch gaps resolves the finding and pays off", "[compare]") {
    TraceBuilder before, after;
    for (int call = 0; call < 50; ++call) {
        before.op("aten::add", {bf16({64}), bf16({64})}, {{"elementwise_kernel", 3us}});
        before.wait(20us);
    }
    after.graphLaunch(std::vector<Work>(50, {"elementwise_kernel", 4us}));
    const Comparison comparison = compareTraces(before, after);
    const auto finding =
        std::ranges::find(comparison.findings, ruleNamed("launch-bound"), &FindingChange::rule);
    REQUIRE(finding != comparison.findings.end());
    CHECK(finding->fate == FindingFate::Resolved);
    for (const FindingChange& change : comparison.findings)
        CHECK(change.onlyInforms == (change.rule == ruleNamed("graph-replay")));
    CHECK_CONTAINS(compareAnswers(comparison).at(0), "Graph mode paid off");
    CHECK_CONTAINS(compareAnswers(compareTraces(after, before)).at(0),
                   "Using graphs less cost time");
    Comparison otherBatch = comparison;
    otherBatch.steps = {{.kind = BatchKind::Decode, .beforeTokens = 32, .afterTokens = 4}};
    CHECK(compareAnswers(otherBatch).empty());
    CHECK(comparison.ops.size() == 1);
    CHECK_FALSE(gateOn(comparison, 5).regression);
}

TEST_CASE("a change of message sizes is reported", "[compare]") {
    TraceBuilder before, after;
    for (int bucket = 0; bucket < 2; ++bucket) addCollective(before, 50us, 4, 250'000);
    addCollective(after, 80us, 4, 500'000);
    CHECK(compareAnswers(compareTraces(before, after)).at(0) ==
          "The collectives differ: the run after drops allreduce on 4 ranks (2 × 1.00 MB), and "
          "adds allreduce on 4 ranks (2.00 MB).");
}

}  // namespace
}  // namespace roofwalk::test
