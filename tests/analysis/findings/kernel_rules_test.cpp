#include <fmt/format.h>

#include "analysis/hardware/gpu_table.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

// The traces here ran on an H100: 3.35 TB/s, 989 TFLOP/s for 16-bit matmuls, 132 SMs.
namespace roofwalk::test {
namespace {

// 8192 × 8192 in bf16, read and written: 268 MB, which takes 80.1 µs at peak.
const Arg kLargeSquare = bf16({8192, 8192});
Nanos atShareOfBandwidth(double fraction) {
    return fromSeconds(80.1e-6 / fraction);
}

TraceBuilder oneOp(std::string_view op, const std::vector<Arg>& inputs,
                   const std::vector<Work>& work) {
    TraceBuilder trace;
    trace.op(op, inputs, work);
    return trace;
}

void addInductorKernel(TraceBuilder& trace, const std::string& name, std::int64_t rows,
                       Nanos time) {
    const Arg data = bf16({rows, 8192});
    trace.op(name, {data, data, scalar(std::to_string(rows * 8192))}, {{name, time}},
             R"("kernel_backend": "triton", "kernel_kwargs": "XBLOCK=64", "num_warps": 4)");
}

TraceBuilder oneInductorKernel(const std::string& name, double shareOfBandwidth) {
    TraceBuilder trace;
    trace.module("Mlp_0", [&] {
        addInductorKernel(trace, name, 8192, atShareOfBandwidth(shareOfBandwidth));
    });
    return trace;
}

std::string gridOf(int blocks) {
    return fmt::format(
        R"("grid": [{}, 1, 1], "block": [384, 1, 1], "registers per thread": 168, "shared memory": 0)",
        blocks);
}

}  // namespace

TEST_CASE("a reduction is slow under half of peak bandwidth, if it matters", "[findings]") {
    const auto softmaxAt = [](double fraction, Nanos otherWork) {
        TraceBuilder trace = oneOp("aten::_softmax", {kLargeSquare, scalar("0"), scalar("False")},
                                   {{"softmax", atShareOfBandwidth(fraction)}});
        trace.launch({"gemm", otherWork});
        return findingOf(trace, "slow-reduction");
    };
    const auto finding = softmaxAt(0.45, 3ms);  // 178 µs is 5.6% of compute time
    REQUIRE(finding);
    CHECK_CONTAINS(wordsOf(*finding), "8,192 elements apart");
    CHECK_CONTAINS(wordsOf(*finding), "stands alone has little room");
    CHECK(toMicros(finding->saving->high) == Approx(178 - 80.1 / 0.8).epsilon(0.01));
    CHECK_FALSE(softmaxAt(0.55, 1ms));
    CHECK_FALSE(softmaxAt(0.45, 4ms));
}

TEST_CASE("latency-bound ops are never slow", "[findings]") {
    CHECK_FALSE(
        findingOf(oneOp("aten::sum", {fp32({64}), none()}, {{"reduce", 9us}}), "slow-reduction"));
    CHECK(
        findingOf(oneOp("aten::sum", {fp32({64}), none()}, {{"reduce", 90us}}), "slow-reduction"));
}

TEST_CASE("each category is slow under half of its roof", "[findings]") {
    struct Case {
        std::string rule, op;
        std::vector<Arg> inputs;
        Nanos atRoof;  // achievable for compute, peak for bandwidth
    };
    const Arg heads = bf16({8, 16, 4096, 128}), one = scalarList({1, 1});
    const Case slow = GENERATE_REF(values<Case>({
        {"slow-gemm", "aten::mm", {kLargeSquare, kLargeSquare}, 1360us},  // 1.1 TFLOP
        {"slow-attention",
         "aten::_scaled_dot_product_flash_attention",
         {heads, heads, heads, scalar("0."), scalar("False")},
         1360us},
        {"slow-convolution",
         "aten::cudnn_convolution",
         {bf16({64, 512, 64, 64}), bf16({512, 512, 3, 3}), one, one, one, scalar("1")},
         1530us},  // 1.24 TFLOP
        {"slow-norm",
         "aten::native_layer_norm",
         {kLargeSquare, scalarList({8192}), none(), none()},
         80us},
        {"slow-elementwise", "aten::relu", {kLargeSquare}, 80us},
    }));
    CHECK(findingOf(oneOp(slow.op, slow.inputs, {{"k", scaled(slow.atRoof, 2.2)}}), slow.rule));
    CHECK_FALSE(
        findingOf(oneOp(slow.op, slow.inputs, {{"k", scaled(slow.atRoof, 1.8)}}), slow.rule));
}

TEST_CASE("a slow op is given its likeliest cause", "[findings]") {
    const auto titleOf = [](const TraceBuilder& trace, std::string_view rule) {
        return findingOf(trace, rule).value().title.plain();
    };
    const std::vector<Arg> square{bf16({1024, 8192}), bf16({8192, 1024})};
    CHECK_CONTAINS(
        titleOf(oneOp("aten::mm", {bf16({4, 8192}), kLargeSquare}, {{"k", 1ms}}), "slow-gemm"),
        "skinny");
    CHECK_CONTAINS(titleOf(oneOp("aten::mm", square, {{"k", 1ms, gridOf(64)}}), "slow-gemm"),
                   "fewer blocks");
    CHECK_CONTAINS(titleOf(oneOp("aten::mm", square, {{"k", 1ms, gridOf(140)}}), "slow-gemm"),
                   "thin last wave");
    CHECK_CONTAINS(titleOf(oneOp("aten::mm", {bf16({136, 8192}), kLargeSquare},
                                 {{"nvjet_tst_128x128_64x6_TNN", 1ms}}),
                           "slow-gemm"),
                   "empty tiles");
    CHECK_CONTAINS(
        titleOf(oneOp("aten::copy_", {kLargeSquare, bf16({8192, 8192}, {1, 8192})}, {{"k", 1ms}}),
                "slow-elementwise"),
        "strided");
}

TEST_CASE("every matmul with a cost model shows its M, N and K", "[findings]") {
    struct Case {
        std::string op;
        std::vector<Arg> inputs;
        std::string sizes;
    };
    const Arg rows = bf16({4, 4096}), fp4 = tensor("unsigned char", {4, 2048});
    const Case matmul = GENERATE_REF(values<Case>({
        {"aten::mv", {bf16({8192, 4096}), bf16({4096})}, "M = 8,192, N = 1, K = 4,096"},
        {"aten::addmm_",
         {bf16({4, 8192}), rows, bf16({4096, 8192})},
         "M = 4, N = 8,192, K = 4,096"},
        {"_rocm_C::wvSplitK", {bf16({8192, 4096}), rows}, "M = 4, N = 8,192, K = 4,096"},
        {"vllm::rocm_unquantized_gemm",
         {bf16({2, 2, 4096}), bf16({8192, 4096})},
         "M = 4, N = 8,192, K = 4,096"},
        {"aten::_weight_int8pack_mm",
         {rows, tensor("signed char", {8192, 4096})},
         "M = 4, N = 8,192, K = 4,096"},
        {"_C::cutlass_scaled_fp4_mm",
         {bf16({4, 8192}), fp4, tensor("unsigned char", {8192, 2048})},
         "M = 4, N = 8,192, K = 4,096"},
    }));
    CAPTURE(matmul.op);
    const TraceBuilder trace = oneOp(matmul.op, matmul.inputs, {{"k", 1ms}});
    // The H100 has no roof for fp4.
    const Findings findings = findingsOf(breakDown(trace.profile(), {.gpu = chooseGpu("B200")}));
    CHECK_CONTAINS(wordsOf(findings.ranked.at(0)), matmul.sizes);
}

TEST_CASE("a slow reduction names its axis, wherever its op takes it", "[findings]") {
    const auto wordsFor = [](std::string_view op, const std::vector<Arg>& inputs) {
        return wordsOf(findingOf(oneOp(op, inputs, {{"k", 1ms}}), "slow-reduction").value());
    };
    CHECK_CONTAINS(wordsFor("aten::max", {kLargeSquare, scalar("0"), scalar("False")}),
                   "reduces dimension 0");
    CHECK_CONTAINS(
        wordsFor("aten::norm", {kLargeSquare, scalar("2"), scalarList({-1}), scalar("False")}),
        "reduces dimension 1");
    // The second of two arguments is a dtype, here int8.
    CHECK(wordsFor("aten::sum", {kLargeSquare, scalar("1")}).find("reduces dimension") ==
          std::string::npos);
}

TEST_CASE("a fallback GEMM names the dimension to pad, and is not reported twice", "[findings]") {
    const auto matmul = [](std::int64_t n, const char* kernel) {
        return oneOp("aten::mm", {kLargeSquare, bf16({8192, n})}, {{kernel, 9ms}});
    };
    const TraceBuilder odd = matmul(
        4099,
        "void cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_bf16_128x128_nn_align1>(int)");
    CHECK_CONTAINS(wordsOf(findingOf(odd, "misaligned-gemm").value()), "4099 to 4104");
    CHECK_FALSE(findingOf(odd, "slow-gemm"));
    CHECK_FALSE(
        findingOf(matmul(4099, "cutlass_80_tensorop_bf16_s16816gemm_bf16_128x128_nn_align16"),
                  "misaligned-gemm"));
    CHECK_FALSE(findingOf(matmul(4096, "cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_nn_align8"),
                          "misaligned-gemm"));
}

TEST_CASE("fp32 on vector units is reported, and TF32 is not", "[findings]") {
    const auto matmul = [](const char* kernel) {
        return oneOp("aten::mm", {fp32({4096, 4096}), fp32({4096, 4096})}, {{kernel, 3ms}});
    };
    CHECK_CONTAINS(wordsOf(findingOf(matmul("ampere_sgemm_128x64_nn"), "no-matrix-units").value()),
                   "TF32");
    CHECK_FALSE(findingOf(matmul("sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32"),
                          "no-matrix-units"));
}

TEST_CASE("layout transposes count from a tenth of convolution time", "[findings]") {
    const auto withTranspose = [](Nanos time) {
        return findingOf(oneOp("aten::miopen_convolution", {},
                               {{"batched_transpose_32x32_half", time}, {"igemm_fwd", 100us}}),
                         "layout-transposes");
    };
    CHECK(withTranspose(12us)->time == 12us);
    CHECK_FALSE(withTranspose(11us));
}

TEST_CASE("MoE above 5% is split into experts and routing", "[findings]") {
    const auto beside = [](Nanos otherWork) {
        TraceBuilder trace = oneOp("vllm::moe_forward", {bf16({64, 2048}), bf16({64, 16})},
                                   {{"topkGatingSoftmax", 10us}, {"fused_moe_kernel", 90us}});
        trace.launch({"k", otherWork});
        return findingOf(trace, "moe-cost");
    };
    CHECK_CONTAINS(wordsOf(beside(1800us).value()), "90% of that is expert GEMMs");
    CHECK_CONTAINS(wordsOf(beside(1800us).value()), "64 tokens over 16 experts");
    CHECK_CONTAINS(beside(1800us).value().limits.at(0).plain(), "needs their weights");
    CHECK_FALSE(beside(2000us));
}

TEST_CASE("a Triton kernel is slow only when its whole range is under 40%", "[findings]") {
    const auto finding =
        findingOf(oneInductorKernel("triton_poi_fused_add_mul_0", 0.15), "slow-triton");
    REQUIRE(finding);
    CHECK_CONTAINS(wordsOf(*finding), "Launched from Mlp with XBLOCK=64 and 4 warps");
    CHECK_FALSE(findingOf(oneInductorKernel("triton_poi_fused_add_mul_0", 0.35),
                          "slow-triton"));  // it may work in place
    CHECK_FALSE(findingOf(oneInductorKernel("triton_poi_fused_add_mul_0", 0.45), "slow-triton"));
}

TEST_CASE("a slow Triton kernel still beats eager ops if it replaces enough of them",
          "[findings]") {
    const auto finding =
        findingOf(oneInductorKernel("triton_poi_fused_relu_view_0", 0.15), "triton-vs-eager");
    REQUIRE(finding);
    CHECK_CONTAINS(wordsOf(*finding), "relu would take about");
    CHECK_FALSE(findingOf(oneInductorKernel("triton_poi_fused_add_cos_mul_relu_0", 0.15),
                          "triton-vs-eager"));
}

TEST_CASE("a hand-written Triton kernel above 5% is described, even with no cost", "[findings]") {
    const auto beside = [](Nanos otherWork) {
        TraceBuilder trace;
        trace.module("Mixer_0", [&] {
            trace.frame("triton/runtime/jit.py(5): run", [&] {
                trace.launch({"_my_attention_kernel", 100us, gridOf(20)}, "cuLaunchKernelEx");
            });
        });
        trace.launch({"void other<int>(int)", otherWork});
        return findingOf(trace, "custom-triton");
    };
    const std::string words = wordsOf(beside(1800us).value());
    CHECK_CONTAINS(words, "from Mixer");
    CHECK_CONTAINS(words, "20 blocks on 132 SMs");
    CHECK_CONTAINS(words, "--rules");
    CHECK_FALSE(beside(2000us));
}

TEST_CASE("one Triton kernel on eight shapes is reported when their efficiencies differ",
          "[findings]") {
    const auto onShapes = [](int shapes, double lastEfficiency) {
        TraceBuilder trace;
        for (int shape = 1; shape <= shapes; ++shape) {
            addInductorKernel(trace, "triton_poi_fused_add_0", 8192 + shape,
                              atShareOfBandwidth(shape == shapes ? lastEfficiency : 0.8));
        }
        return findingOf(trace, "dynamic-shapes");
    };
    CHECK(onShapes(8, 0.35));
    CHECK_FALSE(onShapes(7, 0.35));
    CHECK_FALSE(onShapes(8, 0.45));
}

TEST_CASE("calls of one shape that vary twofold are reported from ten calls", "[findings]") {
    const auto withWorst = [](int calls, Nanos worst) {
        TraceBuilder trace;
        for (int call = 1; call <= calls; ++call)
            trace.op("aten::relu", {kLargeSquare}, {{"k", call == 3 ? worst : Nanos{100us}}});
        return findingOf(trace, "unstable-time");
    };
    CHECK(withWorst(10, 250us)->saving->high == 150us);
    CHECK_FALSE(withWorst(9, 250us));
    CHECK_FALSE(withWorst(10, 190us));
}

}  // namespace roofwalk::test
