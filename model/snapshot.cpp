#include "model/snapshot.h"

#include "analysis/run/open_run.h"

namespace roofwalk {
namespace {

bool differInSearchAlone(const Query& a, const Query& b) {
    return a.range == b.range && a.steps == b.steps && a.device == b.device &&
           haveSamePeaks(a.gpu, b.gpu);
}

}  // namespace

bool haveSamePeaks(const std::optional<GpuSpec>& a, const std::optional<GpuSpec>& b) {
    if (!a || !b) return !a && !b;
    return a->name == b->name && a->bandwidth == b->bandwidth && a->peaks == b->peaks &&
           a->measured == b->measured;
}

std::shared_ptr<const Profile> openSource(const Source& source, const Job& job,
                                          std::shared_ptr<const Ranks> known) {
    OpenOptions options{.capture = source.capture};
    if (!source.rulesFile.empty()) options.rules = Rules::withUserFile(source.rulesFile);
    return source.path.empty()
               ? openSample(options, job)
               : openRun(source.path, options, job, {source.rank, std::move(known)});
}

Snapshot takeSnapshot(const std::shared_ptr<const Profile>& profile, const Query& query,
                      Grouping grouping, const Snapshot& previous, const Job& job) {
    Snapshot next = previous;
    if (!previous.breakdown || previous.breakdown->profile != profile ||
        !differInSearchAlone(previous.breakdown->query, query)) {
        next.unsearched =
            std::make_shared<Breakdown>(breakDown(profile, query.withoutSearch(), job));
        next.findings = std::make_shared<Findings>(findingsOf(*next.unsearched, job));
        next.roofline = std::make_shared<Roofline>(rooflineOf(*next.unsearched));
        next.breakdown = next.unsearched;
    }
    if (query.search.empty()) {
        next.breakdown = next.unsearched;
    } else if (query.search != next.breakdown->query.search) {
        next.breakdown = std::make_shared<Breakdown>(breakDown(profile, query, job));
    }
    next.grouping = grouping;
    next.tree = std::make_shared<Tree>(treeOf(*next.breakdown, {.grouping = grouping}, job));
    return next;
}

}  // namespace roofwalk
