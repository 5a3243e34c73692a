#include "analysis/breakdown/category_details.h"

#include <algorithm>
#include <map>

namespace roofwalk {

std::vector<const GroupStats*> groupsIn(const Breakdown& breakdown, Category category) {
    std::vector<const GroupStats*> groups;
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).category == category) groups.push_back(&stats);
    }
    return groups;
}

std::optional<LargestOp> largestOpOf(const Breakdown& breakdown, const CategoryStats& category) {
    std::map<std::string_view, LargestOp> byName;
    for (const GroupStats* stats : groupsIn(breakdown, category.category)) {
        const OpGroup& group = breakdown.group(*stats);
        if (group.kind != category.kind) continue;
        LargestOp& op = byName[operationName(group)];
        op = {&group, op.time + breakdown.weight(*stats)};
    }
    if (byName.empty()) return std::nullopt;
    return std::ranges::max_element(byName, {}, [](const auto& op) { return op.second.time; })
        ->second;
}

Standing standingOf(std::span<const GroupStats* const> groups) {
    Standing standing;
    for (const GroupStats* stats : groups) {
        if (!stats->efficiency) {
            standing.unjudged += stats->time;
        } else if (stats->efficiency->bound == Bound::Latency) {
            standing.latency += stats->time;
        } else {
            (stats->efficiency->bound == Bound::Compute ? standing.compute : standing.memory) +=
                stats->time;
            // Saturates, as absurd shapes have an ideal time that no limit on the input bounds.
            standing.ideal = fromSeconds(toSeconds(standing.ideal) +
                                         toSeconds(stats->time) * stats->efficiency->ofPeak);
            standing.achievable +=
                scaled(stats->time, std::min(stats->efficiency->ofAchievable, 1.0));
            standing.bytesInDoubt |= stats->efficiency->ofPeakAtMost.has_value();
        }
    }
    return standing;
}

Nanos wholeComputeTime(const Breakdown& breakdown) {
    const Activity& activity = breakdown.activity;
    return breakdown.profile->supports(Capability::Timestamps)
               ? activity.computeTime
               : std::max(activity.computeTime, activity.computing());
}

std::optional<KernelId> tritonKernelOf(const Breakdown& breakdown, const GroupStats& stats) {
    const Profile& profile = *breakdown.profile;
    for (const PathId path : stats.paths) {
        const KernelId kernel = profile.paths[path].kernel;
        if (kernel != kNone<KernelId> && profile.kernels[kernel].triton != TritonOrigin::None) {
            return kernel;
        }
    }
    return std::nullopt;
}

std::vector<TritonElsewhere> tritonElsewhere(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    std::vector<TritonElsewhere> found;
    for (const GroupStats& stats : breakdown.groups) {
        const std::optional<KernelId> longest = tritonKernelOf(breakdown, stats);
        if (!longest || breakdown.group(stats).category == Category::Triton) continue;
        Tally tally;
        for (const PathId path : stats.paths) {
            if (profile.kernels[profile.paths[path].kernel].triton != TritonOrigin::None)
                tally += breakdown.paths[path];
        }
        found.push_back({tally, &stats, *longest});
    }
    return found;
}

}  // namespace roofwalk
