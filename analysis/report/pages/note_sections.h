#pragma once

#include "analysis/report/pages/reported_run.h"

// What the user has written and dismissed, on any page.
namespace roofwalk {

// The notes on one subject, each with where it was written if that was another run.
doc::Blocks quotedNotes(const Profile& profile, std::span<const PlacedNote* const> notes);

// A finding's title, that it is dismissed, and its notes: all that a page says of such a one.
doc::Blocks dismissedFindingBlocks(const ReportedRun& run, std::size_t row);

// Which of the notes a page has yet to show.
struct NoteChoice {
    std::optional<Category> only;
    bool withFindings = true;  // those on findings that the run has, and the dismissals
};
// A section each for the notes, the dismissed findings, and the notes that have no subject here.
doc::Blocks noteSections(const ReportedRun& run, const NoteChoice& choice = {});

}  // namespace roofwalk
