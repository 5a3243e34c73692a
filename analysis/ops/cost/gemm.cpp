// Matrix multiplication: plain, batched, scaled, grouped and weight-only quantised.
#include <algorithm>
#include <cmath>

#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

std::optional<MatmulShape> operandsShape(const Inputs& in) {
    const Tensor *a = in.tensor("A"), *b = in.tensor("B");
    if (!a || !b) return std::nullopt;
    const std::size_t rankA = a->dims.size(), rankB = b->dims.size();
    if (rankA < 1 || rankA > 3 || rankB < 1 || rankB > 3) return std::nullopt;
    MatmulShape shape{.a = a,
                      .b = b,
                      .isBatched = rankA == 3 && rankB == 3,
                      .k = a->dims.back(),
                      .packing = a->dtype == DType::Fp4Pair ? 2 : 1};
    if (rankA > 1) shape.m = a->dims[rankA - 2];
    if (rankB > 1) shape.n = b->dims.back();
    if (shape.isBatched) shape.batch = a->dims[0];
    const bool agree = shape.k == b->dims[rankB > 1 ? rankB - 2 : 0] &&
                       (!shape.isBatched || shape.batch == b->dims[0]);
    return agree ? std::optional(shape) : std::nullopt;
}

// Both operands are batched, or neither is.
std::optional<MatmulShape> productShape(const Inputs& in) {
    const auto shape = operandsShape(in);
    const bool agree = shape && (shape->a->dims.size() == 3) == (shape->b->dims.size() == 3);
    return agree ? shape : std::nullopt;
}

// x[..., K] times a weight stored as [N, K].
std::optional<MatmulShape> linearShape(const Inputs& in) {
    const Tensor *x = in.tensor("A"), *weight = in.tensor("B");
    if (!x || !weight || x->dims.empty() || weight->dims.size() != 2 ||
        x->dims.back() != weight->dims.back() || x->dims.back() == 0) {
        return std::nullopt;
    }
    // vLLM keeps pairs of fp4 values in uint8 tensors.
    const bool fp4 = x->dtype == DType::UInt8 || x->dtype == DType::Fp4Pair;
    return MatmulShape{.a = x,
                       .b = weight,
                       .m = std::llround(x->elements() / extent(*x, -1)),
                       .n = weight->dims[0],
                       .k = x->dims.back(),
                       .packing = fp4 ? 2 : 1};
}

// The weight's layout is its kernel's own, so N follows from its size.
std::optional<MatmulShape> packedWeightShape(const Inputs& in) {
    const Tensor *a = in.tensor("A"), *weight = in.tensor("weight");
    if (!a || !weight || a->dims.size() != 2 || a->dims[1] == 0) return std::nullopt;
    const double weights = weight->bytes() * (in.argument("group_size") ? 2 : 1);
    return MatmulShape{.a = a,
                       .b = weight,
                       .m = a->dims[0],
                       .n = std::llround(weights / extent(*a, 1)),
                       .k = a->dims[1]};
}

// `outputs` is the number of M × N matrices written, if not one for each of the batch.
Working gemmWorking(const Inputs& in, const MatmulShape& shape, DType output,
                    std::optional<double> outputs = {}) {
    const auto batch = static_cast<double>(shape.batch), m = static_cast<double>(shape.m),
               n = static_cast<double>(shape.n);
    const double k = static_cast<double>(shape.k) * static_cast<double>(shape.packing);
    Working work;
    if (shape.a->dtype >= DType::Complex64) {
        work.flops("8 (complex) × batch × M × N × K", {8, batch, m, n, k});
    } else if (shape.batch == 1) {
        work.flops("2 × M × N × K", {2, m, n, k});
    } else {
        work.flops("2 × batch × M × N × K", {2, batch, m, n, k});
    }
    for (const std::string_view name : {"A", "B", "weight", "scales", "scale_a", "scale_b"}) {
        work.read(name, in.tensor(name));
    }
    if (in.real("beta") != 0.0) work.read("bias", in.tensor("bias"));
    work.write("output", outputs.value_or(batch) * m * n, output);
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
    const auto shape = productShape(in);
    if (!shape) return NoCost::ShapesDisagree;
    const bool sumsBatch = in.call().name.starts_with("aten::addbmm");
    return gemmWorking(in, *shape, gemmOutputType(in),
                       sumsBatch ? std::optional(1.0) : std::nullopt)
        .finish(matrixMath(shape->a->dtype, in.call()));
}

// The overload that takes an output dtype puts it before beta and alpha.
CostResult addMatmulCost(const Inputs& in) {
    constexpr std::string_view kWithDtype[] = {"bias", "A", "B", "out_dtype", "beta", "alpha"};
    const Inputs withDtype(in.call(), kWithDtype);
    const Argument* last = withDtype.argument("alpha");
    return matmulCost(last && last->kind == ArgKind::Scalar ? withDtype : in);
}

// With many rows to each, a mixture's experts all get some. When it decodes, most get none.
bool hasFewRowsPerGroup(const MatmulShape& shape) {
    constexpr double kFewRows = 16;
    return shape.a->dims.size() == 2 && shape.b->dims.size() == 3 && shape.m > 0 &&
           extent(*shape.a, 0) < kFewRows * extent(*shape.b, 0);
}

CostResult sparseGroupsCost(const Inputs& in, const MatmulShape& shape, DType output) {
    const double groups = extent(*shape.b, 0), m = extent(*shape.a, 0), n = extent(*shape.b, 2);
    const double bytesEach = shape.b->bytes() / groups;
    Working work;
    work.flops("2 × M × N × K",
               {2, m, n, extent(*shape.a, 1) * static_cast<double>(shape.packing)});
    work.read("A", shape.a);
    work.addBytes("Read one group of B", bytesEach);
    work.write("output", m * n, output);
    work.mayAlsoMove((std::min(groups, m) - 1) * bytesEach,
                     "for the other groups that may have rows");
    work.assume("The offsets are hidden. Rows past the last are taken to be computed too.");
    return work.finish(matrixMath(shape.a->dtype, in.call()));
}

// The groups split one of M, N and K, so they add no FLOPs unless both operands are batched.
CostResult groupedMatmulCost(const Inputs& in) {
    const auto shape = operandsShape(in);
    if (!shape) return NoCost::ShapesDisagree;
    const Tensor *a = shape->a, *offsets = in.tensor("offsets");
    const bool splitsK = a->dims.size() == 2 && shape->b->dims.size() == 2 && offsets;
    const DType wide = byteSize(a->dtype) == 1 ? DType::Bf16 : a->dtype;
    const DType output = in.outputType("out_dtype", wide);
    if (offsets && hasFewRowsPerGroup(*shape)) return sparseGroupsCost(in, *shape, output);
    Working work = gemmWorking(in, *shape, output,
                               splitsK ? std::optional(offsets->elements()) : std::nullopt);
    if (offsets)
        work.note("An upper bound: the offsets, which may skip rows or groups, are hidden.");
    return work.finish(matrixMath(a->dtype, in.call()));
}

// Weights are widened on the fly, so the maths runs at the activations' precision.
CostResult packedWeightCost(const Inputs& in) {
    const auto shape = packedWeightShape(in);
    if (!shape) return NoCost::ShapesDisagree;
    return gemmWorking(in, *shape, shape->a->dtype).finish(matrixMath(shape->a->dtype, in.call()));
}

// vLLM's kernels write into a tensor that the caller passes first.
CostResult matmulIntoCost(const Inputs& in) {
    const auto shape = operandsShape(in);
    if (!shape || !in.tensor("out")) return NoCost::ShapesDisagree;
    return gemmWorking(in, *shape, in.tensor("out")->dtype)
        .finish(matrixMath(shape->a->dtype, in.call()));
}

CostResult linearCost(const Inputs& in) {
    const auto shape = linearShape(in);
    if (!shape) return NoCost::ShapesDisagree;
    const DType input = shape->a->dtype;
    return gemmWorking(in, *shape, in.tensor("out") ? in.tensor("out")->dtype : input)
        .finish(matrixMath(shape->packing == 2 ? DType::Fp4Pair : input, in.call()));
}

}  // namespace

std::vector<OpModel> gemmModels() {
    return {
        {"mm bmm _int_mm mv dot vdot", "A B", matmulCost, productShape},
        {"addmm baddbmm addbmm addmv", "bias A B beta alpha", addMatmulCost, productShape},
        {"_addmm_activation", "bias A B beta alpha use_gelu", matmulCost, productShape},
        {"_scaled_mm", "A B scale_a scale_b bias scale_result out_dtype use_fast_accum", matmulCost,
         productShape},
        {"_scaled_mm_v2",
         "A B scale_a recipe_a swizzle_a scale_b recipe_b swizzle_b bias out_dtype", matmulCost,
         productShape},
        {"_grouped_mm", "A B offsets bias out_dtype", groupedMatmulCost},
        {"_scaled_grouped_mm", "A B scale_a scale_b offsets bias scale_result out_dtype",
         groupedMatmulCost},
        {"_scaled_grouped_mm_v2",
         "A B scale_a recipe_a swizzle_a scale_b recipe_b swizzle_b offsets bias out_dtype",
         groupedMatmulCost},
        {"_weight_int8pack_mm", "A weight scales", packedWeightCost, packedWeightShape},
        {"_weight_int4pack_mm", "A weight group_size scales", packedWeightCost, packedWeightShape},
        {"_C::cutlass_scaled_mm", "out A B scale_a scale_b bias", matmulIntoCost, operandsShape},
        {"_C::cutlass_scaled_fp4_mm", "out A B scale_a scale_b alpha", linearCost, linearShape},
        {"vllm::rocm_unquantized_gemm vllm::rocm_unquantized_gemm_impl", "A B bias", linearCost,
         linearShape},
        {"_rocm_C::wvSplitK _rocm_C::LLMM1", "B A", linearCost, linearShape},
    };
}

}  // namespace roofwalk
