// Fused attention, forward and backward, in every layout.
#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

enum class AttentionLayout : std::uint8_t { HeadsFirst, SequenceFirst };  // BHSD, BSHD

struct AttentionShape {
    double batch = 1;
    double heads = 1;  // of the queries
    double queries = 1;
    double keys = 1;
    bool packed = false;  // sequences of several lengths, end to end
};

// How far a query may look on each side of its own position.
struct AttentionWindow {
    std::optional<double> left;
    std::optional<double> right;
    bool alignedToLastKey = true;
};

std::optional<AttentionShape> attentionShape(const Inputs& in, AttentionLayout layout) {
    const Tensor *q = in.tensor("query"), *k = in.tensor("key"), *v = in.tensor("value");
    if (!q || !k || !v) return std::nullopt;
    const std::size_t rank = q->dims.size();
    if (rank < 3 || rank > 4 || k->dims.size() != rank || v->dims.size() != rank ||
        q->dims.back() != k->dims.back()) {
        return std::nullopt;
    }
    const Tensor* offsets = in.tensor("offsets_q");
    const bool packed = offsets && offsets->elements() > 1;
    const bool headsFirst = layout == AttentionLayout::HeadsFirst && !(packed && rank == 3);
    const int sequence = headsFirst ? -2 : -3, head = headsFirst ? -3 : -2;
    if (extent(*k, sequence) != extent(*v, sequence)) return std::nullopt;
    AttentionShape shape{rank == 4 ? extent(*q, 0) : 1, extent(*q, head), extent(*q, sequence),
                         extent(*k, sequence), packed};
    if (packed) {
        const double sequences = offsets->elements() - 1;
        shape.batch *= sequences;
        shape.queries /= sequences;
        shape.keys /= sequences;
    }
    return shape;
}

AttentionWindow attentionWindow(const Inputs& in) {
    const auto side = [&](std::string_view name) -> std::optional<double> {
        const auto size = in.real(name);
        return size >= 0.0 ? size : std::nullopt;
    };
    AttentionWindow window{side("window_left"), side("window_right")};
    if (const auto both = in.integers("window"); both && both->size() == 2) {
        window = {perAxis(*both, 0), perAxis(*both, 1)};
    }
    const std::int64_t maskType = in.integer("mask_type").value_or(0);
    if (in.flag("is_causal") == true || maskType != 0) window.right = 0;
    // PyTorch's own ops put the diagonal top left, but those that wrap FlashAttention do not.
    const std::string_view op = in.call().name;
    const bool wrapsFlash = contains(op, "flash") && !contains(op, "for_cpu");
    window.alignedToLastKey = maskType == 2 || wrapsFlash || !isAtenOp(op);
    return window;
}

// The pairs (i, j) with j <= i + diagonal, for i below `queries` and j below `keys`.
double pairsUpToDiagonal(double queries, double keys, double diagonal) {
    const auto triangle = [](double side) { return side > 0 ? side * (side + 1) / 2 : 0; };
    diagonal = std::clamp(diagonal, -queries, keys);
    return triangle(queries + diagonal) - triangle(diagonal) - triangle(queries + diagonal - keys);
}

double attendedPairs(const AttentionShape& shape, const AttentionWindow& window) {
    const double offset = window.alignedToLastKey ? shape.keys - shape.queries : 0;
    const auto upTo = [&](double side) {
        return pairsUpToDiagonal(shape.queries, shape.keys, offset + side);
    };
    return (window.right ? upTo(*window.right) : shape.queries * shape.keys) -
           (window.left ? upTo(-*window.left - 1) : 0);
}

void noteAttentionAssumptions(Working& work, const Inputs& in, const AttentionShape& shape,
                              double pairs) {
    if (pairs < shape.queries * shape.keys) {
        work.note(fmt::format("The causal mask or window keeps {:.0f} of {:.0f} × {:.0f} pairs.",
                              pairs, shape.queries, shape.keys));
    }
    if (shape.packed) {
        work.note(
            "A lower bound: the packed sequences' lengths are hidden, so are taken as equal.");
    }
    if (in.isHidden("is_causal") || in.isHidden("mask_type")) {
        work.note("The causal flag was not recorded. If it was set, the FLOPs are about half.");
    }
}

// Against a paged or preallocated cache, the keys' shape is the pool's and not the context's.
bool readsKeyPool(const Inputs& in) {
    const Tensor *q = in.tensor("query"), *k = in.tensor("key");
    const bool hasPages = q && k && in.tensor("offsets_q") && k->dims.size() > q->dims.size();
    return hasPages || in.tensor("block_table") || in.tensor("used_k");
}

CostResult attentionCost(const Inputs& in, AttentionLayout layout) {
    // With sizes alone, neither a causal mask nor a window shows.
    if (readsKeyPool(in) || in.call().args.hasOnlySizes) return NoCost::HiddenArgument;
    const auto shape = attentionShape(in, layout);
    if (!shape) return NoCost::ShapesDisagree;
    const Tensor *q = in.tensor("query"), *k = in.tensor("key"), *v = in.tensor("value");
    const double pairs = attendedPairs(*shape, attentionWindow(in));
    const double dk = extent(*q, -1), dv = extent(*v, -1);
    const double rows = shape->batch * shape->heads * shape->queries;
    const DType output = q->dtype == DType::Fp8 ? DType::Bf16 : q->dtype;

    Working work;
    for (const std::string_view name : {"query", "key", "value", "bias"}) {
        work.read(name, in.tensor(name));
    }
    if (in.argument("grad") || in.call().forward) {
        work.flops("2 × batch × heads × query-key pairs × (3 Dqk + 2 Dv)",
                   {2, shape->batch, shape->heads, pairs, 3 * dk + 2 * dv});
        work.read("output and its gradient", 2 * rows * dv, output);
        work.read("log-sum-exp", rows, DType::Fp32);
        work.write("gradients", q->elements() + k->elements() + v->elements(), output);
    } else {
        work.flops("2 × batch × heads × query-key pairs × (Dqk + Dv)",
                   {2, shape->batch, shape->heads, pairs, dk + dv});
        work.write("output", rows * dv, output);
        if (in.flag("compute_lse") != false) work.write("log-sum-exp", rows, DType::Fp32);
    }
    noteAttentionAssumptions(work, in, *shape, pairs);
    return work.finish(matrixMath(q->dtype, in.call()));
}

CostResult bhsdCost(const Inputs& in) {
    return attentionCost(in, AttentionLayout::HeadsFirst);
}

CostResult bshdCost(const Inputs& in) {
    return attentionCost(in, AttentionLayout::SequenceFirst);
}

// FlashAttention 2, 3 and 4 and aiter give their autograd classes the same names but other
// arguments, and move those between releases. What holds in all is their kinds and their order.
// Nothing if a tensor picks the keys, or is a second query.
std::optional<std::vector<std::string_view>> flashClassSlots(const OpArgs& args) {
    std::vector<std::string_view> names{"query", "key", "value"};
    const Tensor* query = args.tensor(0);
    const auto addOnce = [&](std::string_view name) {
        const bool isNew = std::ranges::count(names, name) == 0;
        if (isNew) names.back() = name;
        return isNew;
    };
    for (std::size_t slot = names.size(); slot < args.slots.size(); ++slot) {
        names.emplace_back();
        const Tensor* tensor = args.tensor(slot);
        const Argument& given = args.slots[slot];
        // In a trace too old to hold values, any scalar stands for the hidden flag.
        if (given.kind == ArgKind::Scalar && (given.value.empty() || args.flag(slot).has_value()))
            addOnce("is_causal");
        if (given.kind == ArgKind::ScalarList) addOnce("window");
        if (!tensor || !query) continue;
        if (tensor->dtype == DType::Int32) {
            if (query->dims.size() != 3 || !(addOnce("offsets_q") || addOnce("offsets_k")))
                return std::nullopt;
        } else if (tensor->dims.size() == query->dims.size()) {
            return std::nullopt;
        }
    }
    return names;
}

CostResult flashClassCost(const Inputs& in) {
    const OpCall& call = in.call();
    if (call.name.ends_with("Backward") && !call.forward) return NoCost::HiddenArgument;
    const OpCall whole{.name = call.name,
                       .args = call.forward ? *call.forward : call.args,
                       .kernels = call.kernels,
                       .vendor = call.vendor,
                       .forward = call.forward};
    const auto names = flashClassSlots(whole.args);
    if (!names) return NoCost::HiddenArgument;
    const Inputs named(whole, *names);
    const Tensor *starts = named.tensor("offsets_q"), *keyStarts = named.tensor("offsets_k");
    // One shorter, the second holds the keys in use of each sequence.
    const bool isWhole = !starts || (keyStarts && keyStarts->dims == starts->dims);
    if (!isWhole || !named.argument("is_causal")) return NoCost::HiddenArgument;
    return bshdCost(named);
}

}  // namespace

// scaled_dot_product_attention and its _math form are not here: the ops inside them do the work.
std::vector<OpModel> attentionModels() {
    return {
        {"_scaled_dot_product_flash_attention",
         "query key value dropout is_causal return_debug_mask scale", bhsdCost},
        {"_scaled_dot_product_flash_attention_backward",
         "grad query key value output lse cum_seq_q cum_seq_k max_q max_k dropout is_causal",
         bhsdCost},
        {"_scaled_dot_product_flash_attention_for_cpu",
         "query key value dropout is_causal bias scale", bhsdCost},
        {"_scaled_dot_product_flash_attention_for_cpu_backward",
         "grad query key value output lse dropout is_causal bias scale", bhsdCost},
        {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
         "query key value bias compute_lse dropout is_causal", bhsdCost},
        {"_scaled_dot_product_efficient_attention_backward",
         "grad query key value bias output lse seed offset dropout grad_mask is_causal scale",
         bhsdCost},
        {"_scaled_dot_product_cudnn_attention_backward _cudnn_attention_backward",
         "grad query key value output lse seed offset bias offsets_q offsets_k max_q max_k dropout "
         "is_causal scale",
         bhsdCost},
        {"_scaled_dot_product_fused_attention_overrideable",
         "query key value bias dropout is_causal return_debug_mask scale", bhsdCost},
        {"_scaled_dot_product_fused_attention_overrideable_backward",
         "grad query key value bias grad_mask output lse cum_seq_q cum_seq_k max_q max_k dropout "
         "is_causal",
         bhsdCost},
        {"_cudnn_attention_forward",
         "query key value bias offsets_q offsets_k max_q max_k compute_lse dropout is_causal "
         "return_debug_mask scale",
         bhsdCost},
        {"_flash_attention_forward",
         "query key value offsets_q offsets_k max_q max_k dropout is_causal return_debug_mask "
         "scale window_left window_right used_k alibi_slopes block_table",
         bshdCost},
        {"_flash_attention_backward",
         "grad query key value output lse offsets_q offsets_k max_q max_k dropout is_causal "
         "rng_state unused scale window_left window_right",
         bshdCost},
        {"_efficient_attention_forward",
         "query key value bias offsets_q offsets_k max_q max_k dropout mask_type compute_lse scale",
         bshdCost},
        {"_efficient_attention_backward",
         "grad query key value bias output offsets_q offsets_k max_q max_k lse dropout seed offset "
         "mask_type bias_requires_grad scale",
         bshdCost},
        {"flash_attn::_flash_attn_forward aiter::fmha_v3_fwd aiter::mha_fwd",
         "query key value dropout scale is_causal window_left window_right", bshdCost},
        {"FlashAttnFunc FlashAttnVarlenFunc", "query key value", flashClassCost},
        {"FlashAttnFuncBackward FlashAttnVarlenFuncBackward", "grad", flashClassCost},
        {"flash_attn::_flash_attn_backward",
         "grad query key value output lse dq dk dv dropout scale is_causal window_left "
         "window_right",
         bshdCost},
        {"flash_attn::_flash_attn_varlen_forward",
         "query key value offsets_q offsets_k max_q max_k dropout scale is_causal window_left "
         "window_right softcap alibi_slopes return_softmax block_table leftpad_k used_k",
         bshdCost},
        {"flash_attn::_flash_attn_varlen_backward",
         "grad query key value output lse dq dk dv offsets_q offsets_k max_q max_k dropout scale "
         "is_causal window_left window_right",
         bshdCost},
        {"flash_attn_3::_flash_attn_forward flash_attn_3::fwd",
         "query key value k_new v_new qv out offsets_q offsets_k offsets_k_new used_q used_k max_q "
         "max_k block_table kv_batch_index leftpad_k rotary_cos rotary_sin rotary_lengths "
         "q_descale k_descale v_descale scale is_causal window_left window_right",
         bshdCost},
        {"flash_attn_3::bwd",
         "grad query key value output lse dq dk dv offsets_q offsets_k used_q used_k max_q max_k "
         "scale is_causal window_left window_right",
         bshdCost},
        {"flash_attn_3::_flash_attn_backward",
         "grad query key value output lse offsets_q offsets_k used_q used_k max_q max_k dq dk dv "
         "scale is_causal window_left window_right",
         bshdCost},
        {"aiter::mha_bwd aiter::fmha_v3_bwd",
         "grad query key value output lse dropout scale is_causal window_left window_right",
         bshdCost},
        {"aiter::mha_varlen_fwd aiter::fmha_v3_varlen_fwd",
         "query key value offsets_q offsets_k max_q max_k min_q dropout scale softcap zero_tensors "
         "is_causal window_left window_right",
         bshdCost},
        {"aiter::mha_varlen_bwd aiter::fmha_v3_varlen_bwd",
         "grad query key value output lse offsets_q offsets_k max_q max_k dropout scale "
         "zero_tensors is_causal window_left window_right",
         bshdCost},
    };
}

}  // namespace roofwalk
