#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/saved/saved_file.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/released.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// It is of steps 2 and 3 of the sample, searched for "aten::", with two notes and a dismissal.
std::string releasedSavedRun() {
    return releasedFile("saved/sample.roofwalk");
}

nlohmann::json jsonOfSaved(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {releasedSavedRun(), "--json"});
    const CommandResult result = runCommandLine(arguments);
    INFO(result.err);
    REQUIRE(result.code == 0);
    CHECK_FALSE(contains(result.err, "no longer"));
    return nlohmann::json::parse(result.out);
}

}  // namespace

TEST_CASE("a saved run of format 1 opens, with each note on its subject", "[saved][released]") {
    const nlohmann::json found = jsonOfSaved({"findings"});
    REQUIRE(found["dismissed"].size() == 1);
    CHECK(found["dismissed"][0]["id"] == "exposed-communication");
    CHECK(found["dismissed"][0]["note"] == "Goes away on one GPU.");
    CHECK(found["findings"][0]["note"] == "Try SDPA first.\n\nThe mask is causal.");
    for (const nlohmann::json& finding : found["findings"])
        CHECK(finding["id"] != "exposed-communication");
    REQUIRE(found["notes"].size() == 3);
    for (const nlohmann::json& note : found["notes"]) {
        CHECK(note["match"] == "found");
        CHECK(note["from_other_run"] == false);
    }
    CHECK(jsonOfSaved({"ops"})["ops"][0]["note"] == "Runs in bf16.");
    CHECK(jsonOfSaved({"summary"})["notes"] == found["notes"]);
}

TEST_CASE("a saved run's filters apply, say so, and give way to options", "[saved]") {
    const auto softmaxCalls = [](std::vector<std::string> options) {
        options.insert(options.begin(), "ops");
        return jsonOfSaved(options)["ops"][0]["calls"].get<int>();
    };
    // Four layers, in each of three steps.
    CHECK(softmaxCalls({}) == 8);
    CHECK(softmaxCalls({"--step", "2"}) == 4);
    CHECK(softmaxCalls({"--unfiltered"}) == 12);
    CHECK(jsonOfSaved({"ops", "--search", "gelu"})["ops"].size() == 1);
    CHECK_CONTAINS(runCommandLine({"ops", releasedSavedRun()}).err,
                   "narrowed to: steps 2 to 3; 'aten::'.");
    CHECK(runCommandLine({"ops", releasedSavedRun(), "--step", "70"}).code == 2);
    CHECK(runCommandLine({"ops", releasedSavedRun(), "--rules", "gone.json"}).code == 1);
    CHECK(runCommandLine({"ops", sampleFile(), "--unfiltered"}).code == 2);
}

TEST_CASE("a report of a saved run keeps every note, whatever became of the trace", "[saved]") {
    const TempFolder folder;
    SavedRun saved = readSavedRun(releasedSavedRun());
    saved.source.path = folder.path() / "gone.json";
    const std::string file = folder.path() / "run.roofwalk", out = folder.path() / "out";
    writeSavedRun(saved, file);
    const CommandResult missing = runCommandLine({"report", file, "-o", out});
    CHECK(missing.code == 1);
    CHECK_CONTAINS(missing.err, "Name it with --trace");

    const std::string other = folder.write("other.json", mixedWorkload().json());
    const CommandResult result = runCommandLine({"report", file, "-o", out, "--trace", other});
    CHECK(result.code == 0);
    CHECK_CONTAINS(result.err, "'other.json' is no longer the trace that was saved.");
    CHECK_CONTAINS(result.err, "The saved range of steps is left out.");
    const std::string summary = readTextFile(folder.path() / "out/summary.md");
    for (const char* text : {"## Notes that no longer match", "> Try SDPA first.",
                             "> Goes away on one GPU.", "> Runs in bf16."})
        CHECK_CONTAINS(summary, text);
}

}  // namespace roofwalk::test
