#include <fmt/format.h>

#include "analysis/base/text.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

// Advice is given only where the trace shows that it applies.
namespace roofwalk::test {
namespace {

std::string pathAOf(const TraceBuilder& trace, std::string_view rule) {
    return findingOf(trace, rule).value().pathA.plain();
}

TraceBuilder fourTimes(const std::function<void(TraceBuilder&)>& body) {
    TraceBuilder trace;
    for (int step = 0; step < 4; ++step) trace.step(step, [&] { body(trace); });
    return trace;
}

}  // namespace

TEST_CASE("a graph is advised only for a step that is none", "[findings]") {
    const auto launching = [](bool inGraphs) {
        const TraceBuilder run = fourTimes([&](TraceBuilder& trace) {
            for (int launch = 0; launch < 5; ++launch) {
                inGraphs ? trace.graphLaunch({{"k", 10us}}) : trace.launch({"k", 10us});
                trace.wait(100us);
            }
        });
        return pathAOf(run, "launch-bound");
    };
    CHECK_CONTAINS(launching(false), "capture the step as a GPU graph");
    CHECK(launching(true).starts_with("Most kernels run in graphs already"));
}

TEST_CASE("workers are advised only for a loader that has none", "[findings]") {
    const auto loadingWith = [](const std::string& iterator) {
        const TraceBuilder run = fourTimes([&](TraceBuilder& trace) {
            trace.annotation("enumerate(DataLoader)#" + iterator + ".__next__",
                             [&] { trace.wait(5ms); });
            trace.launch({"k", 1ms});
        });
        return pathAOf(run, "host-stall");
    };
    CHECK_CONTAINS(loadingWith("_SingleProcessDataLoaderIter"), "Give it workers");
    CHECK_CONTAINS(loadingWith("_MultiProcessingDataLoaderIter"),
                   "though the DataLoader has workers");
}

TEST_CASE("a program that is itself a spawned process starts no workers", "[findings]") {
    const TraceBuilder run = fourTimes([](TraceBuilder& trace) {
        trace.frame("multiprocessing/process.py(108): run", [&] {
            trace.annotation("enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__",
                             [&] { trace.wait(5ms); });
            trace.launch({"k", 1ms});
        });
    });
    CHECK_FALSE(contains(pathAOf(run, "host-stall"), "persistent_workers"));
}

TEST_CASE("a sync that waits for nothing is not blamed for the host code after it", "[findings]") {
    TraceBuilder trace;
    trace.launch({"k", 1ms});
    trace.wait(1100us);
    trace.synchronize();
    trace.wait(500us);
    trace.launch({"k", 1ms});
    CHECK_FALSE(findingOf(trace, "host-sync"));
}

TEST_CASE("a sync that would split a graph is told however little it costs", "[findings]") {
    const auto withGaps = [](Nanos gap) {
        TraceBuilder trace;
        for (int launch = 0; launch < 50; ++launch) {
            trace.launch({"k", 100us});
            if (launch == 0) trace.opAround("aten::item", {}, [&] { trace.synchronize(); });
            if (launch > 0) trace.wait(gap);
        }
        return findingOf(trace, "host-sync");
    };
    CHECK_CONTAINS(wordsOf(withGaps(300us).value()), "No graph can hold such a wait");
    CHECK_FALSE(withGaps(50us));
}

TEST_CASE("a recording that only captures graphs has no fault in its idle time", "[findings]") {
    const auto findingsWhen = [](bool replays) {
        TraceBuilder trace;
        trace.launch({"k", 1ms});
        trace.runtimeCall("cudaStreamBeginCapture", 30us);
        trace.runtimeCall("cudaStreamEndCapture", 30us);
        trace.wait(20ms);
        replays ? trace.graphLaunch({{"k", 1ms}}) : trace.launch({"k", 1ms});
        return findingsOf(breakDown(trace.profile()));
    };
    CHECK(std::ranges::none_of(findingsWhen(false).ranked, &Finding::coversIdle));
    CHECK(findingsWhen(false).headline.rest.starts_with("It only captures graphs"));
    CHECK(std::ranges::any_of(findingsWhen(true).ranked, &Finding::coversIdle));
}

TEST_CASE("a 16-bit hook is advised only for wider gradients", "[findings]") {
    const auto advisesHook = [](const char* dtype) {
        TraceBuilder trace;
        trace.annotation("DistributedDataParallel.forward", [&] { trace.launch({"gemm", 1ms}); });
        trace.backwardNode("AddmmBackward0", 1, [&] {
            trace.launch({"ncclDevKernel_Generic", 1ms,
                          fmt::format(R"("Collective name": "allreduce", "dtype": "{}")", dtype)});
        });
        return contains(pathAOf(trace, "exposed-communication"), "16-bit");
    };
    CHECK(advisesHook("Float"));
    CHECK_FALSE(advisesHook("BFloat16"));
}

TEST_CASE("attention's advice allows for its mask, and for scores that are returned",
          "[findings]") {
    const Arg scores = bf16({16, 512, 512}), heads = bf16({16, 512, 64});
    TraceBuilder trace;
    trace.op("aten::baddbmm", {scores, heads, bf16({16, 64, 512})}, {{"gemm", 1ms}});
    trace.op("aten::_softmax", {scores, scalar("-1"), scalar("False")}, {{"softmax", 1ms}});
    trace.op("aten::bmm", {scores, heads}, {{"gemm", 1ms}});
    CHECK_CONTAINS(pathAOf(trace, "unfused-attention"), "Unless the mask here is only causal");
    CHECK_FALSE(contains(pathAOf(trace, "unfused-attention"), "need_weights"));
    trace.op("aten::mean", {bf16({2, 8, 512, 512}), scalarList({1}), scalar("False"), none()},
             {{"reduce", 1ms}});
    CHECK_CONTAINS(pathAOf(trace, "unfused-attention"), "need_weights=False");
}

TEST_CASE("a short call with little work is not held against a roof", "[findings]") {
    const auto taking = [](Nanos time) {
        TraceBuilder trace;
        trace.op("aten::mm", {fp32({5, 128}), fp32({128, 128})}, {{"k", time}});
        return findingOf(trace, "slow-gemm");
    };
    CHECK_FALSE(taking(25us));
    CHECK(taking(250us));
}

TEST_CASE("a sync's advice is about the call that makes it", "[findings]") {
    const auto [op, advice] = GENERATE(table<std::string, std::string>({
        {"aten::item", ".item()"},
        {"aten::is_nonzero", "branches on a tensor"},
        {"aten::nonzero", "fixed sizes"},
        {"my_timer", "calls cudaStreamSynchronize itself"},
    }));
    TraceBuilder trace;
    trace.launch({"k", 1ms});
    trace.opAround(op, {}, [&] { trace.synchronize(); });
    trace.wait(500us);
    trace.launch({"k", 1ms});
    const std::string said = pathAOf(trace, "host-sync");
    CHECK_CONTAINS(said, advice);
    CHECK(contains(said, ".item()") == (op == "aten::item"));
}

TEST_CASE("a larger batch is advised only for a small one", "[findings]") {
    const auto advisesLarger = [](std::int64_t batch) {
        TraceBuilder trace;
        trace.op("aten::native_layer_norm",
                 {bf16({batch, 16, 64}), scalarList({64}), none(), none()},
                 {{"k", 200us, R"("grid": [8, 1, 1], "block": [256, 1, 1])"}});
        return contains(pathAOf(trace, "slow-norm"), "larger batch");
    };
    CHECK(advisesLarger(8));
    CHECK_FALSE(advisesLarger(512));
}

TEST_CASE("experts are said to have few tokens only if they do", "[findings]") {
    const auto withTokens = [](std::int64_t tokens) {
        TraceBuilder trace;
        trace.op("vllm::moe_forward", {bf16({tokens, 2048}), bf16({tokens, 16})},
                 {{"fused_moe_kernel", 90us}});
        return pathAOf(trace, "moe-cost");
    };
    CHECK_CONTAINS(withTokens(32), "few tokens per expert");
    CHECK(withTokens(8192).starts_with("The batch is large already"));
}

TEST_CASE("joining weights is advised for linear layers, and not for batched matmuls",
          "[findings]") {
    const auto advisesJoining = [](const char* op, const std::vector<Arg>& inputs) {
        TraceBuilder trace;
        for (int call = 0; call < 3; ++call) trace.op(op, inputs, {{"k", 1ms}});
        return contains(pathAOf(trace, "slow-gemm"), "join their weights");
    };
    CHECK(advisesJoining("aten::mm", {bf16({4, 4096}), bf16({4096, 4096})}));
    CHECK_FALSE(advisesJoining("aten::bmm", {bf16({512, 4, 64}), bf16({512, 64, 512})}));
}

TEST_CASE("buckets are advised only for the all-reduce of gradients", "[findings]") {
    const auto advisesBuckets = [](const char* collective, bool isBackward) {
        TraceBuilder trace;
        trace.annotation("DistributedDataParallel.forward", [&] { trace.launch({"gemm", 1ms}); });
        const auto communicate = [&] {
            trace.launch({"ncclDevKernel_Generic", 1ms,
                          fmt::format(R"("Collective name": "{}")", collective)});
        };
        isBackward ? trace.backwardNode("AddmmBackward0", 1, communicate) : communicate();
        return contains(pathAOf(trace, "exposed-communication"), "bucket_cap_mb");
    };
    CHECK(advisesBuckets("allreduce", true));
    CHECK_FALSE(advisesBuckets("allreduce", false));
    CHECK_FALSE(advisesBuckets("all_to_all", true));
    CHECK_FALSE(advisesBuckets("_reduce_scatter_base", true));
}

TEST_CASE("channels-last is advised in the form that the input's rank takes", "[findings]") {
    const auto [dims, advice] = GENERATE(table<Dims, std::string>({
        {{8, 64, 1024}, "no channels-last form of a 1-D layer"},
        {{8, 64, 32, 32}, "torch.channels_last)"},
        {{8, 64, 16, 16, 16}, "torch.channels_last_3d)"},
    }));
    TraceBuilder trace;
    trace.op("aten::cudnn_convolution", {bf16(dims)},
             {{"void cudnn::ops::nchwToNhwcKernel<__half>(int)", 50us}, {"xmma_fprop", 100us}});
    CHECK_CONTAINS(pathAOf(trace, "layout-transposes"), advice);
}

TEST_CASE("a contiguous dimension is advised only where another is reduced", "[findings]") {
    const auto advisesContiguous = [](std::int64_t axis) {
        TraceBuilder trace;
        trace.op("aten::sum", {bf16({8192, 8192}), scalarList({axis}), scalar("False"), none()},
                 {{"k", 1ms}});
        return contains(findingOf(trace, "slow-reduction").value().pathB.plain(), "contiguous");
    };
    CHECK(advisesContiguous(0));
    CHECK_FALSE(advisesContiguous(1));
}

TEST_CASE("a convolution that is slow only for its transposes is part of their finding",
          "[findings]") {
    const auto slowOne = [](Nanos convolving) {
        const Arg one = scalarList({1, 1});
        TraceBuilder trace;  // 1.24 TFLOP: 1.53 ms at the achievable rate
        trace.op("aten::cudnn_convolution",
                 {bf16({64, 512, 64, 64}), bf16({512, 512, 3, 3}), one, one, one, scalar("1")},
                 {{"void cudnn::ops::nchwToNhwcKernel<__half>(int)", 1500us},
                  {"xmma_fprop", convolving}});
        return findingOf(trace, "slow-convolution").value();
    };
    CHECK(slowOne(2ms).id == "slow-convolution.transposes");
    CHECK(slowOne(2ms).partOf);
    CHECK_FALSE(slowOne(6ms).partOf);
}

TEST_CASE("channels-last is one fix, whatever else it cures", "[findings]") {
    const TraceBuilder run = fourTimes([](TraceBuilder& trace) {
        trace.op("aten::cudnn_convolution", {},
                 {{"void cudnn::ops::nchwToNhwcKernel<__half>(int)", 400us}, {"xmma_fprop", 1ms}});
        const Arg channels = fp32({64});
        trace.op("aten::native_batch_norm",
                 {bf16({32, 64, 112, 112}), channels, channels, channels, channels, scalar("True")},
                 {{"batch_norm_collect_statistics_kernel", 3ms,
                   R"("grid": [64, 1, 1], "block": [512, 1, 1])"}});
    });
    const Findings findings = findingsOf(breakDown(run.profile()));
    REQUIRE(findings.ranked.size() == 2);
    CHECK(findings.ranked[0].rule == ruleNamed("layout-transposes"));
    CHECK(findings.ranked[1].partOf == 0);
    // Three quarters of the transposes, and a third of the norm's way to about 40 µs.
    CHECK(toMicros(findings.ranked[0].prediction->step.likely) ==
          Approx(4400 - 300 - 987).margin(15));
}

TEST_CASE("a fused optimiser is not told to compile", "[findings]") {
    const Arg weights = tensorList({{8192, 8192}});
    TraceBuilder trace;
    trace.op("aten::_fused_adamw_", {weights, weights, weights, weights, tensorList({})},
             {{"void at::native::multi_tensor_apply_kernel<at::native::FusedAdamMathFunctor<float, "
               "4> >(int)",
               20ms}});
    const Finding finding = findingOf(trace, "slow-elementwise").value();
    CHECK(finding.pathA.plain().starts_with("This op is fused already"));
    CHECK_FALSE(finding.prediction);
}

TEST_CASE("a fused norm is no fused optimiser, and can still be tuned", "[findings]") {
    TraceBuilder trace;
    trace.op("aten::_fused_rms_norm",
             {bf16({8192, 8192}), scalarList({8192}), bf16({8192}), none()}, {{"k", 1ms}});
    const Finding finding = findingOf(trace, "slow-norm").value();
    CHECK(finding.pathA.plain().starts_with("Wrap the module"));
    CHECK(finding.prediction);
}

TEST_CASE("a saving per step is of the steps' own kernels", "[findings]") {
    TraceBuilder trace;
    trace.unlaunched({"Memcpy DtoD (Device -> Device)", 100us, R"("bytes": 64)"});
    for (int step = 0; step < 4; ++step) {
        trace.step(step, [&] {
            trace.opAround("torch.distributed.ddp.reducer::copy_bucket_to_grad", {}, [&] {
                trace.launch({"Memcpy DtoD (Device -> Device)", 100us, R"("bytes": 64)"});
            });
            trace.launch({"gemm", 1ms});
        });
    }
    CHECK(toMicros(findingOf(trace, "large-misc").value().stepSaving->high) == Approx(100));
}

TEST_CASE("one outlier does not make a matmul slow", "[findings]") {
    const auto withSlowCalls = [](int slow) {
        TraceBuilder trace;
        for (int call = 0; call < 3; ++call)  // 1.1 TFLOP: 1.36 ms at the achievable rate
            trace.op("aten::mm", {bf16({8192, 8192}), bf16({8192, 8192})},
                     {{"k", call < slow ? 30ms : 2ms}});
        return findingOf(trace, "slow-gemm");
    };
    CHECK_FALSE(withSlowCalls(1));
    CHECK(withSlowCalls(2));
}

TEST_CASE("fp32 is known by a kernel's name, and advice fits the GPU", "[findings]") {
    const auto on = [](const char* gpu, int major, const char* kernel) {
        TraceBuilder trace;
        trace.setHeader(fmt::format(
            R"("deviceProperties": [{{"id": 0, "name": "{}", "computeMajor": {}, "computeMinor": 0, "warpSize": 32}}])",
            gpu, major));
        trace.graphLaunch({{kernel, 1ms}});
        return findingOf(trace, "no-matrix-units");
    };
    const std::string unlisted = on("NVIDIA Q1", 8, "ampere_sgemm_128x64_nn").value().pathA.plain();
    CHECK_CONTAINS(unlisted, "bfloat16");
    CHECK_CONTAINS(unlisted, "TF32");
    CHECK(on("Tesla V100-SXM2-16GB", 7, "volta_sgemm_128x64_nn").value().pathA.plain() ==
          "Run under torch.autocast(\"cuda\", dtype=torch.float16).");
    CHECK(on("TITAN Q", 7, "volta_sgemm_128x64_nn"));
    CHECK_FALSE(on("GeForce GTX 1699", 7, "volta_sgemm_128x64_nn"));
    CHECK_FALSE(on("GeForce GTX 1080", 6, "maxwell_sgemm_128x64_nn"));
    CHECK_FALSE(on("NVIDIA Q1", 8, "ampere_bf16_s16816gemm_bf16_128x128_tn"));
}

TEST_CASE("a large generated kernel is described, even with no cost", "[findings]") {
    const auto beside = [](Nanos otherWork) {
        TraceBuilder trace;
        trace.graphLaunch({{"triton_red_fused_add_mean_3", 100us}, {"gemm", otherWork}});
        return findingOf(trace, "large-triton");
    };
    CHECK_CONTAINS(wordsOf(beside(800us).value()), "reduction kernel for add and mean");
    CHECK_FALSE(beside(1000us));
}

TEST_CASE("a small saving is no headline, and a large cost is named without a finding",
          "[findings]") {
    const TraceBuilder run = fourTimes([](TraceBuilder& trace) {
        trace.op("aten::mm", {bf16({8192, 8192}), bf16({8192, 8192})}, {{"gemm", 1500us}});
        trace.op("aten::relu", {bf16({4096, 2048})}, {{"k", 25us}});
    });
    const Findings findings = findingsOf(breakDown(run.profile()));
    CHECK(findings.ranked.at(0).rule == ruleNamed("slow-elementwise"));
    CHECK(findings.headline.rest.starts_with("Nothing large to fix."));
    CHECK_CONTAINS(findings.unflagged.at(0).plain(), "GEMM, led by aten::mm: 98% of the step");
}

TEST_CASE("large work is told apart from a finding on the same op", "[findings]") {
    const TraceBuilder run = fourTimes([](TraceBuilder& trace) {
        trace.op("aten::mm", {bf16({8192, 8192}), bf16({8192, 8192})}, {{"gemm", 1500us}});
        trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm", 1500us}});
    });
    CHECK_CONTAINS(findingsOf(breakDown(run.profile())).unflagged.at(0).plain(),
                   "GEMM outside the findings, led by aten::mm on bf16[8192,8192]");
}

TEST_CASE("graph launches are counted in the step that their share is of", "[findings]") {
    TraceBuilder trace;
    for (int step = 0; step < 4; ++step) {
        trace.step(step, [&] {
            trace.graphLaunch({{"k", 1ms}, {"k", 1ms}});
            trace.graphLaunch({{"k", 1ms}, {"k", 1ms}});
        });
    }
    CHECK_CONTAINS(findingOf(trace, "graph-replay").value().title.plain(), "in 2 launches a step");
}

}  // namespace roofwalk::test
