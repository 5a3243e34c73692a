#include "model/selection.h"

#include <set>

#include "analysis/base/format.h"
#include "analysis/breakdown/group_stats.h"
#include "analysis/breakdown/node_filters.h"
#include "analysis/profile/stack_walker.h"
#include "analysis/query/host_matches.h"
#include "analysis/query/matching_paths.h"

namespace roofwalk {
namespace {

constexpr std::size_t kHistoryLength = 100;

template <typename Id>
std::vector<Id> sortedDistinct(std::vector<Id> ids) {
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

Selection listingOf(const Selection& named) {
    return {.groups = named.groups, .paths = named.paths, .title = named.title, .run = named.run};
}

Selection selectionOfMarked(const Profile& profile, const Table<PathId, bool>& marked,
                            std::string title) {
    std::vector<PathId> paths;
    for (const PathId path : marked.ids()) {
        if (marked[path]) paths.push_back(path);
    }
    return selectionOfPaths(profile, std::move(paths), std::move(title));
}

Selection selectionOfRun(const Profile& profile, const HostRun& run, std::string title) {
    const LaunchedWork launched(profile, {&run, 1});
    Table<PathId, bool> inside(profile.paths.size());
    Table<PathId, bool> outside(profile.paths.size());
    const auto mark = [&](const auto& all) {
        for (const auto& work : all) (launched.holds(work) ? inside : outside)[work.path] = true;
    };
    profile.supports(Capability::GpuWork) ? mark(profile.links) : mark(profile.calls);
    Selection selection = selectionOfMarked(profile, inside, std::move(title));
    // The outermost frames hold most of a trace, which is then not tallied a second time.
    if (std::ranges::any_of(selection.paths, [&](PathId path) -> bool { return outside[path]; }))
        selection.run = run;
    return selection;
}

// For that run alone, if there are others, and for all of them.
std::vector<Filter> filtersOfHostSpan(const Trace& trace, HostSpan span) {
    const std::string name(nameOfSpan(trace, span));
    if (span.kind == SpanKind::Annotation && stepNumber(name)) return {{FilterKind::Inside, name}};
    const std::string label = hostSpanLabel(trace, span);
    const std::vector<HostSpan> runs = runsNamed(trace, name);
    const Filter one{.kind = FilterKind::Run,
                     .text = name,
                     .run = static_cast<std::size_t>(std::ranges::find(runs, span) - runs.begin()),
                     .label = label};
    const bool isPlace = span.kind == SpanKind::Annotation || isModuleFrame(name);
    if (!isPlace) return {one};
    const Filter all{FilterKind::Inside, std::string(moduleInstance(name))};
    if (runs.size() == 1 && span.kind == SpanKind::Annotation) return {all};
    return {one, all};
}

}  // namespace

Selection selectionOfGroups(std::vector<GroupId> groups, std::string title) {
    return {.groups = sortedDistinct(std::move(groups)), .title = std::move(title)};
}

Selection selectionOfPaths(const Profile& profile, std::vector<PathId> paths, std::string title) {
    if (paths.empty()) return {};
    paths = sortedDistinct(std::move(paths));
    std::vector<GroupId> groups;
    for (const PathId path : paths) groups.push_back(profile.paths[path].group);
    return {sortedDistinct(std::move(groups)), std::move(paths), std::move(title)};
}

Selection selectionOfCategory(const Breakdown& breakdown, Category category, Kind kind) {
    std::vector<GroupId> groups;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        if (group.category == category && group.kind == kind) groups.push_back(stats.id);
    }
    Selection selection =
        selectionOfGroups(std::move(groups), std::string(categoryLabel(category, kind)));
    selection.subject = {FilterKind::Category, selection.title};
    return selection;
}

Selection selectionOfNode(const Profile& profile, const Tree& tree, NodeId node) {
    const std::span<const PathId> paths = tree.pathsOf(node);
    std::vector<GroupId> groups;
    for (const PathId path : paths) groups.push_back(profile.paths[path].group);
    Selection selection = selectionOfGroups(std::move(groups));
    selection.paths = sortedDistinct(std::vector(paths.begin(), paths.end()));
    if (selection.groups.size() > 1 || tree.nodes[node].parent == kRootNode) {
        selection.title = tree.label(node);
    }
    selection.subject = filterOfNode(profile, tree, node);
    return selection;
}

Selection selectionOfFinding(const Profile& profile, const Findings& findings, std::size_t row) {
    const Finding& finding = findings.ranked[row];
    if (finding.coversNoTime) {
        Selection selection = selectionOfPaths(profile, finding.memory->paths, finding.subject);
        selection.finding = row;
        selection.moment = finding.memory->point;
        return selection;
    }
    // The op that happens to end a stall has nothing to do with its cause.
    if (finding.explains == Verdict::HostBound || finding.isOutsideStep) return {.finding = row};
    Selection selection = selectionOfGroups(finding.groups, finding.subject);
    selection.paths = finding.eventPaths;
    selection.finding = row;
    return selection;
}

Selection selectionOfCall(const Profile& profile, CallId call) {
    Selection selection{.groups = {profile.groupOf(call)}, .call = call};
    selection.paths = {profile.calls[call].path};
    for (const EventId event : profile.eventsOf(call)) {
        selection.paths.push_back(profile.links[event].path);
    }
    selection.paths = sortedDistinct(std::move(selection.paths));
    return selection;
}

Selection selectionOfEvent(const Profile& profile, EventId event) {
    const EventLinks& links = profile.links[event];
    return {.groups = {profile.groupOf(event)},
            .paths = {links.path},
            .call = links.call,
            .event = event};
}

Selection selectionOfHostSpan(const Profile& profile, HostSpan span, std::string title) {
    Selection selection = selectionOfRun(profile, runOfSpan(profile, span), std::move(title));
    selection.span = span;
    return selection;
}

Selection selectionOfStep(const Profile& profile, const Step& step, std::string title) {
    Selection selection = selectionOfRun(profile, runOfStep(profile, step), std::move(title));
    if (!selection.empty()) selection.subject = {FilterKind::Step, std::to_string(step.number)};
    return selection;
}

Selection selectionOfFilter(const Profile& profile, const Filter& filter) {
    Selection selection =
        selectionOfMarked(profile, pathsNamedBy(profile, filter), filterSubject(filter));
    if (!selection.empty()) selection.subject = filter;
    return selection;
}

Selection selectionOfHolders(const Profile& profile, MemoryPoint moment,
                             std::span<const Holder> holders, std::string title) {
    std::vector<PathId> paths;
    for (const Holder& holder : holders)
        paths.insert(paths.end(), holder.paths.begin(), holder.paths.end());
    Selection selection = selectionOfPaths(profile, std::move(paths), std::move(title));
    selection.moment = moment;
    return selection;
}

Selection selectionOfMoment(const Breakdown& breakdown, MemoryPoint moment) {
    const Profile& profile = *breakdown.profile;
    return selectionOfHolders(
        profile, moment, momentAt(profile, moment, breakdown.memory.listed).holders,
        "Holding memory at " +
            formatTime(timeOf(profile, moment) - extentWithMemory(profile).start));
}

std::vector<Filter> filtersOfSelection(const Profile& profile, const Selection& selection) {
    if (selection.groups.empty()) return {};
    if (selection.subject) return {*selection.subject};
    if (selection.span) return filtersOfHostSpan(profile.trace, *selection.span);
    const Filter groups = filterOfGroups(profile, selection.groups);
    if (selection.groups.size() > 1) return {groups};
    const Filter op{FilterKind::Op, operationName(profile.groups[selection.groups.front()])};
    const auto isSameOp = [&](const OpGroup& group) { return operationName(group) == op.text; };
    if (std::ranges::count_if(profile.groups, isSameOp) == 1) return {op};
    return {groups, op};
}

std::vector<const GroupStats*> selectedGroups(const Breakdown& breakdown,
                                              const Selection& selection) {
    std::vector<const GroupStats*> groups;
    for (const GroupId id : selection.groups) {
        if (const GroupStats* stats = breakdown.find(id)) groups.push_back(stats);
    }
    std::ranges::sort(groups);  // by address, which is by row
    return groups;
}

std::vector<PathId> selectedPaths(const Breakdown& breakdown, const Selection& selection) {
    std::vector<PathId> paths;
    for (const GroupStats* group : selectedGroups(breakdown, selection)) {
        for (const PathId path : group->paths) {
            if (selection.paths.empty() || selection.contains(*breakdown.profile, path)) {
                paths.push_back(path);
            }
        }
    }
    return paths;
}

std::vector<GroupStats> selectedParts(const Breakdown& breakdown, const Selection& selection) {
    std::vector<GroupStats> parts;
    for (const GroupStats* whole : selectedGroups(breakdown, selection)) {
        GroupStats part;
        part.id = whole->id;
        for (const PathId path : whole->paths) {
            if (!selection.contains(*breakdown.profile, path)) continue;
            part += breakdown.paths[path];
            part.paths.push_back(path);
        }
        if (part.paths.empty()) continue;
        if (part.paths.size() == whole->paths.size()) part.spread = whole->spread;
        if (part.events * whole->calls == whole->events * part.calls)
            setRates(part, breakdown.group(part), breakdown.gpu);
        parts.push_back(std::move(part));
    }
    std::ranges::stable_sort(parts, std::greater(),
                             [&](const GroupStats& part) { return breakdown.weight(part); });
    return parts;
}

Selection selectionWithin(const Breakdown& breakdown, const Selection& outer,
                          std::vector<GroupId> groups) {
    Selection selection = selectionOfGroups(std::move(groups));
    if (selection.empty()) return selection;
    selection.run = outer.run;
    const std::size_t all = selectedPaths(breakdown, selection).size();
    for (const PathId path : outer.paths) {
        if (selection.contains(breakdown.profile->paths[path].group))
            selection.paths.push_back(path);
    }
    if (selectedPaths(breakdown, selection).size() == all) selection.paths.clear();
    return selection;
}

std::vector<GroupId> sameGroupsIn(const Profile& after, const Profile& before,
                                  std::span<const GroupId> groups) {
    std::set<std::string_view> ids;
    for (const GroupId group : groups) ids.insert(before.groups[group].id);
    std::vector<GroupId> same;
    for (const GroupId group : after.groups.ids()) {
        if (ids.contains(after.groups[group].id)) same.push_back(group);
    }
    return same;
}

bool SelectionHistory::push(Selection selection, Jump jump) {
    if (selection == current() && jump.to.empty()) return false;
    Entry entry{std::move(selection), {}, std::move(jump)};
    if (!entry.selection.title.empty()) {
        entry.listed = listingOf(entry.selection);
    } else if (!entry.selection.empty() &&
               std::ranges::includes(listed().groups, entry.selection.groups)) {
        entry.listed = listed();
    }
    m_entries.resize(m_at + 1);
    if (m_entries.size() == kHistoryLength) m_entries.erase(m_entries.begin());
    m_entries.push_back(std::move(entry));
    m_at = m_entries.size() - 1;
    return true;
}

bool SelectionHistory::back() {
    if (!canGoBack()) return false;
    --m_at;
    return true;
}

bool SelectionHistory::forward() {
    if (!canGoForward()) return false;
    ++m_at;
    return true;
}

void SelectionHistory::followFindings(const Profile& profile, const Findings& before,
                                      const Findings& after) {
    for (Entry& entry : m_entries) {
        std::optional<std::size_t>& row = entry.selection.finding;
        if (!row) continue;
        const Finding& old = before.ranked[*row];
        const auto same = std::ranges::find(after.ranked, old.id, &Finding::id);
        row.reset();
        if (same == after.ranked.end()) continue;
        row = same - after.ranked.begin();
        if (same->groups == old.groups) continue;
        entry.selection = selectionOfFinding(profile, after, *row);
        entry.listed = listingOf(entry.selection);
    }
}

}  // namespace roofwalk
