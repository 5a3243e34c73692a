#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"
#include "analysis/profile/annotation_stacks.h"

namespace roofwalk {
namespace {

constexpr double kActivationShare = 0.5;  // of the peak

// When autograd's engine is at work in this process, in order and without overlaps.
std::vector<TimeRange> backwardRanges(const Trace& trace, StringId process) {
    std::vector<TimeRange> nodes;
    for (const Thread& thread : trace.threads) {
        for (std::size_t row = 0; thread.process == process && row < thread.ops.size(); ++row) {
            if (isAutogradWork(thread.ops, row, trace.strings))
                nodes.push_back(thread.ops.range(row));
        }
    }
    std::ranges::sort(nodes, {}, &TimeRange::start);
    std::vector<TimeRange> ranges;
    for (const TimeRange node : nodes) {
        if (ranges.empty() || node.start > ranges.back().end) ranges.push_back(node);
        ranges.back().end = std::max(ranges.back().end, node.end);
    }
    return ranges;
}

// No block says what it is for. One that the forward pass allocates and the backward pass releases
// was kept for it.
PeakRelief activationsOf(const Profile& profile, const PoolUse& use) {
    const MemoryPool& pool = profile.trace.pools[use.pool];
    const PoolBlocks& blocks = profile.memory.pools[use.pool];
    const std::vector<TimeRange> backward = backwardRanges(profile.trace, pool.process);
    return reliefOf(profile, use, [&](std::size_t block) {
        if (!blocks.isAliveAfter(block, use.peak.point.row) || blocks.until[block] >= pool.size() ||
            profile.memory.origins[blocks.origin[block]].phase != Phase::Forward)
            return false;
        const Nanos released = pool.time[blocks.until[block]];
        const auto range = std::ranges::lower_bound(backward, released, {}, &TimeRange::end);
        return range != backward.end() && range->start <= released;
    });
}

// A fix that is also faster comes before one that recomputes.
Prose fusingFirst(const RuleInput& input) {
    std::vector<Prose> parts;
    for (const Finding* finding : input.outranking) {
        if (finding->memory)
            parts.push_back(prose("`{}` ({})", finding->rule->name, finding->memory->gist));
    }
    return parts.empty() ? Prose()
                         : prose("Start with {}, which needs no recomputing. ", proseList(parts));
}

Prose checkpointAdvice(const RuleInput& input) {
    const bool checkpoints = std::ranges::any_of(
        innermostNamed(input.profile, {"CheckpointFunction", "utils/checkpoint.py"}),
        [](StackId node) { return node != kNone<StackId>; });
    if (checkpoints)
        return prose(
            "Some of the model is checkpointed already. Extend that to the call sites above, or "
            "move what is saved to the host with `torch.autograd.graph.save_on_cpu`.");
    return prose(
        "Recompute them: run each layer through `torch.utils.checkpoint.checkpoint` with "
        "`use_reentrant=False`. That costs up to one more forward pass a step.");
}

Found savedActivations(const RuleInput& input) {
    const PoolUse* use = poolOfOps(input.breakdown);
    if (!use || !input.run.trains) return {};
    const PeakRelief saved = activationsOf(input.profile, *use);
    const double part = share(saved.heldBytes, saved.peak);
    if (part < kActivationShare || saved.heldBytes < kLeastHeldBytes) return {};

    Finding finding = coverBlocks(input.profile, saved.held, use->peak.point, saved.peak);
    finding.onlyInforms = hasAmpleRoom(*use);
    finding.subject = "Saved activations";
    finding.title =
        prose("Activations that are saved for the backward pass hold {}, {} of the {} peak",
              formatMemory(saved.heldBytes), formatPercent(part), formatMemory(saved.peak));
    finding.memory->gist = formatPercent(part) + " of peak memory";
    finding.memory->sentence = asSentence(finding.title);
    finding.evidence = {
        prose("These blocks are allocated in the forward pass, alive at the peak, and released in "
              "the backward pass (threshold {} of the peak). They grow with the batch.",
              formatThreshold(kActivationShare))};
    finding.pathA =
        prose("{}{}{}",
              finding.onlyInforms
                  ? "The GPU has room now, so this matters only for a larger batch or model. "
                  : "",
              fusingFirst(input), checkpointAdvice(input));
    finding.pathB = "Or accumulate gradients over smaller batches, if the model has no batch norm.";
    finding.limits = {prose(
        "The trace does not say what a block is for, so this is inferred from when it lives.")};
    return {finding};
}

}  // namespace

const FindingRule kSavedActivationsRule{
    .name = "saved-activations",
    .needs = {Capability::Memory, Capability::Ops},
    .find = savedActivations,
};

}  // namespace roofwalk
