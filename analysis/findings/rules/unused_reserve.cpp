#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"
#include "analysis/memory/memory_text.h"

namespace roofwalk {
namespace {

// A healthy cache can come near twice the peak.
constexpr Bytes kReserveFactor = 2;
constexpr Bytes kLeastUnused = 1'000'000'000;

Found unusedReserve(const RuleInput& input) {
    const Profile& profile = input.profile;
    const PoolUse* use = measuredPool(input.breakdown);
    if (!use || !use->peakReserved) return {};
    const Bytes unused = *use->peakReserved - use->mostInRun;
    // A graph's tensors lie in reserved memory and count as released, so it is not unused.
    if (*use->peakReserved < kReserveFactor * use->mostInRun || unused < kLeastUnused ||
        input.run.replaysGraphs)
        return {};

    Finding finding = coverBlocks(profile, {}, use->peak.point, 0);
    finding.occurrences = 1;
    finding.onlyInforms = use->failures.empty();
    finding.subject = "Reserved but unused memory";
    finding.title = prose("The allocator reserves {} on {}, and at most {} of it is in use",
                          formatMemory(*use->peakReserved), poolName(profile, use->pool),
                          formatMemory(use->mostInRun));
    finding.memory->bytes = unused;
    finding.memory->gist = formatMemory(unused) + " unused";
    finding.memory->sentence = asSentence(finding.title);
    finding.evidence = {
        prose("PyTorch keeps the blocks that it frees, and gives them back if an allocation would "
              "fail. Meanwhile other processes and libraries cannot have them (threshold: twice "
              "the peak, and {} more).",
              formatMemory(kLeastUnused))};
    const bool grows =
        *use->peakReserved - reservedAt(profile, {use->pool, 0}).value_or(0) > unused / 2;
    const Prose segments = prose(
        "set `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`, so that blocks of changing sizes "
        "can share a segment");
    finding.pathA = grows
                        ? prose("Most of it was reserved while recording: {}.", segments)
                        : prose(
                              "Most of it was reserved before recording, as by loading or tuning. "
                              "If something else needs the GPU, call `torch.cuda.empty_cache()` "
                              "once after warm-up, and not in the loop.");
    finding.pathB = grows ? prose("Pad inputs to a few sizes, so that freed blocks fit again.")
                          : prose("If it grows back, {}.", segments);
    finding.limits = {prose(
        "This is cache, and no proof of fragmentation. Steps that were not recorded may need it.")};
    return {finding};
}

}  // namespace

const FindingRule kUnusedReserveRule{
    .name = "unused-reserve",
    .needs = {Capability::Memory},
    .find = unusedReserve,
};

}  // namespace roofwalk
