// The ops that are bound by memory, beyond those in pytorch_cases.json.
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {

TEST_CASE("a Python number neither widens a result nor is read", "[cost]") {
    CHECK(costOf("aten::mul", {bf16({100}), tensor("double", {})}).bytes == 400);
    CHECK(costOf("aten::mul", {tensor("signed char", {100}), tensor("double", {})}).bytes == 500);
}

TEST_CASE("an out= slot is written and not read", "[cost]") {
    CHECK(costOf("aten::abs", {int64({16, 16}), int64({0})}).bytes == 2 * 256 * 8);
    CHECK(costOf("aten::add", {bf16({8}), bf16({8}), scalar("1"), fp32({8})}).bytes ==
          16 + 16 + 32);
}

TEST_CASE("copies move each side in its own dtype, and fills only write", "[cost]") {
    const Cost cast = costOf("aten::copy_", {fp32({10, 10}), bf16({10, 10}, {0, 1})});
    CHECK(cast.bytes == 400 + 20);
    CHECK(cast.flops == 0);
    CHECK(costOf("aten::fill_", {fp32({10}), scalar("0")}).bytes == 40);
    CHECK(costOf("aten::arange", {scalar("0"), scalar("9"), scalar("2"), int64({0})}).bytes == 40);
}

TEST_CASE("norms read and write once, and their gradients read twice", "[cost]") {
    const Arg x = bf16({8, 100}), weight = bf16({100});
    CHECK(costOf("aten::native_layer_norm", {x, scalarList({100}), weight, weight}).bytes == 3600);
    CHECK(costOf("_C::fused_add_rms_norm", {x, x, weight}).bytes == 4 * 1600 + 200);
    CHECK(costOf("aten::cudnn_batch_norm_backward", {x, x}).bytes == 3 * 1600);
    const auto batchNorm = [&](const char* training) {
        return costOf("aten::cudnn_batch_norm",
                      {x, none(), none(), none(), none(), scalar(training)});
    };
    CHECK(batchNorm("True").bytesAtMost == 3 * 1600);
    CHECK(!batchNorm("False").bytesAtMost);
    CHECK(batchNorm("False").flops == 1600);
}

TEST_CASE("softmax can widen its output", "[cost]") {
    CHECK(costOf("aten::_softmax", {bf16({10}), scalar("-1"), scalar("True")}).bytes == 60);
}

TEST_CASE("a reduction whose axes were not recorded still counts its input", "[cost]") {
    const Cost cost = costOf("aten::sum", {fp32({8, 8}), {"GenericList"}, {"Bool"}, none()});
    CHECK(cost.bytes == 256);
    CHECK_CONTAINS(cost.arithmetic, "not recorded");
}

TEST_CASE("indexing never reads a whole table", "[cost]") {
    const Arg table = bf16({50'000, 64});
    CHECK(costOf("aten::embedding", {table, int64({2, 5})}).bytes == 80 + 2 * 640 * 2);
    CHECK(costOf("aten::gather", {table, scalar("0"), int64({3, 64})}).bytes == 192 * (8 + 2 + 2));
    CHECK(costOf("aten::index_add_", {table, scalar("0"), int64({3}), bf16({3, 64})}).bytes ==
          24 + 3 * 192 * 2);
    CHECK(costOf("aten::nll_loss_forward", {table, int64({50'000})}).bytes == 50'000 * (8 + 2));
    CHECK(costOf("aten::nll_loss_backward", {bf16({}), table, int64({50'000})}).bytes ==
          50'000 * (8 + 2));
}

TEST_CASE("advanced indexing is sized by its kernel's grid", "[cost]") {
    const auto bytesWith = [](std::string_view kernel) {
        const OpArgs args = argsOf({bf16({1000, 64}), none()});
        return std::get<Cost>(opCost({.name = "aten::index",
                                      .args = args,
                                      .kernels = {&kernel, 1},
                                      .gridsX = std::array<std::int64_t, 1>{3}}))
            .bytes;
    };
    CHECK(bytesWith("vectorized_gather_kernel<16, long>") == 2 * (3 * 64) * 2);
    CHECK(bytesWith("index_elementwise_kernel<128, 4, F>") == 2 * (3 * 512) * 2);
}

TEST_CASE("Inductor's own counts are used where it recorded them", "[cost]") {
    const OpArgs args = argsOf({bf16({8, 8})});
    const Cost cost = std::get<Cost>(opCost({.name = "triton_tem_fused_flex_attention_0",
                                             .args = args,
                                             .recordedFlops = 900,
                                             .recordedBytes = 128}));
    CHECK(cost.flops == 900);
    CHECK(cost.bytes == 128);
    CHECK(cost.math == Math::Matrix16);
}

TEST_CASE("lists take their element size from the kernel's name", "[cost]") {
    const Arg list = tensorList({{10, 10}, {20}});
    CHECK(costOf("aten::cat", {list, scalar("0")}, "CatArrayBatchedCopy<OpaqueType<2u>, int>")
              .bytes == 480);
    CHECK(costOf("aten::cat", {list, scalar("0")}, "CatArrayBatchedCopy<long, int>").bytes == 1920);
    const char* kernel = "multi_tensor_apply_kernel<Metadata<float, 2>, AFunctor<c10::Half, 2>>";
    CHECK(costOf("aten::_foreach_add_", {list, list}, kernel).bytes == 3 * 240);
    CHECK(costOf("aten::_foreach_norm", {list}, kernel).bytes == 240);
    CHECK(costOf("aten::_fused_adamw_", {list, list, list, list, tensorList({})}, kernel).bytes ==
          7 * 240);
    CHECK(whyNoCost("aten::cat", {list, scalar("0")}) == NoCost::HiddenArgument);
    CHECK(whyNoCost("aten::_foreach_add_", {tensorList({})}) == NoCost::HiddenArgument);
}

TEST_CASE("a KV-cache write touches only the new tokens", "[cost]") {
    const Arg tokens = bf16({4, 2, 8}), cache = tensor("unsigned char", {100'000, 16, 2, 8});
    CHECK(
        costOf("_C_cache_ops::reshape_and_cache_flash", {tokens, tokens, cache, cache, int64({4})})
            .bytes == 2 * 128 + 32 + 128);
}

TEST_CASE("an Inductor kernel moves each buffer once, or its first twice", "[cost]") {
    const Arg x = bf16({8, 100});
    const Cost cost =
        costOf("triton_red_fused_mean_mul_view_0", {x, bf16({100}), x, scalar("8"), scalar("100")});
    CHECK(cost.bytes == 3400);
    CHECK(cost.bytesAtMost == 5000);
    CHECK(cost.flops == 2 * 800);
}

TEST_CASE("an Inductor kernel with no room for an output works in place", "[cost]") {
    const Cost cost =
        costOf("triton_poi_fused_addmm_gelu_1", {bf16({8, 100}), bf16({100}), scalar("800")});
    CHECK(cost.bytes == 3400);
    CHECK(!cost.bytesAtMost);
    CHECK(cost.math == Math::VectorFp32);
}

TEST_CASE("an Inductor gather is capped at its count, or without one at its output", "[cost]") {
    std::vector inputs{int64({4}), bf16({50'000, 64}), bf16({4, 64})};
    CHECK(costOf("triton_poi_fused_0", inputs).bytes == 32 + 2 * 512);
    inputs.push_back(scalar("256"));
    CHECK(costOf("triton_poi_fused_embedding_0", inputs).bytes == 32 + 2 * 512);
}

TEST_CASE("a joined Inductor kernel looks up rows, however large its other parts", "[cost]") {
    // An embedding of 4 tokens, beside a cast of 8,000 elements.
    CHECK(costOf("triton_poi_fused_0",
                 {int64({4}), bf16({500, 64}), fp32({1000, 8}), bf16({4, 64}), bf16({1000, 8})})
              .bytes == 32 + 2 * 512 + 8000 * (4 + 2));
}

TEST_CASE("an Inductor kernel of one op on one tensor does not work in place", "[cost]") {
    const std::vector inputs{bf16({8, 100}), bf16({8, 100}), scalar("800")};
    CHECK(!costOf("triton_poi_fused_gelu_view_0", inputs).bytesAtMost);
    CHECK(costOf("triton_poi_fused_add_view_0", inputs).bytesAtMost == 3 * 1600);
    CHECK(costOf("triton_poi_fused_gelu_mul_0", inputs).bytesAtMost == 3 * 1600);
}

TEST_CASE("only Inductor's matmul templates get the matrix roof", "[cost]") {
    const std::vector inputs{bf16({7}), bf16({10, 30}), bf16({7, 30}), bf16({10, 7})};
    const Cost cost = costOf("triton_tem_fused_addmm_relu_0", inputs);
    CHECK(cost.flops == 2 * 10 * 7 * 30);
    CHECK(cost.math == Math::Matrix16);
    CHECK(whyNoCost("triton_tem_fused_flex_attention_0", inputs) == NoCost::NoModel);
}

TEST_CASE("a hand-written Triton kernel has bytes but no FLOPs", "[cost]") {
    const Cost cost = costOf("my_add_0", {bf16({8}), bf16({8}), scalar("1")}, "my_add");
    CHECK(cost.bytes == 32);
    CHECK(!cost.flops);
}

}  // namespace roofwalk::test
