#include "analysis/findings/slow_causes.h"

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/memory_cover.h"

namespace roofwalk {
namespace {

std::optional<Prose> anyOtherCause(const Breakdown& breakdown, const GroupStats& stats) {
    const std::string launch = describeLaunch(*breakdown.profile, longestKernel(breakdown, stats));
    return launch.empty() ? Prose{} : prose("It runs {}.", launch);
}

Prose orLargerBatch(const RuleInput& input, const GroupStats& stats) {
    if (!hasSmallBatch(input, stats)) return {};
    return " A larger batch would also fill the GPU better." + roomForBatch(input.breakdown);
}

Prose searchForKernel(const RuleInput& input, const GroupStats& stats) {
    if (isLibraryWork(input.profile, stats.paths.front()))
        return compileAdvice(input, stats.paths.front(), {});
    return prose(
        "Let PyTorch search for a better kernel with TunableOp (`PYTORCH_TUNABLEOP_ENABLED=1`){}.",
        input.run.autotunes || input.run.serves
            ? Prose{}
            : prose(", or with `torch.compile(mode=\"max-autotune\")`"));
}

Prose adviseOnSmallMatmul(const RuleInput& input, const GroupStats& stats) {
    const auto& matmul = input.ops.outline(stats.id).matmul;
    if (matmul && matmul->isBatched) {
        // Any wider, and the matrix units beat a multiply and a sum, however empty their tiles.
        constexpr std::int64_t kNearlyVector = 4;
        if (std::min({matmul->m, matmul->n, matmul->k}) > kNearlyVector)
            return searchForKernel(input, stats);
        return prose(
            "These matrices are too small or thin for a matmul kernel's tiles. Write the product "
            "as a broadcast multiply and a sum under `torch.compile`, or use a fused op that "
            "contains it.");
    }
    const bool isForward = input.profile.paths[stats.paths.front()].phase == Phase::Forward;
    return (isForward && runsBackToBack(stats) ? "Several of these run back to back. If they share "
                                                 "an input, join their weights into one matmul."
                                               : searchForKernel(input, stats)) +
           orLargerBatch(input, stats);
}

Prose adviseOnBatchNorm(const RuleInput& input, const GroupStats& stats) {
    return prose(
        "This kernel runs one block for each channel, whatever the batch. In channels-last, "
        "PyTorch splits a channel over many. {}",
        channelsLastAdvice(input, stats.id));
}

Prose adviseOnAttention(const RuleInput& input, const GroupStats& stats) {
    const OpGroup& group = input.breakdown.group(stats);
    if (!group.load.empty())
        return "Try the serving engine's other attention backends for this GPU, or a newer release "
               "of this one.";
    const Tensor* queries = group.args.tensor(0);
    if (queries && queries->dtype == DType::Fp32)
        return "Run it in 16 bits, if the model allows: the fastest attention kernels take no "
               "fp32.";
    if (isLibraryWork(input.profile, stats.paths.front()))
        return "Try a newer release of this attention library, or another one that is tuned for "
               "this GPU.";
    return prose(
        "Try the other backends with `torch.nn.attention.sdpa_kernel`, a newer PyTorch, or an "
        "attention library tuned for this GPU.");
}

Prose adviseOnConvolution(const RuleInput& input, const GroupStats& stats) {
    Prose advice = prose("Unless it is on already, set `torch.backends.cudnn.benchmark = True`.");
    const OpGroup& group = input.breakdown.group(stats);
    const Cost& cost = *group.knownCost();
    // Only the matrix units prefer that layout, and it is advised once.
    if (!isChannelsLast(group) && cost.math != Math::VectorFp32 &&
        !input.findingOf(kLayoutTransposesRule))
        advice += " " + channelsLastAdvice(input, stats.id);
    return advice;
}

Prose fuseWithNeighbours(const RuleInput& input, const GroupStats& stats) {
    return compileAdvice(input, stats.paths.front(), "fuses this op with those next to it");
}

// What to try where no cause has a cure of its own.
Prose adviseByCategory(const RuleInput& input, const GroupStats& stats) {
    switch (input.breakdown.group(stats).category) {
    case Category::Gemm: return searchForKernel(input, stats);
    case Category::Sdpa: return adviseOnAttention(input, stats);
    case Category::Convolution: return adviseOnConvolution(input, stats);
    default: return fuseWithNeighbours(input, stats);
    }
}

Prose adviseOnSmallGrid(const RuleInput& input, const GroupStats& stats) {
    const OpGroup& group = input.breakdown.group(stats);
    if (gainsFromChannelsLast(group)) return adviseOnBatchNorm(input, stats);
    if (group.category == Category::Gemm) return adviseOnSmallMatmul(input, stats);
    return adviseByCategory(input, stats) + orLargerBatch(input, stats);
}

Prose adviseOnStrides(const RuleInput& input, const GroupStats& stats) {
    const PathId path = stats.paths.front();
    if (!isUnder(input.profile, path, {"aten::contiguous"}))
        return compileAdvice(input, path, "folds a change of layout into a neighbouring kernel");
    return prose(
        "The longest of these copies comes from `.contiguous()`. If that call is yours, drop it "
        "where the next op takes strided inputs, as matmuls and fused attention mostly do. {}",
        compileAdvice(input, path, "folds the copy into a neighbouring kernel", Offer::Second));
}

Prose adviseOnScalarLoads(const RuleInput& input, const GroupStats& stats) {
    return compileAdvice(input, stats.paths.front(),
                         "keeps vector loads under broadcasts and casts");
}

Prose adviseOnLayout(const RuleInput& input, const GroupStats& stats) {
    return channelsLastAdvice(input, stats.id);
}

Prose adviseOnTiles(const RuleInput& input, const GroupStats& stats) {
    return prose("Choose sizes that fill the tiles, where the model allows it. {}",
                 searchForKernel(input, stats));
}

Prose adviseOnWaves(const RuleInput& input, const GroupStats& stats) {
    return prose(
        "Change the batch or sequence length a little, so that the blocks fill whole waves. {}",
        adviseByCategory(input, stats));
}

const std::vector<Category> kWithSlowRule{Category::Gemm, Category::Sdpa, Category::Convolution,
                                          Category::Norm, Category::Elementwise};

// The first that fits a group is its cause.
const std::array<SlowCause, 8> kSlowCauses{{
    {"transposes",
     {Category::Convolution},
     transposeOverhead,
     ", because of layout transposes",
     adviseOnLayout},
    {"skinny", {Category::Gemm}, skinnyShape, " on a skinny shape", adviseOnSmallMatmul},
    {"small-grid", kWithSlowRule, smallGrid, ", with fewer blocks than the GPU can run",
     adviseOnSmallGrid},
    {"tiles", {Category::Gemm}, wastedTiles, ", with partly empty tiles", adviseOnTiles},
    {"waves",
     {Category::Gemm, Category::Sdpa, Category::Convolution},
     thinLastWave,
     ", with a thin last wave",
     adviseOnWaves},
    {"strides",
     {Category::Norm, Category::Elementwise},
     stridedInput,
     " on strided tensors",
     adviseOnStrides},
    {"scalar-loads",
     {Category::Elementwise},
     unvectorisedKernel,
     ", because broadcasting or casting prevents vector loads",
     adviseOnScalarLoads},
    {"other", kWithSlowRule, anyOtherCause, "", adviseByCategory},
}};

}  // namespace

const SlowCause& slowCauseOf(const Breakdown& breakdown, const GroupStats& stats) {
    return *std::ranges::find_if(kSlowCauses, [&](const SlowCause& cause) {
        return std::ranges::count(cause.categories, breakdown.group(stats).category) > 0 &&
               cause.evidence(breakdown, stats);
    });
}

}  // namespace roofwalk
