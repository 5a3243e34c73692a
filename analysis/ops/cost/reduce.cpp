// Softmax, reductions, scans, sorting and losses.
#include <algorithm>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

CostResult softmaxCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(3, x->elements());
    work.read("input", x);
    work.read("mask", in.tensor("mask"));
    work.write("output", x->elements(), in.flag("half_to_float") == true ? DType::Fp32 : x->dtype);
    return work.finish(vectorMath(x->dtype));
}

CostResult softmaxBackwardCost(const Inputs& in) {
    const Tensor *grad = in.tensor("grad"), *y = in.tensor("output");
    if (!grad || !y || grad->dims != y->dims) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(3, y->elements());
    work.read("grad", grad);
    work.read("output", y);
    work.write("input gradient", y->elements(), in.outputType("input_dtype", y->dtype));
    return work.finish(vectorMath(y->dtype));
}

// Overloads share a name. One that reduces everything has no `keepdim`, and its second argument,
// if any, is not an axis.
std::optional<Dims> reducedAxes(const Inputs& in) {
    if (!in.argument("keepdim") || in.tensor("keepdim")) return Dims{};
    if (in.isHidden("dim")) return std::nullopt;
    if (const auto axis = in.integer("dim")) return Dims{*axis};
    return in.integers("dim").value_or(Dims{});
}

std::optional<Dims> onlyAxis(const Inputs& in) {
    const auto axis = in.integer("dim");
    return axis ? std::optional(Dims{*axis}) : std::nullopt;
}

// No axes means all of them.
std::optional<double> elementsAfterReducing(const Tensor& x, const Dims& axes) {
    if (axes.empty() || x.dims.empty()) return 1;
    Tensor result{.dims = x.dims};
    for (const std::int64_t given : axes) {
        const auto axis = axisOf(x, given);
        if (!axis) return std::nullopt;
        result.dims[*axis] = 1;
    }
    return result.elements();
}

void writeReduced(Working& work, const Inputs& in, double elements, bool alongAxis) {
    const std::string_view op = withoutAten(in.call().name);
    DType dtype = in.tensor("input")->dtype;
    if (isOneOf(op, {"all", "any"})) dtype = DType::Bool;
    if (op.starts_with("arg") || (isOneOf(op, {"sum", "prod"}) && !isFloating(dtype))) {
        dtype = DType::Int64;
    }
    const bool withIndices = alongAxis && isOneOf(op, {"max", "min", "median", "mode"});
    const double results = op.ends_with("_mean") || op == "aminmax" ? 2 : 1;
    work.write("output", results * elements, withIndices ? dtype : in.outputType("dtype", dtype));
    if (withIndices) work.write("indices", elements, DType::Int64);
}

CostResult reductionCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    if (const auto axes = reducedAxes(in)) {
        const auto elements = elementsAfterReducing(*x, *axes);
        if (!elements) return NoCost::ShapesDisagree;
        writeReduced(work, in, *elements, !axes->empty());
    } else {
        work.note("The reduced axes were not recorded, so the output is left out.");
    }
    return work.finish(vectorMath(x->dtype));
}

CostResult scanCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    work.write("output", x->elements(),
               in.outputType("dtype", isFloating(x->dtype) ? x->dtype : DType::Int64));
    return work.finish(vectorMath(x->dtype));
}

// Sort and top-k.
CostResult selectionCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    double kept = x->elements();
    if (in.argument("k")) {
        const auto rows = elementsAfterReducing(*x, {in.integer("dim").value_or(-1)});
        if (!rows) return NoCost::ShapesDisagree;
        kept = std::min(kept, *rows * in.real("k").value_or(1));
    }
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    work.write("values", kept, x->dtype);
    work.write("indices", kept, DType::Int64);
    work.note("A lower bound: sorting and selecting take several passes.");
    return work.finish(vectorMath(x->dtype));
}

// Only the entry at each target is read, but the whole gradient is written.
CostResult nllLossCost(const Inputs& in) {
    const Tensor *x = in.tensor("input"), *target = in.tensor("target");
    if (!x || !target) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, target->elements());
    work.read("target", target);
    if (in.argument("grad")) {
        // The op that zeroes the whole gradient is a separate one, with its own cost.
        work.write("input gradient at the targets", target->elements(), x->dtype);
    } else {
        work.read("input at the targets", target->elements(), x->dtype);
    }
    return work.finish(vectorMath(x->dtype));
}

CostResult pointwiseLossCost(const Inputs& in) {
    const Tensor *x = in.tensor("input"), *target = in.tensor("target");
    if (!x || !target) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(3, x->elements());
    for (const std::string_view name : {"grad", "input", "target", "weight"}) {
        work.read(name, in.tensor(name));
    }
    // The mean or sum is a separate op, so the unreduced losses are written.
    work.write(in.argument("grad") ? "input gradient" : "losses", x);
    return work.finish(vectorMath(x->dtype));
}

}  // namespace

std::vector<OpModel> reduceModels() {
    return {
        {"_softmax _log_softmax", "input dim half_to_float", softmaxCost, onlyAxis},
        {"_masked_softmax", "input mask dim mask_type", softmaxCost, onlyAxis},
        {"_softmax_backward_data _log_softmax_backward_data", "grad output dim input_dtype",
         softmaxBackwardCost, onlyAxis},
        {"sum nansum mean prod", "input dim keepdim dtype", reductionCost, reducedAxes},
        {"amax amin aminmax max min argmax argmin all any median mode", "input dim keepdim",
         reductionCost, reducedAxes},
        {"var std var_mean std_mean", "input dim correction keepdim", reductionCost, reducedAxes},
        {"linalg_vector_norm norm", "input order dim keepdim dtype", reductionCost, reducedAxes},
        {"cumsum cumprod", "input dim dtype", scanCost, onlyAxis},
        {"sort", "input", selectionCost},
        {"topk", "input k dim largest sorted", selectionCost, onlyAxis},
        {"nll_loss_forward nll_loss2d_forward", "input target weight reduction ignore_index",
         nllLossCost},
        {"nll_loss_backward nll_loss2d_backward",
         "grad input target weight reduction ignore_index total_weight", nllLossCost},
        {"mse_loss smooth_l1_loss huber_loss", "input target reduction", pointwiseLossCost},
        {"mse_loss_backward smooth_l1_loss_backward huber_loss_backward",
         "grad input target reduction", pointwiseLossCost},
        {"binary_cross_entropy", "input target weight reduction", pointwiseLossCost},
        {"binary_cross_entropy_backward", "grad input target weight reduction", pointwiseLossCost},
    };
}

}  // namespace roofwalk
