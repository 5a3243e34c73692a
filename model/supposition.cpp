#include "model/supposition.h"

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/query/filters.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestSupposedName = 44;

bool holdsWholeGroups(const Profile& profile, const Selection& selection) {
    for (const PathId path : profile.paths.ids()) {
        if (selection.contains(profile.paths[path].group) && !selection.contains(profile, path))
            return false;
    }
    return true;
}

std::string nameOfSelected(const Profile& profile, const Selection& selection, bool isPart) {
    if (!selection.title.empty()) return elide(selection.title, kLongestSupposedName);
    if (selection.groups.size() > 1) return counted(std::ssize(selection.groups), "op group");
    const OpGroup& group = profile.groups[selection.groups.front()];
    const std::string detail = opDetail(group);
    return (isPart ? "Part of " : "") +
           elide(opLabel(group) + (detail.empty() ? "" : " " + detail), kLongestSupposedName);
}

std::vector<EventId> eventsOfWork(const Profile& profile, const SupposedWork& work) {
    std::vector<EventId> events = matchingEvents(profile, work.filters);
    const Selection selected{work.groups, work.paths};
    if (selected.empty()) return events;
    Table<PathId, bool> isMeant;
    for (const PathId path : profile.paths.ids()) isMeant.add(selected.contains(profile, path));
    std::erase_if(events, [&](EventId event) { return !isMeant[profile.links[event].path]; });
    return events;
}

}  // namespace

std::string Supposition::label() const {
    constexpr const char* kEndings[] = {": fixed", ": 2× faster", ": removed"};
    return subject + kEndings[indexOf(kind)];
}

Supposition fixOf(const Finding& finding) {
    return {.work = {.finding = finding.id}, .subject = finding.subject};
}

std::optional<Supposition> suppositionOn(const Snapshot& snapshot, const Selection& selection,
                                         Supposition::Kind kind) {
    if (selection.finding) {
        const Finding& finding = snapshot.findings->ranked[*selection.finding];
        if (finding.events.empty()) return std::nullopt;
        return Supposition{kind, {.finding = finding.id}, finding.subject};
    }
    const Breakdown& breakdown = *snapshot.breakdown;
    const bool isSearch = breakdown.query.filters.size() == 1 && !breakdown.query.search().empty();
    const std::string search =
        "“" +
        elide(isSearch ? breakdown.query.search() : filtersText(breakdown.query),
              kLongestSupposedName) +
        "”";
    Supposition supposition{kind, {.filters = breakdown.query.filters}};
    if (selection.empty()) {
        if (breakdown.query.filters.empty() || breakdown.total.events == 0) return std::nullopt;
        supposition.subject = "All that matches " + search;
        return supposition;
    }
    if (breakdown.tallyOf(selectedPaths(breakdown, selection)).events == 0) return std::nullopt;
    const bool isPart = !holdsWholeGroups(*breakdown.profile, selection);
    supposition.work.groups = selection.groups;
    if (isPart) supposition.work.paths = selection.paths;
    supposition.subject = nameOfSelected(*breakdown.profile, selection, isPart);
    if (!breakdown.query.filters.empty()) supposition.subject += " matching " + search;
    return supposition;
}

std::optional<Change> changeOf(const Supposition& supposition, const Snapshot& snapshot) {
    constexpr WorkEdit kTwiceAsFast{.remaining = {0.5F, 0.5F, 0.5F}};
    constexpr WorkEdit kGone{.remaining = {0, 0, 0}, .losesLaunch = true};
    const WorkEdit& edit = supposition.kind == Supposition::Kind::Faster ? kTwiceAsFast : kGone;
    const SupposedWork& work = supposition.work;
    if (work.finding.empty())
        return changeOfEvents(eventsOfWork(*snapshot.unsearched->profile, work), edit);

    const std::vector<Finding>& ranked = snapshot.findings->ranked;
    const auto finding = std::ranges::find(ranked, work.finding, &Finding::id);
    if (finding == ranked.end()) return std::nullopt;
    if (supposition.kind == Supposition::Kind::Fixed) return finding->fix;
    return changeOfEvents(finding->events, edit);
}

std::optional<Supposition> carriedOver(Supposition supposition, const Profile& before,
                                       const Profile& after) {
    SupposedWork& work = supposition.work;
    if (!work.paths.empty()) return std::nullopt;
    if (work.groups.empty()) return supposition;
    work.groups = sameGroupsIn(after, before, work.groups);
    if (work.groups.empty()) return std::nullopt;
    return supposition;
}

}  // namespace roofwalk
