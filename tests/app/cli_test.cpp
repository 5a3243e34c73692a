#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_text.h"
#include "tests/support/transformer.h"

namespace roofwalk::test {
namespace {

struct SampleOnDisk {
    TempFolder folder;
    std::string trace = folder.write("run.json", sampleTrace().json());

    nlohmann::json jsonOf(const std::string& command, std::vector<std::string> more = {}) const {
        more.insert(more.begin(), {command, trace, "--json"});
        const CommandResult result = runCommandLine(more);
        REQUIRE(result.code == 0);
        nlohmann::json document = nlohmann::json::parse(result.out);
        CHECK(document["format"] == 1);
        return document;
    }
};

}  // namespace

TEST_CASE("the bundled sample is what the builder writes, and says that it is synthetic", "[cli]") {
    const auto sample = openRun({});
    CHECK(sample->trace.synthetic);
    CHECK(traceText(sample->trace) == traceText(sampleTrace().profile()->trace));
}

TEST_CASE_METHOD(SampleOnDisk, "the summary gives the verdict, categories and findings", "[cli]") {
    const CommandResult result = runCommandLine({"summary", trace});
    CHECK(result.code == 0);
    CHECK(result.err.empty());
    CHECK_CONTAINS(result.out, "run.json (synthetic) · H100 SXM · whole trace");
    CHECK_CONTAINS(result.out, "GPU-bound. Unfused attention takes");
    CHECK_CONTAINS(result.out, "Communication");
    CHECK_FALSE(contains(result.out, "\x1B"));
    CHECK(runCommandLine({trace}).out == result.out);
}

TEST_CASE("whatif predicts the step after each change, and after all of them", "[cli][whatif]") {
    TraceBuilder trace;
    for (int number = 1; number <= 4; ++number) {
        // 1000 µs with the edges of the spans, the launch and the return from the wait.
        trace.step(number, [&] {
            trace.annotation("enumerate(DataLoader)#next", [&] { trace.wait(596'500ns); });
            trace.op("aten::mm", {}, {{"gemm", 400us}});
            trace.synchronize();
        });
    }
    const TempFolder folder;
    const std::string file = folder.write("run.json", trace.json());
    const CommandResult both = runCommandLine(
        {"whatif", "--change", "faster:MM=4", file, "--change", "compile", "--json"});
    const auto answer = nlohmann::json::parse(both.out);
    CHECK(answer["step_us"] == 1000);
    CHECK(answer["predicted_step_us"]["likely"] == 700);
    CHECK(answer["limited_by"] == "host");
    CHECK(answer["withheld"].is_null());
    CHECK(answer["changes"][1]["changes_anything"] == false);
    CHECK(answer["critical_path"][0]["name"] == "Data loader");

    const std::string page = runCommandLine({"whatif", file, "--change", "faster:nothing=2"}).out;
    CHECK_CONTAINS(page, "touches nothing");
    CHECK_CONTAINS(page, "profiled time");
    const auto ops = nlohmann::json::parse(runCommandLine({"ops", file, "--json"}).out);
    CHECK(ops["ops"][0]["critical_path_us"] == 400);
}

TEST_CASE_METHOD(SampleOnDisk, "whatif says what is wrong with a change", "[cli][whatif]") {
    const auto [change, hint] = GENERATE(table<std::string, std::string>({
        {"graphs", "graph, compile, no-sync, loader, faster:TEXT=N or finding:ID"},
        {"finding:", "is no change"},
        {"faster:gemm", "faster:gemm=2"},
        {"faster:=2", "faster:gemm=2"},
        {"faster:gemm=0", "from 0.1 up"},
        {"finding:nothing", "unfused-attention"},
    }));
    const CommandResult result = runCommandLine({"whatif", trace, "--change", change});
    CHECK(result.code == 2);
    CHECK_CONTAINS(result.err, hint);
}

TEST_CASE_METHOD(SampleOnDisk, "a bundle gets no prediction, and is told why", "[cli][whatif]") {
    const std::string bundle = (folder.path() / "bundle").string();
    REQUIRE(runCommandLine({"report", trace, "-o", bundle}).code == 0);
    CHECK_CONTAINS(readTextFile(bundle + "/summary.md"), "## The critical path");
    const auto answer = nlohmann::json::parse(runCommandLine({"whatif", bundle, "--json"}).out);
    CHECK(answer["predicted_step_us"].is_null());
    CHECK_CONTAINS(answer["withheld"].get<std::string>(), "no timestamps");
}

TEST_CASE("the summary's rate is followed by how little of the time it covers", "[cli]") {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({1000, 1000}), bf16({1000, 1000})}, {{"gemm", 1ms}});
    trace.launch({"mystery", 3ms});
    const TempFolder folder;
    const std::string out = runCommandLine({folder.write("run.json", trace.json())}).out;
    const std::size_t caveat = out.find("Only 25% of compute time has a known cost");
    REQUIRE(caveat != std::string::npos);
    CHECK(out.find("Rate ") < caveat);
}

TEST_CASE_METHOD(SampleOnDisk, "every tree adds up, and --in keeps one of its rows", "[cli]") {
    const auto sumOf = [](const nlohmann::json& rows) {
        double sum = 0;
        for (const nlohmann::json& row : rows) sum += row["time_us"].get<double>();
        return sum;
    };
    const nlohmann::json whole = jsonOf("summary")["gpu"];
    for (const char* by : {"category", "layer", "annotation", "stack"})
        CHECK(sumOf(jsonOf("tree", {"--by", by})["rows"]) ==
              Approx(whole["time_us"].get<double>()));

    const nlohmann::json blocks =
        jsonOf("tree", {"--by", "layer", "--depth", "3"})["rows"][0]["children"][0];
    REQUIRE(blocks["name"] == "Block");
    REQUIRE(blocks["children"].size() == 4);
    const nlohmann::json slowest = blocks["children"][0];
    const std::string name = slowest["name"];
    CHECK(slowest["children"].empty());
    CHECK(slowest["children_left_out"] > 0);
    CHECK(sumOf(jsonOf("ops", {"--in", name})["ops"]) == Approx(slowest["time_us"].get<double>()));
    CHECK(jsonOf("summary", {"--in", name})["gpu"] == whole);
    CHECK_CONTAINS(runCommandLine({"tree", trace, "--by", "layer"}).out,
                   "The slowest of 4 layers: " + name);
}

TEST_CASE_METHOD(SampleOnDisk, "a wrong grouping, place or expression is wrong usage", "[cli]") {
    const auto refusal = [&](const std::vector<std::string>& arguments) {
        const CommandResult result = runCommandLine(arguments);
        CHECK(result.code == 2);
        return result.err;
    };
    CHECK_CONTAINS(refusal({"tree", trace, "--by", "colour"}), "layer, annotation");
    CHECK_CONTAINS(refusal({"tree", trace, "--depth", "0"}), "from 1 to");
    CHECK_CONTAINS(refusal({"ops", trace, "--in", "Bloc"}), "'Block_0'");
    CHECK_CONTAINS(refusal({"compare", trace, trace, "--not-in", "Bloc"}), "'Block_0'");
    CHECK_CONTAINS(refusal({"ops", trace, "--regex", "--search", "[a"}), "missing ]");
    CHECK_CONTAINS(runCommandLine({"findings", trace, "--in", "Block_0"}).err, "do not narrow");
}

TEST_CASE("a search leaves shares as they were, with or without GPU work", "[cli]") {
    const bool onGpu = GENERATE(true, false);
    TraceBuilder trace;
    for (const auto& [name, time] : {std::pair("aten::relu", 1ms), {"aten::tanh", 3ms}}) {
        if (onGpu) trace.op(name, {bf16({64})}, {{"kernel", time}});
        if (!onGpu) trace.opAround(name, {bf16({64})}, [&, wait = time] { trace.wait(wait); });
    }
    const TempFolder folder;
    const std::string file = folder.write("run.json", trace.json());
    CHECK_CONTAINS(runCommandLine({"ops", file, "--search", "relu"}).out, " 25%");
    CHECK_CONTAINS(runCommandLine({"ops", file, "--search", "relu", "--csv"}).out, ",0.25");
    CHECK_CONTAINS(runCommandLine({"summary", file, "--search", "relu"}).out,
                   onGpu ? "25% of GPU time" : "25% of CPU time");
}

TEST_CASE_METHOD(SampleOnDisk, "a misplaced option is named as it was typed", "[cli]") {
    CHECK_CONTAINS(runCommandLine({"gpus", "h100", "--step", "1"}).err, "does not take: --step 1.");
    CHECK_CONTAINS(runCommandLine({"--json", trace}).err, "'--json' must follow a command");
}

TEST_CASE_METHOD(SampleOnDisk, "JSON output keeps its promised fields", "[cli]") {
    const nlohmann::json summary = jsonOf("summary");
    CHECK(summary.at("verdict") == "gpu-bound");
    CHECK(summary.at("device") ==
          nlohmann::json{{"name", "NVIDIA H100 80GB HBM3"}, {"spec", "H100 SXM"}});
    CHECK(summary.at("gpu").at("events") == 3 * (4 * 15 + 4));  // steps × (layers × ops + the rest)
    for (const char* key :
         {"time_us", "busy_us", "span_us", "idle_us", "exposed_communication_us", "no_launch_us"}) {
        CHECK(summary.at("gpu").at(key).is_number());
    }
    CHECK(summary.at("categories").at(0).at("name") == "gemm");
    CHECK(summary.at("warnings").empty());

    const nlohmann::json softmax =
        jsonOf("ops", {"--category", "reduce", "--step", "2"}).at("ops").at(0);
    CHECK(softmax.at("name") == "aten::_softmax");
    CHECK(softmax.at("kind").is_null());
    CHECK(softmax.at("input_dims").dump() == "[[4,8,2048,2048],[],[]]");
    CHECK(softmax.at("calls") == 4);
    CHECK(softmax.at("bytes") == 536'870'912);  // 2^27 scores of 2 bytes, read and written
    CHECK(softmax.at("bound") == "memory");
    CHECK(softmax.at("kernels").at(0).at("time_us") == softmax.at("time_us"));

    const nlohmann::json finding = jsonOf("findings").at("findings").at(0);
    CHECK(finding.at("rule") == "unfused-attention");
    CHECK(finding.at("occurrences") == 12);
    CHECK(finding.at("saving_us").at("high") <= finding.at("time_us"));
    CHECK(finding.at("ops").at(0) == softmax.at("id"));
    for (const char* key : {"category", "title", "call_sites", "evidence", "path_a", "path_b"})
        CHECK_FALSE(finding.at(key).empty());
}

TEST_CASE_METHOD(SampleOnDisk, "options narrow the ops", "[cli]") {
    CHECK(jsonOf("ops", {"--top", "2"})["ops"].size() == 2);
    CHECK(jsonOf("ops", {"--search", "nccl"})["ops"][0]["kind"] == "communication");
    CHECK(jsonOf("findings", {"--category", "system"})["findings"].at(0)["rule"] == "host-sync");
    CHECK_CONTAINS(runCommandLine({"summary", trace, "--gpu", "MI300X"}).err, "warning: ");
}

TEST_CASE_METHOD(SampleOnDisk, "a report is written where asked", "[cli]") {
    CHECK(runCommandLine({"report", trace, "-o", folder.path() / "out"}).code == 0);
    CHECK_CONTAINS(readTextFile(folder.path() / "out/category_findings/reduce_findings.md"),
                   "Flash Attention");
    // Its bundle alone gives other findings, which would no longer match its summary.
    CHECK_CONTAINS(runCommandLine({"report", folder.path() / "out"}).err, "warning: summary.md");
}

TEST_CASE_METHOD(SampleOnDisk, "wrong usage exits 2, and bad input 1 with one sentence", "[cli]") {
    using Arguments = std::vector<std::string>;
    for (const Arguments& arguments : std::vector<Arguments>{{},
                                                             {"sumary"},
                                                             {"summary"},
                                                             {"ops", trace, "--top", "0"},
                                                             {"ops", trace, "--category", "fast"},
                                                             {"ops", trace, "--csv", "--json"},
                                                             {"summary", trace, "--step", "9"},
                                                             {"summary", trace, "--gpu", "Z9000"},
                                                             {"report", trace}}) {
        const CommandResult result = runCommandLine(arguments);
        INFO(result.err);
        CHECK(result.code == 2);
        CHECK(result.out.empty());
    }
    const std::string empty = folder.write("empty.json", "");
    const CommandResult result = runCommandLine({"summary", empty});
    CHECK(result.code == 1);
    CHECK(result.err == "roofwalk: Cannot open '" + empty + "': it is empty.\n");
}

TEST_CASE("help, the version and the GPU table need no input", "[cli]") {
    CHECK_CONTAINS(runCommandLine({"--help"}).out, "findings");
    CHECK_CONTAINS(runCommandLine({"ops", "--help"}).out, "--top");
    CHECK(runCommandLine({"--version"}).out == "roofwalk " ROOFWALK_VERSION "\n");
    CHECK_CONTAINS(runCommandLine({"gpus"}).out, "3,350");
    CHECK(nlohmann::json::parse(runCommandLine({"gpus", "--json"}).out)["gpus"].size() > 30);
}

TEST_CASE("names from a trace cannot steer the terminal", "[cli]") {
    TraceBuilder builder;
    builder.op("evil\x1B[2J\n", {fp32({1})}, {{"k", 1us}});
    const TempFolder folder;
    CHECK_CONTAINS(runCommandLine({"ops", folder.write("t.json", builder.json())}).out,
                   R"(evil\x1b[2J\n)");
}

}  // namespace roofwalk::test
