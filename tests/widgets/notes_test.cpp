#include <QMimeData>
#include <QPlainTextEdit>
#include <QTimer>

#include "analysis/base/files.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/saved/saved_file.h"
#include "app/gui/options.h"
#include "model/columns.h"
#include "model/saved_place.h"
#include "model/settings.h"
#include "tests/support/rank_traces.h"
#include "tests/support/released.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/commands/files.h"
#include "widgets/notes/edit_notes.h"

namespace roofwalk::test {
namespace {

class NoteTaker : public WindowDriver {
public:
    // Its findings: 1 unfused attention, with 2, a slow softmax; 3 communication; 4 host syncs.
    void openSample() {
        document.open({});
        settle();
        showView("findings");
    }

    // Types into the next editor, in place of what it has.
    void answerWithNote(const QString& note) {
        answerDialog([this, note](QDialog& dialog) {
            auto* text = dialog.findChild<QPlainTextEdit*>("Note");
            QTest::keyClick(text, Qt::Key_A, Qt::ControlModifier);
            for (const QChar c : note)
                c == '\n' ? QTest::keyClick(text, Qt::Key_Return) : QTest::keyClicks(text, c);
            clickButton("Keep");
        });
    }

    void noteOp(const QString& name, const QString& note) {
        clickRow("table", name);
        answerWithNote(note);
        press(Qt::Key_M, Qt::ControlModifier);
        settle();
    }

    // `then` readies the answer to the dialog after it.
    void answerWithButton(
        const QString& text, const std::function<void()>& then = [] {}) {
        answerDialog([this, text, then](QDialog&) {
            then();
            clickButton(text);
        });
    }

    std::filesystem::path saveAs(const char* name) {
        answerWithFile(folder.path() / name);
        press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
        return folder.path() / name;
    }

    void reopen(const std::filesystem::path& file) {
        answerWithFile(file);
        press(Qt::Key_O, Qt::ControlModifier);
        settle();
    }

    bool isMarkedModified() const { return window.windowTitle().contains("* –"); }
};

}  // namespace

TEST_CASE_METHOD(NoteTaker, "a note on a finding shows beside it as text, and is exported",
                 "[notes]") {
    openSample();
    answerWithNote("<b>mine</b>\n  # two");
    clickLink("Evidence", "Add a note");
    settle();
    CHECK_CONTAINS(textOf("Evidence"), "<b>mine</b>\n  # two");
    CHECK_CONTAINS(textOf("Fixes"), "Note: <b>mine</b>");
    CHECK(isMarkedModified());

    clickItem("Fixes", "3. ");
    answerWithNote("by key");
    press(Qt::Key_N);
    settle();
    CHECK_CONTAINS(textOf("Note on the selection"), "by key");
    showView("overview");
    CHECK_CONTAINS(textOf("overview"), "Note: by key");

    answerDialog([&](QDialog& dialog) {
        type(dialog, "Folder", pathText(folder.path() / "out"));
        clickButton("Export");
    });
    press(Qt::Key_E, Qt::ControlModifier);
    waitUntil([&] { return findVisible("Message"); });
    CHECK_CONTAINS(readTextFile(folder.path() / "out/summary.md"), "> \\<b>mine\\</b>");
}

TEST_CASE_METHOD(NoteTaker, "a note on an op marks its row, under any filter", "[notes]") {
    open(transformerRun());
    clickRow("table", "softmax");
    auto& table = find<QTreeView>("table");
    answerWithNote("=slow");
    chooseFromContextMenu(*table.viewport(), table.visualRect(table.currentIndex()).center(),
                          "Add a note");
    settle();
    CHECK_CONTAINS(textOf("inspector"), "=slow");
    CHECK(table.model()->index(0, 0).data(NoteRole).toBool());
    CHECK_FALSE(table.model()->index(1, 0).data(NoteRole).toBool());

    answerWithFile(folder.path() / "ops.csv");
    chooseFromMenuBar("as CSV");
    CHECK_CONTAINS(readTextFile(folder.path() / "ops.csv"), ",'=slow\n");
    search("bmm");
    CHECK(document.notes().all.at(0).match == NoteMatch::Present);

    answerWithButton("Delete the note");
    clickLink("Selection", "Edit the note");
    settle();
    CHECK(document.notes().all.empty());
    CHECK_FALSE(isMarkedModified());
}

TEST_CASE_METHOD(NoteTaker, "a dismissed finding leaves every list, and comes back", "[notes]") {
    openSample();
    const std::string headline = document.findings().headline.text();
    const Nanos time = document.breakdown().total.time;
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    REQUIRE(document.scenario().items().size() == 3);

    clickItem("Fixes", "1. ");
    press(Qt::Key_Delete);
    CHECK(textOf("Fixes").starts_with("3. "));
    CHECK(document.selection().finding == 2);
    CHECK(document.scenario().items().size() == 2);
    CHECK(document.breakdown().total.time == time);
    CHECK_CONTAINS(textOf("findings"), "2 findings · 2 dismissed");
    showView("overview");
    CHECK_FALSE(contains(textOf("overview"), "nfused attention"));
    CHECK_CONTAINS(textOf("overview"), "2 dismissed");

    showView("findings");
    for (int left = 2; left > 0; --left) press(Qt::Key_Delete, Qt::ControlModifier);
    CHECK(document.findings().openRows().empty());
    clickLink("Dismissed findings", "2. ");
    clickLink("Evidence", "Restore");  // a part brings its whole
    CHECK(document.findings().openRows() == std::vector<std::size_t>{0, 1});
    for (int left = 2; left > 0; --left) clickLink("Dismissed findings", "Restore");
    CHECK(document.findings().headline.text() == headline);
    CHECK_FALSE(isMarkedModified());
}

TEST_CASE_METHOD(NoteTaker, "a saved run reopens where it was left, after moving with its traces",
                 "[notes]") {
    open(transformerRun(), "a/run.json");
    noteOp("softmax", "mine");
    document.baseline().open({.path = folder.write("a/before.json", transformerRun().json())},
                             true);
    document.setQuery({{.steps = StepRange{1, 1}},
                       {{FilterKind::Op, "aten::copy_", true}},
                       chooseGpu("A100 80GB SXM")});
    document.setGrouping(Grouping::Module);
    settle();
    clickRow("table", "aten::bmm");
    press(Qt::Key_D, Qt::ControlModifier);
    showView("flame");
    const Query query = document.query();
    const Selection selection = document.selection();
    answerWithFile(folder.path() / "a/v1.2");
    press(Qt::Key_S, Qt::ControlModifier);
    CHECK(window.windowTitle() == "run.json · v1.2.roofwalk – Roofwalk");
    CHECK(recentFiles().front().endsWith("v1.2.roofwalk"));

    press(Qt::Key_W, Qt::ControlModifier);
    open(starvedRun());
    document.setGrouping(Grouping::Kernel);
    showView("overview");
    std::filesystem::rename(folder.path() / "a", folder.path() / "b");
    QMimeData dropped;
    dropped.setUrls({QUrl::fromLocalFile(pathText(folder.path() / "b/v1.2.roofwalk"))});
    QDragEnterEvent enter({}, Qt::CopyAction, &dropped, {}, {});
    QDropEvent drop({}, Qt::CopyAction, &dropped, {}, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    waitUntil([&] { return !document.notebook().file().empty(); });
    settle();

    CHECK_FALSE(findVisible("Message"));
    CHECK(findVisible("flame"));
    CHECK(document.breakdown().query == query);
    CHECK(document.snapshot().grouping == Grouping::Module);
    CHECK(document.selection() == selection);
    CHECK(document.scenario().items().size() == 1);
    CHECK(document.baseline().comparison());
    CHECK(document.baseline().isSwapped());
    CHECK(document.notes().all.at(0).match == NoteMatch::Present);
}

TEST_CASE_METHOD(NoteTaker, "every kind of selection is put back", "[notes]") {
    open(layeredRun());
    const Profile& profile = document.profile();
    const Tree& tree = *document.snapshot().tree;
    std::vector<Selection> selections{
        selectionOfFinding(profile, document.findings(), 0),
        selectionOfCall(profile, CallId{3}),
        selectionOfEvent(profile, EventId{5}),
        selectionOfStep(profile, profile.steps[1], "Step"),
        selectionOfHostSpan(profile, runsNamed(profile.trace, "forward")[2], "forward"),
        selectionOfPaths(profile, {PathId{0}}, "A part")};
    for (const NodeId node : tree.nodes.ids()) {
        if (node != kRootNode) selections.push_back(selectionOfNode(profile, tree, node));
    }
    for (const Selection& selection : selections) {
        document.select(selection);
        const SavedRun saved = savedRunOf(document);
        document.select({});
        CHECK(returnToPlace(document, saved).empty());
        Selection restored = document.selection();
        // All of a group's paths, or none listed, are the same.
        CHECK(selectedPaths(document.breakdown(), restored) ==
              selectedPaths(document.breakdown(), selection));
        restored.paths = selection.paths;
        CHECK(restored == selection);
    }
}

TEST_CASE_METHOD(NoteTaker, "only notes that would be lost bring a question", "[notes]") {
    const std::filesystem::path first = open(transformerRun());
    const std::filesystem::path other = folder.write("other.json", starvedRun().json());
    noteOp("softmax", "mine");
    for (const auto& leave : std::initializer_list<std::function<void()>>{
             [&] { press(Qt::Key_W, Qt::ControlModifier); }, [&] { window.close(); },
             [&] { chooseFromMenuBar("the sample"); }}) {
        answerWithButton("Cancel");
        leave();
        settle();
        REQUIRE(window.isVisible());
        REQUIRE(document.source().path == first);
    }
    useRules(document, folder.write("rules.json", R"({"rules": []})"));
    settle();
    CHECK(document.notes().all.size() == 1);

    answerWithButton("Save", [&] { answerWithFile(folder.path() / "kept"); });
    openPath(&window, document, pathText(other));
    settle();
    CHECK(document.notes().all.empty());
    reopen(folder.path() / "kept.roofwalk");
    CHECK(document.notes().all.at(0).note.text == "mine");

    noteOp("softmax", "second thoughts");
    answerWithButton("Discard");
    press(Qt::Key_W, Qt::ControlModifier);
    reopen(folder.path() / "kept.roofwalk");
    CHECK(document.notes().all.at(0).note.text == "mine");
    search("mm");
    showView("timeline");
    CHECK(window.close());
}

TEST_CASE_METHOD(NoteTaker, "a changed trace keeps every note, and names those it has lost",
                 "[notes]") {
    open(transformerRun());
    noteOp("softmax", "mine");
    const std::filesystem::path file = saveAs("run.roofwalk");
    press(Qt::Key_F5);
    CHECK_FALSE(findVisible("Message"));

    folder.write("run.json", starvedRun().json());
    const bool isByWatcher = GENERATE(true, false);
    if (!isByWatcher) reopen(file);
    waitUntil([&] { return findVisible("Message"); });
    settle();
    CHECK_CONTAINS(textOf("Message"),
                   isByWatcher ? "The trace has changed." : "no longer the trace that was saved");
    CHECK_CONTAINS(textOf("Message"), "1 note no longer matches, and is kept: on “aten::_softmax");

    clickLink("Message", "Show");
    CHECK_CONTAINS(textOf("All notes"), "mine\nWritten on an earlier trace, when it took 10.0 ms");
}

TEST_CASE_METHOD(NoteTaker, "a note without a subject is edited, deleted or moved in the list",
                 "[notes]") {
    open(transformerRun());
    const Note lost{.on = Note::On::Op, .id = "0", .text = "old", .title = "aten::gone"};
    document.notebook().replace({}, lost);
    clickRow("table", "softmax");
    press(Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier);
    const QWidget* list = QApplication::activeModalWidget();
    QTimer answer;
    QObject::connect(&answer, &QTimer::timeout, [&] {
        if (QApplication::activeModalWidget() == list) return;
        QTest::keyClicks(QApplication::activeModalWidget()->findChild<QPlainTextEdit*>(), "er");
        clickButton("Keep");
    });
    answer.start(1);
    clickLink("All notes", "Edit");
    settle();
    answer.stop();
    CHECK_CONTAINS(textOf("All notes"), "No longer match · 1\naten::gone\nolder");

    clickLink("All notes", "Delete");
    CHECK(document.notes().all.empty());
    clickLink("All notes", "Undo");
    clickLink("All notes", "Move to");
    CHECK_CONTAINS(textOf("Note on the selection"), "older");
    CHECK(document.notes().all.size() == 1);
}

TEST_CASE_METHOD(NoteTaker, "a trace that has moved by itself is located", "[notes]") {
    const std::filesystem::path trace = open(transformerRun());
    noteOp("softmax", "mine");
    const std::filesystem::path file = saveAs("run.roofwalk");
    press(Qt::Key_W, Qt::ControlModifier);
    const std::filesystem::path moved = folder.path() / "moved.json";
    std::filesystem::rename(trace, moved);

    answerWithButton("Cancel");
    openPath(&window, document, pathText(file));
    CHECK_CONTAINS(textOf("Message"), "run.json' nor where it was");
    answerWithButton("Locate the trace", [&] { answerWithFile(moved); });
    openPath(&window, document, pathText(file));
    settle();
    CHECK(document.notes().all.at(0).match == NoteMatch::Present);
    press(Qt::Key_S, Qt::ControlModifier);
    CHECK(readSavedRun(file).source.path.filename() == "moved.json");
}

TEST_CASE_METHOD(NoteTaker, "Save asks before it replaces notes that were written elsewhere",
                 "[notes]") {
    open(transformerRun());
    const std::filesystem::path file = saveAs("run.roofwalk");
    SavedRun theirs = readSavedRun(file);
    theirs.notes = {{.id = "host-sync", .text = "theirs"}};
    writeSavedRun(theirs, file);
    noteOp("softmax", "mine");
    answerWithButton("Cancel");
    press(Qt::Key_S, Qt::ControlModifier);
    CHECK(readSavedRun(file).notes.at(0).text == "theirs");
    answerWithButton("Replace");
    press(Qt::Key_S, Qt::ControlModifier);
    CHECK(readSavedRun(file).notes.at(0).text == "mine");
}

TEST_CASE_METHOD(NoteTaker, "Save can keep the file's notes beside the window's", "[notes]") {
    open(transformerRun());
    noteOp("softmax", "first");
    const std::filesystem::path file = saveAs("run.roofwalk");
    SavedRun theirs = readSavedRun(file);
    theirs.notes.push_back({.id = "host-sync", .text = "theirs"});
    writeSavedRun(theirs, file);
    noteOp("softmax", "mine");
    answerWithButton("Keep both");
    press(Qt::Key_S, Qt::ControlModifier);
    const Notes kept = readSavedRun(file).notes;
    REQUIRE(kept.size() == 2);
    CHECK(kept[0].text == "mine");
    CHECK(kept[1].text == "theirs");
    CHECK_FALSE(isMarkedModified());
}

TEST_CASE_METHOD(NoteTaker, "the keys act on the finding in sight if nothing is selected",
                 "[notes]") {
    openSample();
    answerWithNote("mine");
    press(Qt::Key_M, Qt::ControlModifier);
    settle();
    CHECK(textOfNotes(document.notes().onFinding(0)) == "mine");
    document.select({});
    showView("overview");
    press(Qt::Key_Delete, Qt::ControlModifier);
    CHECK(document.findings().dismissedRows().empty());
    showView("findings");
    press(Qt::Key_Delete, Qt::ControlModifier);
    CHECK(document.findings().ranked[0].isDismissed);
}

TEST_CASE_METHOD(NoteTaker, "a dismissal keeps a note that the views have not shown yet",
                 "[notes]") {
    openSample();
    Note note = subjectOfFinding(document.snapshot(), 2).note;
    note.text = "why";
    document.notebook().replace({}, note);
    toggleDismissal(document, 2);
    note.isDismissed = true;
    CHECK(document.notebook().notes() == Notes{note});
}

TEST_CASE_METHOD(NoteTaker, "undoing a deletion keeps a note that has taken its place", "[notes]") {
    open(transformerRun());
    noteOp("softmax", "first");
    press(Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier);
    clickLink("All notes", "Delete");
    document.notebook().replace({}, Note{.on = Note::On::Op, .id = "0", .text = "moved"});
    settle();
    clickLink("All notes", "Move to");
    clickLink("All notes", "Undo");
    CHECK(textOfNotes(notesOnSelection(document.notes(), document.selection())) ==
          "moved\n\nfirst");
}

TEST_CASE_METHOD(NoteTaker, "notes stay through a change of rank, and say which they are from",
                 "[notes]") {
    for (const int rank : {0, 1}) {
        TraceBuilder trace = rankTrace(rank, 2);
        trace.op("aten::mm", {bf16({64, 64}), bf16({64, 64})}, {{"gemm", 50us}});
        if (rank == 0) trace.op("aten::topk", {bf16({64, 64})}, {{"topk", 20us}});
        addCollective(trace, 100us, 2);
        folder.write("job/" + std::to_string(rank) + ".json", trace.json());
    }
    document.open({.path = folder.path() / "job"});
    settle();
    noteOp("aten::topk", "only here");
    noteOp("aten::mm", "on both");
    document.openRank(1);
    settle();
    CHECK_CONTAINS(textOf("Message"), "1 note from another range, rank or GPU has no match here.");
    CHECK_CONTAINS(textOf("Note on the selection"), "on both\nWritten on rank 0");
    reopen(saveAs("job.roofwalk"));
    CHECK(document.source().rank == 1);
    document.openRank(0);
    settle();
    CHECK(document.notes().that(NoteMatch::Present).size() == 2);
}

TEST_CASE_METHOD(NoteTaker, "a saved run of format 1 restores its place, under the options given",
                 "[notes][released]") {
    const std::filesystem::path file = releasedFile("saved/sample.roofwalk");
    const GuiOptions options = parseGuiOptions({"roofwalk-gui", pathText(file), "--step", "2"});
    document.openSaved(savedRunWith(readSavedRun(file), options), file);
    settle();
    CHECK_FALSE(findVisible("Message"));
    CHECK(findVisible("roofline"));
    CHECK(document.query().window.steps == StepRange{2, 2});
    CHECK(document.query().search() == "aten::");
    CHECK(selectedOps() == std::vector<std::string>{"aten::native_layer_norm"});
    CHECK(document.selection().paths.size() == 8);  // two norms in each of four blocks
    CHECK(document.scenario().items().size() == 1);
}

}  // namespace roofwalk::test
