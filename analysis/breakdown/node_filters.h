#pragma once

#include "analysis/breakdown/tree.h"

namespace roofwalk {

// The filter for all work that has this node's name, wherever it is. Nothing for a node that only
// gathers what has none, or that no filter can name.
std::optional<Filter> filterOfNode(const Profile& profile, const Tree& tree, NodeId node);
Filter filterOfGroups(const Profile& profile, std::span<const GroupId> groups);

}  // namespace roofwalk
