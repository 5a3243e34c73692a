#include <iomanip>
#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

// On an H100, whose roof the square matmul is far below, that ranks above the attention. A V100
// could not run it faster, so there the attention comes first.
TraceBuilder attentionAndMatmuls(std::int64_t keys) {
    const Arg heads = bf16({8, keys, 64}), scores = bf16({8, keys, keys});
    const Arg square = bf16({8192, 8192});
    TraceBuilder trace;
    trace.step(1, [&] {
        trace.op("aten::bmm", {heads, bf16({8, 64, keys})}, {{"gemm", 1ms}});
        trace.op("aten::_softmax", {scores, scalar("-1"), scalar("False")}, {{"softmax", 1ms}});
        trace.op("aten::bmm", {scores, heads}, {{"gemm", 1ms}});
    });
    trace.step(2, [&] {
        trace.op("aten::mm", {square, square}, {{"gemm", 10ms}});
        trace.op("aten::mm", {bf16({4, 8192}), square}, {{"gemm", 1ms}});
        for (const char* name : {"_first_kernel", "_second_kernel"})
            trace.launch({name, 2ms}, "cuLaunchKernel");
    });
    return trace;
}

struct FindingsOnDisk {
    TempFolder folder;
    std::string input = folder.write("run.json", attentionAndMatmuls(512).json()).string();

    // By id.
    std::map<std::string, nlohmann::json> findingsUnder(std::vector<std::string> options,
                                                        const char* command = "findings") const {
        options.insert(options.begin(), {command, input, "--json"});
        const nlohmann::json list = nlohmann::json::parse(runCommandLine(options).out)["findings"];
        std::map<std::string, nlohmann::json> byId;
        for (const nlohmann::json& finding : list)
            CHECK(byId.emplace(finding.at("id"), finding).second);
        return byId;
    }

    // Runs the command in a finding's Path B, and gives the case that it writes.
    nlohmann::json replayAsPrinted(const nlohmann::json& finding) const {
        const std::string advice = finding.at("path_b");
        const std::size_t start = advice.find("replay " + input);
        std::istringstream command(advice.substr(start, advice.find(" -o replay") - start));
        std::vector<std::string> words;
        for (std::string word; command >> std::quoted(word, '\'');) words.push_back(word);
        words.insert(words.end(), {"-o", (folder.path() / "replay").string()});
        REQUIRE(runCommandLine(words).code == 0);
        return readJsonFile(folder.path() / "replay/case.json");
    }
};

}  // namespace

TEST_CASE_METHOD(FindingsOnDisk, "a finding keeps its id when the peaks rank it elsewhere",
                 "[cli]") {
    auto detected = findingsUnder({}), slower = findingsUnder({"--gpu", "V100"});
    CHECK(std::ranges::any_of(slower, [&](const auto& entry) {
        return detected.contains(entry.first) &&
               detected.at(entry.first)["number"] != entry.second["number"];
    }));
    CHECK(detected.at("slow-gemm.skinny")["ops"] == slower.at("slow-gemm.skinny")["ops"]);
    int kernels = 0;
    for (auto& [id, finding] : findingsUnder({}, "summary")) {
        CHECK(detected.at(id)["title"] == finding["title"]);
        kernels +=
            id.starts_with("custom-triton.") && slower.at(id)["ops"] == detected.at(id)["ops"];
    }
    CHECK(kernels == 2);
}

TEST_CASE_METHOD(FindingsOnDisk, "a printed replay command replays its own finding", "[cli]") {
    const nlohmann::json onV100 =
        replayAsPrinted(findingsUnder({"--gpu", "V100"}).at("unfused-attention"));
    CHECK(onV100["kind"] == "unfused-attention");
    CHECK_CONTAINS(onV100["gpu"]["name"].get<std::string>(), "V100");

    CHECK_CONTAINS(
        findingsUnder({"--step", "1"}).at("unfused-attention")["path_b"].get<std::string>(),
        "run.json --step 1 --finding");

    // An op's id depends on its category, which these rules change.
    const std::string rules =
        folder.write("rules.json", R"({"rules": [{"ops": ["aten::mm"], "category": "sdpa"}]})")
            .string();
    CHECK(replayAsPrinted(
              findingsUnder({"--rules", rules}).at("slow-attention.other"))["calls"][0]["op"] ==
          "aten::mm");

    folder.write("ranks/rank0.json", attentionAndMatmuls(512).json());
    folder.write("ranks/rank1.json", attentionAndMatmuls(256).json());
    input = (folder.path() / "ranks").string();
    const nlohmann::json ofRank =
        replayAsPrinted(findingsUnder({"--rank", "1"}).at("unfused-attention"));
    CHECK_CONTAINS(ofRank["calls"][1]["arguments"].dump(), "[8,256,256]");
}

TEST_CASE_METHOD(FindingsOnDisk, "a finding is replayed by number too, or refused with a list",
                 "[cli]") {
    const auto replay = [&](const std::string& finding) {
        return runCommandLine(
            {"replay", input, "--finding", finding, "-o", (folder.path() / "replay").string()});
    };
    const std::string number = findingsUnder({}).at("unfused-attention")["number"].dump();
    CHECK_CONTAINS(replay(number).out, "Unfused attention");
    for (const char* unknown : {"unfused-norm", "0", "99"}) {
        const CommandResult refusal = replay(unknown);
        CHECK(refusal.code == 2);
        CHECK_CONTAINS(refusal.err, "unfused-attention (" + number + ")");
    }
}

}  // namespace roofwalk::test
