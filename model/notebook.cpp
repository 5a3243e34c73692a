#include "model/notebook.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

NoteSubject subjectWith(Note fresh, std::span<const PlacedNote* const> written) {
    NoteSubject subject{std::move(fresh)};
    subject.note.text = textOfNotes(written);
    for (const PlacedNote* placed : written) {
        subject.old.push_back(placed->note);
        subject.note.isDismissed |= placed->note.isDismissed;
    }
    return subject;
}

}  // namespace

void Notebook::replace(const Notes& old, const std::optional<Note>& note) {
    const auto isReplaced = [&](const Note& other) { return std::ranges::count(old, other) > 0; };
    Notes notes = m_notes;
    const auto place = std::ranges::find_if(notes, isReplaced) - notes.begin();
    std::erase_if(notes, isReplaced);
    if (note && (!note->text.empty() || note->isDismissed))
        notes.insert(notes.begin() + place, *note);
    if (notes == m_notes) return;
    m_notes = std::move(notes);
    Q_EMIT edited();
    Q_EMIT changed();
}

void Notebook::reset(Notes notes, std::filesystem::path file) {
    m_saved = m_notes = std::move(notes);
    m_file = std::move(file);
    Q_EMIT changed();
}

NoteSubject subjectOfFinding(const Snapshot& snapshot, std::size_t row) {
    return subjectWith(noteOn(*snapshot.unsearched, snapshot.findings->ranked[row]),
                       snapshot.notes->onFinding(row));
}

NoteSubject subjectOfGroup(const Snapshot& snapshot, GroupId group) {
    return subjectWith(noteOn(*snapshot.unsearched, group), snapshot.notes->onGroup(group));
}

std::optional<NoteSubject> subjectOfSelection(const Snapshot& snapshot,
                                              const Selection& selection) {
    if (selection.finding) return subjectOfFinding(snapshot, *selection.finding);
    if (selection.groups.size() != 1) return std::nullopt;
    return subjectOfGroup(snapshot, selection.groups.front());
}

std::vector<const PlacedNote*> notesOnSelection(const PlacedNotes& notes,
                                                const Selection& selection) {
    if (selection.finding) return notes.onFinding(*selection.finding);
    if (selection.groups.size() != 1) return {};
    return notes.onGroup(selection.groups.front());
}

std::string noteMatchText(const PlacedNotes& notes) {
    if (notes.all.empty()) return {};
    std::vector<std::string> sentences;
    if (const auto lost = lostNotesWarning(notes)) sentences.push_back(lost->message);
    if (const auto count = std::ssize(notes.that(NoteMatch::Elsewhere)); count > 0) {
        sentences.push_back(counted(count, "note") + " from another range, rank or GPU " +
                            (count == 1 ? "has" : "have") + " no match here.");
    }
    return sentences.empty() ? "Every note still matches." : join(sentences, " ");
}

std::string newsForNotes(const Snapshot& before, const Snapshot& after) {
    const Profile& was = *before.breakdown->profile;
    const Profile& is = *after.breakdown->profile;
    const PlacedNotes& notes = *after.notes;
    if (noteRank(was) == noteRank(is) && fingerprintOf(was) != fingerprintOf(is))
        return joinProse({prose("The {} has changed.", is.noun()), noteMatchText(notes)}, " ")
            .plain();
    const bool allMatch = notes.that(NoteMatch::Present).size() == notes.all.size();
    const bool areAsBefore = std::ranges::equal(before.notes->all, notes.all, {},
                                                &PlacedNote::match, &PlacedNote::match);
    return allMatch || areAsBefore ? "" : noteMatchText(notes);
}

}  // namespace roofwalk
