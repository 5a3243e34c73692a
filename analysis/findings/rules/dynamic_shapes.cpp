#include <map>

#include "analysis/base/text.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr std::size_t kManyShapes = 8;
constexpr double kEfficiencyRatio = 2;

// The parts of these slices in which their launching thread compiled. Warm-up is not among them.
std::vector<IdleSlice> whileCompiling(const Profile& profile,
                                      const Table<ThreadId, HostSpans>& host,
                                      std::span<const IdleSlice> slices) {
    std::vector<IdleSlice> parts;
    for (const IdleSlice& slice : slicesOf(slices, {IdleCause::Host})) {
        for (const TimeRange range :
             stretchesIn(host[profile.links[slice.next].thread].compiling, slice.range))
            parts.push_back({clipped(range, slice.range), slice.next, slice.cause});
    }
    return parts;
}

Found compilingDuringTrace(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    if (pace.steady.idle[IdleCause::Host] == Nanos{}) return {};
    const Table<ThreadId, HostSpans> host = hostSpansOf(input.profile);
    const std::vector<IdleSlice> steady = whileCompiling(input.profile, host, pace.steadySlices);
    if (steady.empty()) return {};
    Finding finding =
        coverIdle(breakdown, whileCompiling(input.profile, host, pace.slices), steady);
    blameHost(finding, input.profile, steady);
    finding.sharesItsIdle = true;
    finding.subject = "Waiting for compilation";
    finding.title =
        prose("The GPU idles for {} while the host compiles", findingShareText(breakdown, finding));
    finding.evidence = {prose("Most steps compile or tune something, so this is no warm-up.")};
    finding.saving = Saving{Nanos{}, finding.time, prose("All of it once nothing recompiles.")};
    finding.fix = withoutHostTime(input.profile, steady);
    finding.pathA = prose(
        "If shapes vary, pad or bucket them, or mark the dimension with "
        "`torch._dynamo.mark_dynamic`.");
    finding.pathB = prose("Run with `TORCH_LOGS=recompiles` to see which guard fails.");
    return {finding};
}

double efficiencyOfGroup(const GroupStats* stats) {
    return stats->efficiency->ofPeak;
}

Found oneKernelOnManyShapes(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    std::map<std::pair<std::string_view, std::string_view>, Groups> byKernel;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        if (!group.triton || !stats.efficiency || stats.efficiency->bound == Bound::Latency)
            continue;
        byKernel[{group.name, group.triton->hash}].push_back(&stats);
    }
    Groups uneven;
    std::vector<Prose> evidence;
    KernelFix fix(input.breakdown);
    for (const auto& [kernel, groups] : byKernel) {
        const auto [worst, best] = std::ranges::minmax(groups, {}, efficiencyOfGroup);
        if (groups.size() < kManyShapes ||
            efficiencyOfGroup(best) < kEfficiencyRatio * efficiencyOfGroup(worst))
            continue;
        for (const GroupStats* stats : groups) {
            const double atBest = efficiencyOfGroup(stats) / efficiencyOfGroup(best);
            fix.shorten(*stats, {atBest, (1 + atBest) / 2, 1});
        }
        uneven.insert(uneven.end(), groups.begin(), groups.end());
        if (evidence.size() == kListed) continue;
        evidence.push_back(
            prose("`{}` runs on {} shapes, from {} of its roof on `{}` to {} on `{}`.",
                  kernel.first, std::ssize(groups), formatPercent(efficiencyOfGroup(worst)),
                  shapeText(breakdown.group(*worst).args), formatPercent(efficiencyOfGroup(best)),
                  shapeText(breakdown.group(*best).args)));
    }
    if (uneven.empty()) return {};
    std::ranges::stable_sort(uneven, std::greater(), &GroupStats::time);
    Finding finding = coverGroups(breakdown, uneven);
    finding.subject = "Triton work on ever-changing shapes";
    finding.title =
        prose("{}: one tuning serves many shapes, and suits only some", nameOps(breakdown, uneven));
    finding.evidence = std::move(evidence);
    finding.evidence.push_back(prose("The threshold is {} shapes, with efficiencies twofold apart.",
                                     static_cast<std::int64_t>(kManyShapes)));
    fix.giveTo(finding,
               "The largest saving assumes that every shape reaches the best one's efficiency, "
               "with no cost for padding.");
    finding.pathA = prose(
        "Pad or bucket the inputs to a few sizes, and compile for each with `dynamic=False`.");
    finding.pathB = replayAdvice(breakdown, breakdown.group(*uneven.front()),
                                 "and sweep its tile sizes for the commonest shapes");
    return {finding};
}

Found dynamicShapes(const RuleInput& input) {
    Found compiling = compilingDuringTrace(input);
    Found uneven = oneKernelOnManyShapes(input);
    if (compiling.empty() || uneven.empty()) return compiling.empty() ? uneven : compiling;
    // One finding for the rule: the larger, with the other as more evidence.
    if (uneven.front().time > compiling.front().time) std::swap(compiling, uneven);
    compiling.front().evidence.push_back(uneven.front().evidence.front());
    return compiling;
}

}  // namespace

const FindingRule kDynamicShapesRule{
    .name = "dynamic-shapes",
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes, Capability::Stacks, Capability::Peaks},
    .find = dynamicShapes,
};

}  // namespace roofwalk
