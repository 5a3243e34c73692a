// Embedding, gather and scatter. They touch only the rows that their indices name.
#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

CostResult gatherElements(const Inputs& in, double elements, std::string_view note = {}) {
    const Tensor* x = in.tensor("input");
    Working work;
    work.movesDataOnly();
    work.read("index", in.tensor("index"));
    work.read("input at the indices", std::min(elements, x->distinctElements()), x->dtype);
    work.write("output", elements, x->dtype);
    if (!note.empty()) work.note(note);
    return work.finish(Math::VectorFp32);
}

CostResult indexSelectCost(const Inputs& in) {
    const Tensor *x = in.tensor("input"), *index = in.tensor("index");
    if (!x || !index) return NoCost::ShapesDisagree;
    if (in.isHidden("dim")) return NoCost::HiddenArgument;
    const auto axis = axisOf(*x, in.integer("dim").value_or(0));
    if (!axis) return NoCost::ShapesDisagree;
    Tensor slice{.dims = x->dims};
    slice.dims[*axis] = 1;
    return gatherElements(in, index->elements() * slice.elements());
}

CostResult gatherCost(const Inputs& in) {
    if (!in.tensor("input") || !in.tensor("index")) return NoCost::ShapesDisagree;
    return gatherElements(in, in.tensor("index")->elements());
}

// The elements that PyTorch's indexing kernels write, going by how many blocks they launched.
std::optional<double> elementsLaunched(const OpCall& call, const Tensor& x) {
    if (call.kernels.size() != 1 || call.gridsX.empty() || call.gridsX[0] <= 0) return std::nullopt;
    const auto blocks = static_cast<double>(call.gridsX[0]);
    // One block along x for each row taken.
    if (contains(call.kernels[0], "vectorized_gather_kernel<")) return blocks * extentFrom(x, 1);
    // 128 threads of 4 elements each. The last block may be nearly empty.
    if (contains(call.kernels[0], "index_elementwise_kernel<128, 4,")) return blocks * 512;
    return std::nullopt;
}

CostResult advancedIndexCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    const auto elements = elementsLaunched(in.call(), *x);
    if (!elements) return NoCost::HiddenArgument;
    return gatherElements(in, *elements,
                          "The indices are hidden; the output's size is from the kernel's grid.");
}

CostResult embeddingBagCost(const Inputs& in) {
    const Tensor *table = in.tensor("weight"), *index = in.tensor("index");
    const Tensor* offsets = in.tensor("offsets");
    if (!table || !index || !offsets) return NoCost::ShapesDisagree;
    const double width = extentFrom(*table, 1);
    Working work;
    work.flopsPerElement(1, index->elements() * width);
    work.read("index", index);
    work.read("rows", std::min(index->elements() * width, table->elements()), table->dtype);
    work.write("output", offsets->elements() * width, table->dtype);
    return work.finish(vectorMath(table->dtype));
}

CostResult embeddingBackwardCost(const Inputs& in) {
    const Tensor *grad = in.tensor("grad"), *index = in.tensor("index");
    if (!grad || !index || grad->dims.empty()) return NoCost::ShapesDisagree;
    const auto rows = in.real("num_weights");
    if (!rows) return NoCost::HiddenArgument;
    Working work;
    work.flopsPerElement(1, grad->elements());
    work.read("grad", grad);
    work.read("index", index);
    // The op that zeroes the whole gradient is a separate one, with its own cost.
    work.write("rows at the indices", std::min(*rows, index->elements()) * extent(*grad, -1),
               grad->dtype);
    return work.finish(vectorMath(grad->dtype));
}

// The form that is not in place first copies its input, but that is a separate op.
CostResult scatterCost(const Inputs& in) {
    const std::string_view op = in.call().name;
    const Tensor *x = in.tensor("input"), *index = in.tensor("index"),
                 *source = in.tensor("source");
    const bool onePerIndex = contains(op, "scatter");
    if (!x || (onePerIndex ? !index : !source)) return NoCost::ShapesDisagree;
    // One value may be put in any number of places, and index_put does not record its indices.
    if (!index && source->elements() <= 1) return NoCost::HiddenArgument;
    const double elements = onePerIndex ? index->elements() : source->elements();
    const double places = std::min(elements, x->elements());
    Working work;
    work.movesDataOnly();
    work.read("index", index);
    if (source) work.read("source", std::min(elements, source->distinctElements()), source->dtype);
    if (containsAny(op, {"add", "reduce"}) || in.flag("accumulate") == true) {
        work.flopsPerElement(1, elements);
        work.read("input at the indices", places, x->dtype);
    }
    work.write("input at the indices", places, x->dtype);
    return work.finish(vectorMath(x->dtype));
}

// The output's size depends on values, which the profiler leaves out.
CostResult dataDependentCost(const Inputs&) {
    return NoCost::HiddenArgument;
}

}  // namespace

std::vector<OpModel> indexingModels() {
    return {
        {"embedding", "input index", indexSelectCost},
        {"index_select", "input dim index", indexSelectCost},
        {"gather", "input dim index sparse_grad", gatherCost},
        {"take", "input index", gatherCost},
        {"_embedding_bag _embedding_bag_forward_only", "weight index offsets", embeddingBagCost},
        {"embedding_dense_backward", "grad index num_weights padding_idx scale_grad_by_freq",
         embeddingBackwardCost},
        {"scatter scatter_add scatter_reduce index_add index_copy index_reduce",
         "input dim index source", scatterCost},
        {"_index_put_impl_", "input indices source accumulate unsafe", scatterCost},
        {"index _unsafe_index", "input indices", advancedIndexCost},
        {"nonzero masked_select masked_scatter", "input", dataDependentCost},
    };
}

}  // namespace roofwalk
