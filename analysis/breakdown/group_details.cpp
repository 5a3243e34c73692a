#include "analysis/breakdown/group_details.h"

#include <map>
#include <tuple>

#include "analysis/base/format.h"

namespace roofwalk {
namespace {

std::pair<Nanos, Nanos> lengthOf(const Tally& tally) {
    return {tally.time, tally.cpuTime};
}

// Sums paths by key. `make` turns a key's longest path into its row.
template <typename Row, typename KeyOf, typename Make>
std::vector<Row> sumPathsBy(const Table<PathId, Tally>& tallies, std::span<const PathId> paths,
                            KeyOf keyOf, Make make) {
    std::vector<PathId> longestFirst(paths.begin(), paths.end());
    std::ranges::stable_sort(longestFirst, std::greater(),
                             [&](PathId path) { return lengthOf(tallies[path]); });
    std::vector<Row> rows;
    std::map<std::invoke_result_t<KeyOf, PathId>, std::size_t> rowOfKey;
    for (const PathId path : longestFirst) {
        const auto [entry, isNew] = rowOfKey.try_emplace(keyOf(path), rows.size());
        if (isNew) rows.push_back(make(path));
        rows[entry->second] += tallies[path];
    }
    std::ranges::stable_sort(rows, std::greater(), lengthOf);
    return rows;
}

}  // namespace

std::vector<KernelShare> kernelsOf(const Breakdown& breakdown, std::span<const PathId> paths) {
    const Profile& profile = *breakdown.profile;
    std::vector<PathId> withKernel;
    std::ranges::copy_if(paths, std::back_inserter(withKernel), [&](PathId path) {
        return profile.paths[path].kernel != kNone<KernelId>;
    });
    return sumPathsBy<KernelShare>(
        breakdown.paths, withKernel,
        [&](PathId path) { return profile.kernels[profile.paths[path].kernel].name; },
        [&](PathId path) {
            return KernelShare{{}, profile.paths[path].kernel};
        });
}

std::vector<KernelShare> launchShapesOf(const Breakdown& breakdown, std::span<const PathId> paths) {
    const Profile& profile = *breakdown.profile;
    std::vector<PathId> withShape;
    std::ranges::copy_if(paths, std::back_inserter(withShape), [&](PathId path) {
        const KernelId kernel = profile.paths[path].kernel;
        return kernel != kNone<KernelId> && profile.kernels[kernel].launch;
    });
    const auto geometryOf = [&](PathId path) {
        const Kernel& kernel = profile.kernels[profile.paths[path].kernel];
        return std::tuple(kernel.name, kernel.launch->grid, kernel.launch->block);
    };
    return sumPathsBy<KernelShare>(breakdown.paths, withShape, geometryOf, [&](PathId path) {
        return KernelShare{{}, profile.paths[path].kernel};
    });
}

std::string extentText(const Extents& extents) {
    std::string text = formatCount(extents[0]);
    if (extents[1] != 1 || extents[2] != 1) text += " × " + formatCount(extents[1]);
    if (extents[2] != 1) text += " × " + formatCount(extents[2]);
    return text;
}

std::string geometryText(const LaunchShape& launch) {
    return "grid " + extentText(launch.grid) + ", block " + extentText(launch.block);
}

std::vector<SiteShare> callSitesOf(const Breakdown& breakdown, std::span<const PathId> paths) {
    return callSitesOf(*breakdown.profile, breakdown.paths, paths);
}

std::vector<SiteShare> callSitesOf(const Profile& profile, const Table<PathId, Tally>& tallies,
                                   std::span<const PathId> paths) {
    const auto siteOf = [&](PathId path) { return profile.siteOf(path); };
    return sumPathsBy<SiteShare>(tallies, paths, siteOf, [&](PathId path) {
        return SiteShare{{}, profile.callSite(path), path};
    });
}

KernelId longestKernel(const Breakdown& breakdown, const GroupStats& stats) {
    const std::vector<KernelShare> kernels = kernelsOf(breakdown, stats.paths);
    return kernels.empty() ? kNone<KernelId> : kernels.front().kernel;
}

}  // namespace roofwalk
