#include "analysis/breakdown/category_details.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_causes.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

constexpr double kLargeTritonKernel = 0.1;  // of GPU time, as is the next
constexpr double kLargeUncostedTriton = 0.15;

Prose fusionSentence(const KernelName& name) {
    std::vector<Prose> ops;
    for (const std::string& op : name.fusedOps) ops.push_back(code(op));
    return prose("Inductor generated it, as a {} kernel{}.", name.inductorKind,
                 ops.empty() ? Prose{} : prose(" for {}", proseList(ops)));
}

Prose generatedKernelAdvice(const RuleInput& input, const KernelName& name) {
    if (name.inductorKind == "template") {
        return prose(
            "Autotuning chose this template over the library's kernel, on timings that can be "
            "noisy. Time the step with `TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS=ATEN` too.");
    }
    return prose(
        "It is fused already, so what is left is to move fewer bytes, or to tune its tiles with "
        "{}.",
        prose(input.run.autotunes ? "`TORCHINDUCTOR_COORDINATE_DESCENT_TUNING=1`"
                                  : "`torch.compile(mode=\"max-autotune\")`"));
}

void adviseOnGenerated(Finding& finding, const RuleInput& input, KernelId longest) {
    const GroupStats& stats = *input.breakdown.find(finding.groups.front());
    const OpGroup& group = input.breakdown.group(stats);
    finding.pathA = generatedKernelAdvice(input, input.profile.nameOf(longest));
    if (const auto causes = tritonCauses(input.breakdown, stats);
        !causes.empty() && !stats.efficiency && isWorthExplaining(input.breakdown, stats))
        finding.pathA = prose("{} {}", causes.front().advice, finding.pathA);
    finding.pathB = replayTriton(input.breakdown, group);
    // Its efficiency is known and no other rule minds it, so it is large and not slow.
    finding.onlyInforms = stats.efficiency.has_value();
    if (!stats.efficiency)
        finding.limits = {
            joinProse({prose("Its efficiency is unknown, so it may be as fast as it can be."),
                       howToGetShapes(group, input.profile.trace.recorder)},
                      " ")};
}

Finding largeKernelFinding(const RuleInput& input, const KernelShare& kernel) {
    const Breakdown& breakdown = input.breakdown;
    const KernelName& name = input.profile.nameOf(kernel.kernel);
    Finding finding = coverKernel(breakdown, kernel.kernel);
    const GroupStats& stats = *breakdown.find(finding.groups.front());
    finding.id = input.idFor(shortId(name.full));
    finding.subject = "One generated Triton kernel";
    finding.title = prose("`{}`{} takes {}", name.shortName, inMainSite(finding),
                          findingShareText(breakdown, finding));
    finding.evidence = launchHints(breakdown, stats, kernel.kernel);
    finding.evidence.insert(finding.evidence.begin(),
                            prose("{} The threshold is {} of GPU time.", fusionSentence(name),
                                  formatThreshold(kLargeTritonKernel)));
    listGroups(finding, breakdown, {&stats});
    adviseOnGenerated(finding, input, kernel.kernel);
    return finding;
}

Found largeTriton(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    Table<GroupId, bool> isReported(input.profile.groups.size());
    for (const Finding* finding : input.outranking) {
        for (const GroupId group : finding->groups) isReported[group] = true;
    }
    std::vector<PathId> generated, uncosted;
    for (const GroupStats* stats : groupsIn(breakdown, Category::Triton)) {
        const bool isTiny = stats->efficiency && stats->efficiency->bound == Bound::Latency;
        if (isReported[stats->id] || isTiny ||
            tritonOriginOf(breakdown, *stats) != TritonOrigin::Generated)
            continue;
        generated.insert(generated.end(), stats->paths.begin(), stats->paths.end());
        if (!stats->efficiency)
            uncosted.insert(uncosted.end(), stats->paths.begin(), stats->paths.end());
    }
    Found found;
    for (const KernelShare& kernel : kernelsOf(breakdown, generated)) {
        if (share(kernel.time, breakdown.activity.time) > kLargeTritonKernel)
            found.push_back(largeKernelFinding(input, kernel));
    }
    if (!found.empty() ||
        share(breakdown.tallyOf(uncosted).time, breakdown.activity.time) <= kLargeUncostedTriton)
        return found;

    Finding finding = coverPaths(breakdown, uncosted);
    finding.subject = "Generated Triton work";
    finding.title = prose("Generated Triton kernels take {}, at an unknown efficiency",
                          findingShareText(breakdown, finding));
    finding.evidence = {
        prose("No one of them is large, but together they pass the threshold of {} of GPU time.",
              formatThreshold(kLargeUncostedTriton))};
    listKernels(finding, breakdown, uncosted);
    adviseOnGenerated(finding, input, kernelsOf(breakdown, uncosted).front().kernel);
    return {finding};
}

}  // namespace

const FindingRule kLargeTritonRule{
    .name = "large-triton",
    .category = Category::Triton,
    .find = largeTriton,
};

}  // namespace roofwalk
