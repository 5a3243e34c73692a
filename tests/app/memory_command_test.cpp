#include <nlohmann/json.hpp>

#include "analysis/report/ownership.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/memory_runs.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

struct MemoryFiles {
    std::string save(const TraceBuilder& trace, const char* name = "run.json") const {
        return folder.write(name, trace.json()).string();
    }
    std::string withoutMemory() const {
        TraceBuilder trace;
        trace.op("aten::mm", {}, {{"gemm", std::chrono::milliseconds(1)}});
        return save(trace, "plain.json");
    }
    static nlohmann::json jsonOf(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        return nlohmann::json::parse(runCommandLine(arguments).out);
    }

    TempFolder folder;
};

}  // namespace

TEST_CASE_METHOD(MemoryFiles, "memory prints the peak and who holds it", "[cli][memory]") {
    const std::string run = save(allocatingRun());
    const nlohmann::json device = jsonOf({"memory", run})["devices"].at(0);
    CHECK(device["device"] == 0);
    CHECK(device["peak_allocated_bytes"] == 600'000'000);
    CHECK(device["peak_reserved_bytes"] == 1'000'000'000);
    CHECK(device["earlier_bytes"] == 100'000'000);
    CHECK(device["at_peak"].at(0)["call_site"] == "Net > Linear, model.py:10 forward");
    CHECK(device["at_peak"].at(1)["bytes"] == 200'000'000);

    const std::string text = runCommandLine({"memory", run}).out;
    CHECK_CONTAINS(text, "GPU 0 peaks at 600 MB");
    CHECK_CONTAINS(text, "From before recording");
    CHECK(runCommandLine({"memory", run, "--top", "0"}).code == 2);
    CHECK(jsonOf({"tree", run, "--by", "module"})["rows"].at(0)["at_peak_bytes"] == 500'000'000);
}

TEST_CASE_METHOD(MemoryFiles, "a trace without memory events says how to record them",
                 "[cli][memory]") {
    const CommandResult result = runCommandLine({"memory", withoutMemory()});
    CHECK(result.code == 0);
    CHECK_CONTAINS(result.out, "profile_memory=True");
    CHECK(jsonOf({"memory", withoutMemory()})["devices"].empty());
}

TEST_CASE_METHOD(MemoryFiles, "the summary has a picture of memory for as long as it is true",
                 "[cli][memory]") {
    TraceBuilder trace = allocatingRun();
    trace.module("<b>&_0", [&] {
        trace.allocatingOp("aten::mm", {}, kMegabyte, {"gemm", std::chrono::milliseconds(1)});
    });
    const std::filesystem::path out = folder.path() / "report";
    REQUIRE(runCommandLine({"report", save(trace), "-o", out.string()}).code == 0);
    CHECK_CONTAINS(textIfReadable(out / "summary.md"), "(memory.svg)");
    CHECK_CONTAINS(textIfReadable(out / "memory.svg"), ">&lt;b&gt;&amp;</text>");

    REQUIRE(runCommandLine({"report", withoutMemory(), "-o", out.string()}).code == 0);
    CHECK_FALSE(std::filesystem::exists(out / "memory.svg"));
}

TEST_CASE_METHOD(MemoryFiles, "compare gives the change in the peak, if both runs have one",
                 "[cli][memory]") {
    const std::string before = save(allocatingRun(), "before.json");
    const std::string after = save(allocatingRun(150 * kMegabyte), "after.json");
    CHECK_CONTAINS(runCommandLine({"compare", before, after}).out,
                   "Peak memory fell by 25%, from 600 MB to 450 MB.");
    CHECK(jsonOf({"compare", before, after})["memory"]["change"] == -0.25);
    CHECK(jsonOf({"compare", before, withoutMemory()})["memory"].is_null());
}

}  // namespace roofwalk::test
