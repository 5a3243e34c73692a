// Pointwise maths, casts, copies, fills and dropout.
#include <algorithm>
#include <cmath>

#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

bool broadcastInto(Dims& shape, const Dims& other) {
    if (other.size() > shape.size()) shape.insert(shape.begin(), other.size() - shape.size(), 1);
    auto size = shape.rbegin();
    for (auto given = other.rbegin(); given != other.rend(); ++given, ++size) {
        if (*size == 1) *size = *given;
        if (*given != 1 && *given != *size) return false;
    }
    return true;
}

DType widerType(DType a, DType b) {
    if (std::min(a, b) == DType::Fp16 && std::max(a, b) == DType::Bf16) return DType::Fp32;
    return std::max(a, b);
}

// PyTorch's promotion: an operand of no dimensions, such as a Python number, can turn integers
// into floats but never widens its own kind.
DType promotedType(const Inputs& in) {
    DType dimensioned = DType::Unknown, dimensionless = DType::Unknown;
    for (const std::string_view name : in.names()) {
        const Tensor* operand = in.tensor(name);
        if (!operand || name == "condition" || name == "mask") continue;
        DType& type = operand->dims.empty() ? dimensionless : dimensioned;
        type = widerType(type, operand->dtype);
    }
    if (dimensioned == DType::Unknown) return dimensionless;
    if (isFloating(dimensioned) || dimensionless <= DType::Bool) return dimensioned;
    if (isFloating(dimensionless)) return std::min(dimensionless, DType::Fp32);
    return dimensioned == DType::Bool ? dimensionless : dimensioned;
}

CostResult pointwiseInto(const Inputs& in, DType output) {
    Working work;
    Tensor result{.dtype = in.out() ? in.out()->dtype : output};
    const Tensor* first = nullptr;
    for (const std::string_view name : in.names()) {
        const Tensor* operand = in.tensor(name);
        if (!operand) continue;
        if (!broadcastInto(result.dims, operand->dims)) return NoCost::ShapesDisagree;
        // A lone number travels with the launch, not through memory.
        if (!first || !operand->dims.empty()) work.read(name, operand);
        if (!first) first = operand;
    }
    if (!first) return NoCost::ShapesDisagree;
    if (in.isInPlace()) result.dtype = first->dtype;
    work.flopsPerElement(1, result.elements());
    work.write("output", &result);
    return work.finish(vectorMath(promotedType(in)));
}

CostResult pointwiseCost(const Inputs& in) {
    return pointwiseInto(in, promotedType(in));
}

// Such as sin and div, which give floats for integers.
CostResult floatPointwiseCost(const Inputs& in) {
    const DType type = promotedType(in);
    // A rounding mode is a string, which the profiler records as an empty slot.
    const auto& slots = in.call().args.slots;
    const bool rounds = slots.size() > 2 && slots[2].kind == ArgKind::None;
    return pointwiseInto(in, isFloating(type) || rounds ? type : DType::Fp32);
}

CostResult predicateCost(const Inputs& in) {
    return pointwiseInto(in, DType::Bool);
}

CostResult copyCost(const Inputs& in) {
    const Tensor *destination = in.tensor("destination"), *source = in.tensor("source");
    if (!destination || !source) return NoCost::ShapesDisagree;
    Dims shape = destination->dims;
    if (!broadcastInto(shape, source->dims)) return NoCost::ShapesDisagree;
    Working work;
    work.movesDataOnly();
    work.read("source", source);
    work.write("destination", destination);
    return work.finish(Math::VectorFp32);
}

// The same elements in another order.
CostResult rearrangeCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.movesDataOnly();
    work.read("input", x);
    work.write("output", x);
    return work.finish(Math::VectorFp32);
}

CostResult fillCost(const Inputs& in) {
    const Tensor* x = in.tensor("destination");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.movesDataOnly();
    work.write("destination", x);
    return work.finish(Math::VectorFp32);
}

CostResult arangeCost(const Inputs& in) {
    const auto start = in.real("start"), end = in.real("end"), step = in.real("step");
    if (!start || !end || !step || !in.out()) return NoCost::HiddenArgument;
    if (*step == 0 || (*end - *start) / *step < 0) return NoCost::ShapesDisagree;
    Working work;
    work.movesDataOnly();
    work.write("output", std::ceil((*end - *start) / *step), in.out()->dtype);
    return work.finish(Math::VectorFp32);
}

CostResult dropoutCost(const Inputs& in) {
    const Tensor* x = in.tensor("input");
    if (!x) return NoCost::ShapesDisagree;
    Working work;
    work.flopsPerElement(1, x->elements());
    work.read("input", x);
    work.write("output", x);
    work.write("mask", x->elements(), DType::Bool);
    return work.finish(vectorMath(x->dtype));
}

}  // namespace

// In-place forms (add_) need no row of their own.
std::vector<OpModel> elementwiseModels() {
    return {
        {"abs neg sign sgn ceil floor round trunc frac relu gelu silu mish elu celu selu "
         "leaky_relu hardtanh hardswish hardsigmoid hardshrink softshrink softplus threshold "
         "log_sigmoid_forward nan_to_num bitwise_not conj_physical",
         "input", pointwiseCost},
        {"exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sigmoid logit sin cos tan sinh "
         "cosh tanh asin acos atan asinh acosh atanh erf erfc erfinv lgamma digamma sinc",
         "input", floatPointwiseCost},
        {"add sub rsub", "input other alpha", pointwiseCost},
        {"mul pow remainder fmod floor_divide maximum minimum fmax fmin clamp_min clamp_max "
         "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift __lshift__ "
         "__rshift__ copysign hypot logaddexp xlogy heaviside _prelu_kernel",
         "input other", pointwiseCost},
        {"div atan2", "input other", floatPointwiseCost},
        {"eq ne lt le gt ge logical_and logical_or logical_xor", "input other", predicateCost},
        {"logical_not isnan isposinf isneginf signbit", "input", predicateCost},
        {"clamp", "input min max", pointwiseCost},
        {"where _s_where", "condition input other", pointwiseCost},
        {"masked_fill", "input mask value", pointwiseCost},
        {"lerp", "input end weight", pointwiseCost},
        {"addcmul addcdiv", "input tensor1 tensor2 value", pointwiseCost},
        {"threshold_backward gelu_backward silu_backward mish_backward leaky_relu_backward "
         "hardtanh_backward hardswish_backward hardsigmoid_backward softplus_backward "
         "log_sigmoid_backward logit_backward",
         "grad input", pointwiseCost},
        {"sigmoid_backward tanh_backward", "grad output", pointwiseCost},
        {"elu_backward", "grad alpha scale input_scale is_result input", pointwiseCost},
        {"native_dropout_backward _masked_scale", "grad mask scale", pointwiseCost},
        {"native_dropout _fused_dropout", "input p train", dropoutCost},
        {"copy_", "destination source non_blocking", copyCost},
        {"flip roll tril triu", "input", rearrangeCost},
        {"_transform_bias_rescale_qkv", "input bias heads", rearrangeCost},
        {"fill_ zero_ normal_ uniform_ bernoulli_ exponential_ random_ log_normal_ cauchy_ "
         "geometric_",
         "destination", fillCost},
        {"arange", "start end step", arangeCost},
    };
}

}  // namespace roofwalk
