#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kTransposesOfConvolution = 0.1;

Found layoutTransposes(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const std::vector<PathId> paths =
        pathsWhere(breakdown, [&](const OpGroup& group, KernelId kernel) {
            return group.category == Category::Convolution &&
                   input.profile.nameOf(kernel).isLayoutTranspose;
        });
    Finding finding = coverPaths(breakdown, paths);
    const Nanos convolutions = categoryTotal(breakdown, Category::Convolution).time;
    if (share(finding.time, convolutions) <= kTransposesOfConvolution) return {};

    finding.subject = "Transposing layouts for convolutions";
    finding.title = prose("Transposing tensors for convolutions takes {}",
                          findingShareText(breakdown, finding));
    finding.evidence = {
        prose("The convolution kernels want another memory layout, so {} run around them: {} of {} "
              "(threshold {}).",
              counted(finding.occurrences, "transpose"), finding.time, convolutions,
              formatThreshold(kTransposesOfConvolution))};
    listKernels(finding, breakdown, paths);
    finding.saving =
        Saving{finding.time / 2, finding.time,
               prose("Assumes that channels-last removes half to all of the transposes.")};
    finding.pathA =
        prose("Convert the model and its inputs with `.to(memory_format=torch.channels_last)`.");
    if (input.profile.gpu.vendor == Vendor::Amd)
        finding.pathA += prose(" On ROCm, also set `PYTORCH_MIOPEN_SUGGEST_NHWC=1`.");
    const auto withOp = std::ranges::find_if(finding.groups, [&](GroupId id) {
        return input.profile.groups[id].knownCost() != nullptr;
    });
    finding.pathB = prose(
        "{}, in both layouts.",
        replayOp(breakdown,
                 input.profile
                     .groups[withOp == finding.groups.end() ? finding.groups.front() : *withOp]));
    return {finding};
}

}  // namespace

const FindingRule kLayoutTransposesRule{
    .name = "layout-transposes",
    .category = Category::Convolution,
    .uses = {Capability::Ops},
    .outranks = {&kSlowConvolutionRule},
    .find = layoutTransposes,
};

}  // namespace roofwalk
