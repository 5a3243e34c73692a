#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/findings/finding.h"
#include "analysis/profile/host_run.h"

namespace roofwalk {

// What every view highlights. It changes no totals. Its ids are the profile's, so it outlives
// filters, and may hold groups that the current breakdown does not.
struct Selection {
    std::vector<GroupId> groups;  // sorted
    std::vector<PathId> paths;    // sorted; if any, only these parts of the groups

    // Names a set: "Reduce". The op table lists a named selection, and only marks an unnamed one.
    std::string title;
    std::optional<std::size_t> finding;  // row of Findings::ranked

    // One call, or one of its GPU events, in particular.
    CallId call = kNone<CallId>;
    EventId event = kNone<EventId>;

    // If other runs share its paths, only the work that this one launched.
    std::optional<HostRun> run;
    std::optional<HostSpan> span;       // that was chosen, even if it launched nothing
    std::optional<Filter> subject;      // names all work of its kind, such as a module's
    std::optional<MemoryPoint> moment;  // at which its work has blocks alive

    bool empty() const { return groups.empty() && !finding; }
    bool contains(GroupId group) const { return std::ranges::binary_search(groups, group); }
    bool contains(const Profile& profile, PathId path) const {
        return paths.empty() ? contains(profile.paths[path].group)
                             : std::ranges::binary_search(paths, path);
    }
    bool operator==(const Selection&) const = default;
};

Selection selectionOfGroups(std::vector<GroupId> groups, std::string title = {});
// Empty, and so without a title, if there is no path.
Selection selectionOfPaths(const Profile& profile, std::vector<PathId> paths, std::string title);
Selection selectionOfCategory(const Breakdown& breakdown, Category category, Kind kind);
Selection selectionOfNode(const Profile& profile, const Tree& tree, NodeId node);
Selection selectionOfFinding(const Profile& profile, const Findings& findings, std::size_t row);
Selection selectionOfCall(const Profile& profile, CallId call);
Selection selectionOfEvent(const Profile& profile, EventId event);
// What one run of an annotation, a frame or an op launched; what one step did; and all that a
// filter names. Each is empty if there is no such work.
Selection selectionOfHostSpan(const Profile& profile, HostSpan span, std::string title);
Selection selectionOfStep(const Profile& profile, const Step& step, std::string title);
Selection selectionOfFilter(const Profile& profile, const Filter& filter);
// The work that allocated these blocks.
Selection selectionOfHolders(const Profile& profile, MemoryPoint moment,
                             std::span<const Holder> holders, std::string title);
// That of all blocks alive then.
Selection selectionOfMoment(const Breakdown& breakdown, MemoryPoint moment);

// The filters that would keep what is selected, the narrowest first.
std::vector<Filter> filtersOfSelection(const Profile& profile, const Selection& selection);

// The selected groups and paths that the breakdown holds, in its order: longest group first.
std::vector<const GroupStats*> selectedGroups(const Breakdown& breakdown,
                                              const Selection& selection);
std::vector<PathId> selectedPaths(const Breakdown& breakdown, const Selection& selection);

// Of each selected group, the part on the selected paths, longest first. A part has no list of
// calls, and so no spread; nor has it rates if it holds only some kernels of its calls.
std::vector<GroupStats> selectedParts(const Breakdown& breakdown, const Selection& selection);
// Those groups, within the paths and the run that `outer` has of them.
Selection selectionWithin(const Breakdown& breakdown, const Selection& outer,
                          std::vector<GroupId> groups);

// Rows differ between two readings of a file, but the groups' printed ids do not. Sorted.
std::vector<GroupId> sameGroupsIn(const Profile& after, const Profile& before,
                                  std::span<const GroupId> groups);

// The steps of a drill-down, to retrace with back and forward.
class SelectionHistory {
public:
    const Selection& current() const { return m_entries[m_at].selection; }
    // The latest named selection, for as long as those after it lie inside it; else empty.
    const Selection& listed() const { return m_entries[m_at].listed; }

    // The views that a link led from and to. Both are empty for a step that changed no view.
    struct Jump {
        std::string from;
        std::string to;
    };
    const Jump& jump() const { return m_entries[m_at].jump; }  // that led to the current step

    // Each returns whether anything changed.
    bool push(Selection selection, Jump jump = {});
    bool back();
    bool forward();

    bool canGoBack() const { return m_at > 0; }
    bool canGoForward() const { return m_at + 1 < m_entries.size(); }

    // Points the entries at the findings of the same ids in a new ranking, or at none.
    void followFindings(const Profile& profile, const Findings& before, const Findings& after);

private:
    struct Entry {
        Selection selection;
        Selection listed;
        Jump jump;
    };
    std::vector<Entry> m_entries{1};
    std::size_t m_at = 0;
};

}  // namespace roofwalk
