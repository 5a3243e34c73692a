#pragma once

#include <QObject>

#include "model/selection.h"
#include "model/snapshot.h"

namespace roofwalk {

// The open run's notes and dismissals, and the file that keeps them. They stay through a reload and
// a change of rank or rules. Views show Snapshot::notes, which follows these.
class Notebook : public QObject {
    Q_OBJECT

public:
    const Notes& notes() const { return m_notes; }
    // `note` takes the place of all of `old`. One that says nothing and dismisses nothing is left
    // out.
    void replace(const Notes& old, const std::optional<Note>& note);

    // Empty until they are saved.
    const std::filesystem::path& file() const { return m_file; }
    const Notes& savedNotes() const { return m_saved; }
    // Looking around changes nothing that could be lost, and does not count.
    bool isModified() const { return m_notes != m_saved; }
    // These are what `file` holds now.
    void reset(Notes notes = {}, std::filesystem::path file = {});

Q_SIGNALS:
    void edited();
    void changed();  // the notes, the file, or whether they differ

private:
    Notes m_notes;
    Notes m_saved;
    std::filesystem::path m_file;
};

// What a note can be written on, with all that an edit needs even if the run is reloaded meanwhile.
struct NoteSubject {
    Note note;  // on the subject as it is now, with all that has been said of it
    Notes old;  // which that takes the place of
};

NoteSubject subjectOfFinding(const Snapshot& snapshot, std::size_t row);
NoteSubject subjectOfGroup(const Snapshot& snapshot, GroupId group);
// Nothing unless a finding or just one op group is selected.
std::optional<NoteSubject> subjectOfSelection(const Snapshot& snapshot, const Selection& selection);

// The notes on a selected finding or lone op group.
std::vector<const PlacedNote*> notesOnSelection(const PlacedNotes& notes,
                                                const Selection& selection);

// What to say of the notes after another reading: which have no subject in it, or that all have.
std::string noteMatchText(const PlacedNotes& notes);
// That, after whether the trace has changed. Empty if neither it nor any note's match has.
std::string newsForNotes(const Snapshot& before, const Snapshot& after);

}  // namespace roofwalk
