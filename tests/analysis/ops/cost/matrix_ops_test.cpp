// GEMM, attention and convolution, where PyTorch's flop counter has no answer or a wrong one.
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {
namespace {

std::vector<Arg> flashInputs(std::int64_t queries, std::int64_t keys, const char* causal,
                             int left = -1, int right = -1) {
    const Arg kv = bf16({1, keys, 1, 8});
    return {bf16({1, queries, 1, 8}),
            kv,
            kv,
            scalar("0."),
            scalar("1."),
            scalar(causal),
            scalar(std::to_string(left)),
            scalar(std::to_string(right))};
}

// With one head of size 8, a pair costs 2 × (8 + 8) FLOPs.
double flashPairs(const std::vector<Arg>& inputs) {
    return *costOf("flash_attn::_flash_attn_forward", inputs).flops / 32;
}

}  // namespace

TEST_CASE("a third tensor of mm is its output, not a bias", "[cost]") {
    CHECK(costOf("aten::mm", {bf16({2, 3}), bf16({3, 5}), bf16({2, 5})}).bytes ==
          (6 + 15 + 10) * 2);
}

TEST_CASE("a bias is not read when beta is 0, nor a shared operand once per batch", "[cost]") {
    CHECK(costOf("aten::addmm", {bf16({2, 5}), bf16({2, 3}), bf16({3, 5}), scalar("0")}).bytes ==
          62);
    const Cost shared = costOf("aten::bmm", {bf16({10, 2, 3}), bf16({10, 3, 5}, {0, 5, 1})});
    CHECK(shared.flops == 600);
    CHECK(shared.bytes == (60 + 15 + 100) * 2);
}

TEST_CASE("the roof follows the maths that the kernel used", "[cost]") {
    const std::vector inputs{fp32({8, 8}), fp32({8, 8})};
    const auto mathWith = [&](std::string_view kernel, Vendor vendor) {
        return std::get<Cost>(opCost({"aten::mm", argsOf(inputs), {&kernel, 1}, {}, vendor})).math;
    };
    CHECK(mathWith("ampere_sgemm_128x64_nn", Vendor::Nvidia) == Math::VectorFp32);
    CHECK(mathWith("cutlass_80_simt_sgemm_128x32_8x5", Vendor::Nvidia) == Math::VectorFp32);
    CHECK(mathWith("cutlass_80_tensorop_s1688gemm_64x64", Vendor::Nvidia) == Math::MatrixTf32);
    CHECK(mathWith("sm90_xmma_gemm_f32f32_tf32f32_f32", Vendor::Nvidia) == Math::MatrixTf32);
    CHECK(mathWith("Cijk_Ailk_Bljk_S_B_MT64x64x16", Vendor::Amd) == Math::MatrixFp32);
    CHECK(mathWith("Cijk_Ailk_Bljk_S_MX_B_MT64x64x16", Vendor::Amd) == Math::MatrixTf32);
}

TEST_CASE("narrow matmuls write wider results, and fp4 packs two values a byte", "[cost]") {
    const Cost int8 =
        costOf("aten::_int_mm", {tensor("signed char", {2, 3}), tensor("signed char", {3, 5})});
    CHECK(int8.bytes == 6 + 15 + 10 * 4);
    CHECK(int8.math == Math::MatrixInt8);
    const std::string fp4 = "c10::Float4_e2m1fn_x2";
    const Cost packed = costOf("aten::_scaled_mm", {tensor(fp4, {2, 16}), tensor(fp4, {16, 5}),
                                                    none(), none(), none(), none(), scalar("15")});
    CHECK(packed.flops == 2 * 2 * 5 * 32);
    CHECK(packed.bytes == 32 + 80 + 10 * 2);
}

TEST_CASE("groups multiply a grouped matmul's FLOPs only when both sides are batched", "[cost]") {
    const Arg offsets = tensor("int", {4});
    const auto grouped = [&](const Dims& a, const Dims& b) {
        return costOf("aten::_grouped_mm", {bf16(a), bf16(b), offsets});
    };
    CHECK(grouped({10, 3}, {4, 3, 5}).flops == 300);
    CHECK(grouped({4, 10, 3}, {3, 5}).flops == 300);
    CHECK(grouped({10, 3}, {3, 5}).flops == 300);
    CHECK(grouped({10, 3}, {3, 5}).bytes == (30 + 15 + 4 * 50) * 2);
    CHECK(grouped({4, 10, 3}, {4, 3, 5}).flops == 1200);
}

TEST_CASE("masks and windows keep exactly the pairs that a loop counts", "[cost]") {
    for (const int queries : {1, 4, 9}) {
        for (const int keys : {1, 4, 9}) {
            for (const auto& [left, right] :
                 {std::pair{-1, -1}, {-1, 0}, {2, 0}, {1, 3}, {0, -1}}) {
                int pairs = 0;
                for (int pair = 0; pair < queries * keys; ++pair) {
                    const int ahead = pair % keys - (pair / keys + keys - queries);
                    pairs += (left < 0 || -ahead <= left) && (right < 0 || ahead <= right);
                }
                CAPTURE(queries, keys, left, right);
                CHECK(flashPairs(flashInputs(queries, keys, "False", left, right)) == pairs);
            }
        }
    }
}

TEST_CASE("a causal decode step is halved only where the diagonal starts top left", "[cost]") {
    CHECK(flashPairs(flashInputs(10, 10, "True")) == 55);
    CHECK(flashPairs(flashInputs(1, 100, "True")) == 100);
    const Arg kv = bf16({1, 1, 100, 8});
    CHECK(
        costOf("aten::_scaled_dot_product_efficient_attention",
               {bf16({1, 1, 3, 8}), kv, kv, none(), scalar("False"), scalar("0."), scalar("True")})
            .flops == (1 + 2 + 3) * 32);
}

TEST_CASE("flash ops put the sequence before the heads, and read shared keys once", "[cost]") {
    const Arg kv = bf16({2, 100, 2, 64});
    const Cost cost = costOf("aten::_flash_attention_forward", {bf16({2, 100, 4, 64}), kv, kv});
    CHECK(cost.flops == 20'480'000);                               // 2 × 2 × 4 × 100² × 128
    CHECK(cost.bytes == (2 * 51'200 + 2 * 25'600) * 2 + 800 * 4);  // Q, O, K, V and log-sum-exp
}

TEST_CASE("attention's backward pass costs two and a half times its forward", "[cost]") {
    const Arg x = bf16({1, 10, 1, 8});
    CHECK(costOf("flash_attn::_flash_attn_backward",
                 {x, x, x, x, x, fp32({10}), x, x, x, scalar("0."), scalar("1."), scalar("True")})
              .flops == 55 * 32 * 2.5);
}

TEST_CASE("packed sequences are taken as equal, and paged ones are unknown", "[cost]") {
    const Arg x = bf16({40, 1, 8}), offsets = tensor("int", {5});
    const Cost packed =
        costOf("flash_attn::_flash_attn_varlen_forward", {x, x, x, offsets, offsets});
    CHECK(packed.flops == 4 * 100 * 32);
    CHECK_CONTAINS(packed.arithmetic, "lower bound");
    CHECK(whyNoCost("vllm::unified_attention_with_output", {x, x, x, x}) == NoCost::HiddenArgument);
}

TEST_CASE("cuDNN's op gives padding before stride", "[cost]") {
    const Cost cost = costOf("aten::cudnn_convolution",
                             {bf16({1, 3, 8, 8}), bf16({4, 3, 3, 3}), scalarList({1, 1}),
                              scalarList({2, 2}), scalarList({1, 1}), scalar("1")});
    CHECK(cost.flops == 2 * (4 * 4 * 4) * 27);
}

TEST_CASE("a convolution's backward pass counts only the gradients asked for", "[cost]") {
    const auto backward = [](const Dims& mask) {
        const Arg ones = scalarList({1, 1}), zeros = scalarList({0, 0});
        return costOf("aten::convolution_backward",
                      {fp32({2, 12, 8, 8}), fp32({2, 8, 10, 10}), fp32({12, 2, 3, 3}), none(), ones,
                       zeros, ones, scalar("False"), zeros, scalar("4"), scalarList(mask)});
    };
    CHECK(backward({0, 1, 0}).flops == 2 * 1536 * 18);
    CHECK(backward({0, 1, 0}).bytes == (1536 + 1600 + 216) * 4);
    CHECK(backward({1, 1, 0}).flops == 2 * 2 * 1536 * 18);
}

TEST_CASE("convolutions from 2021 are costed only where their shapes suffice", "[cost]") {
    const Arg list{"GenericList"}, x = fp32({2, 8, 5, 5}), weight = fp32({8, 4, 3, 3});
    CHECK(costOf("aten::cudnn_convolution_backward_input", {list, x, weight}).flops ==
          2 * 400 * 36);
    CHECK(whyNoCost("aten::cudnn_convolution_backward_weight", {list, x, x}) ==
          NoCost::HiddenArgument);
    CHECK(whyNoCost("aten::cudnn_convolution", {x, weight, list, list}) == NoCost::HiddenArgument);
}

}  // namespace roofwalk::test
