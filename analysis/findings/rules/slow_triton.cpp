#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/triton_facts.h"

namespace roofwalk {
namespace {

struct TritonHint {
    std::optional<Prose> (*evidence)(const Breakdown&, const GroupStats&);
    std::string_view advice;
};

constexpr std::array<TritonHint, 4> kTritonHints{{
    {stridedInput,
     "Its input is strided, so loads do not coalesce. Make it contiguous where it is produced, or "
     "tile along the dimension of stride 1."},
    {smallGrid,
     "It runs fewer blocks than the GPU can. Use smaller tiles, so that there are more of them."},
    {thinLastWave, "Its last wave is nearly empty. Choose a block size that fills whole waves."},
    {lowOccupancy,
     "Occupancy is low. Use smaller tiles or fewer stages, to free registers and shared memory."},
}};

Prose tritonTuningAdvice(const RuleInput& input, const GroupStats& longest) {
    const Breakdown& breakdown = input.breakdown;
    const auto* hint = std::ranges::find_if(kTritonHints, [&](const TritonHint& h) {
        return h.evidence(breakdown, longest).has_value();
    });
    const auto& launch = breakdown.group(longest).triton;
    Prose advice =
        hint != kTritonHints.end()
            ? prose(hint->advice)
            : prose(
                  "Nothing in the launch explains it, so look at the tile sizes{} and at how many "
                  "times the kernel reads each input.",
                  launch && !launch->settings.empty() ? prose(" (`{}`)", launch->settings)
                                                      : Prose{});
    if (tritonOriginOf(breakdown, longest) == TritonOrigin::Generated && !input.run.autotunes) {
        advice += prose(" `torch.compile(mode=\"max-autotune\")` searches more tile sizes.");
    }
    return advice;
}

Found slowTriton(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups slow = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
        return group.category == Category::Triton && isUnderRoof(breakdown, stats, kSlowTriton);
    });
    if (slow.empty()) return {};

    Finding finding = coverGroups(breakdown, slow);
    const GroupStats& longest = *slow.front();
    finding.subject = "Slow Triton work";
    finding.title = slow.size() == 1
                        ? prose("`{}`{} reaches only {} of its roof", breakdown.group(longest).name,
                                inMainSite(finding),
                                formatPercent(typicalEfficiency(breakdown, longest)->ofPeak))
                        : prose("{} Triton kernels run under {} of their roof", std::ssize(slow),
                                formatThreshold(kSlowTriton));
    finding.evidence = {prose(
        "The median call of each is under {} of the data-sheet roof, even if it works in place.",
        formatThreshold(kSlowTriton))};
    listGroups(finding, breakdown, slow, [&](const GroupStats& stats) {
        Prose remark = describeTritonLaunch(breakdown, stats, longestKernel(breakdown, stats));
        for (const TritonHint& hint : kTritonHints) {
            if (const auto evidence = hint.evidence(breakdown, stats))
                remark += prose(" {}", *evidence);
        }
        return remark;
    });
    const Groups doubtful =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            const auto efficiency = typicalEfficiency(breakdown, stats);
            return group.category == Category::Triton && efficiency &&
                   efficiency->bound != Bound::Latency && efficiency->ofPeak < kSlowTriton &&
                   !isUnderRoof(breakdown, stats, kSlowTriton);
        });
    if (!doubtful.empty()) {
        finding.remarks.push_back(prose(
            "In doubt, and not counted: {}, {} in all, which are slow unless they work in place.",
            nameOps(breakdown, doubtful), timeOf(doubtful)));
    }
    tuneGroups(finding, breakdown, slow);
    finding.pathA = prose("Start with `{}`. {}", breakdown.group(longest).name,
                          tritonTuningAdvice(input, longest));
    finding.pathB = replayTriton(breakdown, breakdown.group(longest));
    finding.limits = {
        prose("A Triton kernel's bytes are estimated from its tensors: the trace does not say "
              "which it reads, writes or only samples.")};
    return {finding};
}

}  // namespace

const FindingRule kSlowTritonRule{
    .name = "slow-triton",
    .category = Category::Triton,
    .needs = {Capability::Shapes, Capability::Peaks},
    .uses = {Capability::Stacks},
    .outranks = {&kTritonVersusEagerRule, &kLargeTritonRule},
    .find = slowTriton,
};

}  // namespace roofwalk
