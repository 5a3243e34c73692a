#pragma once

#include "analysis/layout/timeline.h"

namespace roofwalk {

// Puts each run below the annotations around it on the host. The first free lane could be above
// them, as work on other streams overlaps theirs. `times` are those of the runs.
std::vector<Lane> annotationLanes(const Profile& profile, std::span<const AnnotationRun> runs,
                                  TimeColumns times, const Job& job);

}  // namespace roofwalk
