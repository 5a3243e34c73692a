#include <QAction>

#include "model/settings.h"
#include "tests/support/released.h"
#include "tests/widgets/support/window_driver.h"
#include "widgets/theme/theme.h"

namespace roofwalk::test {
namespace {

// The settings must be in place before the window is built, which WindowDriver does at once.
struct ReleasedSettings : QtSession {
    ReleasedSettings() {
        const std::filesystem::path place = folder.path() / "settings/roofwalk";
        std::filesystem::create_directories(place);
        std::filesystem::copy(releasedFile("window.ini"), place);
    }
};

std::vector<std::string> shownColumnsOf(const QTreeView& view) {
    std::vector<std::string> titles;
    for (int column = 0; column < view.model()->columnCount(); ++column) {
        if (view.isColumnHidden(column)) continue;
        titles.push_back(view.model()->headerData(column, Qt::Horizontal).toString().toStdString());
    }
    return titles;
}

}  // namespace

TEST_CASE_METHOD(ReleasedSettings, "the window starts with the settings of format 1",
                 "[window][released]") {
    CHECK(parseThemeChoice(setting("theme").toString()) == ThemeChoice::Dark);
    CHECK(setting("triton-source") == "/data/inductor cache");
    CHECK(setting("recent").toStringList() ==
          QStringList{"/data/traces/after.json.gz", "/data/traces/before, fused.json.gz"});

    Document document;
    MainWindow window(document);
    CHECK(window.height() == 560);
    window.show();
    document.adopt(transformerRun().profile());
    document.showView("roofline");
    auto* table = window.findChild<QTreeView*>("table");
    auto* inspector = window.findChild<QWidget*>("inspector");
    REQUIRE(QTest::qWaitFor([&] { return !document.isBusy() && inspector->isVisible(); }, 60'000));

    // Its one layout is now the roofline's. The tree and the table were dragged shut.
    CHECK_FALSE(table->isVisible());
    CHECK_FALSE(window.findChild<QTreeView*>("tree")->isVisible());
    window.resize(1366, 768);
    REQUIRE(QTest::qWaitForWindowActive(&window));
    CHECK(QTest::qWaitFor([&] { return inspector->width() == 300; }));
    for (const Qt::Key key : {Qt::Key_1, Qt::Key_2})
        QTest::keyClick(&window, key, Qt::ControlModifier);
    REQUIRE(table->isVisible());
    CHECK(shownColumnsOf(*table).size() == 3);
    CHECK(shownColumnsOf(*window.findChild<QTreeView*>("tree")) ==
          std::vector<std::string>{"Name", "Calls"});
    const auto isWatchingOff = [](const QAction* action) {
        return action->text().startsWith("Reload when") && !action->isChecked();
    };
    CHECK(std::ranges::count_if(window.findChildren<QAction*>(), isWatchingOff) == 1);
}

}  // namespace roofwalk::test
