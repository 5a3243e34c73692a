#pragma once

#include <functional>

#include "analysis/findings/wording.h"

// Filling in a finding's table of what it covers.
namespace roofwalk {

// How many groups, shapes or kernels a finding lists before it sums up the rest.
constexpr std::size_t kListed = 5;

// A row for each of the longest groups. What `remark` says of several rows is said once.
using Remark = std::function<Prose(const GroupStats&)>;
void listGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups,
                const Remark& remark = {});
// A row for each of the longest kernels on some paths.
void listKernels(Finding& finding, const Breakdown& breakdown, std::span<const PathId> paths);

// The group's longest kernel; empty if the group is named after it.
Prose kernelCell(const Breakdown& breakdown, const GroupStats& stats);

}  // namespace roofwalk
