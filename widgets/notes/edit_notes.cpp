#include "widgets/notes/edit_notes.h"

#include <QPlainTextEdit>
#include <QTimer>

#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/tick_box.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

bool takesNote(const Selection& selection) {
    return selection.finding || selection.groups.size() == 1;
}

bool hasNote(const Document& document, const Selection& selection) {
    return !textOfNotes(notesOnSelection(document.notes(), selection)).empty();
}

// So that one finding after another can be dealt with.
void selectNextOpenFinding(Document& document, std::size_t dismissed) {
    const Findings& findings = document.findings();
    std::vector<std::size_t> rows = findings.openRows();
    std::erase_if(rows, [&](std::size_t row) {
        return row == dismissed || findings.ranked[row].partOf == dismissed;
    });
    if (rows.empty()) return document.select({});
    document.selectFinding(*std::min(std::ranges::upper_bound(rows, dismissed), rows.end() - 1));
}

void editNote(QWidget* parent, Document& document, NoteSubject subject) {
    Note& note = subject.note;
    const bool isOnFinding = note.on == Note::On::Finding;
    FormDialog dialog(parent, isOnFinding ? "Note on a finding" : "Note on an op", "Keep",
                      qt(note.title));
    auto* text = new QPlainTextEdit(QString::fromStdString(note.text));
    text->setPlaceholderText("Plain text. Ctrl+Enter keeps it.");
    text->setTabChangesFocus(true);
    text->setMinimumSize(em(28), em(8));
    text->moveCursor(QTextCursor::End);
    setLook(text, "field");
    dialog.addField("Note", text);
    auto* dismissed = new TickBox;
    dismissed->setChecked(note.isDismissed);
    dialog.addField("Dismissed", dismissed);
    dialog.findChild<QFormLayout*>()->setRowVisible(1, isOnFinding);
    addLocalAction(&dialog, "Keep", {Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter},
                   [&dialog] { dialog.accept(); });
    if (!note.text.empty()) {
        dialog.addButton("Delete the note", [&] {
            text->clear();
            dialog.accept();
        });
    }
    if (!dialog.ask([] { return QString(); })) return;

    std::string typed = tidyNoteText(text->toPlainText().toStdString());
    if (typed == note.text && dismissed->isChecked() == note.isDismissed) return;
    note.text = std::move(typed);
    note.isDismissed = dismissed->isChecked();
    document.notebook().replace(subject.old, note);
    const std::optional<std::size_t> row = document.selection().finding;
    if (!note.isDismissed || !row) return;
    const Finding& selected = document.findings().ranked[*row];
    if (selected.id == note.id && !selected.isDismissed) selectNextOpenFinding(document, *row);
}

void markDismissed(Document& document, std::size_t row, bool isDismissed) {
    NoteSubject subject = subjectOfFinding(withLatestNotes(document), row);
    // Words that were written on an earlier trace still were.
    Note note = subject.old.size() == 1 ? subject.old.front() : subject.note;
    note.isDismissed = isDismissed;
    document.notebook().replace(subject.old, note);
}

}  // namespace

Snapshot withLatestNotes(const Document& document) {
    Snapshot snapshot = document.snapshot();
    const Notes& notes = document.notebook().notes();
    if (!snapshot.notes->areOf(notes)) {
        snapshot.notes = std::make_shared<PlacedNotes>(
            placeNotes(notes, *snapshot.unsearched, *snapshot.findings));
    }
    return snapshot;
}

void askForNote(QWidget* parent, Document& document, NoteSubject subject) {
    QWidget* window = parent->window();
    QTimer::singleShot(0, window, [window, &document, subject = std::move(subject)] {
        if (document.isOpen() && !document.isOpeningAnother()) editNote(window, document, subject);
    });
}

void toggleDismissal(Document& document, std::size_t row) {
    const Finding& finding = document.findings().ranked[row];
    const QString name = qt(numberedSubject(document.findings(), row));
    markDismissed(document, row, !finding.isDismissed);
    if (finding.isDismissed) {
        if (finding.partOf) markDismissed(document, *finding.partOf, false);
        return document.tell("Restored " + name);
    }
    document.tell("Dismissed " + name + ". It is listed under the findings, to restore.");
    if (document.selection().finding == row) selectNextOpenFinding(document, row);
}

void askForNoteOnSelection(QWidget* parent, Document& document) {
    const auto subject = subjectOfSelection(withLatestNotes(document), document.selection());
    if (!subject) return document.tell("Select a finding, or one op");
    askForNote(parent, document, *subject);
}

void toggleDismissalOfSelection(Document& document) {
    if (!document.selection().finding) return document.tell("Select a finding");
    toggleDismissal(document, *document.selection().finding);
}

void addNoteChoices(QMenu* menu, QWidget* parent, Document& document) {
    const Selection& selection = document.selection();
    if (!takesNote(selection)) return;
    addMenuAction(menu, hasNote(document, selection) ? "Edit the note…" : "Add a note…",
                  [parent, &document] { askForNoteOnSelection(parent, document); });
    if (selection.finding) {
        addMenuAction(menu,
                      document.findings().ranked[*selection.finding].isDismissed
                          ? "Restore the finding"
                          : "Dismiss the finding",
                      [&document] { toggleDismissalOfSelection(document); });
    }
    menu->addSeparator();
}

RichText noteLinks(TextBlock& block, Document& document, const Selection& selection) {
    if (!takesNote(selection)) return {};
    const RichText edit = block.link(
        rich::text(hasNote(document, selection) ? "Edit the note" : "Add a note"),
        [&block, &document, selection] {
            askForNote(&block, document, *subjectOfSelection(withLatestNotes(document), selection));
        });
    if (!selection.finding) return edit;
    const std::size_t row = *selection.finding;
    const bool isDismissed = document.findings().ranked[row].isDismissed;
    return rich::dotted(
        {isDismissed ? rich::colored(rich::text("Dismissed"), theme().warning) : RichText(), edit,
         block.link(rich::text(isDismissed ? "Restore" : "Dismiss"),
                    [&document, row] { toggleDismissal(document, row); })});
}

}  // namespace roofwalk
