#include "widgets/notes/note_list.h"

#include <QDialog>
#include <QDialogButtonBox>

#include "analysis/base/format.h"
#include "model/wording.h"
#include "widgets/notes/edit_notes.h"

namespace roofwalk {
namespace {

class NoteListDialog : public QDialog {
public:
    NoteListDialog(QWidget* parent, Document& document) : QDialog(parent), m_document(document) {
        setWindowTitle("Notes");
        setAttribute(Qt::WA_DeleteOnClose);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        QVBoxLayout* layout = columnLayout(this, em(0.6));
        layout->setContentsMargins(em(1), em(1), em(1), em(1));
        layout->addWidget(plainLabel("Notes", uiFont(1.2, QFont::DemiBold)));
        QVBoxLayout* page = addScrollingPage(layout, 0, 0);
        page->addWidget(m_list);
        page->addStretch();
        layout->addWidget(buttons);
        resize(QSize(em(42), em(30)).boundedTo(parent->size()));
        connect(&document, &Document::changed, this, &NoteListDialog::showNotes);
        showNotes();
    }

private:
    void showNotes() {
        if (!m_document.isOpen()) return reject();
        const RichText notes = section("No longer match", NoteMatch::Lost) +
                               section("From another range, rank or GPU", NoteMatch::Elsewhere) +
                               section("In this run", NoteMatch::Present);
        const RichText undo = m_deleted.empty() ? RichText()
                                                : m_list->link(rich::text("Undo the deletion"),
                                                               [this] { undoDeletion(); });
        m_list->setContent(rich::paragraph(undo, 0) +
                           (notes.empty()
                                ? rich::paragraph(rich::muted(
                                      "No notes. Select a finding or an op, and press Ctrl+M."))
                                : notes));
    }

    RichText section(const std::string& title, NoteMatch match) {
        const std::vector<const PlacedNote*> notes = m_document.notes().that(match);
        if (notes.empty()) return {};
        RichText text = rich::paragraph(
            rich::muted(strong(title + " · " + formatCount(std::ssize(notes)))), 16);
        for (const PlacedNote* placed : notes) text += entry(*placed);
        return text;
    }

    RichText entry(const PlacedNote& placed) {
        const Note& note = placed.note;
        const bool saysWhen = placed.match != NoteMatch::Present || placed.isFromOtherRun;
        std::string title = note.title;
        if (placed.finding) title = numberedSubject(m_document.findings(), *placed.finding);
        return rich::paragraph(rich::dotted({rich::text(strong(title)),
                                             rich::muted(note.isDismissed ? "dismissed" : "")}),
                               10) +
               rich::blocks(doc::quote(note.text)) +
               rich::paragraph(
                   rich::muted(saysWhen ? noteOrigin(placed, m_document.profile()) : ""), 2) +
               rich::paragraph(rich::dotted(links(placed)), 2);
    }

    std::vector<RichText> links(const PlacedNote& placed) {
        const auto linkIf = [this](bool applies, const char* text, const Callback& run) {
            return applies ? m_list->link(rich::text(text), run) : RichText();
        };
        const Note& note = placed.note;
        return {linkIf(placed.match == NoteMatch::Present, "Show",
                       [this, placed] { showSubject(placed); }),
                linkIf(true, "Edit",
                       [this, placed] { askForNote(this, m_document, subjectOf(placed)); }),
                linkIf(placed.finding && note.isDismissed, "Restore",
                       [this, placed] { toggleDismissal(m_document, *placed.finding); }),
                linkIf(placed.match != NoteMatch::Present && fitsSelection(note),
                       "Move to the selection", [this, note] { moveToSelection(note); }),
                linkIf(true, "Delete", [this, note] { remove(note); })};
    }

    NoteSubject subjectOf(const PlacedNote& placed) const {
        if (placed.finding) return subjectOfFinding(withLatestNotes(m_document), *placed.finding);
        if (placed.group) return subjectOfGroup(withLatestNotes(m_document), *placed.group);
        return {placed.note, {placed.note}};
    }

    bool fitsSelection(const Note& note) const {
        const Selection& selection = m_document.selection();
        return selection.finding || (selection.groups.size() == 1 && !note.text.empty());
    }

    // The list is redrawn only once the snapshot has followed, so a link may be clicked twice.
    bool isStillKept(const Note& note) const {
        return std::ranges::count(m_document.notebook().notes(), note) > 0;
    }

    void moveToSelection(const Note& note) {
        auto subject = subjectOfSelection(withLatestNotes(m_document), m_document.selection());
        if (!subject || !isStillKept(note)) return;
        subject->note.text = tidyNoteText(subject->note.text + "\n\n" + note.text);
        subject->note.isDismissed |= note.isDismissed && subject->note.on == Note::On::Finding;
        subject->old.push_back(note);
        m_document.notebook().replace(subject->old, subject->note);
    }

    void showSubject(const PlacedNote& placed) {
        if (placed.finding) {
            m_document.showView(
                "findings",
                selectionOfFinding(m_document.profile(), m_document.findings(), *placed.finding));
        } else {
            m_document.showView("roofline", selectionOfGroups({*placed.group}));
        }
        accept();
    }

    void remove(const Note& note) {
        if (!isStillKept(note)) return;
        m_deleted.push_back(note);
        m_document.notebook().replace({note}, std::nullopt);
    }

    void undoDeletion() {
        if (m_deleted.empty()) return;
        m_document.notebook().replace({}, m_deleted.back());
        m_deleted.pop_back();
    }

    Document& m_document;
    TextBlock* m_list = new TextBlock("All notes", 0);
    Notes m_deleted;
};

}  // namespace

void showNoteList(QWidget* parent, Document& document) {
    (new NoteListDialog(parent->window(), document))->open();
}

}  // namespace roofwalk
