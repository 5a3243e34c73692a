#pragma once

#include <filesystem>

#include "analysis/breakdown/tree.h"
#include "analysis/findings/finding.h"
#include "analysis/layout/roofline.h"
#include "analysis/run/open_run.h"
#include "analysis/schedule/whatif/path_shares.h"

namespace roofwalk {

// All that the views show of one run under one query. It never changes, so any thread may read it.
struct Snapshot {
    // These ignore the search.
    std::shared_ptr<const Breakdown> unsearched;
    std::shared_ptr<const Findings> findings;
    std::shared_ptr<const Roofline> roofline;
    std::shared_ptr<const PathShares> critical;

    std::shared_ptr<const Breakdown> breakdown;
    std::shared_ptr<const Tree> tree;
    Grouping grouping = Grouping::Category;
};

// Shares with `previous`, if that is of the same profile, whatever the new query leaves as it was.
Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Snapshot& previous, const Job& job);

}  // namespace roofwalk
