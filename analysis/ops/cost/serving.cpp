// The memory-bound custom ops of vLLM and SGLang. The rest are with their families.
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

// Gated activations and quantisation.
CostResult mapIntoCost(const Inputs& in) {
    const Tensor *out = in.tensor("out"), *x = in.tensor("input");
    if (!out || !x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    work.write("output", out);
    return work.finish(Math::VectorFp32);
}

// Older releases put the packed output before the input.
CostResult fp4QuantCost(const Inputs& in) {
    constexpr double kValuesPerScale = 16;
    const Tensor* x = in.tensor("input");
    if (x && byteSize(x->dtype) == 1) x = in.call().args.tensor(1);
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    work.write("output", x->elements() / 2, DType::Fp4Pair);
    work.write("scales", x->elements() / kValuesPerScale, DType::Fp8);
    return work.finish(Math::VectorFp32);
}

CostResult rotaryCost(const Inputs& in) {
    const Tensor *positions = in.tensor("positions"), *table = in.tensor("cos_sin_cache");
    const Tensor *query = in.tensor("query"), *key = in.tensor("key");
    if (!positions || !table || !query) return NoCost::ShapesDisagree;
    const double rotated = query->elements() + (key ? key->elements() : 0);
    Working work;
    work.flopsPerElement(3, rotated);
    work.read("positions", positions);
    work.read("cos and sin", positions->elements() * extentFrom(*table, 1), table->dtype);
    work.read("query and key", rotated, query->dtype);
    work.write("query and key", rotated, query->dtype);
    return work.finish(Math::VectorFp32);
}

// Only the new tokens' slots of the cache are written.
CostResult cacheWriteCost(const Inputs& in) {
    const Tensor *key = in.tensor("key"), *value = in.tensor("value");
    const Tensor* cache = in.tensor("key_cache");
    if (!key || !value || !cache) return NoCost::ShapesDisagree;
    Working work;
    work.movesDataOnly();
    for (const std::string_view name : {"key", "value", "slots"}) work.read(name, in.tensor(name));
    work.write("cache", key->elements() + value->elements(), cache->dtype);
    return work.finish(Math::VectorFp32);
}

}  // namespace

std::vector<OpModel> servingModels() {
    return {
        {"_C::silu_and_mul _C::mul_and_silu _C::gelu_and_mul _C::gelu_tanh_and_mul "
         "_C::silu_and_mul_quant _C::gelu_new _C::gelu_fast _C::gelu_quick "
         "sgl_kernel::silu_and_mul sgl_kernel::gelu_and_mul sgl_kernel::gelu_tanh_and_mul "
         "aiter::silu_and_mul aiter::gelu_and_mul",
         "out input", mapIntoCost},
        {"_C::static_scaled_fp8_quant _C::dynamic_scaled_fp8_quant "
         "_C::dynamic_per_token_scaled_fp8_quant _C::static_scaled_int8_quant "
         "_C::dynamic_scaled_int8_quant",
         "out input scale", mapIntoCost},
        {"_C::scaled_fp4_quant", "input scale is_swizzled out out_scales", fp4QuantCost},
        {"_C::per_token_group_fp8_quant _moe_C::moe_sum", "input out", mapIntoCost},
        {"_C::rotary_embedding sgl_kernel::rotary_embedding",
         "positions query key head_size cos_sin_cache is_neox", rotaryCost},
        {"_C_cache_ops::reshape_and_cache _C_cache_ops::reshape_and_cache_flash "
         "aiter::reshape_and_cache aiter::reshape_and_cache_flash sglang::store_cache",
         "key value key_cache value_cache slots", cacheWriteCost},
    };
}

}  // namespace roofwalk
