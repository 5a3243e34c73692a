#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/ranks/ranks.h"

namespace roofwalk {

// Reads a folder of traces, a few files at a time. A file that cannot be used becomes a warning.
// Throws Error if there is no trace at all.
Ranks readRankFolder(const std::filesystem::path& folder, const Rules& rules, const Job& job);

// The same for a file of merged ranks that is already open.
Ranks ranksOf(const Profile& profile, const std::filesystem::path& file);

}  // namespace roofwalk
