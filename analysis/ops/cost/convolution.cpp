// Convolution, plain and transposed, forward and backward.
#include <cmath>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

bool areConvolutionOperands(const Tensor* data, const Tensor* weight) {
    return data && weight && data->dims.size() >= 3 && data->dims.size() == weight->dims.size();
}

// Output positions per channel and sample. Nothing if the settings make no sense.
std::optional<double> convolvedPositions(const Inputs& in, bool transposed) {
    const Tensor &x = *in.tensor("input"), &weight = *in.tensor("weight");
    const Dims strides = in.integers("stride").value_or(Dims{1});
    const Dims paddings = in.integers("padding").value_or(Dims{0});
    const Dims dilations = in.integers("dilation").value_or(Dims{1});
    const Dims extras = in.integers("output_padding").value_or(Dims{0});
    double positions = 1;
    for (int axis = 0; axis + 2 < std::ssize(x.dims); ++axis) {
        const auto stride = perAxis(strides, axis), padding = perAxis(paddings, axis);
        const auto dilation = perAxis(dilations, axis);
        if (!(stride > 0.0) || !padding || !dilation) return std::nullopt;
        const double size = extent(x, axis + 2);
        const double reach = *dilation * (extent(weight, axis + 2) - 1) + 1;
        const double out = transposed ? (size - 1) * *stride - 2 * *padding + reach +
                                            perAxis(extras, axis).value_or(0)
                                      : std::floor((size + 2 * *padding - reach) / *stride) + 1;
        if (out < 1) return std::nullopt;
        positions *= out;
    }
    return positions;
}

CostResult convolutionCost(const Inputs& in) {
    const Tensor *x = in.tensor("input"), *weight = in.tensor("weight");
    if (!areConvolutionOperands(x, weight)) return NoCost::ShapesDisagree;
    if (!in.integers("stride")) return NoCost::HiddenArgument;
    const bool transposed = in.flag("transposed").value_or(contains(in.call().name, "transpose"));
    // Depthwise ops have no such argument; their weight has one channel per group.
    const double groups = in.real("groups").value_or(
        transposed || weight->dims[1] == 0 ? 1 : std::floor(extent(*x, 1) / extent(*weight, 1)));
    const double inputChannels = transposed ? extent(*weight, 0) : extent(*weight, 1) * groups;
    const auto positions = convolvedPositions(in, transposed);
    if (!positions || groups < 1 || inputChannels != extent(*x, 1)) return NoCost::ShapesDisagree;
    const double channels = transposed ? extent(*weight, 1) * groups : extent(*weight, 0);
    const double outputs = extent(*x, 0) * channels * *positions;

    Working work;
    work.flops(transposed ? "2 × input elements × weights per input channel"
                          : "2 × output elements × weights per output channel",
               {2, transposed ? x->elements() : outputs, extentFrom(*weight, 1)});
    for (const std::string_view name : {"input", "weight", "bias", "addend"}) {
        work.read(name, in.tensor(name));
    }
    work.write("output", outputs, x->dtype);
    return work.finish(matrixMath(x->dtype, in.call()));
}

CostResult convolutionBackwardCost(const Inputs& in) {
    const Tensor *grad = in.tensor("grad"), *x = in.tensor("input"), *weight = in.tensor("weight");
    if (!areConvolutionOperands(x, weight) || !areConvolutionOperands(grad, weight)) {
        return NoCost::ShapesDisagree;
    }
    const bool transposed = in.flag("transposed").value_or(grad->dims[1] != weight->dims[0]);
    const Tensor& filtered = transposed ? *x : *grad;
    if (filtered.dims[1] != weight->dims[0]) return NoCost::ShapesDisagree;
    const bool forInput = in.wantsGradient(0), forWeight = in.wantsGradient(1);

    Working work;
    work.flops(transposed ? "gradients × 2 × input elements × weights per input channel"
                          : "gradients × 2 × output elements × weights per output channel",
               {static_cast<double>(forInput + forWeight), 2, filtered.elements(),
                extentFrom(*weight, 1)});
    work.read("grad", grad);
    if (forInput) {
        work.read("weight", weight);
        work.write("input gradient", x);
    }
    if (forWeight) {
        work.read("input", x);
        work.write("weight gradient", weight);
    }
    if (in.wantsGradient(2)) work.write("bias gradient", extent(*grad, 1), grad->dtype);
    if (in.isHidden("output_mask")) {
        work.note("Which gradients were wanted was not recorded; all are counted.");
    }
    return work.finish(matrixMath(x->dtype, in.call()));
}

// Until PyTorch 1.11 each gradient had its own op, which took its result's size as a list.
CostResult inputGradientCost(const Inputs& in) {
    const Tensor *grad = in.tensor("grad"), *weight = in.tensor("weight");
    if (!areConvolutionOperands(grad, weight) || grad->dims[1] != weight->dims[0]) {
        return NoCost::ShapesDisagree;
    }
    Working work;
    work.flops("2 × output elements × weights per output channel",
               {2, grad->elements(), extentFrom(*weight, 1)});
    work.read("grad", grad);
    work.read("weight", weight);
    work.write("input gradient", extent(*grad, 0) * extent(*weight, 1) * extentFrom(*grad, 2),
               grad->dtype);
    work.note("The input's size was not recorded; the bytes assume stride 1 and one group.");
    return work.finish(matrixMath(grad->dtype, in.call()));
}

// The filter's size is in that list, and traces of that age do not record lists.
CostResult weightGradientCost(const Inputs&) {
    return NoCost::HiddenArgument;
}

}  // namespace

std::vector<OpModel> convolutionModels() {
    return {
        {"convolution _convolution convolution_overrideable",
         "input weight bias stride padding dilation transposed output_padding groups",
         convolutionCost},
        {"cudnn_convolution", "input weight padding stride dilation groups", convolutionCost},
        {"cudnn_convolution_transpose",
         "input weight padding output_padding stride dilation groups", convolutionCost},
        {"miopen_convolution miopen_depthwise_convolution mkldnn_convolution",
         "input weight bias padding stride dilation groups", convolutionCost},
        {"miopen_convolution_transpose",
         "input weight bias padding output_padding stride dilation groups", convolutionCost},
        {"cudnn_convolution_relu miopen_convolution_relu",
         "input weight bias stride padding dilation groups", convolutionCost},
        {"cudnn_convolution_add_relu miopen_convolution_add_relu",
         "input weight addend alpha bias stride padding dilation groups", convolutionCost},
        {"_conv_depthwise2d conv_depthwise3d slow_conv_dilated2d slow_conv_dilated3d",
         "input weight kernel_size bias stride padding dilation", convolutionCost},
        {"_slow_conv2d_forward slow_conv3d_forward", "input weight kernel_size bias stride padding",
         convolutionCost},
        {"slow_conv_transpose2d slow_conv_transpose3d",
         "input weight kernel_size bias stride padding output_padding dilation", convolutionCost},
        {"convolution_backward",
         "grad input weight bias_sizes stride padding dilation transposed output_padding groups "
         "output_mask",
         convolutionBackwardCost},
        {"cudnn_convolution_backward_input miopen_convolution_backward_input",
         "input_size grad weight padding stride dilation groups", inputGradientCost},
        {"cudnn_convolution_backward_weight miopen_convolution_backward_weight",
         "weight_size grad input padding stride dilation groups", weightGradientCost},
    };
}

}  // namespace roofwalk
