#include "analysis/ops/cost/model.h"

#include <algorithm>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// For a kernel whose op is fp32: any sign of NVIDIA's matrix units means TF32, as they have no
// true fp32 mode. Tensile marks AMD's equivalent with an X after the types.
bool namesTf32(std::string_view kernel) {
    if (contains(kernel, "Cijk_")) return containsAny(kernel, {"_MX_", "_XF32", "_XS_"});
    return containsAny(kernel, {"tf32", "xf32", "tfloat32", "tensorop", "s1688", "s16816", "s884",
                                "nvjet", "fmha_cutlass"});
}

}  // namespace

std::size_t Inputs::slot(std::string_view name) const {
    const auto found = std::ranges::find(m_names, name);
    return found == m_names.end() ? SIZE_MAX : found - m_names.begin();
}

const Argument* Inputs::argument(std::string_view name) const {
    const std::size_t at = slot(name);
    return at < m_call.args.slots.size() ? &m_call.args.slots[at] : nullptr;
}

bool Inputs::isHidden(std::string_view name) const {
    const Argument* given = argument(name);
    return given && given->value.empty() &&
           (given->kind == ArgKind::Scalar || given->kind == ArgKind::ScalarList);
}

const Tensor* Inputs::out() const {
    const std::size_t count = m_call.args.slots.size();
    return count > m_names.size() ? m_call.args.tensor(count - 1) : nullptr;
}

DType Inputs::outputType(std::string_view name, DType otherwise) const {
    const DType asked = dtypeOfCode(integer(name).value_or(-1));
    if (asked != DType::Unknown) return asked;
    return out() ? out()->dtype : otherwise;
}

bool Inputs::wantsGradient(std::size_t which) const {
    const auto mask = integers("output_mask");
    return !mask || (which < mask->size() && (*mask)[which] != 0);
}

Math matrixMath(DType dtype, const OpCall& call) {
    switch (dtype) {
    case DType::Fp16:
    case DType::Bf16: return Math::Matrix16;
    case DType::Fp8: return Math::MatrixFp8;
    case DType::Fp4Pair: return Math::MatrixFp4;
    case DType::UInt8:
    case DType::Int8: return Math::MatrixInt8;
    case DType::Fp64:
    case DType::Complex128: return Math::MatrixFp64;
    default: break;
    }
    if (std::ranges::any_of(call.kernels, namesTf32)) return Math::MatrixTf32;
    return call.vendor == Vendor::Amd ? Math::MatrixFp32 : Math::VectorFp32;
}

Math vectorMath(DType dtype) {
    // PyTorch's kernels widen 16-bit values to fp32 before computing.
    return dtype == DType::Fp64 || dtype == DType::Complex128 ? Math::VectorFp64 : Math::VectorFp32;
}

double extent(const Tensor& tensor, std::ptrdiff_t axis) {
    return static_cast<double>(tensor.dims[axis < 0 ? std::ssize(tensor.dims) + axis : axis]);
}

double extentFrom(const Tensor& tensor, std::size_t first) {
    double product = 1;
    for (std::size_t axis = first; axis < tensor.dims.size(); ++axis) {
        product *= static_cast<double>(tensor.dims[axis]);
    }
    return product;
}

std::optional<std::size_t> axisOf(const Tensor& tensor, std::int64_t axis) {
    const std::int64_t rank = std::ssize(tensor.dims);
    if (axis < -rank || axis >= rank) return std::nullopt;
    return axis < 0 ? axis + rank : axis;
}

std::optional<double> perAxis(const Dims& values, std::size_t axis) {
    if (values.size() == 1) axis = 0;
    if (axis >= values.size() || values[axis] < 0) return std::nullopt;
    return static_cast<double>(values[axis]);
}

}  // namespace roofwalk
