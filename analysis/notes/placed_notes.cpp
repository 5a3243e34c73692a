#include "analysis/notes/placed_notes.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

class NotePlacer {
public:
    NotePlacer(const Breakdown& breakdown, const Findings& findings)
        : m_profile(*breakdown.profile),
          m_findings(findings),
          m_run(fingerprintOf(m_profile)),
          m_scope(noteScope(breakdown)) {
        for (const GroupId group : m_profile.groups.ids())
            m_groups.emplace(m_profile.groups[group].id, group);
    }

    PlacedNote place(const Note& note) const {
        PlacedNote placed{.note = note, .isFromOtherRun = note.run != m_run};
        if (note.on == Note::On::Op) {
            placed.group = groupOf(note);
        } else {
            placed.finding = findingOf(note);
        }
        placed.match = placed.group || placed.finding ? NoteMatch::Present
                       : mayBeElsewhere(note)         ? NoteMatch::Elsewhere
                                                      : NoteMatch::Lost;
        return placed;
    }

private:
    std::optional<GroupId> groupOf(const Note& note) const {
        const bool isSameRun = note.run == m_run;
        // Groups that would share an id are numbered as they come, which another run may not keep.
        const bool isNumbered = contains(note.id, "-") || m_groups.contains(note.id + "-2");
        if (const auto found = m_groups.find(note.id); found != m_groups.end())
            return isSameRun || !isNumbered ? std::optional(found->second) : std::nullopt;
        if (!isSameRun) return std::nullopt;
        // An id takes in the category, so other rules give the same op another one.
        std::vector<GroupId> alike;
        for (const GroupId group : m_profile.groups.ids()) {
            if (noteTitle(m_profile.groups[group]) == note.title) alike.push_back(group);
        }
        return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
    }

    std::optional<std::size_t> findingOf(const Note& note) const {
        const auto found = std::ranges::find(m_findings.ranked, note.id, &Finding::id);
        if (found == m_findings.ranked.end()) return std::nullopt;
        const bool isSameView = note.run == m_run && note.scope == m_scope;
        if (!isSameView && !isOnSameWork(note, *found)) return std::nullopt;
        return found - m_findings.ranked.begin();
    }

    bool isOnSameWork(const Note& note, const Finding& finding) const {
        const auto hasOp = [&](GroupId group) {
            return std::ranges::count(note.ops, m_profile.groups[group].id) > 0;
        };
        const auto hasSite = [&](const FindingSite& at) {
            return std::ranges::count(note.sites, noteSite(at.site)) > 0;
        };
        return (note.ops.empty() && note.sites.empty()) ||
               std::ranges::any_of(finding.groups, hasOp) ||
               std::ranges::any_of(finding.sites, hasSite);
    }

    // A run has all of its op groups under any query, but not all of its findings.
    bool mayBeElsewhere(const Note& note) const {
        const std::optional<std::int64_t> rank = noteRank(m_profile);
        if (note.rank && rank && note.rank != rank) return true;
        if (note.on == Note::On::Op || note.scope == m_scope) return false;
        return note.run == m_run || note.ops.empty() || hasWorkOf(note);
    }

    bool hasWorkOf(const Note& note) const {
        if (std::ranges::any_of(note.ops, [&](const auto& id) { return m_groups.contains(id); }))
            return true;
        std::set<SiteId> seen;
        for (const PathId path : m_profile.paths.ids()) {
            if (seen.insert(m_profile.siteOf(path)).second &&
                std::ranges::count(note.sites, noteSite(m_profile.callSite(path))) > 0)
                return true;
        }
        return false;
    }

    const Profile& m_profile;
    const Findings& m_findings;
    std::string m_run;
    std::string m_scope;
    std::unordered_map<std::string_view, GroupId> m_groups;
};

template <typename Value, typename Member>
std::vector<const PlacedNote*> notesWith(const PlacedNotes& notes, Member member, Value value) {
    std::vector<const PlacedNote*> found;
    for (const PlacedNote& placed : notes.all) {
        if (placed.*member == value) found.push_back(&placed);
    }
    return found;
}

}  // namespace

std::string_view noteMatchKey(NoteMatch match) {
    constexpr std::array kKeys{"found", "elsewhere", "lost"};
    return kKeys[indexOf(match)];
}

std::vector<const PlacedNote*> PlacedNotes::onFinding(std::size_t row) const {
    return notesWith(*this, &PlacedNote::finding, row);
}

std::vector<const PlacedNote*> PlacedNotes::onGroup(GroupId group) const {
    return notesWith(*this, &PlacedNote::group, group);
}

std::vector<const PlacedNote*> PlacedNotes::that(NoteMatch match) const {
    return notesWith(*this, &PlacedNote::match, match);
}

bool PlacedNotes::hasAnyOnOps() const {
    return std::ranges::any_of(all,
                               [](const PlacedNote& placed) { return placed.group.has_value(); });
}

PlacedNotes placeNotes(const Notes& notes, const Breakdown& breakdown, const Findings& findings) {
    if (notes.empty()) return {};
    const NotePlacer placer(breakdown, findings);
    PlacedNotes placed;
    for (const Note& note : notes) placed.all.push_back(placer.place(note));
    return placed;
}

std::vector<std::size_t> dismissedRows(const PlacedNotes& notes) {
    std::set<std::size_t> rows;
    for (const PlacedNote& placed : notes.all) {
        if (placed.finding && placed.note.isDismissed) rows.insert(*placed.finding);
    }
    return {rows.begin(), rows.end()};
}

std::string textOfNotes(std::span<const PlacedNote* const> notes) {
    std::vector<std::string> texts;
    for (const PlacedNote* placed : notes) {
        if (!placed->note.text.empty()) texts.push_back(placed->note.text);
    }
    return join(texts, "\n\n");
}

std::string noteOrigin(const PlacedNote& placed, const Profile& profile) {
    const Note& note = placed.note;
    std::string where = placed.isFromOtherRun ? "on an earlier " : "on this ";
    where += profile.noun();
    if (placed.isFromOtherRun && note.rank && note.rank != noteRank(profile))
        where = fmt::format("on rank {}", *note.rank);
    const std::string time = note.time > Nanos{} ? ", when it took " + formatTime(note.time) : "";
    return fmt::format("Written {}{}{}.", where, time,
                       note.scope.empty() ? "" : " (" + note.scope + ")");
}

std::optional<Warning> lostNotesWarning(const PlacedNotes& notes) {
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string> titles;
    for (const PlacedNote* placed : notes.that(NoteMatch::Lost))
        titles.push_back("“" + elide(placed->note.title, 60) + "”");
    if (titles.empty()) return std::nullopt;
    const bool isOne = titles.size() == 1;
    return Warning{"notes-unmatched",
                   fmt::format("{} no longer {}, and {} kept: on {}.",
                               counted(std::ssize(titles), "note"), isOne ? "matches" : "match",
                               isOne ? "is" : "are", listInWords(titles, kMostNamed)),
                   std::ssize(titles)};
}

}  // namespace roofwalk
