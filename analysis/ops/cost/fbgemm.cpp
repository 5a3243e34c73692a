// The forward pass of FBGEMM's batched embedding tables, which lie end to end in one flat tensor.
#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

constexpr std::int64_t kNoPooling = 2;  // FBGEMM's PoolingMode::NONE

// The argument that asks for it moves between releases. The kernel is a template over the types of
// the table, the cache and the output.
DType lookupOutputType(const OpCall& call) {
    for (const std::string_view kernel : call.kernels) {
        if (!contains(kernel, "codegen_forward")) continue;
        const auto types = split(kernel.substr(kernel.find('<') + 1), ',');
        if (types.size() > 3) return parseDType(trim(types[2]));
    }
    return DType::Unknown;
}

std::optional<double> meanTableWidth(const Inputs& in) {
    const Tensor* starts = in.tensor("D_offsets");
    if (!starts) return in.real("max_D");
    const auto total = in.real("total_D");
    if (!total || starts->elements() < 2) return std::nullopt;
    return *total / (starts->elements() - 1);
}

CostResult tableLookupCost(const Inputs& in) {
    const Tensor *tables = in.tensor("weights"), *index = in.tensor("index");
    const Tensor *offsets = in.tensor("offsets"), *onHost = in.tensor("uvm_weights");
    if (!tables || !index || !offsets) return NoCost::ShapesDisagree;
    const auto width = meanTableWidth(in), widest = in.real("max_D");
    // Which rows cross the link from the host's memory depends on the indices.
    if (!width || !widest || (onHost && onHost->elements() > 0)) return NoCost::HiddenArgument;

    const bool pools = in.integer("pooling_mode").value_or(kNoPooling) != kNoPooling;
    const auto rowsAt = [&](double each) {
        return std::min(index->elements() * each, tables->elements());
    };
    Working work;
    work.flopsPerElement(pools ? 1 : 0, index->elements() * *width);
    work.read("index", index);
    work.read("offsets", offsets);
    work.read("rows", rowsAt(*width), tables->dtype);
    work.write("output", (pools ? offsets->elements() - 1 : index->elements()) * *width,
               lookupOutputType(in.call()));
    if (*widest > *width) {
        work.note("An estimate: the tables' widths differ, and each row is taken at their mean.");
        work.mayAlsoMove((rowsAt(*widest) - rowsAt(*width)) * byteSize(tables->dtype),
                         "if all are from the widest table");
    }
    return work.finish(Math::VectorFp32);
}

}  // namespace

// In older releases the lookup function launches the kernel itself.
std::vector<OpModel> fbgemmModels() {
    return {
        {"fbgemm::split_embedding_codegen_forward_unweighted_cuda "
         "fbgemm::split_embedding_codegen_forward_weighted_cuda "
         "fbgemm::split_embedding_codegen_forward_unweighted_vbe_cuda "
         "fbgemm::split_embedding_codegen_forward_weighted_vbe_cuda",
         "weights uvm_weights cache placements starts D_offsets total_D max_D index offsets "
         "pooling_mode",
         tableLookupCost},
        {"fbgemm::split_embedding_nobag_codegen_forward_unweighted_cuda",
         "weights uvm_weights cache placements starts max_D index offsets", tableLookupCost},
        {"fbgemm::dense_embedding_codegen_forward_unweighted_cuda "
         "fbgemm::dense_embedding_codegen_forward_weighted_cuda",
         "weights starts D_offsets total_D max_D index offsets pooling_mode", tableLookupCost},
        {"fbgemm::dense_embedding_nobag_codegen_forward_unweighted_cuda",
         "weights starts max_D index offsets", tableLookupCost},
        {"fbgemm::split_embedding_codegen_lookup_sgd_function "
         "fbgemm::split_embedding_codegen_lookup_adagrad_function "
         "fbgemm::split_embedding_codegen_lookup_rowwise_adagrad_function "
         "fbgemm::split_embedding_codegen_lookup_adam_function "
         "fbgemm::split_embedding_codegen_lookup_partial_rowwise_adam_function "
         "fbgemm::split_embedding_codegen_lookup_lamb_function "
         "fbgemm::split_embedding_codegen_lookup_partial_rowwise_lamb_function "
         "fbgemm::split_embedding_codegen_lookup_lars_sgd_function",
         "placeholder weights uvm_weights cache placements starts D_offsets total_D max_D "
         "hash_sizes hash_bits index offsets pooling_mode",
         tableLookupCost},
        {"fbgemm::dense_embedding_codegen_lookup_function",
         "weights starts D_offsets total_D max_D hash_sizes hash_bits index offsets pooling_mode",
         tableLookupCost},
    };
}

}  // namespace roofwalk
