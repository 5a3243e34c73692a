#include <numeric>
#include <set>

#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"
#include "analysis/memory/memory_text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLeastGrowingSteps = 3;
constexpr Bytes kLeastGrowth = 1'000'000;  // a step
// Of the median. Batches of uneven sizes move the total too, but not by like amounts.
constexpr double kLeastOfUsualGrowth = 0.5;

// The pool just before a step, and at its end.
struct StepEnds {
    MemoryPoint before;
    MemoryPoint after;
};

std::vector<StepEnds> warmStepEnds(const Breakdown& breakdown, PoolId pool) {
    const Profile& profile = *breakdown.profile;
    std::vector<StepEnds> ends;
    for (const StepTiming& timing : breakdown.pace.steps) {
        const Step& step = profile.steps[timing.row];
        const auto before = pointAt(profile, pool, step.range.start - Nanos{1});
        if (timing.state == StepState::Warm && step.process == profile.trace.pools[pool].process &&
            before)
            ends.push_back({*before, *pointAt(profile, pool, step.range.end - Nanos{1})});
    }
    return ends;
}

// The mean, if no step gives memory back, and several add like amounts to the end.
std::optional<Bytes> steadyGrowth(const Profile& profile, std::span<const StepEnds> steps) {
    std::vector<Bytes> rises;
    std::size_t lastRise = 0;
    for (std::size_t row = 0; row < steps.size(); ++row) {
        const Bytes added =
            allocatedAt(profile, steps[row].after) - allocatedAt(profile, steps[row].before);
        if (added <= -kLeastGrowth) return std::nullopt;
        if (added < kLeastGrowth) continue;
        rises.push_back(added);
        lastRise = row;
    }
    if (rises.size() < kLeastGrowingSteps) return std::nullopt;
    std::ranges::sort(rises);
    const bool hasSettled = steps.size() - 1 - lastRise > lastRise / (rises.size() - 1);
    if (hasSettled || share(rises.front(), rises[rises.size() / 2]) < kLeastOfUsualGrowth)
        return std::nullopt;
    return std::reduce(rises.begin(), rises.end()) / std::ssize(steps);
}

// As tensors grow, one line of code runs other kernels, and so has other origins. The first of
// each stack stands for them all.
OriginTallies gainedBetween(const Profile& profile, MemoryPoint from, MemoryPoint to) {
    const OriginTallies before = aliveAt(profile, from);
    const OriginTallies after = aliveAt(profile, to);
    OriginTallies gained(after.size());
    Memo<1, OriginId> firstOfStack;
    for (const OriginId id : gained.ids()) {
        gained[firstOfStack.get([id] { return id; }, profile.memory.origins[id].stack)] +=
            {after[id].blocks - before[id].blocks, after[id].bytes - before[id].bytes,
             after[id].largest};
    }
    for (BlockTally& tally : gained) tally.blocks = std::max<std::int64_t>(tally.blocks, 0);
    return gained;
}

// Generating text joins a token's keys and values onto each layer's cache, and releases the old
// one.
bool isGrowingCache(const RuleInput& input, PoolId pool, const OriginTallies& gained,
                    Bytes growth) {
    const Memory& memory = input.profile.memory;
    std::set<StackId> releasing;
    for (const std::uint32_t until : memory.pools[pool].until) {
        if (until > 0 && until != PoolBlocks::kNeverReleased)
            releasing.insert(memory.origins[memory.pools[pool].origin[until]].stack);
    }
    Bytes joined = 0;
    for (const OriginId id : gained.ids()) {
        const Origin& origin = memory.origins[id];
        if (gained[id].bytes > 0 && releasing.contains(origin.stack) &&
            traitsOf(input.profile.text(origin.op)).has(Trait::Join))
            joined += gained[id].bytes;
    }
    return !input.run.trains && joined * 2 > growth;
}

void adviseOnGrowth(Finding& finding, const RuleInput& input, bool isCache) {
    finding.onlyInforms = isCache;
    if (isCache) {
        finding.pathA =
            "If this is a cache of keys and values, it is meant to grow until the sequence ends. "
            "Allocating it once, at its full length, would spare the copies.";
    } else if (input.run.tracksGradients) {
        finding.pathA = prose(
            "Find what keeps these tensors. A loss or an output that is stored or summed keeps all "
            "that autograd saved for it: store `loss.detach()`, and move results to the host.");
    } else {
        finding.pathA =
            "Find what keeps these tensors, such as a list of results, and move them to the host "
            "or let them go.";
    }
    finding.pathB = prose(
        "`torch.cuda.memory._record_memory_history()` records the stack of every block over a "
        "longer run.");
}

Found memoryGrowth(const RuleInput& input) {
    const Profile& profile = input.profile;
    const PoolUse* use = input.breakdown.memory.main();
    if (!use) return {};
    const std::vector<StepEnds> steps = warmStepEnds(input.breakdown, use->pool);
    const std::optional<Bytes> growth = steadyGrowth(profile, steps);
    if (!growth) return {};
    const Bytes first = allocatedAt(profile, steps.front().before);
    const Bytes last = allocatedAt(profile, steps.back().after);
    // What the warm steps add, the steps between them may release.
    if (share(last - first, *growth * std::ssize(steps)) < kLeastOfUsualGrowth) return {};

    const OriginTallies gained = gainedBetween(profile, steps.front().before, steps.back().after);
    Bytes listed = 0;
    for (const BlockTally& tally : gained) listed += std::max<Bytes>(tally.bytes, 0);
    Finding finding = coverBlocks(profile, gained, steps.back().after, listed);
    if (listed - (last - first) >= kLeastGrowth)
        finding.remarks = {
            "These come to more than the growth, as some take the place of earlier blocks."};
    finding.subject = "Growing memory";
    finding.title = prose("Memory on {} grows by {} a step", poolName(profile, use->pool),
                          formatMemory(*growth));
    finding.memory->bytes = *growth;
    finding.memory->gist = formatMemory(*growth) + " a step";
    finding.memory->sentence = asSentence(finding.title);
    finding.evidence = {
        prose("Over {} warm steps it gains {}, and no step gives any back (threshold: three that "
              "add {} each).",
              std::ssize(steps), formatMemory(last - first), formatMemory(kLeastGrowth))};
    if (use->capacity && !use->isLeast && *use->capacity > use->peak.allocated) {
        finding.evidence.push_back(prose(
            "At that rate, the GPU's {} would be full within {}.", formatMemory(*use->capacity),
            counted((*use->capacity - use->peak.allocated) / *growth + 1, "more step")));
    }
    adviseOnGrowth(finding, input, isGrowingCache(input, use->pool, gained, last - first));
    finding.limits = {prose("The program may release it all later, as at the end of an epoch.")};
    return {finding};
}

}  // namespace

const FindingRule kMemoryGrowthRule{
    .name = "memory-growth",
    .needs = {Capability::Memory, Capability::Steps},
    .find = memoryGrowth,
};

}  // namespace roofwalk
