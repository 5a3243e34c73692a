// Runs opened with Triton source. Every timing here is synthetic.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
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

const OpGroup& longestGroupOf(const Breakdown& breakdown) {
    return breakdown.group(breakdown.groups.front());
}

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
