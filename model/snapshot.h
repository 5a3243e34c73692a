#pragma once

#include <filesystem>

#include "analysis/breakdown/layers.h"
#include "analysis/breakdown/tree.h"
#include "analysis/layout/roofline.h"
#include "analysis/notes/placed_notes.h"
#include "analysis/query/host_matches.h"
#include "analysis/run/open_run.h"
#include "analysis/schedule/whatif/path_shares.h"

namespace roofwalk {

// All that the views show of one run under one query. It never changes, so any thread may read it.
struct Snapshot {
    // These ignore the filters.
    std::shared_ptr<const Breakdown> unsearched;
    std::shared_ptr<const Findings> findings;
    std::shared_ptr<const PlacedNotes> notes;
    std::shared_ptr<const Roofline> roofline;
    std::shared_ptr<const PathShares> critical;

    std::shared_ptr<const Breakdown> breakdown;
    std::shared_ptr<const Tree> tree;
    Grouping grouping = Grouping::Category;
    std::shared_ptr<const std::vector<RepeatedModule>> modules;
    std::shared_ptr<const std::vector<HostMatch>> hostMatches;
};

// Shares with `previous`, if that is of the same profile, whatever the new query leaves as it was.
Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Notes& notes, const Snapshot& previous,
                      const Job& job);

}  // namespace roofwalk
