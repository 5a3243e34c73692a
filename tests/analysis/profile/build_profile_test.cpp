#include "analysis/profile/build_profile.h"

#include <fmt/format.h>

#include "analysis/breakdown/group_details.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/transformer.h"

namespace roofwalk::test {
namespace {

void addMatmul(TraceBuilder& trace, Nanos time = 10us, std::int64_t rows = 64) {
    trace.op("aten::mm", {bf16({rows, 32}), bf16({32, 16})}, {{"nvjet_tst_64x64_64x4_TNN", time}});
}

std::string rawEvent(std::string_view category, std::string_view name, int pid, double start,
                     double length, std::string_view args = "") {
    return fmt::format(
        R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}, "dur": {}, "args": {{{}}}}})",
        category, name, pid, pid, start, length, args);
}

bool warnsOf(const TraceBuilder& trace, std::string_view kind) {
    const auto kinds = warningKinds(trace.profile()->warnings);
    return std::ranges::find(kinds, kind) != kinds.end();
}

}  // namespace

TEST_CASE("a kernel belongs to the innermost op around its launch, once", "[profile]") {
    TraceBuilder trace;
    trace.opAround("aten::convolution_backward", {fp32({2})}, [&] {
        trace.launch({"dgrad", 7us});
        trace.op("aten::sum", {fp32({8})}, {{"reduce_kernel", 2us}});
        trace.launch({"wgrad", 9us});
    });
    trace.opAround("aten::linear", {}, [&] { addMatmul(trace); });
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.groups.size() == 3);
    CHECK(groupNamed(breakdown, "aten::convolution_backward").calls == 1);
    CHECK(groupNamed(breakdown, "aten::convolution_backward").time == 16us);
    CHECK(groupNamed(breakdown, "aten::sum").time == 2us);
    CHECK(groupNamed(breakdown, "aten::mm").time == 10us);
    CHECK(breakdown.warnings.empty());
}

TEST_CASE("calls share a group when their arguments and kernels agree", "[profile]") {
    TraceBuilder trace;
    trace.module("A_0", [&] { addMatmul(trace); });
    trace.module("B_0", [&] { addMatmul(trace); });
    addMatmul(trace, 1us, 128);
    for (const char* rate : {"0.001", "0.0009"}) {
        trace.op("aten::add_", {fp32({8}), fp32({8}), scalar(rate)}, {{"add", 1us}});
    }
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.groups.size() == 3);
    CHECK(groupNamed(breakdown, "aten::add_").calls == 2);
    CHECK(callSitesOf(breakdown, groupNamed(breakdown, "aten::mm").paths).size() == 2);
}

TEST_CASE("a group's id does not depend on the rest of the trace", "[profile]") {
    TraceBuilder alone, amongOthers;
    addMatmul(alone);
    addMatmul(amongOthers, 99us, 128);
    addMatmul(amongOthers, 5us);
    CHECK(alone.profile()->groups.front().id == amongOthers.profile()->groups.back().id);
    CHECK(amongOthers.profile()->groups.front().id != amongOthers.profile()->groups.back().id);
}

TEST_CASE("kernels with no op own themselves", "[profile]") {
    TraceBuilder trace;
    trace.unlaunched({"void early<int>(int)", 3us});
    trace.opAround("Graphed", {fp32({8})}, [&] {
        trace.graphLaunch({{"first", 4us}, {"second", 5us}});
    });
    trace.launch({"direct", 6us}, "cuLaunchKernel");
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.group(breakdown.groups[0]).owner == Owner::DirectLaunch);
    CHECK(breakdown.group(groupNamed(breakdown, "second")).kind == Kind::Graph);
    CHECK(breakdown.group(groupNamed(breakdown, "first")).args.shapes == Shapes::NotRecorded);
    CHECK(breakdown.activity.noLaunch == 3us);
    CHECK(warningKinds(breakdown.warnings) ==
          std::vector<std::string>{"graph-replay", "kernel-without-launch"});
}

TEST_CASE("external ids never decide an owner by themselves", "[profile]") {
    TraceBuilder trace;
    trace.raw(rawEvent("cpu_op", "aten::mm", -1, 10, 10, R"("External id": 1)"));
    trace.raw(rawEvent("cpu_op", "aten::relu", -1, 20, 10, R"("External id": 7)"));
    trace.raw(rawEvent("user_annotation", "crosses the op", -1, 12, 12));
    trace.raw(rawEvent("cuda_driver", "cuLaunchKernel", -1, 15, 5,
                       R"("External id": 7, "correlation": 7)"));
    trace.raw(rawEvent("kernel", "k", 0, 25, 4, R"("External id": 7, "correlation": 7)"));
    CHECK(trace.profile()->groups.front().name == "aten::mm");
}

TEST_CASE("merged ranks that share a correlation id keep their own kernels", "[profile]") {
    TraceBuilder trace;
    for (const int rank : {0, 1}) {
        const std::string ids = fmt::format(R"("External id": {}, "correlation": 5)", 30 + rank);
        trace.raw(rawEvent("cpu_op", rank == 0 ? "aten::mm" : "aten::relu", 100 + rank, 10, 10));
        trace.raw(rawEvent("cuda_runtime", "cudaLaunchKernel", 100 + rank, 12, 2, ids));
        trace.raw(rawEvent("kernel", "k", rank, 20, 4 + rank, ids));
    }
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(groupNamed(breakdown, "aten::mm").time == 4us);
    CHECK(groupNamed(breakdown, "aten::relu").time == 5us);
    CHECK(warnsOf(trace, "shared-correlation"));
}

TEST_CASE("a call site is the module path and the innermost frame outside PyTorch", "[profile]") {
    const auto profile = sampleTrace().profile();
    const Breakdown breakdown = breakDown(profile);
    const CallSite site = profile->callSite(groupNamed(breakdown, "aten::_softmax").paths.front());
    CHECK(modulePath(site) == "Transformer > Block > SelfAttention");
    CHECK(callSiteText(site) == "SelfAttention, model.py:24");
    CHECK(isFrameworkFrame("/opt/env/site-packages/torch/nn/functional.py(1): relu"));
    CHECK_FALSE(isFrameworkFrame("torchvision/models/resnet.py(1): forward"));
}

TEST_CASE("backward work takes its forward op's call site", "[profile]") {
    TraceBuilder trace;
    trace.module("Decoy_0", [&] { trace.forwardOp("aten::view", 4, [] {}); });
    trace.module("Head_0", [&] { trace.forwardOp("aten::linear", 4, [&] { addMatmul(trace); }); });
    trace.useThread(2);
    trace.backwardNode("MmBackward0", 4, [&] { addMatmul(trace, 30us, 128); });
    trace.useThread(1);
    trace.annotation("Optimizer.step#SGD.step", [&] {
        trace.op("aten::add_", {fp32({8})}, {{"add", 1us}});
    });

    const auto profile = trace.profile();
    const Breakdown breakdown = breakDown(profile);
    const auto phaseOfRow = [&](std::size_t row) {
        return profile->paths[breakdown.groups[row].paths.front()].phase;
    };
    CHECK(modulePath(profile->callSite(breakdown.groups[0].paths.front())) == "Head");
    CHECK(phaseOfRow(0) == Phase::Backward);
    CHECK(phaseOfRow(1) == Phase::Forward);
    CHECK(phaseOfRow(2) == Phase::Optimizer);
}

TEST_CASE("a 2021 trace gets its frames from the op's Call stack argument", "[profile]") {
    TraceBuilder trace;
    trace.op(
        "aten::relu", {fp32({8})}, {{"k", 1us}},
        R"("Call stack": "torch/nn/functional.py(3): relu;net.py(12): forward;run.py(1): <module>")");
    const auto profile = trace.profile();
    CHECK(profile->callSite(profile->calls.front().path).frame == "net.py(12): forward");
}

TEST_CASE("a call stack 10,000 deep is no trouble", "[profile]") {
    TraceBuilder trace;
    for (int depth = 0; depth < 10'000; ++depth) {
        trace.raw(rawEvent("python_function", "deep.py(1): again", 1, depth, 2 * (20'000 - depth)));
    }
    trace.raw(rawEvent("cuda_runtime", "cudaLaunchKernel", 1, 15'000, 2, R"("correlation": 5)"));
    trace.raw(rawEvent("kernel", "k", 0, 15'010, 4, R"("correlation": 5)"));
    const auto profile = trace.profile();
    CHECK(profile->stacks.chain(profile->paths.front().stack).size() == 10'000);
    CHECK(findingsOf(breakDown(profile, Query().withSearch("again"))).headline.verdict ==
          "GPU-bound.");
}

TEST_CASE("copies on the device have a cost, and host transfers a rate", "[profile]") {
    TraceBuilder trace;
    const std::vector<Arg> tensors{fp32({250}), fp32({250})};
    trace.op("aten::copy_", tensors,
             {{"Memcpy HtoD (Pinned -> Device)", 10us, R"("bytes": 1000)"}});
    trace.op("aten::copy_", tensors, {{"Memcpy DtoD (Device -> Device)", 5us, R"("bytes": 1000)"}});
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(std::get<NoCost>(breakdown.group(breakdown.groups[0]).cost) == NoCost::HostTransfer);
    CHECK(*breakdown.groups[0].bandwidth == Approx(1e8));
    CHECK(breakdown.group(breakdown.groups[1]).knownCost()->bytes == 2000);
    CHECK(breakdown.activity.computeTime == 0ns);
}

TEST_CASE("a copy that ROCm mislabels is a host transfer, as its launch call says", "[profile]") {
    TraceBuilder trace;
    trace.raw(rawEvent("cpu_op", "aten::nonzero", 1, 0, 100));
    trace.raw(R"({"ph": "X", "cat": "cuda_runtime", "name": "hipMemcpyWithStream", "pid": 1,
                  "tid": 1, "ts": 10, "dur": 5, "args": {"correlation": 7, "kind": "2"}})");
    trace.raw(R"json({"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoD (Device -> Device)",
                      "pid": 0, "tid": 7, "ts": 12, "dur": 2, "args": {"correlation": 7}})json");
    const auto profile = trace.profile();
    REQUIRE(profile->groups.size() == 1);
    CHECK(profile->groups.front().name == "aten::nonzero");
    CHECK(profile->groups.front().kind == Kind::Memory);
}

TEST_CASE("a CPU-only trace has each op's own CPU time", "[profile]") {
    TraceBuilder trace;
    trace.raw(rawEvent("cpu_op", "aten::linear", 1, 0, 100));
    trace.raw(rawEvent("cpu_op", "aten::addmm", 1, 10, 70));
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(groupNamed(breakdown, "aten::addmm").cpuTime == 70us);
    CHECK(groupNamed(breakdown, "aten::linear").cpuTime == 30us);
    CHECK(breakdown.pace.verdict == Verdict::NoGpuWork);
    CHECK(warningKinds(breakdown.warnings) == std::vector<std::string>{"no-gpu-work"});
}

TEST_CASE("what is missing or suspect earns a warning", "[profile]") {
    TraceBuilder trace;
    SECTION("no ops") {
        trace.launch({"k", 1us});
        CHECK(warnsOf(trace, "no-ops"));
    }
    SECTION("no shapes, but not one op without them") {
        trace.op("aten::relu", {}, {{"k", 1us}});
        CHECK(warnsOf(trace, "no-shapes"));
        addMatmul(trace);
        CHECK_FALSE(warnsOf(trace, "no-shapes"));
    }
    SECTION("a lost kernel, but not one launched into a capture") {
        addMatmul(trace);
        for (const char* call :
             {"cudaStreamBeginCapture", "cudaLaunchKernel", "cudaStreamEndCapture"})
            trace.runtimeCall(call, 2us);
        CHECK_FALSE(warnsOf(trace, "launch-without-kernel"));
        trace.runtimeCall("cudaLaunchKernel", 2us);
        CHECK(warnsOf(trace, "launch-without-kernel"));
    }
    SECTION("a kernel before its launch") {
        trace.raw(rawEvent("cuda_runtime", "cudaLaunchKernel", 1, 500, 2, R"("correlation": 5)"));
        trace.raw(rawEvent("kernel", "k", 0, 100, 4, R"("correlation": 5)"));
        CHECK(warnsOf(trace, "clock-skew"));
    }
    SECTION("a kernel that outlasts the next ones, but not a small overlap") {
        const double length = GENERATE(12.0, 5000.0);
        trace.raw(rawEvent("kernel", "k", 0, 100, length));
        for (const double start : {110, 120}) trace.raw(rawEvent("kernel", "k", 0, start, 10));
        CHECK(warnsOf(trace, "suspect-duration") == (length > 1000));
    }
}

}  // namespace roofwalk::test
