#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/parts.h"
#include "analysis/ops/geometry.h"

namespace roofwalk {
namespace {

// Matrix units load 16 bytes at a time.
constexpr double kGemmAlignmentBytes = 16;

// Assumed of the kernel that takes over.
constexpr Reach kAlignedGemmReach{0.35, 0.6, 0.9};

struct Padding {
    std::int64_t from = 0;
    std::int64_t to = 0;
};

// The longest row that is no multiple of 16 bytes. Only a contiguous dimension has to be one.
std::optional<Padding> paddingFor(const OpGroup& group) {
    const auto shape = matmulShapeOf(group.name, group.args);
    if (!shape || byteSize(shape->a->dtype) <= 0) return std::nullopt;
    const auto multiple =
        static_cast<std::int64_t>(kGemmAlignmentBytes / byteSize(shape->a->dtype));
    const bool aTransposed = !shape->a->strides.empty() && shape->a->strides.back() != 1;
    std::optional<Padding> padding;
    for (const std::int64_t extent : {shape->n, shape->k, aTransposed ? shape->m : shape->k}) {
        if (extent % multiple == 0 || (padding && padding->from > extent)) continue;
        padding = {extent, (extent / multiple + 1) * multiple};
    }
    return padding;
}

bool isFallbackKernel(const Profile& profile, const OpGroup& group, KernelId kernel) {
    if (kernel == kNone<KernelId>) return false;
    const std::string& name = profile.nameOf(kernel).full;
    // Two doubles are a full load, and vector units do not mind.
    if (containsAny(name, {"simt", "sgemm", "dgemm", "d884"})) return false;
    const bool underAligned =
        containsAny(name, {"align1>", "align2>", "align1(", "align2(", "align1:", "align2:"}) ||
        name.ends_with("align1") || name.ends_with("align2");
    const bool onAmpereOrLater = profile.gpu.vendor == Vendor::Nvidia && profile.gpu.properties &&
                                 profile.gpu.properties->computeMajor >= 8;
    const bool older =
        onAmpereOrLater && containsAny(name, {"cutlass_75", "cutlass_70", "turing_", "volta_"});
    if (!matmulShapeOf(group.name, group.args)) return underAligned;
    return (underAligned || older) && paddingFor(group);
}

Found misalignedGemm(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups groups = leftByOutranking(
        input, groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.category == Category::Gemm && !isTooSmallToJudge(breakdown, stats) &&
                   isFallbackKernel(input.profile, group, longestKernel(breakdown, stats));
        }));
    if (groups.empty()) return {};

    Finding finding = coverGroups(breakdown, groups);
    const OpGroup& longest = breakdown.group(*groups.front());
    const auto padding = paddingFor(longest);
    finding.subject = "Misaligned matrix multiplication";
    finding.title =
        prose("{}{} {} a fallback kernel{}", counted(finding.occurrences, "matmul"),
              inMainSite(finding), finding.occurrences == 1 ? "runs" : "run",
              padding ? ", because a dimension is " + std::to_string(padding->from) : "");
    finding.evidence = {"The fast kernels need rows of a multiple of 16 bytes."};
    listGroups(finding, breakdown, groups, [&](const GroupStats& stats) {
        return prose("It runs `{}`.",
                     input.profile.nameOf(longestKernel(breakdown, stats)).shortName);
    });
    KernelFix fix(input.breakdown);
    for (const GroupStats* stats : groups) {
        const Cost* cost = breakdown.group(*stats).knownCost();
        if (const auto after =
                cost ? timeAtReach(breakdown, *cost, kAlignedGemmReach) : std::nullopt)
            fix.shorten(*stats, remainingOf(typicalCallTime(*stats), *after));
    }
    fix.giveTo(finding, prose("Assumes an aligned kernel at {}.", reachText(kAlignedGemmReach)));
    finding.pathA = padding ? prose(
                                  "Pad the dimension {} to {}, for example with "
                                  "`torch.nn.functional.pad`, and mask or slice off the extra.",
                                  std::to_string(padding->from), std::to_string(padding->to))
                            : prose(
                                  "Pad the matrices' dimensions to multiples of 8. Record with "
                                  "{} to see which one is odd.",
                                  breakdown.profile->trace.recorder.shapes);
    finding.pathB = replayAdvice(breakdown, longest, "then again with the padded size");
    return {finding};
}

}  // namespace

const FindingRule kMisalignedGemmRule{
    .name = "misaligned-gemm",
    .category = Category::Gemm,
    .uses = {Capability::Ops, Capability::Shapes, Capability::Peaks},
    .outranks = {&kSlowGemmRule},
    .find = misalignedGemm,
};

}  // namespace roofwalk
