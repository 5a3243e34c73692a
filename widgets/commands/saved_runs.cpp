#include "widgets/commands/saved_runs.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/format.h"
#include "analysis/saved/reopen.h"
#include "analysis/saved/saved_file.h"
#include "model/qt_text.h"
#include "model/saved_place.h"
#include "widgets/commands/files.h"

namespace roofwalk {
namespace {

struct Answer {
    const char* text;
    QMessageBox::ButtonRole role = QMessageBox::AcceptRole;
};

// The place of the answer among `answers`, the first of which is the default; nothing for Cancel.
std::optional<std::size_t> askWhich(QWidget* parent, const QString& title,
                                    const std::string& question,
                                    std::initializer_list<Answer> answers) {
    QMessageBox box(QMessageBox::NoIcon, title, qt(question), QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    std::vector<QPushButton*> buttons;
    for (const Answer& answer : answers) buttons.push_back(box.addButton(answer.text, answer.role));
    box.setDefaultButton(buttons.front());
    box.exec();
    const auto clicked = std::ranges::find(buttons, box.clickedButton());
    if (clicked == buttons.end()) return std::nullopt;
    return clicked - buttons.begin();
}

bool writeRunTo(Document& document, const std::filesystem::path& file) {
    if (!document.isOpen()) return false;
    try {
        writeSavedRun(savedRunOf(document), file);
    } catch (const Error& error) {
        document.fail(qt(error.what()));
        return false;
    }
    document.notebook().reset(document.notebook().notes(), file);
    document.tell("Saved " + pathText(file));
    return true;
}

// By another window, an editor or version control.
bool wereNotesChangedElsewhere(const Notebook& notebook) {
    try {
        return readSavedRun(notebook.file()).notes != notebook.savedNotes();
    } catch (const Error&) {
        return QFileInfo::exists(pathText(notebook.file()));
    }
}

// Those that this window neither has, nor has had and changed.
Notes unseenNotesIn(const std::filesystem::path& file, const Notebook& notebook) {
    try {
        Notes notes = readSavedRun(file).notes;
        std::erase_if(notes, [&](const Note& note) {
            return std::ranges::count(notebook.notes(), note) > 0 ||
                   std::ranges::count(notebook.savedNotes(), note) > 0;
        });
        return notes;
    } catch (const Error&) {
        return {};
    }
}

// "Already exists" does not say that the file holds the only copy of earlier notes.
bool writeRunOver(QWidget* parent, Document& document, const std::filesystem::path& file) {
    const Notes unseen = unseenNotesIn(file, document.notebook());
    if (unseen.empty()) return writeRunTo(document, file);
    const auto answer = askWhich(parent, "Keep the file's notes?",
                                 quotedPath(file) + " has " + counted(std::ssize(unseen), "note") +
                                     " that this window does not have.",
                                 {{"Keep both"}, {"Replace", QMessageBox::DestructiveRole}});
    if (answer == 0U) {
        for (const Note& note : unseen) document.notebook().replace({}, note);
    }
    return answer && writeRunTo(document, file);
}

// False if the user gives up.
bool locateTrace(QWidget* parent, SavedRun& saved, const std::filesystem::path& file,
                 const std::string& why) {
    const auto answer = askWhich(parent, "Where is the trace?",
                                 why + "\n\n" + quotedPath(file.filename()) + " still has " +
                                     counted(std::ssize(saved.notes), "note") +
                                     ". Save it again afterwards, to keep the new place.",
                                 {{"Locate the trace…"}, {"Locate a folder…"}});
    if (!answer) return false;
    const QString title = "Locate " + pathText(saved.source.path.filename());
    const QString start = QFileInfo(pathText(file)).absolutePath();
    const QString found = *answer == 0
                              ? QFileDialog::getOpenFileName(parent, title, start, traceFilter())
                              : QFileDialog::getExistingDirectory(parent, title, start);
    saved.source.path = toPath(found);
    return !found.isEmpty();
}

}  // namespace

bool saveRun(QWidget* parent, Document& document) {
    const std::filesystem::path file = document.notebook().file();
    if (file.empty()) return saveRunAs(parent, document);
    if (!wereNotesChangedElsewhere(document.notebook()) ||
        !unseenNotesIn(file, document.notebook()).empty())
        return writeRunOver(parent, document, file);
    const auto answer =
        askWhich(parent, "Replace the file?",
                 "The notes in " + quotedPath(file) + " have been changed outside this window.",
                 {{"Save as…"}, {"Replace", QMessageBox::DestructiveRole}});
    return answer && (*answer == 0 ? saveRunAs(parent, document) : writeRunTo(document, file));
}

bool saveRunAs(QWidget* parent, Document& document) {
    const QString suffix = qt(kSavedRunSuffix);
    const std::filesystem::path& last = document.notebook().file();
    QFileDialog dialog(
        parent, "Save the notes and the place",
        last.empty() ? suggestedPath(document, {}).chopped(1) + suffix : pathText(last),
        "Saved runs (*" + suffix + ")");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    if (dialog.exec() != QDialog::Accepted) return false;
    const QString path = dialog.selectedFiles().front();
    if (path.endsWith(suffix, Qt::CaseInsensitive))
        return writeRunOver(parent, document, toPath(path));
    // The dialog takes any dot for a suffix, so it has not asked about this name.
    const std::filesystem::path file = toPath(path + suffix);
    const bool mayWrite =
        !QFileInfo::exists(path + suffix) ||
        askWhich(parent, "Replace the file?", quotedPath(file) + " already exists.",
                 {{"Replace", QMessageBox::DestructiveRole}});
    return mayWrite && writeRunOver(parent, document, file);
}

bool mayLeaveRun(QWidget* parent, Document& document) {
    if (!document.notebook().isModified()) return true;
    const auto answer = askWhich(parent, "Save the notes?",
                                 "Changes to the notes and dismissals on '" +
                                     document.profile().name + "' have not been saved.",
                                 {{"Save"}, {"Discard", QMessageBox::DestructiveRole}});
    return answer && (*answer == 1 || saveRun(parent, document));
}

void openSavedRun(QWidget* parent, Document& document, const std::filesystem::path& file,
                  const std::function<SavedRun(SavedRun)>& adjust) {
    try {
        SavedRun saved = adjust(readSavedRun(file));
        const std::optional<std::string> why = whyTraceIsMissing(saved);
        if (why && !locateTrace(parent, saved, file, *why)) throw Error(*why);
        document.openSaved(std::move(saved), file);
    } catch (const Error& error) {
        document.fail(qt(error.what()));
    }
}

}  // namespace roofwalk
