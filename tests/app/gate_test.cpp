#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/gzip.h"
#include "tests/support/rank_traces.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// Their shapes differ, so that they are not inferred to be steps.
void addGatedMatmuls(TraceBuilder& trace, Nanos each, int count) {
    for (int call = 0; call < count; ++call)
        trace.op("aten::mm", {bf16({64 + call, 64}), bf16({64, 64})}, {{"gemm", each}});
}

TraceBuilder gatedRun(Nanos each, TraceBuilder trace = {}) {
    addGatedMatmuls(trace, each, 40);
    return trace;
}

std::string firstHalfOf(const std::string& bytes) {
    return bytes.substr(0, bytes.size() / 2);
}

std::string withRawEvent(TraceBuilder trace, const std::string& event) {
    trace.raw(event);
    addGatedMatmuls(trace, 1ns, 1);
    return trace.json();
}

struct Gate {
    // The exit code of --fail-above 5.
    int onPaths(const std::string& before, const std::string& after,
                const std::vector<std::string>& more = {}) {
        std::vector<std::string> all{"compare", before, after, "--fail-above", "5", "--json"};
        all.insert(all.end(), more.begin(), more.end());
        const CommandResult result = runCommandLine(all);
        const nlohmann::json printed = nlohmann::json::parse(result.out);
        CHECK(printed.at("regression").is_string() == (result.code == 3));
        CHECK(printed.at("cannot_judge").is_string() == (result.code == 1));
        reason = result.code == 1 ? printed.at("cannot_judge").get<std::string>() : "";
        CHECK_CONTAINS(result.err, reason);
        return result.code;
    }
    int on(std::string_view before, std::string_view after,
           const std::vector<std::string>& more = {}) {
        return onPaths(folder.write("a.json", before), folder.write("b.json", after), more);
    }

    TempFolder folder;
    const std::string usual = gatedRun(100us).json();
    const std::string slower = gatedRun(120us).json();
    std::string reason;
};

TEST_CASE_METHOD(Gate, "the gate cannot judge a file that is cut or corrupt", "[gate]") {
    CHECK(on(usual, usual) == 0);
    CHECK(on(usual, slower) == 3);
    CHECK(on(usual, firstHalfOf(slower)) == 1);
    CHECK(reason == "--fail-above cannot judge: the run after ('b.json') is cut short.");
    CHECK(on(usual, firstHalfOf(gzipped(slower))) == 1);
    // This one would look twice as slow.
    CHECK(on(firstHalfOf(usual), usual) == 1);
    CHECK_CONTAINS(reason, "the run before ('a.json') is cut short");

    std::string corrupt = gzipped(slower);
    corrupt[corrupt.size() - 6] ^= 1;
    CHECK(on(usual, corrupt) == 1);
    CHECK_CONTAINS(reason, "corrupt");
}

TEST_CASE_METHOD(Gate, "the gate cannot judge a run that has lost events", "[gate]") {
    const std::string event = GENERATE(
        "@@ garbage @@", R"({"ph": "X", "cat": "kernel", "name": "k", "ts": 1000000, "dur": inf})",
        R"({"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "ts": 1000000, "dur": -1})");
    CHECK(on(usual, withRawEvent(gatedRun(100us), event)) == 1);
    CHECK(on(usual, withRawEvent(gatedRun(120us), event)) == 3);
}

TEST_CASE_METHOD(Gate, "harmless repairs do not fail the gate", "[gate]") {
    const std::string event =
        GENERATE(R"({"ph": "X", "cat": "cpu_op", "name": "say "hi", "ts": 1000000, "dur": 1})",
                 R"({"ph": "X", "cat": "cpu_op", "name": "open", "ts": 1000000, "dur": -1})",
                 R"({"ph": "X", "cat": "cpu_op", "ts": 1000000, "dur": 1, "args": {"x": inf}},)");
    CHECK(on(usual, withRawEvent(gatedRun(100us), event)) == 0);
}

TEST_CASE_METHOD(Gate, "a regression that is certain despite a cut still trips", "[gate]") {
    CHECK(on(usual, firstHalfOf(gatedRun(300us).json())) == 3);

    const auto inSteps = [](Nanos each) {
        TraceBuilder trace;
        for (int step = 0; step < 8; ++step)
            trace.step(step, [&] { addGatedMatmuls(trace, each, 5); });
        return trace.json();
    };
    // The four steps that were lost may have made up for 20%, but not for 200%.
    CHECK(on(inSteps(100us), firstHalfOf(inSteps(120us))) == 1);
    CHECK(on(inSteps(100us), firstHalfOf(inSteps(300us))) == 3);
}

TEST_CASE_METHOD(Gate, "a step count applies to both runs", "[gate]") {
    const auto repeating = [](int repeats) {
        TraceBuilder trace;
        for (int repeat = 0; repeat < repeats; ++repeat) addGatedMatmuls(trace, 100us, 2);
        return trace.json();
    };
    CHECK(on(repeating(8), repeating(12)) == 0);
    CHECK(on(repeating(8), repeating(12), {"--step-count", "4"}) == 3);
}

TEST_CASE_METHOD(Gate, "the gate cannot judge a side with no GPU time", "[gate]") {
    TraceBuilder onCpu;
    onCpu.op("aten::mm", {}, {});
    CHECK(on(usual, onCpu.json()) == 1);
    CHECK_CONTAINS(reason, "the run after ('b.json') has no GPU work");
    CHECK(on(onCpu.json(), usual) == 1);
    CHECK(on(onCpu.json(), onCpu.json()) == 0);
    onCpu.runtimeCall("cudaLaunchKernel", 2us);
    CHECK(on(onCpu.json(), onCpu.json()) == 1);

    CHECK(on(gatedRun(0us).json(), slower) == 1);
    CHECK(on(usual, slower, {"--search", "softmax"}) == 1);
    CHECK_CONTAINS(reason, "has no GPU time that matches 'softmax'");

    TraceBuilder emptyStep = gatedRun(100us);
    emptyStep.step(3, [] {});
    CHECK(on(emptyStep.json(), emptyStep.json(), {"--step", "3"}) == 1);
}

TEST_CASE_METHOD(Gate, "kernels that the profiler lost count if they may decide", "[gate]") {
    const auto losing = [](int lost, Nanos each) {
        TraceBuilder trace;
        addGatedMatmuls(trace, each, 40 - lost);
        for (int call = 0; call < lost; ++call) trace.runtimeCall("cudaLaunchKernel", 2us);
        return trace.json();
    };
    CHECK(on(usual, losing(1, 100us)) == 0);
    CHECK(on(usual, losing(10, 120us)) == 1);
    CHECK_CONTAINS(reason, "has no kernel for 25% of its launches");
    CHECK(on(losing(10, 100us), usual) == 1);
    CHECK(on(losing(10, 100us), losing(10, 120us)) == 3);
}

TEST_CASE_METHOD(Gate, "unlaunched work that a search leaves out hides no regression", "[gate]") {
    TraceBuilder after;
    after.unlaunched({"left_over", 2ms});
    CHECK(on(usual, gatedRun(120us, after).json(), {"--search", "aten::mm"}) == 3);
}

TEST_CASE_METHOD(Gate, "the gate does not hold one rank against another", "[gate]") {
    for (int rank = 0; rank < 2; ++rank) {
        const std::string trace = gatedRun(100us, rankTrace(rank, 2)).json();
        folder.write(fmt::format("before/{}.json", rank), trace);
        folder.write(fmt::format("after/{}.json", rank), trace);
    }
    folder.write("after/config.json", "{}");
    CHECK(onPaths(folder.path() / "before", folder.path() / "after") == 0);
    folder.write("after/0.json", "");
    CHECK(onPaths(folder.path() / "before", folder.path() / "after") == 1);
    CHECK_CONTAINS(reason, "has no readable trace of rank 0");
}

TEST_CASE_METHOD(Gate, "the gate cannot judge a bundle that lacks work", "[gate]") {
    const auto exported = [&](const std::string& name, const std::string& trace) {
        const std::string bundle = folder.path() / name;
        REQUIRE(runCommandLine({"report", folder.write("t.json", trace), "-o", bundle}).code == 0);
        return bundle;
    };
    const std::string before = exported("before", usual);
    CHECK(onPaths(before, exported("cut", firstHalfOf(slower))) == 1);

    TraceBuilder mixed = gatedRun(100us);
    mixed.op("aten::relu", {bf16({64})}, {{"elementwise_kernel", 2ms}});
    const std::string part = exported("mixed", mixed.json()) + "/category_data/gemm_ops.csv";
    CHECK(onPaths(before, part) == 1);
    CHECK_CONTAINS(reason, "holds only part of its run");
    CHECK(onPaths(part, part) == 0);
}

}  // namespace
}  // namespace roofwalk::test
