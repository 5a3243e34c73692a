#include <nlohmann/json.hpp>

#include "analysis/compare/compare.h"
#include "analysis/findings/rule_list.h"
#include "analysis/hardware/gpu_table.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/transformer.h"

namespace roofwalk::test {
namespace {

// The sample, with work whose findings come and go with what is recorded.
TraceBuilder manySidedRun() {
    const Arg square = bf16({8192, 8192}), oblong = bf16({8192, 64});
    TraceBuilder trace = sampleTrace();
    trace.launch({"fill", 1ms});
    trace.frame("torch/_dynamo/convert_frame.py(9): _compile", [&] { trace.wait(200ms); });
    for (int repeat = 0; repeat < 2; ++repeat) {
        // A chain unless call sites part it, and another unless shapes do.
        trace.frame("net.py(1): f", [&] { trace.op("aten::sin", {square}, {{"k", 2ms}}); });
        trace.frame("net.py(2): g", [&] { trace.op("aten::cos", {square}, {{"k", 2ms}}); });
        trace.op("aten::mm", {square, square}, {{"gemm_align1", 9ms}});
        trace.op("aten::sin", {square}, {{"k", 2ms}});
        trace.op("aten::cos", {oblong}, {{"k", 2ms}});
        trace.op("aten::mm", {square, square}, {{"gemm", 9ms}});
    }
    return trace;
}

// The same run, as if it had been recorded without one thing. It never has step marks, as
// work outside them would not be judged.
Breakdown recordedWithout(const TraceBuilder& trace, Capability lost) {
    const std::string category = lost == Capability::Ops      ? "cpu_op"
                                 : lost == Capability::Stacks ? "python_function"
                                                              : "none";
    nlohmann::json whole = nlohmann::json::parse(trace.json());
    TraceBuilder less;
    if (lost == Capability::Peaks) less.setHeader(R"("schemaVersion": 1)");
    for (nlohmann::json& event : whole["traceEvents"]) {
        if (event.value("cat", "") == category) continue;
        if (event.value("name", "").starts_with("ProfilerStep")) continue;
        if (lost == Capability::Shapes && event.contains("args")) {
            for (const char* key : {"Input Dims", "Input type", "Input Strides", "Concrete Inputs"})
                event["args"].erase(key);
        }
        less.raw(event.dump());
    }
    return breakDown(less.profile());
}

std::optional<Capability> lackOf(const Findings& findings, std::string_view rule) {
    const auto found = std::ranges::find(findings.notRun, ruleNamed(rule), &RuleNotRun::rule);
    return found == findings.notRun.end() ? std::nullopt : std::optional(found->lacking);
}

}  // namespace

TEST_CASE("a rule is not run when it lacks what it needs, and the reason is given", "[findings]") {
    TraceBuilder trace = manySidedRun();
    CHECK(lackOf(findingsOf(breakDown(trace.profile())), "memory-growth") == Capability::Memory);
    trace.allocate(512);
    CHECK(notRunText(findingsOf(breakDown(trace.profile()))).empty());

    const Findings shapeless = findingsOf(recordedWithout(trace, Capability::Shapes));
    CHECK(lackOf(shapeless, "slow-gemm") == Capability::Shapes);
    CHECK_FALSE(lackOf(shapeless, "unfused-attention"));
    CHECK_FALSE(lackOf(shapeless, "misaligned-gemm"));
    CHECK_CONTAINS(notRunText(shapeless), "for lack of shapes: gathered-weights, ");
    CHECK_CONTAINS(notRunText(shapeless), "record_shapes=True");

    const Breakdown unknownGpu = recordedWithout(trace, Capability::Peaks);
    CHECK(lackOf(findingsOf(unknownGpu), "slow-gemm") == Capability::Peaks);
    CHECK_CONTAINS(notRunText(findingsOf(unknownGpu)), "--gpu");
    CHECK_FALSE(lackOf(findingsOf(breakDown(unknownGpu.profile, {.gpu = gpuTable().front()})),
                       "slow-gemm"));

    CHECK_FALSE(lackOf(findingsOf(recordedWithout(trace, Capability::Ops)), "unfused-norm"));

    TraceBuilder cpuOnly;
    cpuOnly.op("aten::mm", {}, {});
    CHECK_CONTAINS(notRunText(findingsOf(breakDown(cpuOnly.profile()))),
                   "lack of GPU work: all rules");
}

TEST_CASE("recording less resolves no finding, and makes none new", "[findings][compare]") {
    const Capability lost =
        GENERATE(Capability::Shapes, Capability::Stacks, Capability::Ops, Capability::Peaks);
    CAPTURE(capabilityNoun(lost));
    const TraceBuilder trace = manySidedRun();
    const Breakdown whole = recordedWithout(trace, Capability::Steps);
    const Breakdown less = recordedWithout(trace, lost);
    for (const Comparison& comparison : {compareRuns(whole, less), compareRuns(less, whole)}) {
        CHECK_FALSE(comparison.rulesNotCompared.empty());
        CHECK_FALSE(comparison.findings.empty());
        for (const FindingChange& change : comparison.findings) {
            CAPTURE(change.rule->name);
            CHECK(change.fate == FindingFate::Remains);
        }
    }
}

TEST_CASE("a rule is compared across what it does not look at", "[findings][compare]") {
    const Capabilities bare{Capability::GpuWork, Capability::Timestamps, Capability::Ops};
    Capabilities withStacks = bare;
    withStacks.set(Capability::Stacks, true);
    CHECK(findsAlike(kUnfusedAttentionRule, bare, withStacks));
    CHECK_FALSE(findsAlike(kFusableChainRule, bare, withStacks));
    // In a bundle, call stacks stand in for the order of ops.
    CHECK_FALSE(findsAlike(kUnfusedAttentionRule, {Capability::GpuWork, Capability::Ops},
                           {Capability::GpuWork, Capability::Ops, Capability::Stacks}));
}

}  // namespace roofwalk::test
