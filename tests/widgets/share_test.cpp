#include <QMessageBox>
#include <QTimer>

#include "analysis/base/files.h"
#include "analysis/saved/saved_file.h"
#include "tests/support/command_line.h"
#include "tests/support/released.h"
#include "tests/widgets/support/window_driver.h"

namespace roofwalk::test {
namespace {

struct SharingDriver : WindowDriver {
    std::string sharedPage() {
        answerWithFile(page);
        press(Qt::Key_H, Qt::ControlModifier | Qt::ShiftModifier);
        waitUntil([&] { return findVisible("Message") != nullptr; });
        return readTextFile(page);
    }

    std::filesystem::path page = folder.path() / "shared.html";
};

TEST_CASE_METHOD(SharingDriver, "Share writes the command line's page, and offers to open it",
                 "[window][html]") {
    const std::filesystem::path trace = open(transformerRun());
    search("softmax");
    const std::filesystem::path expected = folder.path() / "expected.html";
    REQUIRE(runCommandLine({"report", trace, "--html", expected}).code == 0);
    CHECK(sharedPage() == readTextFile(expected));
    CHECK_CONTAINS(textOf("Message"), "Open the page");
}

TEST_CASE_METHOD(SharingDriver, "Share carries the notes, as the command line does from their file",
                 "[window][html][notes]") {
    const std::filesystem::path file = releasedFile("saved/sample.roofwalk");
    document.openSaved(readSavedRun(file), file);
    settle();
    const std::filesystem::path expected = folder.path() / "expected.html";
    REQUIRE(runCommandLine({"report", file, "--html", expected}).code == 0);
    const std::string shared = sharedPage();
    CHECK(shared == readTextFile(expected));
    for (const char* text :
         {"Try SDPA first.", "Goes away on one GPU.", "Runs in bf16.", "It is dismissed."})
        CHECK(contains(shared, text));
}

TEST_CASE_METHOD(SharingDriver, "Share writes the comparison only while that is on show",
                 "[window][html]") {
    open(transformerRun());
    document.baseline().adopt(transformerRun().profile());
    const bool showsComparison = GENERATE(false, true);
    document.showView(showsComparison ? "compare" : "overview");
    settle();
    CHECK(contains(sharedPage(), " → run.json</h1>") == showsComparison);
}

TEST_CASE_METHOD(SharingDriver, "Share asks before it replaces someone's page", "[window][html]") {
    open(transformerRun());
    folder.write("shared.html", "<html>mine</html>");
    answerWithFile(page);
    bool asked = false;
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, [&] {
        auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
        if (!question) return;
        asked = contains(question->text().toStdString(), "was not written by Roofwalk");
        clickButton("Cancel");
    });
    poll.start(1);
    press(Qt::Key_H, Qt::ControlModifier | Qt::ShiftModifier);
    waitUntil([&] { return asked; });
    CHECK(readTextFile(page) == "<html>mine</html>");
}

}  // namespace
}  // namespace roofwalk::test
