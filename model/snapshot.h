#pragma once

#include <filesystem>

#include "analysis/breakdown/tree.h"
#include "analysis/findings/finding.h"
#include "analysis/layout/roofline.h"

namespace roofwalk {

// Where a run comes from.
struct Source {
    std::filesystem::path path;        // a trace or a bundle; empty for the built-in sample
    std::filesystem::path rulesFile;   // empty for the built-in rules alone
    std::filesystem::path capture;     // a trace of the graph capture; empty for none
    std::optional<std::int64_t> rank;  // of a folder of traces; the lowest by default
};

std::shared_ptr<const Profile> openSource(const Source& source, const Job& job,
                                          std::shared_ptr<const Ranks> known = {});

// All that the views show of one run under one query. It never changes, so any thread may read it.
struct Snapshot {
    // These ignore the search.
    std::shared_ptr<const Breakdown> unsearched;
    std::shared_ptr<const Findings> findings;
    std::shared_ptr<const Roofline> roofline;

    std::shared_ptr<const Breakdown> breakdown;
    std::shared_ptr<const Tree> tree;
    Grouping grouping = Grouping::Category;
};

bool haveSamePeaks(const std::optional<GpuSpec>& a, const std::optional<GpuSpec>& b);

// Shares with `previous`, if that is of the same profile, whatever the new query leaves as it was.
Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Snapshot& previous, const Job& job);

}  // namespace roofwalk
