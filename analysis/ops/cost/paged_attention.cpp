#include "analysis/ops/cost/paged_attention.h"

#include <algorithm>
#include <cmath>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

CostResult lengthsAreHidden(const Inputs&) {
    return NoCost::HiddenArgument;
}

// The keys and values of the new tokens, as [tokens, heads, size] or [tokens, heads × size].
std::optional<CacheRow> rowOfNewKeys(const Tensor* key, const Tensor* value) {
    if (!key || !value || key->dims.size() < 2 || key->dims != value->dims) return std::nullopt;
    return CacheRow{extentFrom(*key, 1), key->dtype};
}

// [pages, heads, size ÷ x, page, x], or [..., heads, size] with values of the same shape.
std::optional<CacheRow> rowOfPool(const Tensor& key, const Tensor* value, double headSize) {
    if (key.dims.size() == 5 && extent(key, 2) * extent(key, 4) == headSize)
        return CacheRow{extent(key, 1) * headSize, key.dtype};
    if (key.dims.size() < 3 || key.dims.size() > 4 || extent(key, -1) != headSize || !value ||
        value->dims != key.dims)
        return std::nullopt;
    return CacheRow{extent(key, -2) * headSize, key.dtype};
}

std::optional<CacheRow> cacheRowReadBy(const Inputs& in, double headSize) {
    if (in.tensor("new_key")) return rowOfNewKeys(in.tensor("new_key"), in.tensor("new_value"));
    if (const Tensor* pool = in.tensor("key_cache"))
        return rowOfPool(*pool, in.tensor("value_cache"), headSize);
    // FlashAttention's ops take packed keys too, which have no axis of pages, and a latent query.
    const Tensor* key = in.tensor("key");
    if (!key || key->dims.size() != 4 || in.tensor("qv")) return std::nullopt;
    return rowOfPool(*key, in.tensor("value"), headSize);
}

RequestSums bothKinds(const StepLoad& load) {
    const RequestSums &a = load.prefill, &b = load.decode;
    return {a.queries + b.queries, a.keys + b.keys, a.querySquares + b.querySquares,
            a.products + b.products};
}

struct AttendedKeys {
    double keys = 0;   // that are read
    double pairs = 0;  // of a query and a key
};

// The least and the most. Sums do not say how the keys are shared out, so under a window one long
// request may have nearly all of them.
std::pair<AttendedKeys, AttendedKeys> attendedKeys(const PagedAttention& attention,
                                                   const RequestSums& requests,
                                                   bool seemsWindowed) {
    const AttendedKeys all{requests.keys,
                           requests.products - (requests.querySquares - requests.queries) / 2};
    if (!seemsWindowed && attention.window.value_or(all.keys) >= all.keys) return {all, all};
    const double least =
        std::max(requests.queries, std::min(attention.window.value_or(1), all.keys));
    if (!attention.window) return {{least, least}, all};
    const double most = requests.queries * *attention.window;
    return {{least, least}, {std::min(all.keys, most), std::min(all.pairs, most)}};
}

}  // namespace

std::optional<CacheRow> cacheRowWrittenBy(std::string_view op, const OpArgs& args) {
    const NamedModel* model = modelOf(op);
    if (!model) return std::nullopt;
    const OpCall call{.name = op, .args = args};
    const Inputs in(call, model->slots);
    std::optional<CacheRow> row = rowOfNewKeys(in.tensor("key"), in.tensor("value"));
    const Tensor* cache = in.tensor("key_cache");
    if (!row || !cache) return std::nullopt;
    row->dtype = cache->dtype;
    return row;
}

std::optional<PagedAttention> pagedAttentionOf(std::string_view op, const OpArgs& args) {
    const NamedModel* model = modelOf(op);
    if (!model || unusableShapes(args)) return std::nullopt;
    const OpCall call{.name = op, .args = args};
    const Inputs in(call, model->slots);
    const Tensor* query = in.tensor("query");
    const bool isLayer = in.tensor("new_key") != nullptr;
    if (!query || query->dims.size() < (isLayer ? 2U : 3U) || query->elements() == 0)
        return std::nullopt;
    const auto cache = cacheRowReadBy(in, extent(*query, -1));
    const double width = extentFrom(*query, isLayer ? 1 : query->dims.size() - 2);
    if (!cache || cache->width == 0 || std::fmod(width, cache->width) != 0) return std::nullopt;

    // Schemas move between releases. Where the flag is not in its place, neither is the window.
    const std::optional<bool> isCausal = in.flag("is_causal");
    const std::optional<double> left = isCausal ? in.real("window_left") : std::nullopt;
    return PagedAttention{.cache = *cache,
                          .queryRows = query->elements() / width,
                          .queryWidth = width,
                          .queryType = query->dtype,
                          .isLayer = isLayer,
                          .onlyDecodes = containsAny(op, {"::paged_attention", "::pa_"}),
                          .isCausal = isCausal.value_or(true),
                          .statesWindow = left.has_value(),
                          .window = left >= 0.0 ? std::optional(*left + 1) : std::nullopt};
}

bool readsPagedCache(std::string_view kernel) {
    return containsAny(
        kernel, {"WithPagedKVCacheKernel", "PagedKv", "kernel_unified_attention",
                 "paged_attention_ll4mi_QKV", "_fwd_grouped_kernel_stage1", "_fwd_kernel_stage1"});
}

std::optional<RequestSums> requestsServed(const PagedAttention& attention, const StepLoad& load) {
    const RequestSums both = bothKinds(load);
    RequestSums served;
    if (!attention.queryRows) {
        if (load.prefill.queries == 0) served = load.decode;
    } else if (const double rows = *attention.queryRows; attention.onlyDecodes) {
        if (rows >= load.decode.queries) served = load.decode;
    } else if (rows >= both.queries) {
        // A graph pads its batch, but far more rows are other work, such as an image encoder's.
        constexpr double kCommonestPadding = 8;
        if (rows <= 2 * both.queries + kCommonestPadding) served = both;
    } else if (load.prefill.queries != load.decode.queries) {
        if (rows == load.prefill.queries) served = load.prefill;
        if (rows == load.decode.queries) served = load.decode;
    }
    // With several queries to a request and no mask, it covers only a prefix or another sequence.
    const bool isWhole = attention.isCausal || served.querySquares == served.queries;
    return served.queries > 0 && isWhole ? std::optional(served) : std::nullopt;
}

CostResult pagedAttentionCost(const PagedAttention& attention, const RequestSums& requests,
                              bool seemsWindowed, const OpCall& call) {
    const auto [least, most] = attendedKeys(attention, requests, seemsWindowed);
    const CacheRow& cache = attention.cache;
    Working work;
    work.read("cached keys and values", 2 * least.keys * cache.width, cache.dtype);
    if (attention.queryRows) {
        const double elements = requests.queries * attention.queryWidth;
        work.flops("4 × query-key pairs × heads × head size",
                   {4, least.pairs, attention.queryWidth});
        work.read("query", elements, attention.queryType);
        work.write("output", elements,
                   attention.queryType == DType::Fp8 ? DType::Bf16 : attention.queryType);
    } else {
        work.note("No op was recorded, so the cache's width is that of the run's writes to it.");
    }
    work.assume("The lengths are from the step's mark.");
    if (most.pairs > least.pairs) {
        work.note(attention.window
                      ? "A sliding window limits the keys, and the mark has only sums of lengths."
                      : "Its name or its time shows that it reads less than the mark says, as "
                        "under a sliding window.");
        work.mayAlsoMove(2 * (most.keys - least.keys) * cache.width * byteSize(cache.dtype),
                         "for keys that it may read");
        work.mayAlsoCompute(4 * (most.pairs - least.pairs) * attention.queryWidth, "on those");
    } else if (!attention.statesWindow) {
        work.note(
            "A sliding window or a shared prefix, which the trace would not show, makes it less.");
    }
    return work.finish(attention.queryRows ? matrixMath(attention.queryType, call)
                                           : Math::VectorFp32);
}

std::vector<OpModel> pagedAttentionModels() {
    return {
        {"vllm::unified_attention vllm::unified_attention_with_output "
         "sglang::unified_attention_with_output",
         "query new_key new_value", lengthsAreHidden},
        {"_vllm_fa2_C::varlen_fwd",
         "query key value out offsets_q offsets_k used_k leftpad_k block_table alibi_slopes max_q "
         "max_k dropout scale zero_tensors is_causal window_left window_right",
         lengthsAreHidden},
        {"_vllm_fa3_C::fwd sgl_kernel::fwd",
         "query key value k_new v_new qv out offsets_q offsets_k offsets_k_new used_q used_k max_q "
         "max_k block_table kv_batch_index leftpad_k rotary_cos rotary_sin rotary_lengths "
         "q_descale k_descale v_descale scale is_causal window_left window_right",
         lengthsAreHidden},
        {"aiter::mha_batch_prefill",
         "query key_cache value_cache offsets_q page_offsets pages max_q max_k dropout scale "
         "softcap zero_tensors is_causal window_left window_right",
         lengthsAreHidden},
        {"aiter::pa_fwd_asm", "query key_cache value_cache", lengthsAreHidden},
        {"aiter::paged_attention_ragged aiter::paged_attention_v1",
         "out workspace query key_cache value_cache", lengthsAreHidden},
        {"_C::paged_attention_v1", "out query key_cache value_cache", lengthsAreHidden},
        {"_C::paged_attention_v2 _rocm_C::paged_attention aiter::paged_attention_rocm",
         "out exp_sums max_logits partial_out query key_cache value_cache", lengthsAreHidden},
    };
}

}  // namespace roofwalk
