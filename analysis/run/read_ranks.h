#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/ranks/ranks.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// Saves reading the rank that is opened next a second time, which for a report is a second export.
struct KeptTrace {
    std::optional<std::int64_t> rank;  // that is wanted; the lowest by default
    std::filesystem::path file;        // the likeliest by its name, which may be another rank's
    std::optional<Trace> trace;
};

// Reads a folder of traces, a few files at a time. A file that cannot be used becomes a warning.
// Throws Error if there is no trace at all.
Ranks readRankFolder(const std::filesystem::path& folder, const Rules& rules, const Job& job,
                     KeptTrace* kept = nullptr);

// The same for a file of merged ranks that is already open.
Ranks ranksOf(const Profile& profile, const std::filesystem::path& file);

}  // namespace roofwalk
