#include "analysis/ops/inductor_name.h"

#include <algorithm>
#include <array>

#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"
#include "analysis/ops/traits.h"

namespace roofwalk {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kInductorKinds{{
    {"poi", "pointwise"},
    {"red", "looped reduction"},
    {"per", "persistent reduction"},
    {"tem", "template"},
    {"for", "foreach"},
    {"spl", "split scan"},
}};

// Ops are joined by underscores, so those that contain one must be known to be told apart.
constexpr std::string_view kCompoundOps =
    "_to_copy _unsafe_view _unsafe_index _unsafe_index_put _softmax_backward_data _log_softmax "
    "_log_softmax_backward_data _safe_softmax _fused_rms_norm _native_batch_norm_legit "
    "_native_batch_norm_legit_functional _native_batch_norm_legit_no_training _adaptive_avg_pool2d "
    "_scaled_mm _int_mm _grouped_mm _scaled_dot_product_flash_attention _flash_attention "
    "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention _flash_attn "
    "_low_memory_max_pool_with_offsets native_layer_norm native_group_norm native_batch_norm "
    "native_dropout layer_norm group_norm batch_norm rms_norm fused_add_rms_norm var_mean "
    "max_pool2d_with_indices max_pool2d avg_pool2d constant_pad_nd reflection_pad2d index_put "
    "index_select index_add index_copy masked_fill masked_scatter scalar_tensor slice_scatter "
    "select_scatter scatter_add split_with_sizes as_strided as_strided_scatter bitwise_and "
    "bitwise_or bitwise_not bitwise_xor logical_and logical_or logical_not clamp_min clamp_max "
    "leaky_relu floor_divide nll_loss nll_loss_forward mse_loss embedding_dense_backward "
    "linalg_vector_norm lift_fresh new_zeros new_ones new_full new_empty ones_like zeros_like "
    "full_like empty_like rand_like randn_like convert_element_type flex_attention view_as_real "
    "view_as_complex repeat_interleave all_reduce all_gather_into_tensor reduce_scatter_tensor "
    "wait_tensor prepare_softmax_online nan_to_num";

bool startsWithWord(std::string_view text, std::string_view word) {
    return text.starts_with(word) && (text.size() == word.size() || text[word.size()] == '_');
}

std::size_t leadingOpLength(std::string_view text) {
    static const std::vector<std::string_view> kKnown = split(kCompoundOps, ' ');
    std::size_t length = std::min(text.find('_', text.find_first_not_of('_')), text.size());
    for (const std::string_view op : kKnown) {
        if (op.size() > length && startsWithWord(text, op)) length = op.size();
    }
    for (const std::string_view suffix : {"_forward", "_backward"}) {
        if (startsWithWord(text.substr(length), suffix)) length += suffix.size();
    }
    return length;
}

std::vector<std::string> splitFusedOps(std::string_view text) {
    std::vector<std::string> ops;
    while (!text.empty()) {
        const std::string_view op = text.substr(0, leadingOpLength(text));
        if (!isDigit(op.front())) ops.emplace_back(op);
        text.remove_prefix(std::min(op.size() + 1, text.size()));
    }
    return ops;
}

}  // namespace

std::vector<std::string> InductorName::opsWithoutViews() const {
    std::vector<std::string> working = ops;
    std::erase_if(working, [](const std::string& op) {
        return traitsOf(std::string(kAtenPrefix) + op).has(Trait::View);
    });
    return working;
}

std::optional<InductorName> parseInductorName(std::string_view name) {
    constexpr std::string_view kPrefix = "triton_", kFused = "_fused_";
    if (!name.starts_with(kPrefix)) return std::nullopt;
    name.remove_prefix(kPrefix.size());
    for (const auto& [code, kind] : kInductorKinds) {
        if (!startsWithWord(name, code)) continue;
        name.remove_prefix(code.size());
        if (!name.starts_with(kFused)) return InductorName{code, kind};
        return InductorName{code, kind, splitFusedOps(name.substr(kFused.size()))};
    }
    if (isOneOf(name, {"mm", "bmm"})) return InductorName{"tem", "template", {std::string(name)}};
    if (name.empty() || name.front() == '_' || contains(name, kFused)) {
        return InductorName{.kind = "unspecified"};
    }
    return std::nullopt;
}

}  // namespace roofwalk
