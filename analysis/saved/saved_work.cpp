#include "analysis/saved/saved_work.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/hash.h"

namespace roofwalk {
namespace {

// The names are stored in users' files, so how they are made must never change.
class PathNames {
public:
    explicit PathNames(const Profile& profile) : m_profile(profile) {
        for (const StackId id : profile.stacks.ids()) {
            const StackNode& node = profile.stacks[id];
            m_stacks.add(
                stableHash(fmt::format("{}|{}", hashOf(node.parent), profile.text(node.name))));
        }
    }

    std::string operator[](PathId id) const {
        const Path& path = m_profile.paths[id];
        std::string key =
            fmt::format("{}|{}|{}|{}", m_profile.groups[path.group].id, hashOf(path.stack),
                        hashOf(path.forwardStack), hashOf(path.annotations));
        if (path.kernel == kNone<KernelId>) return shortId(key);
        key += m_profile.nameOf(path.kernel).full;
        if (const auto& launch = m_profile.kernels[path.kernel].launch)
            key +=
                fmt::format("|{}|{}", fmt::join(launch->grid, ","), fmt::join(launch->block, ","));
        return shortId(key);
    }

private:
    std::uint64_t hashOf(StackId stack) const {
        return stack == kNone<StackId> ? 0 : m_stacks[stack];
    }

    const Profile& m_profile;
    Table<StackId, std::uint64_t> m_stacks;
};

std::vector<PathId> allPathsOfGroups(const Profile& profile, std::span<const GroupId> groups) {
    std::vector<PathId> paths;
    for (const PathId path : profile.paths.ids()) {
        if (std::ranges::binary_search(groups, profile.paths[path].group)) paths.push_back(path);
    }
    return paths;
}

}  // namespace

SavedWork savedWorkOf(const Profile& profile, const WorkRows& work) {
    SavedWork saved;
    for (const GroupId group : work.groups) saved.ops.push_back(profile.groups[group].id);
    if (work.paths.empty() || work.paths == allPathsOfGroups(profile, work.groups)) return saved;
    const PathNames names(profile);
    std::set<std::string> parts;
    for (const PathId path : work.paths) parts.insert(names[path]);
    saved.parts.assign(parts.begin(), parts.end());
    return saved;
}

WorkRows rowsOf(const Profile& profile, const SavedWork& work) {
    const std::set<std::string> ops(work.ops.begin(), work.ops.end());
    WorkRows rows;
    for (const GroupId group : profile.groups.ids()) {
        if (ops.contains(profile.groups[group].id)) rows.groups.push_back(group);
    }
    if (work.parts.empty()) return rows;
    const std::set<std::string> parts(work.parts.begin(), work.parts.end());
    const PathNames names(profile);
    std::set<GroupId> groups;
    for (const PathId path : allPathsOfGroups(profile, rows.groups)) {
        if (!parts.contains(names[path])) continue;
        rows.paths.push_back(path);
        groups.insert(profile.paths[path].group);
    }
    rows.groups.assign(groups.begin(), groups.end());
    return rows;
}

}  // namespace roofwalk
