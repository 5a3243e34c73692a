#pragma once

#include "analysis/breakdown/breakdown.h"

// Views of a set of paths, such as GroupStats::paths. Lists are longest first.
namespace roofwalk {

struct KernelShare : Tally {
    KernelId kernel{};  // the longest of the launch shapes that share this name
};
std::vector<KernelShare> kernelsOf(const Breakdown& breakdown, std::span<const PathId> paths);
// The same, split by grid and block. Kernels with none recorded are left out.
std::vector<KernelShare> launchShapesOf(const Breakdown& breakdown, std::span<const PathId> paths);
std::string geometryText(const LaunchShape& launch);  // "grid 40 × 2, block 384"
std::string extentText(const Extents& extents);       // "40 × 2"

// None for a group with no GPU work.
KernelId longestKernel(const Breakdown& breakdown, const GroupStats& stats);

struct SiteShare : Tally {
    CallSite site;
    PathId path{};  // the longest of those at this site
};
std::vector<SiteShare> callSitesOf(const Breakdown& breakdown, std::span<const PathId> paths);
// The same under other tallies than a breakdown's.
std::vector<SiteShare> callSitesOf(const Profile& profile, const Table<PathId, Tally>& tallies,
                                   std::span<const PathId> paths);

}  // namespace roofwalk
