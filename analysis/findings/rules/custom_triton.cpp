#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

constexpr double kCustomTritonShare = 0.05;  // of GPU time, for one kernel

// What PyTorch offers for the purpose that the kernel's category shows.
Prose replacementFor(const OpGroup& group) {
    if (!group.equivalentOps.empty()) {
        std::vector<Prose> ops;
        for (const std::string& op : group.equivalentOps) ops.push_back(code(op));
        return proseList(ops);
    }
    switch (group.category) {
    case Category::Gemm: return code("torch.matmul");
    case Category::Sdpa: return code("torch.nn.functional.scaled_dot_product_attention");
    case Category::Convolution: return prose("PyTorch's own convolution");
    case Category::Norm: return prose("`torch.nn.functional.rms_norm` or `layer_norm`");
    case Category::Moe: return code("torch._grouped_mm");
    case Category::Reduce:
    case Category::Elementwise: return prose("the same maths in PyTorch under `torch.compile`");
    default: return {};
    }
}

Finding customKernelFinding(const RuleInput& input, const KernelShare& kernel) {
    const Breakdown& breakdown = input.breakdown;
    const Profile& profile = input.profile;
    const KernelNameId name = profile.kernels[kernel.kernel].name;
    Finding finding = coverKernel(breakdown, kernel.kernel);
    const GroupStats& stats = *breakdown.find(finding.groups.front());
    const OpGroup& group = breakdown.group(stats);
    const bool sure = profile.kernels[kernel.kernel].triton == TritonOrigin::HandWritten;

    finding.id = input.idFor(shortId(profile.kernelNames[name].full));
    finding.subject = "A hand-written Triton kernel";
    finding.title =
        prose("`{}`, {}a hand-written Triton kernel, takes {}", profile.kernelNames[name].shortName,
              sure ? "" : "probably ", findingShareText(breakdown, finding));
    finding.evidence = {
        prose("It takes {} in {} (threshold {} of GPU time), and is counted under {}.",
              finding.time, counted(finding.occurrences, "launch", "launches"),
              formatThreshold(kCustomTritonShare), categoryLabel(group.category, group.kind))};
    std::ranges::copy(launchHints(breakdown, stats, kernel.kernel),
                      std::back_inserter(finding.evidence));
    if (stats.efficiency) {
        listGroups(finding, breakdown, {&stats});
        if (isUnderRoof(breakdown, stats, 1)) tuneGroups(finding, breakdown, {&stats});
    } else {
        finding.limits.push_back(joinProse(
            {prose("Its cost is unknown, so there is no efficiency and no saving. Give its FLOPs "
                   "and bytes in a `--rules` file."),
             howToGetShapes(group, breakdown.profile->trace.recorder)},
            " "));
    }
    const Prose replacement = replacementFor(group);
    finding.pathA =
        namesQuantisedWeights(profile.kernelNames[name])
            ? "PyTorch's own ops do not take its quantised weights. Time it against the other "
              "kernels that your framework has for them."
        : replacement.empty()
            ? prose(
                  "Check that it earns its keep: write the same maths in PyTorch and time it under "
                  "`torch.compile`.")
            : prose("Check that it earns its keep: where its types allow, time it against {}.",
                    replacement);
    finding.pathB = group.triton || group.wrapsTriton
                        ? replayTriton(breakdown, group)
                        : prose(
                              "Sweep its tile sizes, warps and stages with "
                              "`triton.autotune`, on the sizes that this run uses.");
    return finding;
}

Found customTriton(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const std::vector<PathId> paths = pathsWhere(breakdown, [&](const OpGroup&, KernelId kernel) {
        const TritonOrigin origin = input.profile.kernels[kernel].triton;
        return origin == TritonOrigin::HandWritten || origin == TritonOrigin::ProbablyHandWritten;
    });
    Found found;
    for (const KernelShare& kernel : kernelsOf(breakdown, paths)) {
        if (share(kernel.time, breakdown.activity.time) > kCustomTritonShare)
            found.push_back(customKernelFinding(input, kernel));
    }
    return found;
}

}  // namespace

const FindingRule kCustomTritonRule{
    .name = "custom-triton",
    .category = Category::Triton,
    .uses = {Capability::Launches, Capability::Ops, Capability::Shapes, Capability::Stacks},
    .find = customTriton,
};

}  // namespace roofwalk
