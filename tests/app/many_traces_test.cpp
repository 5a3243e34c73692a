#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/rank_traces.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// A job of two ranks whose one all-reduce takes 100 µs on rank 1, and 300 µs on rank 0.
struct TwoRankJob {
    TwoRankJob() {
        for (int rank = 0; rank < 2; ++rank) {
            TraceBuilder trace = rankTrace(rank, 2);
            addCollective(trace, rank == 0 ? 300us : 100us, 2);
            traces.push_back(folder.write(fmt::format("job/{}.json", rank), trace.json()));
        }
    }

    int run(std::vector<std::string> arguments) {
        last = runCommandLine(std::move(arguments));
        return last.code;
    }
    nlohmann::json printed() const { return nlohmann::json::parse(last.out); }

    TempFolder folder;
    std::string job = folder.path() / "job";
    std::vector<std::string> traces;
    CommandResult last;
};

TEST_CASE_METHOD(TwoRankJob, "compare exits with 3 only above the limit", "[cli]") {
    CHECK(run({"compare", traces[1], traces[0], "--fail-above", "200"}) == 0);
    CHECK_CONTAINS(last.out, "GPU time rose 3.00×");
    CHECK(run({"compare", traces[0], traces[1], "--fail-above", "0"}) == 0);
    CHECK(run({"compare", traces[0], traces[1], "--fail-above", "-1"}) == 2);

    CHECK(run({"compare", traces[1], traces[0], "--fail-above", "199", "--json"}) == 3);
    CHECK_CONTAINS(last.err, "the limit is 199%");
    CHECK(printed()["before"]["time_us"] == 100);
    CHECK(printed()["after"]["time_us"] == 300);
    CHECK(printed()["ops"][0]["name"] == "record_param_comms");
    CHECK(printed()["ops"][0]["after_us"] == 300);
}

TEST_CASE_METHOD(TwoRankJob, "people see a collective's label, and programs its name", "[cli]") {
    REQUIRE(run({"ops", traces[0], "--json"}) == 0);
    CHECK(printed()["ops"][0]["name"] == "record_param_comms");
    CHECK(printed()["ops"][0]["label"] == "allreduce, 1.00 MB");
    for (const std::vector<std::string>& line : {std::vector<std::string>{"ops", traces[0]},
                                                 {"summary", traces[0]},
                                                 {"compare", traces[0], traces[1]}}) {
        REQUIRE(run(line) == 0);
        CHECK_CONTAINS(last.out, "allreduce");
        CHECK_FALSE(contains(last.out, "record_param_comms"));
    }
}

TEST_CASE_METHOD(TwoRankJob, "ranks prints the split, and other commands open one rank", "[cli]") {
    REQUIRE(run({"ranks", job, "--json"}) == 0);
    CHECK(printed()["stragglers"] == nlohmann::json::array({1}));
    CHECK(printed()["ranks"][0]["communication_us"] == 300);
    CHECK(printed()["ranks"][0]["waiting_us"] == 200);

    REQUIRE(run({"summary", job, "--rank", "1", "--json"}) == 0);
    CHECK(printed()["gpu"]["time_us"] == 100);
    CHECK(run({"summary", job, "--rank", "2"}) == 2);
}

TEST_CASE_METHOD(TwoRankJob, "traces outrank an export beside them", "[cli]") {
    REQUIRE(run({"report", job, "-o", job}) == 0);
    TraceBuilder replaced = rankTrace(1, 2);
    addCollective(replaced, 50us, 2);
    folder.write("job/1.json", replaced.json());

    REQUIRE(run({"summary", job, "--rank", "1", "--json"}) == 0);
    CHECK(printed()["gpu"]["time_us"] == 50);
    CHECK_FALSE(contains(last.err, "summary.md"));
    REQUIRE(run({"summary", job + "/category_data", "--json"}) == 0);
    CHECK(printed()["gpu"]["time_us"] == 300);

    // So do traces in a subfolder each, but not JSON of another kind.
    for (const std::string& trace : traces) {
        std::filesystem::create_directory(trace + ".d");
        std::filesystem::rename(trace, trace + ".d/trace.json");
    }
    REQUIRE(run({"ranks", job, "--json"}) == 0);
    CHECK(printed()["ranks"].size() == 2);
    CHECK(run({"summary", job, "--rank", "1"}) == 0);
    for (const std::string& trace : traces) std::filesystem::remove_all(trace + ".d");
    folder.write("job/gpu.json", R"({"name": "mine"})");
    REQUIRE(run({"summary", job, "--json"}) == 0);
    CHECK(printed()["gpu"]["time_us"] == 300);
}

TEST_CASE("a number with leading zeros is decimal", "[cli]") {
    const TempFolder folder;
    for (int rank = 8; rank <= 10; ++rank) {
        TraceBuilder trace = rankTrace(rank, 11);
        addCollective(trace, 100us, 11);
        folder.write(fmt::format("rank{:03}.json", rank), trace.json());
    }
    for (const auto& [typed, rank] : {std::pair("008", 8), {"010", 10}}) {
        const CommandResult result =
            runCommandLine({"summary", folder.path(), "--rank", typed, "--json"});
        REQUIRE(result.code == 0);
        CHECK(nlohmann::json::parse(result.out)["rank"] == rank);
    }
}

TEST_CASE_METHOD(TwoRankJob, "ranks writes a page if the name ends in .html", "[cli][html]") {
    const std::string file = folder.path() / "ranks.html";
    REQUIRE(run({"ranks", job, "-o", file}) == 0);
    CHECK(readTextFile(file).starts_with("<!DOCTYPE html>"));
    CHECK_CONTAINS(readTextFile(file), ">Rank 1 is late");
    CHECK_CONTAINS(readTextFile(file), "Synthetic data");
}

TEST_CASE_METHOD(TwoRankJob, "markdown from compare or ranks replaces only its own kind", "[cli]") {
    const std::string file = folder.path() / "note.md";
    REQUIRE(run({"compare", traces[0], traces[1], "-o", file}) == 0);
    REQUIRE(run({"ranks", job, "-o", file}) == 0);
    CHECK_CONTAINS(readTextFile(file), "**Rank 1 is late");
    CHECK_CONTAINS(readTextFile(file), "Synthetic data");

    const std::string trace = readTextFile(traces[0]);
    CHECK(run({"ranks", job, "-o", traces[0]}) == 1);
    CHECK(readTextFile(traces[0]) == trace);
}

}  // namespace
}  // namespace roofwalk::test
