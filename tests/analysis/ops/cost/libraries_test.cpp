// Costs of the ops of libraries around PyTorch. All inputs are synthetic.
#include "analysis/replay/replay_plan.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {
namespace {

using namespace std::chrono_literals;

Arg int32(const Dims& dims) {
    return tensor("int", dims);
}

std::vector<const OpGroup*> groupsCalled(const Profile& profile, std::string_view name,
                                         Category category) {
    std::vector<const OpGroup*> groups;
    for (const OpGroup& group : profile.groups) {
        if (group.name == name && group.category == category) groups.push_back(&group);
    }
    return groups;
}

const Cost* costOfFirst(const Profile& profile, std::string_view name, Category category) {
    return groupsCalled(profile, name, category).at(0)->knownCost();
}

// An autograd class that launches its own kernels, and its backward.
void classForward(TraceBuilder& trace, std::string_view name, int sequence,
                  const std::vector<Arg>& inputs, const std::vector<Work>& work) {
    trace.op(name, inputs, work,
             R"("Fwd thread id": 0, "Sequence number": )" + std::to_string(sequence));
}

void classBackward(TraceBuilder& trace, const std::string& name, int sequence, const Arg& grad,
                   const std::vector<Work>& work) {
    trace.backwardNode(name, sequence, [&] { trace.op(name, {grad}, work); });
}

const Work kEngineNorm{"void transformer_engine::normalization::ln_fwd_tuned_kernel<T>(P)", 5us};
const Work kEngineCast{"void transformer_engine::amax_kernel<8, true>(P)", 2us};
const Work kEngineMatmul{"nvjet_tst_64x8_64x16_1x1_h_bz_TNT", 40us};

}  // namespace

TEST_CASE("a composite op's kernels keep their categories, and its matmul has the cost", "[cost]") {
    TraceBuilder trace;
    trace.op("_LayerNormLinear", {bf16({10, 2, 8}), bf16({8}), none(), bf16({24, 8})},
             {kEngineNorm, kEngineCast, {"Memset (Device)", 1us}, kEngineMatmul});
    trace.op("aten::native_layer_norm", {bf16({4, 8})}, {kEngineMatmul});
    const auto profile = trace.profile();
    CHECK(profile->groups.size() == 4);
    CHECK(!costOfFirst(*profile, "_LayerNormLinear", Category::Norm));
    CHECK(!costOfFirst(*profile, "_LayerNormLinear", Category::Elementwise));
    const Cost* cost = costOfFirst(*profile, "_LayerNormLinear", Category::Gemm);
    REQUIRE(cost);
    CHECK(cost->flops == 2 * 20 * 24 * 8);
    CHECK(cost->bytes == 2 * (20 * 8 + 24 * 8 + 20 * 24));
    CHECK(whyNotReplayable(*groupsCalled(*profile, "_LayerNormLinear", Category::Gemm).at(0)));
    CHECK(groupsCalled(*profile, "aten::native_layer_norm", Category::Norm).size() == 1);
}

TEST_CASE("Transformer Engine's operands are found in each release's order", "[cost]") {
    const Arg weight = bf16({24, 8}), transposed = bf16({8, 24}), x = bf16({5, 8});
    for (const std::vector<Arg>& inputs : {std::vector{weight, x, bf16({24})},
                                           {weight, weight, x},
                                           {weight, weight, transposed, x}}) {
        CHECK(costOf("_Linear", inputs, "nvjet_tst_64x8").flops == 2 * 5 * 24 * 8);
    }
    const Cost fp8 = costOf("_Linear", {weight, x}, "nvjet_sm90_qqtst_64x8");
    CHECK(fp8.math == Math::MatrixFp8);
    CHECK(fp8.bytes == 24 * 8 + 5 * 8 + 2 * 5 * 24);
    // Under autocast the arguments are wider than what is multiplied.
    CHECK(costOf("_Linear", {fp32({24, 8}), fp32({5, 8})}, "nvjet_tst_64x8").math ==
          Math::Matrix16);

    TraceBuilder trace;
    trace.op("_LayerNormMLP",
             {x, bf16({8}), none(), weight, weight, transposed, bf16({24}), bf16({8, 12})},
             {kEngineNorm, kEngineMatmul, kEngineMatmul});
    CHECK(costOfFirst(*trace.profile(), "_LayerNormMLP", Category::Gemm)->flops ==
          2 * 5 * (24 * 8 + 8 * 12));
}

TEST_CASE("an autograd class's backward takes its shapes from its forward", "[cost]") {
    TraceBuilder trace;
    classForward(trace, "_Linear", 1, {bf16({8, 16}), bf16({5, 16})}, {kEngineMatmul});
    classForward(trace, "_Linear", 2, {bf16({8, 32}), bf16({5, 32})}, {kEngineMatmul});
    classForward(trace, "_Linear", 3, {bf16({8, 32}), bf16({5, 32})}, {kEngineMatmul});
    const Arg q = bf16({1, 4, 2, 8});
    classForward(trace, "FlashAttnFunc", 4, {q, q, q, none(), scalar("True")},
                 {{"flash_fwd", 9us}});
    classBackward(trace, "FlashAttnFuncBackward", 4, q, {{"flash_bwd", 9us}});
    classBackward(trace, "_LinearBackward", 3, bf16({5, 8}), {kEngineMatmul});  // frozen weights
    for (const int sequence : {2, 1, 0})
        classBackward(trace, "_LinearBackward", sequence, bf16({5, 8}),
                      {kEngineMatmul, kEngineMatmul});
    const auto profile = trace.profile();
    const auto linear = groupsCalled(*profile, "_LinearBackward", Category::Gemm);
    REQUIRE(linear.size() == 4);
    CHECK(linear[0]->knownCost()->flops == 2 * 5 * 8 * 32);
    CHECK(linear[1]->knownCost()->flops == 4 * 5 * 8 * 32);
    CHECK(linear[2]->knownCost()->flops == 4 * 5 * 8 * 16);
    CHECK(linear[2]->knownCost()->bytes == 2 * (5 * 8 + 2 * 8 * 16 + 2 * 5 * 16));
    CHECK(std::get<NoCost>(linear[3]->cost) == NoCost::HiddenArgument);  // its forward is missing
    CHECK(costOfFirst(*profile, "FlashAttnFuncBackward", Category::Sdpa)->flops ==
          2 * 2 * 10 * (5 * 8));
}

TEST_CASE("a layer that gathers its rows from other ranks has no forward cost", "[cost]") {
    TraceBuilder trace;
    const auto around = [&](const char* op, const std::vector<Arg>& inputs,
                            const char* collective) {
        trace.opAround(op, inputs, [&] {
            trace.opAround(collective, {}, [&] {
                trace.op("record_param_comms", {}, {{"ncclDevKernel_Generic", 9us}});
            });
            trace.launch(kEngineMatmul);
        });
    };
    around("_LayerNormLinear", {bf16({5, 8}), bf16({8}), none(), bf16({24, 8})},
           "c10d::_allgather_base_");
    around("_Linear", {bf16({24, 8}), bf16({5, 8})}, "c10d::allreduce_");
    const auto profile = trace.profile();
    CHECK(!costOfFirst(*profile, "_LayerNormLinear", Category::Gemm));
    CHECK(costOfFirst(*profile, "_Linear", Category::Gemm));
}

TEST_CASE("FlashAttention's classes are read in each release's order", "[cost]") {
    const Arg q = bf16({1, 4, 2, 8}), yes = scalar("True"), no = scalar("False");
    const double causal = 2 * 2 * 10 * 16;  // 2 heads, 10 of 16 pairs
    CHECK(costOf("FlashAttnFunc", {q, q, q, scalar("0."), none(), yes, none(), no}).flops ==
          causal);
    CHECK(costOf("FlashAttnFunc", {q, q, q, scalar("0.3"), yes, none(), no}).flops == causal);
    CHECK(costOf("FlashAttnFunc", {q, q, q, none(), none(), none(), no, yes}).flops ==
          2 * 2 * 16 * 16);
    CHECK(costOf("FlashAttnFunc", {q, q, q, none(), yes, scalarList({1, 0})}).flops ==
          2 * 2 * 7 * 16);
    CHECK(whyNoCost("FlashAttnFunc", {q, q, q, q, none(), yes}) == NoCost::HiddenArgument);

    const Arg packed = bf16({12, 2, 8}), starts = int32({4}), four = scalar("4");
    CHECK(costOf("FlashAttnVarlenFunc", {packed, packed, packed, none(), starts, starts, four, yes})
              .flops == 3 * causal);
    CHECK(whyNoCost("FlashAttnVarlenFunc", {packed, packed, packed, starts, none(), int32({3}),
                                            yes}) == NoCost::HiddenArgument);
}

TEST_CASE("aiter's attention and norms have costs", "[cost]") {
    const Arg q = bf16({1, 4, 2, 8}), packed = bf16({12, 2, 8}), starts = int32({4});
    const Arg zero = scalar("0"), open = scalar("-1"), yes = scalar("True"), no = scalar("False");
    CHECK(
        costOf("aiter::fmha_v3_bwd", {q, q, q, q, q, fp32({1, 2, 4}), zero, zero, yes, open, open})
            .flops == 2 * 2 * 10 * (5 * 8));
    std::vector forward{packed, packed, packed, starts, starts, zero, zero, zero,
                        zero,   zero,   zero,   no,     yes,    open, open};
    CHECK(costOf("aiter::mha_varlen_fwd", forward).flops == 2 * 3 * 2 * 10 * 16);
    forward[1] = forward[2] = bf16({100, 16, 2, 8});  // pages
    CHECK(whyNoCost("aiter::mha_varlen_fwd", forward) == NoCost::HiddenArgument);
    CHECK(costOf("aiter::mha_varlen_bwd",
                 {packed, packed, packed, packed, packed, fp32({2, 12}), starts, starts, zero, zero,
                  zero, zero, yes, no, open, open})
              .flops == 2 * 3 * 2 * 16 * (5 * 8));

    const Arg x = bf16({10, 8}), weight = bf16({8});
    CHECK(costOf("aiter::rmsnorm", {x, x, weight}).bytes == 2 * 160 + 16);
    CHECK(costOf("aiter::add_rmsnorm", {x, x, x, x, weight}).bytes == 4 * 160 + 16);
    CHECK(costOf("aiter::rmsnorm_quant",
                 {tensor("c10::Float8_e4m3fnuz", {10, 8}), x, fp32({10}), weight})
              .bytes == 160 + 80 + 16);
}

TEST_CASE("FBGEMM's lookups cost their rows, where the width is recorded", "[cost]") {
    const char* op = "fbgemm::split_embedding_codegen_forward_unweighted_cuda";
    const char* kernel =
        "split_embedding_codegen_forward_unweighted_kernel<c10::Half, float, float, long>";
    // Two tables of width 16, with 5 bags each and 40 indices in all.
    std::vector inputs{tensor("c10::Half", {100'000}),
                       fp32({0}),
                       fp32({0, 0}),
                       int32({2}),
                       int64({2}),
                       int32({3}),
                       scalar("32"),
                       scalar("16"),
                       int64({40}),
                       int64({11}),
                       scalar("0")};
    const double bytes = 8 * (40 + 11) + 2 * 40 * 16 + 4 * 10 * 16;
    CHECK(costOf(op, inputs, kernel).bytes == bytes);
    CHECK(!costOf(op, inputs, kernel).bytesAtMost);
    inputs[7] = scalar("24");
    CHECK(costOf(op, inputs, kernel).bytesAtMost == bytes + 2 * 40 * 8);
    inputs[6] = scalar("");
    CHECK(std::get<NoCost>(resultOf(op, inputs, kernel)) == NoCost::HiddenArgument);
}

TEST_CASE("lists too long to be recorded are sized by their kernels' grids", "[cost]") {
    TraceBuilder trace;
    const auto step = [&](std::initializer_list<int> launches) {
        std::vector<Work> work;
        for (const int blocks : launches) {
            work.push_back(
                {"void at::native::multi_tensor_apply_kernel<FusedOptimizerTensorListMetadata<4>, "
                 "FusedAdamMathFunctor<float, 4> >(P)",
                 90us, R"("block": [512, 1, 1], "grid": [)" + std::to_string(blocks) + ", 1, 1]"});
        }
        trace.op("aten::_fused_adamw_", std::vector(6, tensorList({})), work);
    };
    step({320, 100});
    step({320, 200});
    step({2240, 1000});  // a launch holds 252 tensors, not 36
    step({40, 10});      // small tensors
    const auto profile = trace.profile();
    const auto steps = groupsCalled(*profile, "aten::_fused_adamw_", Category::Elementwise);
    REQUIRE(steps.size() == 4);
    const double block = 65'536.0 * 7 * 4;  // four lists read and three written
    CHECK(steps[0]->knownCost()->bytes == (420 - 2 * 36) * block);
    CHECK(steps[0]->knownCost()->bytesAtMost == 420 * block);
    CHECK(steps[1]->knownCost()->bytesAtMost == 520 * block);
    CHECK(steps[2]->knownCost()->bytes == (3240 - 2 * 252) * block);
    CHECK(!steps[3]->knownCost());
    CHECK(whyNotReplayable(*steps[0]));
}

TEST_CASE("TF32 is recognised in templates, whose names hide it", "[cost]") {
    const Arg square = fp32({1000, 1000});  // 2 GFLOP, which take 30 µs at an H100's fp32 peak
    const auto mathOfSlowTemplate = [&](const char* otherOp, const Work& other) {
        TraceBuilder trace;
        trace.op("triton_tem_fused_mm_0", {square, square, square},
                 {{"triton_tem_fused_mm_0", 60us}});
        trace.op(otherOp, {square, square, square}, {other});
        return costOfFirst(*trace.profile(), "triton_tem_fused_mm_0", Category::Triton)->math;
    };
    CHECK(mathOfSlowTemplate("triton_tem_fused_mm_1", {"triton_tem_fused_mm_1", 10us}) ==
          Math::MatrixTf32);
    CHECK(mathOfSlowTemplate("triton_tem_fused_mm_1", {"triton_tem_fused_mm_1", 29us}) ==
          Math::VectorFp32);
    CHECK(mathOfSlowTemplate("aten::mm", {"sm90_xmma_gemm_f32f32_tf32f32_f32", 60us}) ==
          Math::MatrixTf32);
    CHECK(mathOfSlowTemplate("aten::mm", {"ampere_sgemm_128x64_nn", 60us}) == Math::VectorFp32);
}

TEST_CASE("Inductor's count is not used for sizes that it was not made for", "[cost]") {
    const auto costWithRows = [](std::int64_t rows) {
        const OpArgs args =
            argsOf({bf16({rows, 10}), bf16({rows, 10}), scalar(std::to_string(rows * 10))});
        return std::get<Cost>(opCost({.name = "triton_poi_fused_mul_0",
                                      .args = args,
                                      .tritonSettings = "XBLOCK=8",
                                      .recordedFlops = 7,
                                      .recordedBytes = 6000}));
    };
    CHECK(costWithRows(100).bytes == 6000);  // one buffer is updated in place
    CHECK(costWithRows(100).flops == 7);
    CHECK(costWithRows(120).bytes == 4800);
    CHECK(costWithRows(120).flops == 1200);
}

TEST_CASE("overloads that move their arguments are told apart", "[cost]") {
    const Arg x = bf16({4, 64}), packed = tensor("unsigned char", {4, 32}),
              scales = int32({128, 1});
    for (const std::vector<Arg>& inputs : {std::vector{x, fp32({}), scalar("True")},
                                           {x, fp32({}), scalar("True"), packed, scales},
                                           {packed, x, scales, fp32({})}}) {
        CHECK(costOf("_C::scaled_fp4_quant", inputs).bytes == 512 + 128 + 16);
    }

    const Arg bias = fp32({2, 5}), a = bf16({2, 3}), b = bf16({3, 5}), one = scalar("1");
    const Arg toFp32 = scalar("6");
    CHECK(costOf("aten::addmm", {bias, a, b, toFp32, scalar("0"), one}).bytes == 12 + 30 + 40);
    CHECK(costOf("aten::addmm", {bias, a, b, toFp32, one, one}).bytes == 40 + 12 + 30 + 40);
    CHECK(costOf("aten::addmm", {bf16({5}), a, b, scalar("6"), one, bf16({2, 5})}).bytes ==
          10 + 12 + 30 + 20);
}

}  // namespace roofwalk::test
