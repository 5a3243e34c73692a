#pragma once

#include <QMenu>

#include "model/document.h"
#include "widgets/common/text_block.h"

// Writing notes, and dismissing findings.
namespace roofwalk {

// The document's snapshot takes a while to follow an edit. This one has every note as it is now, so
// that the next edit does not start from older words.
Snapshot withLatestNotes(const Document& document);

// Opens the editor once the click or key that asks for it is over.
void askForNote(QWidget* parent, Document& document, NoteSubject subject);
// Dismisses an open finding, and restores a dismissed one: a part, with its whole.
void toggleDismissal(Document& document, std::size_t row);

// Each says what to select, if that is not.
void askForNoteOnSelection(QWidget* parent, Document& document);
void toggleDismissalOfSelection(Document& document);
void addNoteChoices(QMenu* menu, QWidget* parent, Document& document);

// "Add a note · Dismiss", for a finding or a lone op group. Empty for any other selection.
RichText noteLinks(TextBlock& block, Document& document, const Selection& selection);

}  // namespace roofwalk
