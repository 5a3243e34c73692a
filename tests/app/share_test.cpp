// `report --html` and `compare -o FILE.html`.
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

struct Sharing {
    CommandResult share(std::vector<std::string> more = {}) const {
        more.insert(more.begin(), {"report", trace, "--html", page});
        return runCommandLine(more);
    }

    TempFolder folder;
    std::string trace = folder.write("run.json", mixedWorkload().json());
    std::string page = folder.path() / "run.html";
    std::string bundle = folder.path() / "bundle";
};

TEST_CASE_METHOD(Sharing, "report --html alone writes just the page, of the whole run", "[html]") {
    CHECK(share().out == "Wrote " + page + "\n");
    CHECK(filesBelow(folder.path()).size() == 2);
    const std::string whole = readTextFile(page);
    CHECK(whole.starts_with("<!DOCTYPE html>"));
    for (const char* part : {"id=\"finding-1\"", "net.py", "Path A", "Path B"})
        CHECK(contains(whole, part));

    CHECK_CONTAINS(share({"--search", "softmax"}).err, "--search does not narrow it");
    CHECK(readTextFile(page) == whole);
    CHECK(share({"--category", "gemm"}).code == 2);
    CHECK(runCommandLine({"report", trace, "--html", folder.path()}).code == 2);
}

TEST_CASE_METHOD(Sharing, "report --html with -o writes both, and JSON lists the page first",
                 "[html]") {
    const auto files = nlohmann::json::parse(share({"-o", bundle, "--json"}).out)["files"];
    CHECK(files[0] == page);
    CHECK(files[1] == bundle + "/summary.md");
}

TEST_CASE_METHOD(Sharing, "report -o with a page's name points to --html", "[html]") {
    CHECK_CONTAINS(runCommandLine({"report", trace, "-o", page}).err, "use --html FILE");
    CHECK(std::filesystem::is_directory(page));
}

TEST_CASE_METHOD(Sharing, "what appeared in a comparison counts as the greatest growth", "[html]") {
    TraceBuilder grown = mixedWorkload();
    grown.op("my::extra", {}, {{"extra_kernel", 5ms}});
    const std::string after = folder.write("after.json", grown.json());
    REQUIRE(runCommandLine({"compare", trace, after, "-o", page}).code == 0);
    CHECK(contains(readTextFile(page), R"(worse" data-value="3.40282346639e+38">appeared<)"));
}

TEST_CASE_METHOD(Sharing, "a bundle's page has no timeline, and leaves the bundle alone",
                 "[html]") {
    REQUIRE(runCommandLine({"report", trace, "-o", bundle}).code == 0);
    const auto before = filesBelow(bundle);
    REQUIRE(runCommandLine({"report", bundle, "--html", page}).code == 0);
    CHECK(contains(readTextFile(page),
                   "This bundle has no timestamps, so this page has no timeline."));
    CHECK(filesBelow(bundle) == before);

    REQUIRE(runCommandLine({"compare", bundle, trace, "-o", page}).code == 0);
    CHECK(contains(readTextFile(page), "has no timestamps, so there is no timeline."));
}

TEST_CASE_METHOD(Sharing, "a page replaces someone's page only by force, and never an input",
                 "[html]") {
    folder.write("run.html", "<html>mine</html>");
    CHECK_CONTAINS(share().err, "was not written by Roofwalk");
    CHECK(readTextFile(page) == "<html>mine</html>");
    CHECK(share({"--force"}).code == 0);

    folder.write("run.html", readTextFile(page) + "<p>More</p>");
    CHECK_CONTAINS(share().err, "was edited");
    CHECK_CONTAINS(runCommandLine({"report", trace, "--html", trace, "--force"}).err,
                   "is an input");
    const std::string notes = folder.write("notes.md", "# Notes");
    CHECK_CONTAINS(runCommandLine({"report", trace, "--html", notes, "--force"}).err,
                   "is markdown");
}

TEST_CASE_METHOD(Sharing, "a page holds none of the trace's metadata", "[html]") {
    TraceBuilder secretive = mixedWorkload();
    secretive.setHeader(
        std::string(TraceBuilder::kH100) +
        R"(, "host_name": "hush-1", "traceName": "/hush/a.json", "env": {"KEY": "hush"})");
    folder.write("run.json", secretive.json());
    REQUIRE(share().code == 0);
    CHECK_FALSE(contains(readTextFile(page), "hush"));
}

TEST_CASE_METHOD(Sharing, "compare writes a page if the name ends in .html, over its markdown too",
                 "[html]") {
    const std::filesystem::path markdown = folder.path() / "change.md";
    REQUIRE(runCommandLine({"compare", trace, trace, "-o", markdown}).code == 0);
    CHECK(readTextFile(markdown).starts_with("# run.json"));
    std::filesystem::rename(markdown, page);
    REQUIRE(runCommandLine({"compare", trace, trace, "-o", page}).code == 0);
    CHECK(contains(readTextFile(page), "<h1>run.json → run.json</h1>"));
}

}  // namespace
}  // namespace roofwalk::test
