#include <map>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// Of the achievable rate when compute-bound, of peak bandwidth when memory-bound.
constexpr double kSlowOp = 0.5;

struct SlowCause {
    std::string_view key;  // ends the finding's id
    std::vector<Category> categories;
    std::optional<Prose> (*evidence)(const Breakdown&, const GroupStats&);
    std::string_view because;  // ends the title
    std::string_view advice;
};

std::optional<Prose> anyOtherCause(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = longestKernel(breakdown, stats);
    if (kernel == kNone<KernelId>) return Prose{};
    const std::string launch = describeLaunch(*breakdown.profile, kernel);
    return prose("It runs `{}`{}.", elide(breakdown.profile->nameOf(kernel).shortName, 60),
                 launch.empty() ? "" : " in " + launch);
}

// The first that fits a group is its cause.
const std::array<SlowCause, 13> kSlowCauses{{
    {"transposes",
     {Category::Convolution},
     transposeOverhead,
     ", largely in layout transposes",
     "Convert the model and its inputs with `.to(memory_format=torch.channels_last)`."},
    {"skinny",
     {Category::Gemm},
     skinnyShape,
     " on a skinny shape",
     "Give each call more rows: batch more inputs, or merge matmuls that share an input, such as "
     "the Q, K and V projections."},
    {"small-grid",
     {Category::Gemm, Category::Sdpa, Category::Convolution, Category::Norm, Category::Elementwise},
     smallGrid,
     ", with fewer blocks than the GPU can run",
     "Give each call more parallel work: a larger batch, or one call in place of several. "
     "`torch.compile` can also split the work differently."},
    {"tiles",
     {Category::Gemm},
     wastedTiles,
     ", with partly empty tiles",
     "Round M and N to multiples of the tile, or batch several of these calls into one."},
    {"waves",
     {Category::Gemm, Category::Sdpa, Category::Convolution},
     thinLastWave,
     ", with a thin last wave",
     "Change the batch or sequence length a little, so that the blocks fill whole waves."},
    {"strides",
     {Category::Norm, Category::Elementwise},
     stridedInput,
     " on strided tensors",
     "Keep these tensors in one layout from producer to consumer, or let `torch.compile` fold the "
     "layout change into a neighbouring kernel."},
    {"scalar-loads",
     {Category::Elementwise},
     unvectorisedKernel,
     ", because broadcasting or casting prevents vector loads",
     "Use `torch.compile`, whose kernels keep vector loads under broadcasts and casts, and fuse "
     "them with their neighbours."},
    {"little-work",
     {Category::Gemm, Category::Sdpa, Category::Convolution, Category::Norm, Category::Elementwise},
     littleWork,
     " on calls too small to fill the GPU",
     "Use a larger batch, so that each call has enough work to hide its fixed cost."},
    {"other",
     {Category::Gemm},
     anyOtherCause,
     "",
     "Let PyTorch search for a better kernel: `torch.compile(mode=\"max-autotune\")`, or TunableOp "
     "(`PYTORCH_TUNABLEOP_ENABLED=1`)."},
    {"other",
     {Category::Sdpa},
     anyOtherCause,
     "",
     "Try the other backends with `torch.nn.attention.sdpa_kernel`, a newer PyTorch, or an "
     "attention library tuned for this GPU."},
    {"other",
     {Category::Convolution},
     anyOtherCause,
     "",
     "Set `torch.backends.cudnn.benchmark = True`, use channels-last, and keep channel counts at "
     "multiples of 8."},
    {"other",
     {Category::Norm},
     anyOtherCause,
     "",
     "Use `torch.compile`, which fuses a norm with the residual add or activation next to it."},
    {"other",
     {Category::Elementwise},
     anyOtherCause,
     "",
     "Fuse these ops into their neighbours with `torch.compile`."},
}};

const SlowCause& causeOf(const Breakdown& breakdown, const GroupStats& stats) {
    return *std::ranges::find_if(kSlowCauses, [&](const SlowCause& cause) {
        return std::ranges::find(cause.categories, breakdown.group(stats).category) !=
                   cause.categories.end() &&
               cause.evidence(breakdown, stats);
    });
}

double shareOfItsRoof(const GroupStats& stats) {
    return stats.efficiency->underComputeRoof ? stats.efficiency->ofAchievable
                                              : stats.efficiency->ofPeak;
}

std::string_view roofsText(const Groups& groups) {
    const auto computing = std::ranges::count_if(
        groups, [](const GroupStats* stats) { return stats->efficiency->underComputeRoof; });
    if (computing == 0) return "peak bandwidth";
    return computing == std::ssize(groups) ? "the achievable rate"
                                           : "the achievable rate or peak bandwidth";
}

Finding slowOpsFinding(const Breakdown& breakdown, const SlowCause& cause, const Groups& groups) {
    Finding finding = coverGroups(breakdown, groups);
    const OpGroup& longest = breakdown.group(*groups.front());
    double weighted = 0;
    for (const GroupStats* stats : groups)
        weighted += shareOfItsRoof(*stats) * share(stats->time, finding.time);
    const Prose names = nameOps(breakdown, groups);
    const std::string_view label = categoryLabel(longest.category);
    finding.subject = "Slow " +
                      (longest.category == Category::Gemm ? std::string(label) : toLower(label)) +
                      " work";
    finding.title =
        prose("{} {} only {} of {}{}", names, names.pieces.size() == 1 ? "reaches" : "reach",
              formatPercent(weighted), roofsText(groups), cause.because);
    finding.evidence = {
        prose("These calls take {}. Each is under {} of its roof: the achievable rate when "
              "compute-bound, peak bandwidth when memory-bound.",
              findingSizeText(breakdown, finding), formatThreshold(kSlowOp))};
    listGroups(finding, breakdown, groups,
               [&](const GroupStats& stats) { return *cause.evidence(breakdown, stats); });
    finding.saving = savingToRoof(breakdown, groups);
    finding.pathA = prose(cause.advice);
    finding.pathB = prose("{}, and time other shapes, layouts or library versions against it.",
                          replayOp(breakdown, longest));
    return finding;
}

Found slowOps(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    // Misalignment and layout transposes have their own findings, which are this one with its
    // cause.
    Table<GroupId, bool> explained(input.profile.groups.size());
    if (const Finding* misaligned = input.findingOf(kMisalignedGemmRule)) {
        for (const GroupId group : misaligned->groups) explained[group] = true;
    }
    std::map<const SlowCause*, Groups> byCause;
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).category != input.rule.category || explained[stats.id]) continue;
        if (!isUnderRoof(stats, kSlowOp) || shareOfItsRoof(stats) >= kSlowOp) continue;
        const SlowCause& cause = causeOf(breakdown, stats);
        if (cause.evidence == transposeOverhead && input.findingOf(kLayoutTransposesRule)) continue;
        byCause[&cause].push_back(&stats);
    }
    Found found;
    for (const auto& [cause, groups] : byCause) {
        found.push_back(slowOpsFinding(breakdown, *cause, groups));
        found.back().id = input.idFor(cause->key);
    }
    return found;
}

FindingRule slowOpsRule(std::string_view name, Category category) {
    return {.name = name,
            .category = category,
            .needs = {Capability::Shapes, Capability::Peaks},
            .find = slowOps};
}

}  // namespace

const FindingRule kSlowGemmRule = slowOpsRule("slow-gemm", Category::Gemm);
const FindingRule kSlowAttentionRule = slowOpsRule("slow-attention", Category::Sdpa);
const FindingRule kSlowConvolutionRule = slowOpsRule("slow-convolution", Category::Convolution);
const FindingRule kSlowNormRule = slowOpsRule("slow-norm", Category::Norm);
const FindingRule kSlowElementwiseRule = slowOpsRule("slow-elementwise", Category::Elementwise);

}  // namespace roofwalk
