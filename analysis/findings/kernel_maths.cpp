#include "analysis/findings/kernel_maths.h"

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Tensile names the types after the layouts: "Cijk_Alik_Bljk_S_B_…", or "…_SB_…" in older releases.
// An X marks its equivalent of TF32.
std::optional<Math> mathOfTensile(std::string_view name) {
    const std::vector<std::string_view> fields = split(name.substr(name.find("Cijk_")), '_');
    if (fields.size() < 5 || containsAny(name, {"_MX_", "_XF32", "_XS_"})) return std::nullopt;
    if (isOneOf(fields[3], {"B", "BB", "BBS", "H", "HB", "HHS", "HSS", "BSS"}))
        return Math::Matrix16;
    if (!isOneOf(fields[3], {"S", "SB"})) return std::nullopt;
    return contains(name, "_MI") ? Math::MatrixFp32 : Math::VectorFp32;
}

}  // namespace

std::optional<Math> mathInName(const KernelName& kernel) {
    if (contains(kernel.full, "Cijk_")) return mathOfTensile(kernel.full);
    if (namesQuantisedWeights(kernel)) return std::nullopt;
    const std::string name = toLower(kernel.full);
    if (containsAny(name, {"fp16", "bf16", "f16f16", "_f16_", "half", "bfloat16", "hgemm", "h884",
                           "h1688", "h16816", "_tst_", "_hsh_"}))
        return Math::Matrix16;
    if (containsAny(name, {"tf32", "tensorop", "double"})) return std::nullopt;
    const bool isVectorFp32 =
        name.starts_with("sgemm") || (contains(name, "gemmsn_") && contains(name, "<float")) ||
        containsAny(name, {"_sgemm", " sgemm", "_scudnn", "f32f32_f32f32_f32", "simt_sfprop",
                           "simt_sdgrad", "simt_swgrad", "grad_engine<float",
                           "grad_alg0_engine<float", "grad_alg1_engine<float"});
    return isVectorFp32 ? std::optional(Math::VectorFp32) : std::nullopt;
}

// CUTLASS names the input type after the instruction, unless that is TF32.
bool runsInTf32(const KernelName& kernel) {
    return !mathInName(kernel) && containsAny(kernel.full, {"tf32", "tensorop_s1688"});
}

bool namesQuantisedWeights(const KernelName& kernel) {
    return containsAny(
        toLower(kernel.full),
        {"fp8",  "fp4",  "e4m3",       "e5m2",  "e2m1",      "int8", "int4",   "_i8",
         "i8i8", "_f8",  "4bit",       "8bit",  "w4a",       "w8a",  "marlin", "machete",
         "awq",  "gptq", "tinygemm_m", "vec_q", "wvsplitkq", "_qq"});
}

bool namesMatrixVector(const KernelName& kernel) {
    return containsAny(toLower(kernel.shortName),
                       {"gemv", "wvsplitk", "llgemm", "mul_mat_vec", "kgemm_4bit_inference"});
}

}  // namespace roofwalk
