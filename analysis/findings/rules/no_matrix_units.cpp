#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

// Of the faster achievable roof.
constexpr double kMatrixUnitsWorst = 0.4;

Found noMatrixUnits(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const GpuSpec& gpu = *breakdown.gpu;
    const auto beatsVectorUnits = [&](Math math) {
        return peakRate(gpu, math) > peakRate(gpu, Math::VectorFp32);
    };
    const bool hasTf32 = beatsVectorUnits(Math::MatrixTf32);
    const Math faster = hasTf32 ? Math::MatrixTf32 : Math::Matrix16;
    const Groups groups = groupsWhere(breakdown, [](const GroupStats& stats, const OpGroup& group) {
        const bool multiplies =
            group.category == Category::Gemm || group.category == Category::Convolution;
        return multiplies && stats.efficiency && stats.efficiency->bound == Bound::Compute &&
               group.knownCost()->math == Math::VectorFp32;
    });
    if (groups.empty() || !beatsVectorUnits(faster)) return {};

    Saving saving{.assumption = prose("Assumes {} to 100% of the achievable {} roof.",
                                      formatThreshold(kMatrixUnitsWorst), mathLabel(faster))};
    for (const GroupStats* stats : groups) {
        Cost cost = *breakdown.group(*stats).knownCost();
        cost.math = faster;
        const double seconds = *achievableSeconds(cost, gpu) * static_cast<double>(stats->calls);
        saving.low += std::max(Nanos{}, stats->time - fromSeconds(seconds / kMatrixUnitsWorst));
        saving.high += std::max(Nanos{}, stats->time - fromSeconds(seconds));
    }
    Finding finding = coverGroups(breakdown, groups);
    const OpGroup& longest = breakdown.group(*groups.front());
    finding.category = longest.category;
    finding.subject = "Vector-unit fp32 maths";
    finding.title =
        prose("The matrix units idle while fp32 vector units run {}", nameOps(breakdown, groups));
    finding.evidence = {
        prose("These compute-bound calls take {}. The {} roof is {}, against {} for fp32.",
              findingSizeText(breakdown, finding), mathLabel(faster),
              formatFlopRate(*peakRate(gpu, faster)),
              formatFlopRate(peakRate(gpu, Math::VectorFp32).value_or(0)))};
    listGroups(finding, breakdown, groups);
    finding.saving = saving;
    finding.pathA = hasTf32
                        ? prose(
                              "Allow TF32 with `torch.set_float32_matmul_precision(\"high\")` and "
                              "`torch.backends.cudnn.allow_tf32 = True`, or run under "
                              "`torch.autocast` in bf16.")
                        : prose("Run under `torch.autocast`, so that these ops use 16-bit inputs.");
    finding.pathB = prose("{}, in fp32 and in the lower precision.", replayOp(breakdown, longest));
    finding.limits = {
        prose("The trace cannot tell whether the model needs full fp32 precision here.")};
    return {finding};
}

}  // namespace

const FindingRule kNoMatrixUnitsRule{
    .name = "no-matrix-units",
    .category = Category::Gemm,
    .needs = {Capability::Shapes, Capability::Peaks},
    .find = noMatrixUnits,
};

}  // namespace roofwalk
