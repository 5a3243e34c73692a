#include "model/snapshot.h"

namespace roofwalk {
namespace {

void applyNotes(Snapshot& next, const Snapshot& previous, const Notes& notes) {
    const bool hasSameFindings = next.findings == previous.findings;
    if (hasSameFindings && previous.notes->areOf(notes)) return;
    next.notes = std::make_shared<PlacedNotes>(placeNotes(notes, *next.unsearched, *next.findings));
    const std::vector<std::size_t> dismissed = dismissedRows(*next.notes);
    if (dismissed == dismissedRows(hasSameFindings ? *previous.notes : kNoNotes)) return;
    auto findings = std::make_shared<Findings>(*next.findings);
    setDismissed(*findings, *next.unsearched, dismissed);
    next.findings = std::move(findings);
}

}  // namespace

Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Notes& notes, const Snapshot& previous,
                      const Job& job) {
    Snapshot next = previous;
    if (!previous.breakdown || previous.breakdown->profile != profile ||
        previous.unsearched->query != query.unfiltered()) {
        next.unsearched = std::make_shared<Breakdown>(breakDown(profile, query.unfiltered(), job));
        next.findings = std::make_shared<Findings>(findingsOf(*next.unsearched, job));
        next.roofline = std::make_shared<Roofline>(rooflineOf(*next.unsearched));
        next.critical = std::make_shared<PathShares>(*profile, next.unsearched->stepModel);
        next.breakdown = next.unsearched;
    }
    applyNotes(next, previous, notes);
    if (query.filters.empty()) {
        next.breakdown = next.unsearched;
    } else if (query != next.breakdown->query) {
        next.breakdown = std::make_shared<Breakdown>(breakDown(profile, query, job));
    }
    if (next.breakdown != previous.breakdown) {
        next.modules =
            std::make_shared<std::vector<RepeatedModule>>(repeatedModules(*next.breakdown, job));
        next.hostMatches =
            std::make_shared<std::vector<HostMatch>>(hostMatches(profile->trace, query, job));
    }
    next.grouping = grouping;
    next.tree = std::make_shared<Tree>(treeOf(*next.breakdown, {.grouping = grouping}, job));
    return next;
}

}  // namespace roofwalk
