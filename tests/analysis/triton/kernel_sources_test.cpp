// Runs opened with Triton source. Every timing here is synthetic.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/triton_causes.h"
#include "analysis/findings/triton_facts.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/inductor_text.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

constexpr const char* kCopyKernel = "triton_poi_fused_clone_0";

std::string realInductorFile(const std::string& name) {
    return readTextFile(std::filesystem::path(ROOFWALK_TESTS_DIR) / "replay/inductor" / name);
}

nlohmann::json realLaunchOf(const std::string& program) {
    return nlohmann::json::parse(realInductorFile("launches.json"))[program][0];
}

TraceBuilder realProgramTrace(const std::string& program, bool isInGraph) {
    const nlohmann::json launch = realLaunchOf(program);
    const std::string name = launch["name"], arguments = launch["args"].dump();
    TraceBuilder trace;
    if (isInGraph) {
        trace.graphLaunch({{name, 10us}});
    } else {
        trace.op(name, {}, {{name, 10us}},
                 arguments.substr(1, arguments.size() - 2) + R"(, "kernel_backend": "triton")");
    }
    return trace;
}

// A trace, and files beside it or in a folder of their own.
struct SourcedRun {
    TempFolder traces, sources;

    Breakdown open(const TraceBuilder& trace, bool givesFolder = true) const {
        return breakDown(openRun({.path = traces.write("run.json", trace.json()),
                                  .sourceDir = givesFolder ? sources.path() : ""}));
    }
};

std::string sourceWarningOf(const Breakdown& breakdown) {
    const auto found = std::ranges::find(breakdown.warnings, "triton-source", &Warning::kind);
    return found == breakdown.warnings.end() ? "" : found->message;
}

std::string copyOf(std::int64_t points, std::string_view address = "xindex") {
    return inductorKernel(
        kCopyKernel,
        fmt::format("{}x0 = xindex % 4096\nx1 = xindex // 4096\ntmp0 = tl.load(in_ptr0 + ({}), "
                    "xmask)\ntl.store(out_ptr0 + (xindex), tmp0, xmask)",
                    pointwiseOver(points), address));
}

TraceBuilder copyTrace(std::int64_t points, Nanos time = 10us) {
    TraceBuilder trace;
    trace.op(
        kCopyKernel, {bf16({points}), int64({1}), bf16({points}), scalar(std::to_string(points))},
        {{kCopyKernel, time}},
        R"("kernel_backend": "triton", "kernel_file": "/gone/ab/cabc.py", "kernel_kwargs": "XBLOCK=1024")");
    return trace;
}

TraceBuilder copyInGraph(int programs) {
    TraceBuilder trace;
    trace.graphLaunch({{kCopyKernel, 10us,
                        fmt::format(R"("grid": [{}, 1, 1], "block": [128, 1, 1])", programs)}});
    return trace;
}

std::string causesIn(const Breakdown& breakdown) {
    return evidenceOf(tritonCauses(breakdown, breakdown.groups.front())).plain();
}

}  // namespace

TEST_CASE("the bytes of real generated kernels are those worked out by hand", "[triton]") {
    const auto [program, bytes] = GENERATE(table<std::string, int>({
        {"softmax", 2 * (3 * 40) * 2},                // bf16 in and out
        {"layer-norm", (3 * (3 * 24) + 2 * 24) * 2},  // input, residual, output; weight, bias
        {"rms-norm", (2 * (3 * 24) + 24) * 2},
        {"swiglu", (3 * 48 + 3 * 24) * 2},  // both halves in, one out
        {"in-place", 3 * (3 * 24) * 4},     // fp32: two read, and one of them written
        {"matmul", (24 * 40 + 40 * 20 + 24 * 20) * 2},
        {"linear-gelu", (2 * (3 * 24) + 24) * 4},
    }));
    const bool isInGraph = GENERATE(false, true);
    INFO(program << (isInGraph ? " in a graph" : ""));
    const SourcedRun run;
    run.sources.write("output_code.py", realInductorFile(program + ".txt"));
    const Breakdown breakdown = run.open(realProgramTrace(program, isInGraph));
    const Cost* cost = longestGroupOf(breakdown).knownCost();
    REQUIRE(cost);
    CHECK(cost->bytes == bytes);
    CHECK(!cost->bytesAtMost);
    CHECK(contains(cost->arithmetic, "in place") == isOneOf(program, {"in-place", "linear-gelu"}));
    CHECK((cost->flops == 2 * 24 * 20 * 40 && cost->math == Math::Matrix16) ==
          (program == "matmul"));
    CHECK(breakdown.groups.front().efficiency);
    CHECK(sourceWarningOf(breakdown).empty());
}

TEST_CASE("a kernel with dynamic sizes needs a call's shapes", "[triton]") {
    const SourcedRun run;
    run.sources.write("output_code.py", realInductorFile("dynamic-softmax.txt"));
    const Breakdown eager = run.open(realProgramTrace("dynamic-softmax", false));
    // It reads its input twice, and stores its output, reads it back and stores it again.
    CHECK(longestGroupOf(eager).knownCost()->bytes == 2 * (6 * 20) * 4);
    CHECK_CONTAINS(causesIn(eager), "reads in_ptr0 in 2 passes");

    const Breakdown graph = run.open(realProgramTrace("dynamic-softmax", true));
    CHECK(!longestGroupOf(graph).knownCost());
    CHECK_CONTAINS(sourceWarningOf(graph), "sizes are dynamic");
}

TEST_CASE("source beside the trace is found, and other files there are left alone", "[triton]") {
    const SourcedRun run;
    run.traces.write("my_project/kernels.py", copyOf(4096));
    CHECK(!longestGroupOf(run.open(copyInGraph(4), false)).source);
    run.traces.write("torchinductor_me/ab/cabc.py", copyOf(4096));
    CHECK(longestGroupOf(run.open(copyInGraph(4), false)).knownCost()->bytes == 2 * 4096 * 2);
}

TEST_CASE("a kernel in a graph takes only the source that fits its grid", "[triton]") {
    const SourcedRun run;
    run.sources.write("ab/cabc.py", copyOf(5 * 1024));
    run.sources.write("de/cdef.py", copyOf(7 * 1024));
    CHECK(longestGroupOf(run.open(copyInGraph(14))).knownCost()->bytes == 2 * 7 * 1024 * 2);
    CHECK_CONTAINS(sourceWarningOf(run.open(copyInGraph(11))), "another compilation");

    run.sources.write("gh/cghi.py", copyOf(14 * 1024));  // the same grid, with twice the tile
    const Breakdown unsure = run.open(copyInGraph(14));
    CHECK(!longestGroupOf(unsure).knownCost());
    CHECK_CONTAINS(sourceWarningOf(unsure), "does not say which");
}

TEST_CASE("missing, stale or huge source gives a note and the figures from shapes", "[triton]") {
    const SourcedRun run;
    const auto note = [&] {
        const Breakdown breakdown = run.open(copyTrace(4096));
        CHECK(longestGroupOf(breakdown).knownCost()->bytesAtMost);
        return sourceWarningOf(breakdown);
    };
    CHECK_CONTAINS(note(), "was not found");
    run.sources.write("de/cdef.py", copyOf(4096));
    CHECK_CONTAINS(note(), "another compilation");
    const std::filesystem::path own = run.sources.write("ab/cabc.py", copyOf(8192));
    CHECK_CONTAINS(note(), "another compilation");
    std::filesystem::resize_file(own, 100 << 20);
    CHECK_CONTAINS(note(), "Too large to read");
    std::filesystem::remove_all(run.sources.path());
    CHECK_CONTAINS(note(), "not a folder");
}

TEST_CASE("source that cannot be read, or is cut short, gives a note and no figure", "[triton]") {
    const SourcedRun run;
    const auto noteOn = [&](const std::string& text, const TraceBuilder& trace) {
        run.sources.write("ab/cabc.py", text);
        const Breakdown breakdown = run.open(trace);
        CHECK(!workFromSource(longestGroupOf(breakdown)));
        return sourceWarningOf(breakdown);
    };
    const std::string own = copyOf(4096), wrapper = realInductorFile("swiglu.txt");
    CHECK_CONTAINS(noteOn("\xFF\xFE" + own, copyTrace(4096)), "cabc.py': it is UTF-16");
    CHECK_CONTAINS(noteOn(own.substr(0, own.find("tl.store")), copyTrace(4096)), "cut short");
    CHECK_CONTAINS(
        noteOn(wrapper.substr(0, wrapper.find("tl.store")), realProgramTrace("swiglu", true)),
        "cabc.py' is cut short");
}

TEST_CASE("no warning denies the roofline that source gives", "[triton]") {
    const SourcedRun run;
    run.sources.write("ab/cabc.py", copyOf(4096));
    const auto warningOf = [&](const TraceBuilder& trace, std::string_view kind) {
        const Breakdown breakdown = run.open(trace);
        const auto found = std::ranges::find(breakdown.warnings, kind, &Warning::kind);
        return found == breakdown.warnings.end() ? "" : found->message;
    };
    CHECK_CONTAINS(warningOf(copyInGraph(4), "no-ops"), "only those whose Triton source was read");
    CHECK_CONTAINS(warningOf(copyInGraph(11), "no-ops"), "no shapes, call stacks or roofline");

    TraceBuilder trace;
    trace.op(kCopyKernel, {}, {{kCopyKernel, 10us}});
    CHECK(warningOf(trace, "no-shapes").empty());
    trace.op("aten::mm", {}, {{"gemm", 30us}});
    CHECK_CONTAINS(warningOf(trace, "no-shapes"), "no roofline for 1 GPU event (30.0 µs");
}

TEST_CASE("an output is not in place for having part of a mutated one's name", "[triton]") {
    const auto overwrites = [](const std::string& mutated) {
        const std::string code = "# 'mutated_arg_names': ['" + mutated + "']\n" + copyOf(64);
        return parseKernel(code).value().parameters.at(2).overwritesInput;
    };
    CHECK(overwrites("out_ptr0"));
    CHECK(!overwrites("in_out_ptr0"));
}

TEST_CASE("a range of efficiency passes the roof only if the cache could hold it", "[triton]") {
    const auto upperEndOver = [](std::int64_t points) {
        const char* name = "triton_poi_fused_add_0";
        TraceBuilder trace;
        // Two buffers take 90% of an H100's bandwidth, and three would take 135%.
        trace.op(name, {bf16({points}), bf16({points}), scalar(std::to_string(points))},
                 {{name, fromSeconds(4.0 * static_cast<double>(points) / (0.9 * 3.35e12))}});
        return breakDown(trace.profile()).groups.front().efficiency.value().ofPeakAtMost.value();
    };
    CHECK(upperEndOver(std::int64_t{1} << 22) > 1.34);
    CHECK(upperEndOver(std::int64_t{1} << 28) == 1);
}

TEST_CASE("advice on a small grid is what would make it larger", "[triton]") {
    const auto causesOf = [](std::int64_t rows) {
        const char* name = "triton_per_fused_sum_0";
        TraceBuilder trace;
        trace.op(
            name, {bf16({rows, 1024}), bf16({rows}), scalar(std::to_string(rows)), scalar("1024")},
            {{name, 500us,
              R"("grid": [16, 1, 1], "block": [128, 1, 1], "registers per thread": 255, "shared memory": 0)"}},
            fmt::format(R"("kernel_backend": "triton", "kernel_kwargs": "XBLOCK={}")", rows / 16));
        const Breakdown breakdown = breakDown(trace.profile());
        return tritonCauses(breakdown, breakdown.groups.front());
    };
    CHECK_CONTAINS(causesOf(16).at(0).advice.plain(), "With 16 rows, no tile size fills the GPU");
    CHECK_CONTAINS(causesOf(512).at(0).advice.plain(), "Smaller tiles");
    // Registers leave room for 264 blocks, and it has 16.
    CHECK(!contains(evidenceOf(causesOf(512)).plain(), "Occupancy"));
}

TEST_CASE("a kernel that does the work of one op has no fusion to gain from", "[triton]") {
    const auto onlyOpOf = [](const std::string& name) {
        TraceBuilder trace;
        trace.op(name, {bf16({1 << 24}), bf16({1 << 24})}, {{name, 30us}});
        const Breakdown breakdown = breakDown(trace.profile());
        return eagerEstimate(breakdown, breakdown.groups.front()).value().onlyOp;
    };
    CHECK(onlyOpOf("triton_poi_fused_addmm_gelu_view_0") == "gelu");
    CHECK(onlyOpOf("triton_poi_fused_gelu_gelu_backward_0") == "gelu_backward");
    CHECK(onlyOpOf("triton_per_fused__softmax_prepare_softmax_online_0") == "_softmax");
    CHECK(onlyOpOf("triton_poi_fused_mul_silu_0").empty());
    CHECK(onlyOpOf("triton_poi_fused_add_0").empty());
}

TEST_CASE("a slow kernel's advice names the access that its source shows", "[triton]") {
    constexpr std::int64_t kPoints = std::int64_t{4096} * 4096;
    const SourcedRun run;
    const auto wordsFor = [&](std::string_view address) {
        run.sources.write("ab/cabc.py", copyOf(kPoints, address));
        const Findings findings = findingsOf(run.open(copyTrace(kPoints, 200us)));
        const auto slow =
            std::ranges::find(findings.ranked, ruleNamed("slow-triton"), &Finding::rule);
        REQUIRE(slow != findings.ranked.end());
        return wordsOf(*slow);
    };
    CHECK_CONTAINS(wordsFor("x1 + 4096*x0"), "reads in_ptr0 4,096 elements apart");
    CHECK_CONTAINS(wordsFor("tl.load(in_ptr1 + (xindex), xmask)"), "at indices that it loads");
    CHECK_CONTAINS(wordsFor("x0 + 4096*x1"), "Neither its launch nor its loads");
    CHECK_CONTAINS(wordsFor("x0 + 4096*x1"), "arithmetic of its indices");  // a copy has no other
}

TEST_CASE("a reduction's tiles and grid explain it without source", "[triton]") {
    const auto causesOf = [](std::int64_t rows, std::int64_t columns) {
        const char* name = "triton_red_fused_sum_0";
        TraceBuilder trace;
        trace.op(name,
                 {bf16({rows, columns}), bf16({rows}), scalar(std::to_string(rows)),
                  scalar(std::to_string(columns))},
                 {{name, 500us, fmt::format(R"("grid": [{}, 1, 1], "block": [256, 1, 1])", rows)}},
                 R"("kernel_backend": "triton", "kernel_kwargs": "XBLOCK=1,R0_BLOCK=2048")");
        return causesIn(breakDown(trace.profile()));
    };
    CHECK_CONTAINS(causesOf(8192, 2560), "leave 38% of its lanes masked");  // 1,536 of 4,096
    CHECK_CONTAINS(causesOf(8, 1 << 20), "8 blocks on 132 SMs. Each goes through 1,048,576");
    CHECK(causesOf(8192, 4096).empty());
}

TEST_CASE("a kernel's name shows when it is a pass that another could take in", "[triton]") {
    const auto whyOf = [](const std::string& name) {
        TraceBuilder trace;
        trace.graphLaunch({{name, 20us}, {"triton_poi_fused_gelu_backward_view_1", 10us}});
        const Breakdown breakdown = breakDown(trace.profile());
        return whyAvoidable(breakdown, breakdown.groups.front()).plain();
    };
    CHECK_CONTAINS(whyOf("triton_red_fused_gelu_backward_sum_2"),
                   "sums what triton_poi_fused_gelu_backward_view_1");
    CHECK(whyOf("triton_red_fused_mul_sum_2").empty());
    CHECK_CONTAINS(whyOf("triton_poi_fused_addmm_gelu_view_2"), "epilogue");
    CHECK(whyOf("triton_poi_fused_addmm_gelu_mul_2").empty());
    CHECK_CONTAINS(whyOf("triton_poi_fused_clone_transpose_2"), "another layout");
    CHECK_CONTAINS(whyOf("triton_poi_fused_clone_expand_unsqueeze_2"), "enable_gqa");
}

TEST_CASE("a kernel is called from the model's line that has most of its ops", "[triton]") {
    const SourcedRun run;
    const std::string name = realLaunchOf("swiglu")["name"];
    run.sources.write("graph/output_code.py", realInductorFile("swiglu.txt"));
    const auto siteText = [&] {
        const Breakdown breakdown = run.open(realProgramTrace("swiglu", false));
        return callSiteText(breakdown.profile->callSite(breakdown.groups.front().paths.front()));
    };
    CHECK(siteText().empty());

    const auto traceback = [](int line) {
        return fmt::format(
            "  File \"/w/mlp.py\", line {}, in forward\n    x = f(x)\n  File "
            "\"/v/site-packages/torch/nn/functional.py\", line 9, in silu\n",
            line);
    };
    run.sources.write(
        "inductor_provenance_tracking_kernel_stack_traces_1.json",
        nlohmann::json{{name + ":1", {traceback(7), traceback(8), traceback(8)}}}.dump());
    CHECK(siteText() == "mlp.py:8");

    run.sources.write("graph/fx_graph_transformed.py", R"(
        # File: /w/mlp.py:3 in forward, code: x = self.norm(x)
        unrelated: "bf16[3, 48]" = torch.ops.aten.add.Tensor(arg0_1, 1)
        # File: /w/mlp.py:12 in forward, code: return silu(gate) * up
        exp: "f32[3, 24]" = torch.ops.aten.exp.default(neg)
)");
    CHECK(siteText() == "mlp.py:12");
}

TEST_CASE("a decorator's frame is no call site", "[triton]") {
    TraceBuilder trace;
    trace.frame("pipeline.py(70): run", [&] {
        trace.frame("utils.py(29): wrapper", [&] { trace.op("aten::relu", {}, {{"relu", 5us}}); });
    });
    CHECK(callSiteText(trace.profile()->callSite(PathId{})) == "pipeline.py:70");
}

}  // namespace roofwalk::test
