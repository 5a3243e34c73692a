// Batch, layer, group and RMS norm. They are bound by memory, so their FLOPs are conventions.
#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

double normFlopsPerElement(const Inputs& in) {
    if (in.flag("training") == false || contains(in.call().name, "no_training")) return 2;
    return contains(in.call().name, "rms") && !in.tensor("residual") ? 4 : 5;
}

CostResult normCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(normFlopsPerElement(in), x->elements());
    for (const std::string_view name : {"input", "residual", "weight", "bias"}) {
        work.read(name, in.tensor(name));
    }
    work.write("output", in.tensor("out") ? in.tensor("out") : x);
    work.write("residual", in.tensor("residual"));
    if (in.argument("training") && in.flag("training") != false) {
        work.mayAlsoMove(x->bytes(), "if the statistics take a pass of their own");
    }
    return work.finish(vectorMath(x->dtype));
}

CostResult normBackwardCost(const Inputs& in) {
    const Tensor *grad = in.tensor("grad"), *x = in.tensor("input");
    if (!grad || !x || grad->elements() != x->elements()) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(2 * normFlopsPerElement(in), x->elements());
    for (const std::string_view name : {"grad", "input", "weight"})
        work.read(name, in.tensor(name));
    if (in.wantsGradient(0)) work.write("input gradient", x);
    if (in.wantsGradient(1)) work.write("weight gradient", in.tensor("weight"));
    return work.finish(vectorMath(x->dtype));
}

// The half of SyncBatchNorm that runs before the ranks exchange their sums.
CostResult normStatisticsCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(3, x->elements());
    work.read("grad", in.tensor("grad"));
    work.read("input", x);
    return work.finish(vectorMath(x->dtype));
}

}  // namespace

std::vector<OpModel> normModels() {
    return {
        {"native_batch_norm cudnn_batch_norm miopen_batch_norm _native_batch_norm_legit "
         "_native_batch_norm_legit_functional",
         "input weight bias running_mean running_var training momentum eps", normCost},
        {"_native_batch_norm_legit_no_training _batch_norm_with_update _batch_norm_no_update",
         "input weight bias running_mean running_var momentum eps", normCost},
        {"batch_norm_elemt", "input weight bias mean invstd eps", normCost},
        {"native_layer_norm", "input shape weight bias eps", normCost},
        {"native_group_norm", "input weight bias N C HW groups eps", normCost},
        {"rms_norm _fused_rms_norm", "input shape weight eps", normCost},
        {"_C::rms_norm _C::rms_norm_static_fp8_quant _C::rms_norm_dynamic_per_token_quant",
         "out input weight", normCost},
        {"_C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm aiter::fused_add_rms_norm_cu",
         "input residual weight eps", normCost},
        {"_C::fused_add_rms_norm_static_fp8_quant", "out input residual weight scale eps",
         normCost},
        {"sgl_kernel::rmsnorm sgl_kernel::gemma_rmsnorm aiter::rms_norm_cu aiter::rmsnorm",
         "out input weight eps", normCost},
        {"aiter::rms_norm aiter::rmsnorm2d_fwd", "input weight eps", normCost},
        {"aiter::layer_norm aiter::layernorm2d_fwd", "input weight bias eps", normCost},
        {"aiter::rmsnorm_quant aiter::rmsnorm2d_fwd_with_dynamicquant "
         "aiter::rmsnorm2d_fwd_with_dynamicquant_ck",
         "out input scale weight eps", normCost},
        {"aiter::rmsnorm2d_fwd_with_smoothquant aiter::layernorm2d_fwd_with_smoothquant",
         "out input input_scale scale weight", normCost},
        {"aiter::add_rmsnorm aiter::rmsnorm2d_fwd_with_add aiter::rmsnorm2d_fwd_with_add_ck",
         "out input residual residual_out weight eps", normCost},
        {"aiter::layernorm2d_fwd_with_add aiter::layernorm2d_with_add_asm",
         "out input residual residual_out weight bias eps", normCost},
        {"aiter::add_rmsnorm_quant aiter::rmsnorm2d_fwd_with_add_dynamicquant "
         "aiter::rmsnorm2d_fwd_with_add_dynamicquant_ck",
         "out input residual residual_out scale weight eps", normCost},
        {"aiter::rmsnorm2d_fwd_with_add_smoothquant aiter::layernorm2d_fwd_with_add_smoothquant "
         "aiter::layernorm2d_with_add_smoothquant_asm",
         "out input residual residual_out input_scale scale weight", normCost},
        {"aiter::_groupnorm_run", "input groups weight bias eps", normCost},
        {"native_batch_norm_backward",
         "grad input weight running_mean running_var mean invstd training eps output_mask",
         normBackwardCost},
        {"cudnn_batch_norm_backward miopen_batch_norm_backward",
         "input grad weight running_mean running_var mean var eps", normBackwardCost},
        {"batch_norm_backward_elemt", "grad input mean invstd weight", normBackwardCost},
        {"native_layer_norm_backward", "grad input shape mean rstd weight bias output_mask",
         normBackwardCost},
        {"native_group_norm_backward", "grad input mean rstd weight N C HW groups output_mask",
         normBackwardCost},
        {"_fused_rms_norm_backward", "grad input shape rstd weight output_mask", normBackwardCost},
        {"batch_norm_stats", "input eps", normStatisticsCost},
        {"batch_norm_backward_reduce", "grad input mean invstd weight", normStatisticsCost},
    };
}

}  // namespace roofwalk
