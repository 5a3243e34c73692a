#include "app/gui/options.h"
#include "tests/support/catch.h"

namespace roofwalk::test {
namespace {

std::string usageErrorOf(const QStringList& arguments) {
    return errorFrom([&] { parseGuiOptions(QStringList{"roofwalk-gui"} + arguments); });
}

}  // namespace

TEST_CASE("the command line sets the source, the filters and the view", "[gui options]") {
    const GuiOptions options = parseGuiOptions(
        {"roofwalk-gui", "t.json", "--gpu", "mi300x", "--rules", "r.json", "--step", "2..4",
         "--device", "1", "--search", "mm", "--view", "roofline", "--size", "800x600"});
    CHECK(options.source->path == "t.json");
    CHECK(options.source->rulesFile == "r.json");
    CHECK(options.query.gpu->name == "MI300X");
    CHECK(options.query.window.steps == StepRange{2, 4});
    CHECK(options.query.window.device == 1);
    CHECK(options.query.search() == "mm");
    CHECK(options.size == QSize(800, 600));
    CHECK(parseGuiOptions({"roofwalk-gui", "--sample"}).source->path.empty());
    CHECK_FALSE(parseGuiOptions({"roofwalk-gui"}).source);
}

TEST_CASE("a shell is offered the window's options and their values", "[gui options]") {
    const auto offered = [](const QStringList& typed) {
        return parseGuiOptions(QStringList{"roofwalk-gui", "__complete"} + typed)
            .answer.toStdString();
    };
    CHECK(offered({""}) == "files\n");
    CHECK(offered({"t.json", "--vi"}).starts_with("none\n--view\tStart on"));
    CHECK(offered({"--view", "roo"}) == "none\nroofline\t\n");
    CHECK(offered({"--theme", "d"}) == "none\ndark\t\n");
    CHECK(offered({"--compare", ""}) == "files\n");
}

TEST_CASE("a wrong command line is refused with the reason", "[gui options]") {
    CHECK_CONTAINS(usageErrorOf({"t.json", "--view", "pie"}), "overview, findings");
    CHECK_CONTAINS(usageErrorOf({"t.json", "--step", "5..3"}), "5..3");
    CHECK_CONTAINS(usageErrorOf({"t.json", "--size", "big"}), "1366x768");
    CHECK_CONTAINS(usageErrorOf({"t.json", "--sample"}), "one input");
    CHECK_CONTAINS(usageErrorOf({"--search", "mm"}), "needs an input");
    CHECK_CONTAINS(usageErrorOf({"--colour"}), "colour");
}

}  // namespace roofwalk::test
