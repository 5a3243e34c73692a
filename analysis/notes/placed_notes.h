#pragma once

#include "analysis/notes/note.h"

// Finding each note's subject in a run. See docs/notes.md for what counts as the same one.
namespace roofwalk {

enum class NoteMatch : std::uint8_t {
    Present,
    Elsewhere,  // not here, but it was written on another rank or range, or with other peaks
    Lost,
};
std::string_view noteMatchKey(NoteMatch match);  // "found", as in JSON

struct PlacedNote {
    Note note;
    NoteMatch match = NoteMatch::Lost;
    std::optional<std::size_t> finding;  // row of Findings::ranked
    std::optional<GroupId> group;        // which the query may hide
    bool isFromOtherRun = false;         // another rank, or the trace before it changed
};

// Every note, matched or not, in the order that they were written.
struct PlacedNotes {
    std::vector<PlacedNote> all;

    // There is rarely more than one: two that were written on different ranges can meet.
    std::vector<const PlacedNote*> onFinding(std::size_t row) const;
    std::vector<const PlacedNote*> onGroup(GroupId group) const;
    std::vector<const PlacedNote*> that(NoteMatch match) const;
    bool hasAnyOnOps() const;
    bool areOf(const Notes& notes) const {
        return std::ranges::equal(all, notes, {}, &PlacedNote::note);
    }
};
inline const PlacedNotes kNoNotes;

// The breakdown's filters play no part.
PlacedNotes placeNotes(const Notes& notes, const Breakdown& breakdown, const Findings& findings);

// The rows that these notes dismiss by name, sorted: what `setDismissed` takes.
std::vector<std::size_t> dismissedRows(const PlacedNotes& notes);

// The texts together, with a blank line between them.
std::string textOfNotes(std::span<const PlacedNote* const> notes);
// "Written on rank 2 of an earlier trace, when it took 12.0 ms (step 3)."
std::string noteOrigin(const PlacedNote& placed, const Profile& profile);

// Of kind "notes-unmatched", if any note is lost.
std::optional<Warning> lostNotesWarning(const PlacedNotes& notes);

}  // namespace roofwalk
