#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/listing.h"

namespace roofwalk {
namespace {

// Measured matmuls lost 81–91% of their time in 16 bits. The slow end allows for autocast's casts,
// and for convolutions, which gain less.
constexpr Remaining kMatmulIn16Bits{0.09, 0.15, 0.3};
constexpr Remaining kConvolutionIn16Bits{0.15, 0.3, 0.6};
// Of the gain that the ratio of the two roofs promises, as the fp32 kernel is seldom at its own.
constexpr Remaining kOfRoofRatio{0.6, 0.85, 1.3};
// This much of a kernel's time is fixed, whatever its maths.
constexpr Nanos kFixedKernelTime = std::chrono::microseconds(4);

// The matrix units that a run's GPU has, as far as anything shows.
struct MatrixUnits {
    bool take16Bits = false;
    bool takeBf16 = false;
    bool takeTf32 = false;
};

MatrixUnits matrixUnitsOf(const RuleInput& input) {
    const DetectedGpu& detected = input.profile.gpu;
    if (const auto& gpu = input.breakdown.gpu) {
        const auto beatsFp32 = [&](Math math) {
            return peakRate(*gpu, math) > peakRate(*gpu, Math::MatrixFp32);
        };
        const bool tf32 = beatsFp32(Math::MatrixTf32);
        const bool isAmpere = gpu->peaks.contains(Math::MatrixTf32);
        return {beatsFp32(Math::Matrix16), isAmpere || gpu->vendor == Vendor::Amd, tf32};
    }
    if (detected.vendor == Vendor::Nvidia && detected.properties &&
        detected.properties->computeMajor > 0) {
        // Volta and Turing take fp16 alone, and the GTX 16 series has no matrix units.
        const auto major = detected.properties->computeMajor;
        return {major >= 7 && !contains(detected.name, "GTX"), major >= 8, major >= 8};
    }
    const bool isAmpere =
        std::ranges::any_of(input.profile.kernelNames, [](const KernelName& name) {
            return containsAny(name.shortName, {"ampere_", "sm80_", "sm90_", "cutlass_80_"});
        });
    return {isAmpere, isAmpere, isAmpere};
}

// Shapes say if the maths is what limits a call. Without them, a kernel's name and length must do.
bool isHeldBackByFp32(const RuleInput& input, const GroupStats& stats, const OpGroup& group) {
    if (group.category != Category::Gemm && group.category != Category::Convolution) return false;
    if (const auto efficiency = typicalEfficiency(input.breakdown, stats))
        return efficiency->bound == Bound::Compute && !isTooSmallToJudge(input.breakdown, stats) &&
               isFp32Maths(group.knownCost()->math);
    // With no shapes, a group holds calls of many sizes, and its median may be among the smallest.
    const KernelId kernel = longestKernel(input.breakdown, stats);
    return kernel != kNone<KernelId> && stats.time > kFixedKernelTime * stats.calls &&
           isFp32Maths(mathInName(input.profile.nameOf(kernel)));
}

Remaining remainingIn16Bits(const Breakdown& breakdown, const GroupStats& stats) {
    const OpGroup& group = breakdown.group(stats);
    const Remaining measured =
        group.category == Category::Gemm ? kMatmulIn16Bits : kConvolutionIn16Bits;
    const auto& gpu = breakdown.gpu;
    const double roofs =
        gpu ? peakRate(*gpu, Math::MatrixFp32).value_or(0) / *peakRate(*gpu, Math::Matrix16) : 0;
    const double fixed = std::min(1.0, share(kFixedKernelTime * stats.calls, stats.time));
    const auto at = [&](double Remaining::*end) {
        return fixed +
               (1 - fixed) * std::min(1.0, std::max(measured.*end, roofs * kOfRoofRatio.*end));
    };
    return {at(&Remaining::low), at(&Remaining::likely), at(&Remaining::high)};
}

bool mostlyRunsIn16Bits(const RuleInput& input, Nanos inFp32) {
    const std::vector<PathId> paths =
        pathsWhere(input.breakdown, [&](const OpGroup& group, KernelId kernel) {
            return (group.category == Category::Gemm || group.category == Category::Convolution) &&
                   mathInName(input.profile.nameOf(kernel)) == Math::Matrix16;
        });
    return input.breakdown.tallyOf(paths).time > inFp32;
}

// A library that may use TF32 still picks fp32 kernels for some shapes.
bool allowsTf32(const RuleInput& input, Category category) {
    return !pathsWhere(input.breakdown, [&](const OpGroup& group, KernelId kernel) {
                return group.category == category && runsInTf32(input.profile.nameOf(kernel));
            }).empty();
}

Prose precisionAdvice(const RuleInput& input, const Finding& finding, MatrixUnits units) {
    Prose advice = units.takeBf16
                       ? prose("Run under `torch.autocast(\"cuda\", dtype=torch.bfloat16)`.")
                       : prose("Run under `torch.autocast(\"cuda\", dtype=torch.float16)`{}.",
                               input.run.trains ? prose(", with a `GradScaler`") : Prose{});
    if (mostlyRunsIn16Bits(input, finding.time))
        advice =
            "Most of the model runs in 16 bits already. Do the same here, unless these ops are "
            "kept in fp32 on purpose.";
    if (!units.takeTf32 || allowsTf32(input, *finding.category)) return advice;
    return prose("{} To keep fp32 tensors, allow TF32 with `{}`, which gains less.", advice,
                 finding.category == Category::Gemm ? "torch.set_float32_matmul_precision(\"high\")"
                                                    : "torch.backends.cudnn.allow_tf32 = True");
}

Found noMatrixUnits(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const MatrixUnits units = matrixUnitsOf(input);
    const Groups groups =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return isHeldBackByFp32(input, stats, group);
        });
    if (groups.empty() || !units.take16Bits) return {};

    Finding finding = coverGroups(breakdown, groups);
    const OpGroup& longest = breakdown.group(*groups.front());
    const std::string_view work = longest.category == Category::Gemm ? "Matmuls" : "Convolutions";
    finding.category = longest.category;
    finding.subject = "Multiplying in fp32";
    finding.title = input.profile.gpu.vendor == Vendor::Amd
                        ? prose("{} run in fp32, at a fraction of the 16-bit rate", work)
                        : prose("{} run on fp32 vector units, while the matrix units idle", work);
    finding.evidence = {groups.front()->efficiency ? "Their shapes make them compute-bound."
                                                   : "Their kernels' names show the precision."};
    if (const auto& gpu = breakdown.gpu) {
        finding.evidence.front() +=
            prose(" The 16-bit roof is {}, against {} for fp32.",
                  formatFlopRate(*peakRate(*gpu, Math::Matrix16)),
                  formatFlopRate(peakRate(*gpu, Math::MatrixFp32).value_or(0)));
    }
    listGroups(finding, breakdown, groups);
    KernelFix fix(input.breakdown);
    for (const GroupStats* stats : groups)
        fix.shorten(*stats, remainingIn16Bits(breakdown, *stats));
    fix.giveTo(finding,
               "Assumes 16 bits, and a gain in line with measured matmuls and with the two roofs. "
               "Other ops shrink too, "
               "and autocast adds casts; neither is counted.");
    finding.pathA = precisionAdvice(input, finding, units);
    finding.pathB = replayAdvice(breakdown, longest, "in fp32 and in the lower precision");
    finding.limits = {"The trace cannot tell whether the model needs full fp32 precision here."};
    if (breakdown.pace.verdict == Verdict::LaunchBound)
        finding.limits.emplace_back(
            "Autocast's casts are more launches, so a launch-bound step can get slower.");
    return {finding};
}

}  // namespace

const FindingRule kNoMatrixUnitsRule{
    .name = "no-matrix-units",
    .category = Category::Gemm,
    .outranks = {&kSlowGemmRule, &kSlowConvolutionRule},
    .find = noMatrixUnits,
};

}  // namespace roofwalk
