#include "analysis/breakdown/node_filters.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {

std::optional<Filter> filterOfNode(const Profile& profile, const Tree& tree, NodeId node) {
    const TreeNode& entry = tree.nodes[node];
    const std::string label(tree.label(node));
    switch (entry.level) {
    case Level::Category: return Filter{FilterKind::Category, label};
    case Level::Phase: return Filter{FilterKind::Phase, label};
    case Level::Op: return Filter{FilterKind::Op, label};
    case Level::CallSite: return Filter{FilterKind::CallSite, label};
    case Level::Shape: return filterOfGroups(profile, {&profile.paths[entry.longestPath].group, 1});
    case Level::Library:
        return Filter{
            .kind = FilterKind::Library,
            .text = std::string(libraryOf(profile, profile.paths[entry.longestPath].kernel)),
            .label = label};
    case Level::Kernel: {
        // Also for the row of one of its grids.
        const KernelName& name = profile.nameOf(profile.paths[entry.longestPath].kernel);
        return Filter{.kind = FilterKind::Kernel, .text = name.full, .label = name.shortName};
    }
    case Level::Frame:
        return Filter{.kind = FilterKind::Frame,
                      .text = std::string(profile.text(entry.frame)),
                      .label = label};
    case Level::Module:
    case Level::Layer:
    case Level::Annotation:
        if (entry.frame == StringId{}) return std::nullopt;
        return Filter{FilterKind::Inside, label};
    default: return std::nullopt;
    }
}

Filter filterOfGroups(const Profile& profile, std::span<const GroupId> groups) {
    std::vector<std::string> ids;
    for (const GroupId group : groups) ids.push_back(profile.groups[group].id);
    Filter filter{.kind = FilterKind::Groups,
                  .text = join(ids, ","),
                  .label = counted(std::ssize(groups), "op group")};
    if (groups.size() == 1) {
        const OpGroup& group = profile.groups[groups.front()];
        filter.label = trim(opLabel(group) + " " + opDetail(group));
    }
    return filter;
}

}  // namespace roofwalk
