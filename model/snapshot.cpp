#include "model/snapshot.h"

namespace roofwalk {

Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Snapshot& previous, const Job& job) {
    Snapshot next = previous;
    if (!previous.breakdown || previous.breakdown->profile != profile ||
        previous.unsearched->query != query.unfiltered()) {
        next.unsearched = std::make_shared<Breakdown>(breakDown(profile, query.unfiltered(), job));
        next.findings = std::make_shared<Findings>(findingsOf(*next.unsearched, job));
        next.roofline = std::make_shared<Roofline>(rooflineOf(*next.unsearched));
        next.critical = std::make_shared<PathShares>(*profile, next.unsearched->stepModel);
        next.breakdown = next.unsearched;
    }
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
