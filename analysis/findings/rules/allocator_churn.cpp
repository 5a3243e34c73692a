#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kChurnShare = 0.05;  // of the step

// A pool that is still growing allocates in a few steps, and then no more.
bool allocatesInMostSteps(const Pace& pace) {
    const auto allocating = std::ranges::count_if(pace.steps, [](const StepTiming& step) {
        return step.isJudged && step.split.idle[IdleCause::Allocator] > Nanos{};
    });
    return pace.steps.empty() || allocating * 2 > pace.steadySteps;
}

// The runtime calls that fill these slices, longest first.
Prose allocatorCalls(const Profile& profile, std::span<const IdleSlice> slices) {
    std::map<std::string_view, Nanos> times;
    for (const IdleSlice& slice : slices) {
        const RuntimeCalls& calls = profile.trace.threads[profile.links[slice.next].thread].runtime;
        std::size_t row =
            std::ranges::lower_bound(calls.start, slice.range.end) - calls.start.begin();
        while (row-- > 0 && calls.end[row] > slice.range.start) {
            if (profile.roles[calls.name[row]] == RuntimeRole::Allocate)
                times[profile.text(calls.name[row])] += overlap(calls.range(row), slice.range);
        }
    }
    std::vector<std::pair<std::string_view, Nanos>> longest(times.begin(), times.end());
    std::ranges::stable_sort(longest, std::greater(), [](const auto& call) { return call.second; });
    std::vector<Prose> names;
    for (const auto& [name, time] : longest) names.push_back(code(name));
    return names.empty() ? Prose("the runtime's allocator") : proseList(names, 3);
}

Prose cachingAdvice(const Profile& profile, const HostWork& work) {
    const bool emptiesCache = std::ranges::any_of(work.chain, [&](const BusyFrame& frame) {
        return containsAny(profile.text(frame.name), {"empty_cache", "emptyCache"});
    });
    if (emptiesCache) return prose("Take `torch.cuda.empty_cache()` out of the loop.");
    return prose(
        "Let the caching allocator work: unset `PYTORCH_NO_CUDA_MEMORY_CACHING`{} if it is set{}.",
        profile.gpu.vendor == Vendor::Amd ? prose(" or `PYTORCH_NO_HIP_MEMORY_CACHING`") : Prose{},
        profile.supports(Capability::Stacks)
            ? Prose{}
            : prose(", and call `torch.cuda.empty_cache()` nowhere in the loop"));
}

Found allocatorChurn(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const Nanos idle = pace.steady.idle[IdleCause::Allocator];
    if (share(idle, pace.steady.judged()) <= kChurnShare || !allocatesInMostSteps(pace)) return {};

    Finding finding = coverIdle(breakdown, {IdleCause::Allocator});
    const std::vector<IdleSlice> slices = slicesOf(pace.steadySlices, {IdleCause::Allocator});
    const Prose calls = allocatorCalls(input.profile, slices);
    finding.explains = Verdict::HostBound;
    finding.subject = "Allocating and freeing GPU memory";
    finding.title = prose("The GPU idles for {} while the host is in {}",
                          findingShareText(breakdown, finding), calls);
    finding.evidence = {
        prose("PyTorch keeps the memory that it frees, so a steady step makes no such call ({}).",
              waitingThresholdText(breakdown, kChurnShare))};
    if (const std::optional<BusyFrame> blamed = blameHost(finding, input.profile, slices)) {
        finding.evidence.push_back(prose("For {} of that, the launching thread is in {}.",
                                         formatPercent(share(blamed->time, idle)),
                                         describeHostFrames(input.profile, finding.hostWork)));
    }
    finding.saving =
        Saving{finding.time / 2, finding.time,
               prose("Assumes that half to all of this wait goes once memory is reused.")};
    finding.fix = withoutHostTime(input.profile, slices);
    finding.pathA = cachingAdvice(input.profile, finding.hostWork);
    finding.pathB = prose(
        "If `torch.cuda.memory_stats()` shows `num_alloc_retries` rising, memory is nearly full or "
        "fragmented: set `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`, or use less.");
    if (pace.steadySteps < 2) {
        finding.limits = {prose(
            "One step cannot show that this recurs. If it is the program's first, the pool is only "
            "growing: record a few steps later on.")};
    }
    return {finding};
}

}  // namespace

const FindingRule kAllocatorChurnRule{
    .name = "allocator-churn",
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = allocatorChurn,
};

}  // namespace roofwalk
