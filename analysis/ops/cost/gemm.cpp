// Matrix multiplication: plain, batched, scaled, grouped and weight-only quantised.
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

struct GemmShape {
    double batch = 1;
    double m = 1;
    double n = 1;
    double k = 1;
    double outputs = 1;  // M × N matrices written
};

// A vector operand, as of mv and dot, is a matrix with one row or column.
std::optional<GemmShape> gemmShape(const Tensor* a, const Tensor* b) {
    if (!a || !b) return std::nullopt;
    const std::size_t rankA = a->dims.size(), rankB = b->dims.size();
    if (rankA < 1 || rankA > 3 || rankB < 1 || rankB > 3) return std::nullopt;
    GemmShape shape{.k = extent(*a, -1)};
    if (rankA > 1) shape.m = extent(*a, -2);
    if (rankB > 1) shape.n = extent(*b, -1);
    if (shape.k != extent(*b, rankB > 1 ? -2 : -1)) return std::nullopt;
    if (rankA == 3 && rankB == 3) {
        if (a->dims[0] != b->dims[0]) return std::nullopt;
        shape.batch = shape.outputs = extent(*a, 0);
    }
    return shape;
}

Working gemmWorking(const Inputs& in, const GemmShape& shape, DType output) {
    const DType dtype = in.tensor("A")->dtype;
    const double k = dtype == DType::Fp4Pair ? 2 * shape.k : shape.k;
    Working work;
    if (dtype >= DType::Complex64) {
        work.flops("8 (complex) × batch × M × N × K", {8, shape.batch, shape.m, shape.n, k});
    } else if (shape.batch == 1) {
        work.flops("2 × M × N × K", {2, shape.m, shape.n, k});
    } else {
        work.flops("2 × batch × M × N × K", {2, shape.batch, shape.m, shape.n, k});
    }
    for (const std::string_view name : {"A", "B", "scale_a", "scale_b"}) {
        work.read(name, in.tensor(name));
    }
    if (in.real("beta") != 0.0) work.read("bias", in.tensor("bias"));
    work.write("output", shape.outputs * shape.m * shape.n, output);
    return work;
}

DType gemmOutputType(const Inputs& in) {
    const DType input = in.tensor("A")->dtype;
    // mm and bmm take either `out=` or an output dtype after their operands.
    const OpArgs& args = in.call().args;
    const DType asked = dtypeOfCode(args.integer(2).value_or(-1));
    if (asked != DType::Unknown) return asked;
    return in.outputType("out_dtype", input == DType::Int8 ? DType::Int32 : input);
}

CostResult matmulCost(const Inputs& in) {
    auto shape = gemmShape(in.tensor("A"), in.tensor("B"));
    if (!shape || (in.tensor("A")->dims.size() == 3) != (in.tensor("B")->dims.size() == 3)) {
        return NoCost::ShapesDisagree;
    }
    if (in.call().name.starts_with("aten::addbmm")) shape->outputs = 1;
    return gemmWorking(in, *shape, gemmOutputType(in))
        .finish(matrixMath(in.tensor("A")->dtype, in.call()));
}

// The groups split one of M, N and K, so they add no FLOPs unless both operands are batched.
CostResult groupedMatmulCost(const Inputs& in) {
    const Tensor *a = in.tensor("A"), *b = in.tensor("B"), *offsets = in.tensor("offsets");
    auto shape = gemmShape(a, b);
    if (!shape) return NoCost::ShapesDisagree;
    if (a->dims.size() == 2 && b->dims.size() == 2 && offsets) shape->outputs = offsets->elements();
    const DType wide = byteSize(a->dtype) == 1 ? DType::Bf16 : a->dtype;
    Working work = gemmWorking(in, *shape, in.outputType("out_dtype", wide));
    if (offsets)
        work.note("An upper bound: the offsets, which may skip rows or groups, are hidden.");
    return work.finish(matrixMath(a->dtype, in.call()));
}

// Weights are widened on the fly, so the maths runs at the activations' precision.
CostResult packedWeightCost(const Inputs& in) {
    const Tensor *a = in.tensor("A"), *weight = in.tensor("weight");
    if (!a || !weight || a->dims.size() != 2 || extent(*a, 1) == 0) return NoCost::ShapesDisagree;
    const double weightsPerByte = in.argument("group_size") ? 2 : 1;
    const double m = extent(*a, 0), k = extent(*a, 1), n = weight->bytes() * weightsPerByte / k;
    Working work;
    work.flops("2 × M × N × K", {2, m, n, k});
    for (const std::string_view name : {"A", "weight", "scales"}) work.read(name, in.tensor(name));
    work.write("output", m * n, a->dtype);
    return work.finish(matrixMath(a->dtype, in.call()));
}

// vLLM's kernels write into a tensor that the caller passes first.
CostResult matmulIntoCost(const Inputs& in) {
    const auto shape = gemmShape(in.tensor("A"), in.tensor("B"));
    if (!shape || !in.tensor("out")) return NoCost::ShapesDisagree;
    return gemmWorking(in, *shape, in.tensor("out")->dtype)
        .finish(matrixMath(in.tensor("A")->dtype, in.call()));
}

// x[..., K] times a weight stored as [N, K].
CostResult linearCost(const Inputs& in) {
    const Tensor *x = in.tensor("A"), *weight = in.tensor("B");
    if (!x || !weight || x->dims.empty() || weight->dims.size() != 2 ||
        x->dims.back() != weight->dims.back() || x->dims.back() == 0) {
        return NoCost::ShapesDisagree;
    }
    const double k = extent(*x, -1);
    const GemmShape shape{.m = x->elements() / k, .n = extent(*weight, 0), .k = k};
    // vLLM keeps pairs of fp4 values in uint8 tensors.
    const bool fp4 = x->dtype == DType::UInt8;
    Working work = gemmWorking(in, shape, in.tensor("out") ? in.tensor("out")->dtype : x->dtype);
    if (fp4) work.flops("2 × M × N × K", {2, shape.m, shape.n, 2 * k});
    return work.finish(matrixMath(fp4 ? DType::Fp4Pair : x->dtype, in.call()));
}

}  // namespace

std::vector<OpModel> gemmModels() {
    return {
        {"mm bmm _int_mm mv dot vdot", "A B", matmulCost},
        {"addmm baddbmm addbmm addmv", "bias A B beta alpha", matmulCost},
        {"_addmm_activation", "bias A B beta alpha use_gelu", matmulCost},
        {"_scaled_mm", "A B scale_a scale_b bias scale_result out_dtype use_fast_accum",
         matmulCost},
        {"_scaled_mm_v2",
         "A B scale_a recipe_a swizzle_a scale_b recipe_b swizzle_b bias out_dtype", matmulCost},
        {"_grouped_mm", "A B offsets bias out_dtype", groupedMatmulCost},
        {"_scaled_grouped_mm", "A B scale_a scale_b offsets bias scale_result out_dtype",
         groupedMatmulCost},
        {"_scaled_grouped_mm_v2",
         "A B scale_a recipe_a swizzle_a scale_b recipe_b swizzle_b offsets bias out_dtype",
         groupedMatmulCost},
        {"_weight_int8pack_mm", "A weight scales", packedWeightCost},
        {"_weight_int4pack_mm", "A weight group_size scales", packedWeightCost},
        {"_C::cutlass_scaled_mm", "out A B scale_a scale_b bias", matmulIntoCost},
        {"_C::cutlass_scaled_fp4_mm", "out A B scale_a scale_b alpha", linearCost},
        {"vllm::rocm_unquantized_gemm vllm::rocm_unquantized_gemm_impl", "A B bias", linearCost},
        {"_rocm_C::wvSplitK _rocm_C::LLMM1", "B A", linearCost},
    };
}

}  // namespace roofwalk
