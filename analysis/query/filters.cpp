#include "analysis/query/filters.h"

#include "analysis/base/text.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

namespace {

Table<PathId, bool> pathsWithText(const Profile& profile, std::string_view text) {
    const std::string needle = toLower(trim(text));
    const auto has = [&](std::string_view name) { return contains(toLower(name), needle); };

    Table<GroupId, bool> groups;
    for (const OpGroup& group : profile.groups) {
        groups.add(has(group.name) || group.id == needle || has(argumentsText(group)) ||
                   has(categoryKey(group.category)) ||
                   has(categoryLabel(group.category, group.kind)));
    }
    Table<KernelNameId, bool> kernels;
    for (const KernelName& name : profile.kernelNames)
        kernels.add(has(name.full) || has(name.shortName));

    Memo<1, bool> frames;
    Table<StackId, bool> stacks;
    const auto onStack = [&](StackId stack) -> bool {
        return stack != kNone<StackId> && stacks[stack];
    };
    for (const StackId id : profile.stacks.ids()) {
        const StackNode& node = profile.stacks[id];
        // Nearly every stack has PyTorch's own frames, and "norm" must not match normal.py.
        const auto frameMatches = [&] {
            const std::string_view name = profile.text(node.name);
            return !isFrameworkFrame(name) && (has(name) || has(frameText(name)));
        };
        stacks.add(onStack(node.parent) || frames.get(frameMatches, node.name));
    }

    Table<PathId, bool> paths;
    for (const Path& path : profile.paths) {
        const bool byKernel =
            path.kernel != kNone<KernelId> &&
            (kernels[profile.kernels[path.kernel].name] || has(libraryOf(profile, path.kernel)));
        paths.add(groups[path.group] || byKernel || onStack(path.stack) ||
                  onStack(path.forwardStack));
    }
    return paths;
}

}  // namespace

Table<PathId, bool> matchingPaths(const Profile& profile, std::span<const Filter> filters) {
    Table<PathId, bool> paths(profile.paths.size(), true);
    for (const Filter& filter : filters) {
        const Table<PathId, bool> passing = pathsWithText(profile, filter.text);
        for (const PathId path : paths.ids()) paths[path] = paths[path] && passing[path];
    }
    return paths;
}

std::vector<EventId> eventsOnPaths(const Profile& profile, const Table<PathId, bool>& paths) {
    std::vector<EventId> events;
    for (const EventId event : profile.links.ids()) {
        if (paths[profile.links[event].path]) events.push_back(event);
    }
    return events;
}

}  // namespace roofwalk
