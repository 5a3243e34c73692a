#pragma once

#include "analysis/findings/finding.h"

// Starting a finding from what it covers. Each cover function fills in time, groups, events and
// call sites, and counts calls (or events) as occurrences.
namespace roofwalk {

using Groups = std::vector<const GroupStats*>;  // longest first

template <typename Predicate>
Groups groupsWhere(const Breakdown& breakdown, Predicate wanted) {
    Groups groups;
    for (const GroupStats& stats : breakdown.groups) {
        if (wanted(stats, breakdown.group(stats))) groups.push_back(&stats);
    }
    return groups;
}

// An item under 1% of a finding is only noise in its evidence.
inline bool isWorthListing(Nanos item, Nanos finding) {
    return share(item, finding) >= 0.01;
}

Nanos timeOf(const Groups& groups);
Nanos timeOf(const Profile& profile, std::span<const CallId> calls);

// A group is judged by its median call, so that one outlier cannot make it slow. A bundle has only
// the mean.
Nanos typicalCallTime(const GroupStats& stats);
std::optional<Efficiency> typicalEfficiency(const Breakdown& breakdown, const GroupStats& stats);

// Of the achievable rate when compute-bound, else of peak bandwidth. It must have an efficiency.
double shareOfItsRoof(const Breakdown& breakdown, const GroupStats& stats);
// Its calls are so short, and hold so little work, that latency explains their time.
bool isTooSmallToJudge(const Breakdown& breakdown, const GroupStats& stats);
// Under this share of its data-sheet roof beyond doubt, and large enough to judge.
bool isUnderRoof(const Breakdown& breakdown, const GroupStats& stats, double fraction);

Finding coverGroups(const Breakdown& breakdown, const Groups& groups);
Finding coverCalls(const Breakdown& breakdown, std::span<const CallId> calls);
// Every run of these paths' kernels.
Finding coverPaths(const Breakdown& breakdown, std::span<const PathId> paths);

// Idle time, with the sites of the launches that ended it.
Finding coverSlices(const Breakdown& breakdown, std::span<const IdleSlice> slices);

// The paths in the query whose kernel is `wanted(group, kernel)`.
template <typename Predicate>
std::vector<PathId> pathsWhere(const Breakdown& breakdown, Predicate wanted) {
    std::vector<PathId> paths;
    for (const GroupStats& stats : breakdown.groups) {
        for (const PathId path : stats.paths) {
            const KernelId kernel = breakdown.profile->paths[path].kernel;
            if (kernel != kNone<KernelId> && wanted(breakdown.group(stats), kernel))
                paths.push_back(path);
        }
    }
    return paths;
}

}  // namespace roofwalk
