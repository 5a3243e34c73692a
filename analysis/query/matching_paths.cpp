#include "analysis/query/matching_paths.h"

#include <functional>
#include <set>

#include "analysis/base/glob.h"
#include "analysis/base/search_pattern.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Tells the stacks that have a node whose name is `wanted`, asking once for each name.
class StacksThrough {
public:
    StacksThrough(const Profile& profile, const std::function<bool(std::string_view)>& wanted) {
        Memo<1, bool> names;
        for (const StackId id : profile.stacks.ids()) {
            const StackNode& node = profile.stacks[id];
            m_stacks.add(has(node.parent) ||
                         names.get([&] { return wanted(profile.text(node.name)); }, node.name));
        }
    }

    bool has(StackId stack) const { return stack != kNone<StackId> && m_stacks[stack]; }
    bool has(const Path& path) const { return has(path.stack) || has(path.forwardStack); }

private:
    Table<StackId, bool> m_stacks;
};

Table<PathId, bool> markPaths(const Profile& profile,
                              const std::function<bool(const Path&)>& wanted) {
    Table<PathId, bool> paths;
    for (const Path& path : profile.paths) paths.add(wanted(path));
    return paths;
}

Table<PathId, bool> markPathsOfGroups(const Profile& profile,
                                      const std::function<bool(const OpGroup&)>& wanted) {
    Table<GroupId, bool> groups;
    for (const OpGroup& group : profile.groups) groups.add(wanted(group));
    return markPaths(profile, [&](const Path& path) -> bool { return groups[path.group]; });
}

Table<PathId, bool> pathsWithText(const Profile& profile, const SearchPattern& pattern) {
    const auto has = [&](std::string_view name) { return pattern.isIn(name); };
    Table<GroupId, bool> groups;
    for (const OpGroup& group : profile.groups) {
        groups.add(has(group.name) || pattern.isAllOf(group.id) || has(argumentsText(group)) ||
                   has(categoryKey(group.category)) ||
                   has(categoryLabel(group.category, group.kind)));
    }
    Table<KernelNameId, bool> kernels;
    for (const KernelName& name : profile.kernelNames)
        kernels.add(has(name.full) || has(name.shortName));
    // Nearly every stack has PyTorch's own frames, and "norm" must not match normal.py.
    const StacksThrough stacks(profile, [&](std::string_view name) {
        return !isFrameworkFrame(name) &&
               (has(name) || has(frameText(name)) || has(moduleInstance(name)));
    });
    return markPaths(profile, [&](const Path& path) {
        const bool byKernel =
            path.kernel != kNone<KernelId> &&
            (kernels[profile.kernels[path.kernel].name] || has(libraryOf(profile, path.kernel)));
        return groups[path.group] || byKernel || stacks.has(path) || stacks.has(path.annotations);
    });
}

// A module also holds its backward work, which an annotation around the forward pass does not.
Table<PathId, bool> pathsInside(const Profile& profile, std::string_view pattern) {
    const StacksThrough modules(
        profile, [&](std::string_view name) { return isModuleFitting(pattern, name); });
    const StacksThrough annotations(
        profile, [&](std::string_view name) { return matchesGlob(pattern, name); });
    return markPaths(profile, [&](const Path& path) {
        return modules.has(path) || annotations.has(path.annotations);
    });
}

Table<PathId, bool> pathsThroughFrame(const Profile& profile, std::string_view frame) {
    const StacksThrough stacks(profile, [&](std::string_view name) { return name == frame; });
    return markPaths(profile, [&](const Path& path) { return stacks.has(path.siteStack()); });
}

Table<PathId, bool> pathsOfGroupIds(const Profile& profile, std::string_view list) {
    const std::vector<std::string_view> listed = split(list, ',');
    const std::set<std::string_view> ids(listed.begin(), listed.end());
    return markPathsOfGroups(profile, [&](const OpGroup& group) { return ids.contains(group.id); });
}

}  // namespace

bool isModuleFitting(std::string_view pattern, std::string_view frame) {
    return isModuleFrame(frame) && (matchesGlob(pattern, moduleInstance(frame)) ||
                                    matchesGlob(pattern, moduleClass(frame)));
}

Table<PathId, bool> pathsNamedBy(const Profile& profile, const Filter& filter) {
    const std::string& name = filter.text;
    switch (filter.kind) {
    case FilterKind::Search:
    case FilterKind::Regex: return pathsWithText(profile, {name, filter.kind == FilterKind::Regex});
    case FilterKind::Inside: return pathsInside(profile, name);
    case FilterKind::Frame: return pathsThroughFrame(profile, name);
    case FilterKind::Groups: return pathsOfGroupIds(profile, name);
    case FilterKind::Category:
        return markPathsOfGroups(profile, [&](const OpGroup& group) {
            return categoryLabel(group.category, group.kind) == name;
        });
    case FilterKind::Op:
        return markPathsOfGroups(
            profile, [&](const OpGroup& group) { return operationName(group) == name; });
    case FilterKind::Library:
        return markPaths(profile,
                         [&](const Path& path) { return libraryOf(profile, path.kernel) == name; });
    case FilterKind::Phase:
        return markPaths(profile, [&](const Path& path) { return phaseLabel(path.phase) == name; });
    case FilterKind::CallSite:
        return markPaths(profile, [&](const Path& path) {
            return callSiteText(profile.sites[path.siteStack()]) == name;
        });
    case FilterKind::Kernel:
        return markPaths(profile, [&](const Path& path) {
            return path.kernel != kNone<KernelId> && profile.nameOf(path.kernel).full == name;
        });
    case FilterKind::Run:
    case FilterKind::Step: break;
    }
    Table<PathId, bool> none(profile.paths.size());
    return none;
}

}  // namespace roofwalk
