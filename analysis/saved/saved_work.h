#pragma once

#include "analysis/saved/saved_run.h"

// Op groups and paths, by names that outlast a reading. A path's is a hash of its op's id, its
// stacks and its kernel.
namespace roofwalk {

// Both are sorted. With no paths, it is all of the groups.
struct WorkRows {
    std::vector<GroupId> groups;
    std::vector<PathId> paths;
};

// Paths are left out where they make up their groups.
SavedWork savedWorkOf(const Profile& profile, const WorkRows& work);
// What the run still has of it.
WorkRows rowsOf(const Profile& profile, const SavedWork& work);

}  // namespace roofwalk
