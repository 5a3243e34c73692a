// The matmuls of Transformer Engine's linear layers. Their norms, casts and activations fall in
// other categories, and are no part of this cost. Each release orders the arguments anew, so
// operands are found by their shapes.
#include <algorithm>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

struct LinearLayers {
    const Tensor* input = nullptr;       // [..., K]
    std::vector<const Tensor*> weights;  // each [N, K], in the order that they apply
};

bool isMatrixOfWidth(const Tensor* tensor, double width) {
    return tensor && tensor->dims.size() >= 2 && extent(*tensor, -1) == width && width > 0;
}

// The weight, up to two fp8 copies of it, then the input.
std::optional<LinearLayers> plainLinear(const OpArgs& args) {
    const Tensor* weight = args.tensor(0);
    if (!weight || weight->dims.size() != 2) return std::nullopt;
    for (std::size_t slot = 3; slot > 0; --slot) {
        if (isMatrixOfWidth(args.tensor(slot), extent(*weight, 1)))
            return LinearLayers{args.tensor(slot), {weight}};
    }
    return std::nullopt;
}

// The input, the norm's two parameters, then the weights among their biases and fp8 copies.
std::optional<LinearLayers> linearsAfterNorm(const OpArgs& args, bool isMlp) {
    const Tensor *input = args.tensor(0), *first = args.tensor(3);
    if (!input || input->dims.empty() || !isMatrixOfWidth(first, extent(*input, -1)))
        return std::nullopt;
    if (!isMlp) return LinearLayers{input, {first}};
    // A gated activation halves the width.
    for (const double width : {extent(*first, 0) / 2, extent(*first, 0)}) {
        for (std::size_t slot = 4; slot < args.slots.size(); ++slot) {
            const Tensor* second = args.tensor(slot);
            if (isMatrixOfWidth(second, width) && second->dims[0] == input->dims.back())
                return LinearLayers{input, {first, second}};
        }
    }
    return std::nullopt;
}

std::optional<LinearLayers> linearLayers(std::string_view op, const OpArgs& forward) {
    return op.starts_with("_Linear") ? plainLinear(forward)
                                     : linearsAfterNorm(forward, contains(op, "MLP"));
}

// The layer casts its operands itself, so only a kernel's name tells what it multiplied.
DType multipliedType(std::string_view kernel, DType recorded) {
    if (containsAny(kernel, {"_oo", "e2m1", "xf4_"})) return DType::Fp4Pair;
    if (containsAny(kernel, {"_qq", "_qr", "_rq", "e4m3", "e5m2", "_F8", "_B8"})) return DType::Fp8;
    const bool is16Bit = containsAny(
        kernel, {"_tst", "_tss", "_hsh", "_hss", "f16", "fp16", "_BBS", "_BSS", "_HHS", "_HSS"});
    return is16Bit ? DType::Bf16 : recorded;
}

// Of each kernel that multiplies, as against those that clear or sum a split product.
std::vector<DType> multipliedTypes(const OpCall& call, DType recorded) {
    std::vector<DType> types;
    for (const std::string_view kernel : call.kernels) {
        if (containsAny(kernel, {"nvjet", "gemm", "gemv", "Cijk_A"}))
            types.push_back(multipliedType(kernel, recorded));
    }
    return types;
}

double rowCountOf(const Tensor* tensor) {
    const bool hasRows = tensor && tensor->dims.size() >= 2 && tensor->dims.back() > 0;
    return hasRows ? tensor->elements() / extent(*tensor, -1) : 0;
}

// `products` is how many each layer does: forward 1, and backward 2 unless one gradient is skipped.
CostResult linearLayersCost(const OpCall& call, const LinearLayers& layers, double rows,
                            std::size_t products, DType operand) {
    const DType result = byteSize(operand) > 2 ? operand : DType::Bf16;
    const double packing = operand == DType::Fp4Pair ? 2 : 1;
    Working work;
    double weights = 0;
    for (const Tensor* weight : layers.weights) {
        const double inputs = rows * extent(*weight, -1), outputs = rows * extent(*weight, 0);
        weights += weight->elements();
        work.read("weight", weight->elements() / packing, operand);
        if (!call.forward || products == 2) work.read("input", inputs / packing, operand);
        if (call.forward) {
            work.read("output gradient", outputs / packing, operand);
            work.write("input gradient", inputs, result);
        } else {
            work.write("output", outputs, result);
        }
        if (products == 2) work.write("weight gradient", weight->elements(), result);
    }
    work.flops("2 × products × rows × weights", {2, static_cast<double>(products), rows, weights});
    return work.finish(matrixMath(operand, call));
}

CostResult engineLinearCost(const Inputs& in) {
    const OpCall& call = in.call();
    const bool isBackward = call.name.ends_with("Backward");
    if (isBackward && !call.forward) return NoCost::HiddenArgument;
    const auto layers = linearLayers(call.name, isBackward ? *call.forward : call.args);
    if (!layers) return NoCost::ShapesDisagree;

    // Under sequence parallelism a rank holds only its share of the rows, and gathers the rest. One
    // layer's input or its output's gradient has them all.
    if (call.gathersFromRanks && (!isBackward || layers->weights.size() > 1))
        return NoCost::HiddenArgument;
    const double rows =
        std::max(rowCountOf(layers->input), isBackward ? rowCountOf(in.tensor("grad")) : 0);

    // More products than these are pieces that overlap with communication.
    const std::vector<DType> types = multipliedTypes(call, layers->input->dtype);
    const std::size_t products = types.size() / layers->weights.size();
    if (products == 0 || products > (isBackward ? 2U : 1U) ||
        types.size() % layers->weights.size() != 0 ||
        std::ranges::count(types, types.front()) != std::ssize(types)) {
        return NoCost::HiddenArgument;
    }
    return linearLayersCost(call, *layers, rows, products, types.front());
}

}  // namespace

std::vector<OpModel> transformerEngineModels() {
    return {
        {"_Linear", "weight", engineLinearCost},
        {"_LayerNormLinear _LayerNormMLP", "input norm_weight norm_bias weight", engineLinearCost},
        {"_LinearBackward _LayerNormLinearBackward _LayerNormMLPBackward", "grad",
         engineLinearCost},
    };
}

}  // namespace roofwalk
