// Ops that change the spatial size: pooling, upsampling and padding.
#include <algorithm>
#include <cmath>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

int spatialAxes(std::string_view op) {
    if (contains(op, "3d")) return 3;
    return contains(op, "1d") ? 1 : 2;
}

// Samples × channels.
double planesOf(const Tensor& x, int spatial) {
    return Tensor{.dims = {x.dims.begin(), x.dims.end() - spatial}}.elements();
}

std::optional<double> pooledSize(const Inputs& in, int axis, double size) {
    const Dims windows = in.integers("kernel_size").value_or(Dims{});
    const Dims strides = in.integers("stride").value_or(Dims{});
    const auto window = perAxis(windows, axis);
    const auto stride = perAxis(strides.empty() ? windows : strides, axis);
    const auto padding = perAxis(in.integers("padding").value_or(Dims{0}), axis);
    const auto dilation = perAxis(in.integers("dilation").value_or(Dims{1}), axis);
    if (!window || !(stride > 0.0) || !padding || !dilation) return std::nullopt;
    const double steps = (size + 2 * *padding - *dilation * (*window - 1) - 1) / *stride;
    if (in.flag("ceil_mode") != true) return std::floor(steps) + 1;
    // The last window must start inside the input or its left padding.
    return std::min(std::ceil(steps) + 1, std::ceil((size + *padding) / *stride));
}

std::optional<double> resizedSize(const Inputs& in, int axis, int spatial) {
    const double size = extent(*in.tensor("input"), axis - spatial);
    if (in.argument("kernel_size")) return pooledSize(in, axis, size);
    if (const auto sizes = in.integers("output_size")) return perAxis(*sizes, axis);
    // Padding lists the last axis first.
    const Dims padding = in.integers("padding").value_or(Dims{});
    const std::size_t at = 2 * static_cast<std::size_t>(spatial - 1 - axis);
    if (at + 1 >= padding.size()) return std::nullopt;
    return size + static_cast<double>(padding[at]) + static_cast<double>(padding[at + 1]);
}

void countResizeFlops(Working& work, std::string_view op, double input, double output) {
    if (containsAny(op, {"nearest", "_pad"}) && !op.ends_with("_backward")) {
        work.movesDataOnly();
    } else {
        work.flopsPerElement(1, std::max(input, output));
    }
}

CostResult resizeCost(const Inputs& in) {
    const std::string_view op = in.call().name;
    const Tensor* x = in.tensor("input");
    const int spatial = spatialAxes(op);
    if (!x || std::ssize(x->dims) <= spatial) return NoCost::ShapesDisagree;
    if (in.isHidden(in.names()[1])) return NoCost::HiddenArgument;
    double outputs = planesOf(*x, spatial);
    for (int axis = 0; axis < spatial; ++axis) {
        const auto size = resizedSize(in, axis, spatial);
        if (!(size >= 0.0)) return NoCost::ShapesDisagree;
        outputs *= *size;
    }
    Working work;
    countResizeFlops(work, op, x->elements(), outputs);
    // Sampling down skips most of the input: each output reads one point, or its neighbours.
    const double taps =
        contains(op, "nearest") ? 1 : std::pow(contains(op, "cubic") ? 4 : 2, spatial);
    const bool samples = contains(op, "::upsample");
    work.read("input", std::min(x->distinctElements(), samples ? taps * outputs : x->elements()),
              x->dtype);
    work.write("output", outputs, x->dtype);
    if (contains(op, "max_pool")) work.write("indices", outputs, DType::Int64);
    return work.finish(vectorMath(x->dtype));
}

CostResult resizeBackwardCost(const Inputs& in) {
    const Tensor* grad = in.tensor("grad");
    if (!grad) return NoCost::ShapesDisagree;
    const auto sizes = in.integers("input_size");
    if (!in.tensor("input") && !sizes) return NoCost::HiddenArgument;
    const double inputs =
        sizes ? Tensor{.dims = *sizes}.elements() : in.tensor("input")->elements();
    Working work;
    countResizeFlops(work, in.call().name, inputs, grad->elements());
    work.read("grad", grad);
    work.read("indices", in.tensor("indices"));
    work.write("input gradient", inputs, grad->dtype);
    return work.finish(vectorMath(grad->dtype));
}

}  // namespace

std::vector<OpModel> poolingModels() {
    return {
        {"max_pool2d_with_indices max_pool3d_with_indices",
         "input kernel_size stride padding dilation ceil_mode", resizeCost},
        {"avg_pool2d avg_pool3d", "input kernel_size stride padding ceil_mode count_include_pad",
         resizeCost},
        {"_adaptive_avg_pool2d _adaptive_avg_pool3d adaptive_max_pool2d adaptive_max_pool3d "
         "upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d "
         "_upsample_nearest_exact2d _upsample_nearest_exact3d upsample_linear1d "
         "upsample_bilinear2d upsample_trilinear3d upsample_bicubic2d _upsample_bilinear2d_aa "
         "_upsample_bicubic2d_aa",
         "input output_size", resizeCost},
        {"reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d "
         "replication_pad3d",
         "input padding", resizeCost},
        {"max_pool2d_with_indices_backward max_pool3d_with_indices_backward",
         "grad input kernel_size stride padding dilation ceil_mode indices", resizeBackwardCost},
        {"adaptive_max_pool2d_backward adaptive_max_pool3d_backward", "grad input indices",
         resizeBackwardCost},
        {"avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward "
         "_adaptive_avg_pool3d_backward reflection_pad1d_backward reflection_pad2d_backward "
         "reflection_pad3d_backward replication_pad1d_backward replication_pad2d_backward "
         "replication_pad3d_backward",
         "grad input", resizeBackwardCost},
        {"upsample_nearest1d_backward upsample_nearest2d_backward upsample_nearest3d_backward "
         "upsample_linear1d_backward upsample_bilinear2d_backward upsample_trilinear3d_backward "
         "upsample_bicubic2d_backward",
         "grad output_size input_size", resizeBackwardCost},
    };
}

}  // namespace roofwalk
