#include "analysis/ops/cost/kernel_types.h"

#include <algorithm>

#include "analysis/base/text.h"
#include "analysis/ops/cost/cost.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

// It converts as it goes, or has operands of fewer than 16 bits beside wider ones.
bool namesMixedTypes(std::string_view kernel) {
    return containsAny(kernel, {"WithCast", "gpu_kernel_impl<", "16_copy_kernel", "32_copy_kernel",
                                "type_specialized", "fp8", "Float8", "e4m3", "e5m2", "fp4", "int8",
                                "_i8", "_F8", "_qq"});
}

// A kernel for 16 bits names fp32 too, which it accumulates in. cuBLAS's nvjet has a letter for
// each type, and Tensile one after the layouts.
DType floatTypeIn(std::string_view kernel) {
    const bool isBf16 =
        containsAny(kernel, {"BFloat16", "bfloat16", "bf16", "_tst_", "jk_BBS", "jk_BB_"});
    const bool isFp16 =
        containsAny(kernel, {"c10::Half", "half_t", "__half", "fp16", "_f16", "hgemm", "_h884",
                             "_h1688", "_h16816", "_hsh_", "jk_HHS", "jk_HB_"});
    if (isBf16 || isFp16)
        return isBf16 == isFp16 ? DType::Unknown : isBf16 ? DType::Bf16 : DType::Fp16;
    if (containsAny(kernel, {"<double", "lambda(double", "dgemm", "_d884", "f64f64"}))
        return DType::Fp64;
    const bool isFp32 =
        containsAny(kernel, {"<float", "lambda(float", "float, float, float", "sgemm", "_scudnn",
                             "tf32", "f32f32", "tensorop_s1688gemm_", "_sss_", "jk_S_", "jk_SB_"});
    return isFp32 ? DType::Fp32 : DType::Unknown;
}

// The one type that they name. Helpers, such as a split-K reduction, work in fp32 whatever it is.
DType floatTypeOfAll(std::span<const std::string_view> kernels) {
    DType found = DType::Unknown;
    for (const std::string_view kernel : kernels) {
        if (namesMixedTypes(kernel)) return DType::Unknown;
        const DType named = floatTypeIn(kernel);
        if (named == DType::Unknown || named == found) continue;
        if (found != DType::Unknown && std::max(found, named) != DType::Fp32) return DType::Unknown;
        found = found == DType::Unknown ? named : std::min(found, named);
    }
    return found;
}

DType typeOfSlot(std::string_view name, DType data) {
    if (name == "condition") return DType::Bool;
    const bool isOfItsOwnType = containsAny(name, {"mask", "ind", "target", "offset", "seq", "len",
                                                   "table", "slot", "position", "scale"});
    return isOfItsOwnType ? DType::Unknown : data;
}

}  // namespace

OpArgs withTypesOfKernels(OpArgs args, std::string_view op,
                          std::span<const std::string_view> kernels) {
    const DType data = floatTypeOfAll(kernels);
    // Only a model's names for the slots tell data from indices. Other libraries' ops
    // mix types freely, as in a quantised cache.
    const std::vector<std::string_view> names = argumentNames(op);
    if (data == DType::Unknown || names.empty() || !isAtenOp(op)) return args;
    for (std::size_t slot = 0; slot < args.slots.size(); ++slot) {
        if (args.slots[slot].kind != ArgKind::Tensor) continue;
        args.slots[slot].tensor.dtype = typeOfSlot(slot < names.size() ? names[slot] : "out", data);
    }
    return args;
}

}  // namespace roofwalk
