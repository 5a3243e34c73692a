
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"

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
    KernelFix fix(input.breakdown);
    fix.remove(finding, {0, 0.25, 0.5});
    fix.giveTo(finding, "Assumes that channels-last removes half to all of the transposes.");
    const auto withShapes = std::ranges::find_if(finding.groups, [&](GroupId id) {
        return input.profile.groups[id].args.tensor(0) != nullptr;
    });
    const GroupId example =
        withShapes == finding.groups.end() ? finding.groups.front() : *withShapes;
    finding.pathA = channelsLastAdvice(input, example);
    finding.pathB = replayAdvice(breakdown, input.profile.groups[example], "in both layouts");
    return {finding};
}

}  // namespace

const FindingRule kLayoutTransposesRule{
    .name = "layout-transposes",
    .category = Category::Convolution,
    .uses = {Capability::Ops},
    .outranks = {&kSlowConvolutionRule, &kSlowNormRule, &kSlowReductionRule},
    .find = layoutTransposes,
};

}  // namespace roofwalk
