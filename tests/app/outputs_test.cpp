// What the commands may and may not write over.
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/gzip.h"
#include "tests/support/released.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

namespace fs = std::filesystem;

struct Outputs {
    using Arguments = std::vector<std::string>;

    static Arguments forced(Arguments arguments) {
        arguments.emplace_back("--force");
        return arguments;
    }

    void checkRefused(const Arguments& arguments, std::string_view reason) const {
        const auto before = filesBelow(folder.path());
        const CommandResult result = runCommandLine(arguments);
        CHECK(result.code == 1);
        CHECK_CONTAINS(result.err, reason);
        CHECK(filesBelow(folder.path()) == before);
    }

    static void checkDone(const Arguments& arguments) {
        const CommandResult result = runCommandLine(arguments);
        INFO(result.err);
        CHECK(result.code == 0);
    }

    void copyReleased(const char* name) const {
        fs::copy(releasedFile(name), out, fs::copy_options::recursive);
    }

    // Replaces the last `from` in a file of the output folder.
    void edit(const std::string& name, std::string_view from, std::string_view to) const {
        std::string text = readTextFile(fs::path(out) / name);
        REQUIRE(contains(text, from));
        folder.write("out/" + name, text.replace(text.rfind(from), from.size(), to));
    }

    Arguments replayOf(const char* op) const {
        return {"replay", sampleFile(), "--op", op, "-o", out};
    }

    TempFolder folder;
    std::string trace = folder.write("run.json", mixedWorkload().json());
    std::string out = folder.path() / "out";
};

struct FileEdit {
    const char* file;
    const char* from;
    const char* to;
};

constexpr const char* kReduceOps = "category_data/reduce_ops.csv";
constexpr const char* kReduceTree = "category_data/reduce_tree_data.json";
constexpr const char* kReduceMetadata = "metadata/reduce_metadata.json";
constexpr const char* kSampleSoftmax = "5a5e5717";
constexpr const char* kSampleTriton = "5d9d52be";
constexpr const char* kSampleMatmul = "4ebcf522";

TEST_CASE_METHOD(Outputs, "no output replaces an input, however it is named", "[outputs]") {
    TraceBuilder captured, replayed;
    captured.runtimeCall("cudaStreamBeginCapture", 2us);
    captured.opAround("aten::mm", {bf16({64, 32}), bf16({32, 16})},
                      [&] { captured.runtimeCall("cudaLaunchKernel", 2us); });
    captured.runtimeCall("cudaStreamEndCapture", 2us);
    replayed.graphLaunch({{"nvjet_tst_64x64", 10us}});
    const std::string before = folder.write("before.md", replayed.json()),
                      after = folder.write("after.md", replayed.json()),
                      capture = folder.write("capture.md", captured.json()),
                      early = folder.write("early.md", captured.json()),
                      gpu = folder.write("gpu.md", readTextFile(releasedFile("gpu.json"))),
                      rules = folder.write("rules.md", readTextFile(releasedFile("rules.json")));
    fs::create_symlink(before, folder.path() / "soft.md");
    fs::create_hard_link(before, folder.path() / "hard.md");
    fs::create_directory_symlink(folder.path(), folder.path() / "here");
    for (const char* name : {"before.md", "after.md", "capture.md", "early.md", "gpu.md",
                             "rules.md", "soft.md", "hard.md", "here/./before.md"}) {
        INFO(name);
        checkRefused({"compare", before, after, "--capture", capture, "--capture-before", early,
                      "--gpu", gpu, "--rules", rules, "-o", folder.path() / name, "--force"},
                     "which Roofwalk never replaces");
    }
    checkRefused({"ranks", before, "-o", before, "--force"}, "which Roofwalk never replaces");
}

TEST_CASE_METHOD(Outputs, "no export to a folder replaces an input that lies there", "[outputs]") {
    const std::string gpu = readTextFile(releasedFile("gpu.json"));
    checkRefused(forced({"report", trace, "-o", out, "--gpu",
                         folder.write(fs::path("out") / kReduceMetadata, gpu)}),
                 "is an input");
    checkRefused(forced({"replay", sampleFile(), "--op", kSampleSoftmax, "-o", out, "--gpu",
                         folder.write("out/case.json", gpu)}),
                 "is an input");
}

TEST_CASE_METHOD(Outputs, "a bundle is replaced by its own export, and by no other", "[outputs]") {
    copyReleased("bundle");
    const fs::path other = folder.path() / "other";
    fs::create_directories(other / "category_data");
    fs::create_hard_link(fs::path(out) / kReduceOps, other / kReduceOps);
    checkRefused(forced({"report", out, "-o", other}), "is the input");
    checkRefused({"report", out, "-o", out}, "is the bundle being read");
    checkDone(forced({"report", out, "-o", out}));
    CHECK(fs::exists(fs::path(out) / "summary.md"));
}

TEST_CASE_METHOD(Outputs, "an export beside its traces is no input of the next", "[outputs]") {
    folder.write("out/rank0.json", mixedWorkload().json());
    checkDone({"report", out, "-o", out});
    checkDone({"report", out, "-o", out});
}

TEST_CASE_METHOD(Outputs, "not even force replaces a file of another kind", "[outputs]") {
    const std::string json = mixedWorkload().json();
    for (const auto& [name, content, kind] :
         std::vector<std::array<std::string, 3>>{{"mine.json", R"({"roofwalk": 1})", "is JSON"},
                                                 {"list.json", "[1, 2]", "is JSON"},
                                                 {"third.json", json, "is a trace"},
                                                 {"third.json.gz", gzipped(json), "is a trace"},
                                                 {"unnamed", json, "is a trace"},
                                                 {"shot", "\x89PNG\r\n", "is a picture"},
                                                 {"train.py", "# Mine\n", "is Python"}}) {
        checkRefused(forced({"compare", trace, trace, "-o", folder.write(name, content)}), kind);
    }
    // One rank's trace, by a name that a replay needs.
    folder.write("out/case.json", json);
    checkRefused(forced({"ranks", out, "-o", out + "/case.json"}), "is a trace");
    checkRefused(forced(replayOf(kSampleSoftmax)), "is a trace");
}

TEST_CASE_METHOD(Outputs, "force still replaces someone's text, and a note its own kind",
                 "[outputs]") {
    for (const char* name : {"notes.md", "notes.txt", "notes"}) {
        const Arguments compare{"compare", trace, trace, "-o", folder.write(name, "[Mine](x)")};
        checkRefused(compare, "was not written by Roofwalk");
        checkDone(forced(compare));
    }
    const Arguments misnamed{"compare", trace, trace, "-o", folder.write("empty.json", "")};
    checkDone(forced(misnamed));
    checkDone(misnamed);
    folder.write("out/case.json", "cut sho");
    checkDone(forced(replayOf(kSampleSoftmax)));
}

TEST_CASE_METHOD(Outputs, "any edit of a CSV or JSON file needs force", "[outputs]") {
    const FileEdit change = GENERATE(FileEdit{kReduceOps, "name,", "notes,name,"},
                                     FileEdit{kReduceOps, "\n", "\nask Kim\n"},
                                     FileEdit{kReduceOps, "MEMORY_BOUND", "COMPUTE_BOUND"},
                                     FileEdit{kReduceTree, "net.py", "old.py"},
                                     FileEdit{kReduceMetadata, "whole trace", "Tuesday's run"});
    const Arguments report{"report", trace, "-o", out};
    checkDone(report);
    checkDone(report);
    edit(change.file, change.from, change.to);
    checkRefused(report, "was edited");
    // Nor is it removed as outdated.
    checkRefused({"report", trace, "-o", out, "--category", "gemm"}, "was edited");
    checkDone(forced(report));
}

TEST_CASE_METHOD(Outputs, "an edited case.json needs force", "[outputs]") {
    checkDone(replayOf(kSampleSoftmax));
    edit("case.json", "\"value\": -1", "\"value\": 0");
    checkRefused(replayOf(kSampleMatmul), "was edited");
    checkDone(forced(replayOf(kSampleMatmul)));
}

TEST_CASE_METHOD(Outputs, "other line ends are no edit", "[outputs]") {
    if (GENERATE(true, false)) {
        copyReleased("bundle");
    } else {
        checkDone({"report", trace, "-o", out});
    }
    for (const auto& [name, content] : filesBelow(out)) {
        std::string converted;
        for (const char c : content) converted += c == '\n' ? "\r\n" : std::string(1, c);
        folder.write("out/" + name, converted);
    }
    checkDone({"report", trace, "-o", out});
}

TEST_CASE_METHOD(Outputs, "checksums leave a bundle's tables and trees in shape", "[outputs]") {
    TraceBuilder odd;
    odd.op("two\nlines, \"roofwalk\":", {}, {{"kernel", 2us}});
    const Arguments report{"report", folder.write("odd.json", odd.json()), "-o", out};
    checkDone(report);
    checkDone(report);
    const auto tree = nlohmann::json::parse(filesBelow(out)["category_data/other_tree_data.json"]);
    REQUIRE(tree.size() == 1);
    const auto ops = nlohmann::json::parse(runCommandLine({"ops", out, "--json"}).out)["ops"];
    CHECK(ops.at(0)["name"] == tree.front()["op_name"]);
    CHECK(ops.at(0)["time_us"] == 2);
}

TEST_CASE_METHOD(Outputs, "JSON that merely mentions Roofwalk is someone else's", "[outputs]") {
    const std::string theirs = R"({"roofwalk": {"format": 1, "verdict": "useful"}})";
    folder.write("out/metadata/moe_metadata.json", theirs);
    checkDone({"report", trace, "-o", out});
    CHECK(filesBelow(out)["metadata/moe_metadata.json"] == theirs);
    for (const std::string name : {kReduceTree, kReduceMetadata}) {
        fs::remove_all(out);
        folder.write("out/" + name, theirs);
        checkRefused({"report", trace, "-o", out}, "was not written by Roofwalk");
    }
    folder.write("out/case.json", theirs);
    checkRefused(replayOf(kSampleSoftmax), "was not written by Roofwalk");
}

TEST_CASE_METHOD(Outputs, "an untouched export of the first release is replaced unasked",
                 "[outputs][released]") {
    SECTION("a report, as if the folder had been empty") {
        copyReleased("bundle");
        checkDone({"report", trace, "-o", out});
        checkDone({"report", trace, "-o", folder.path() / "fresh"});
        CHECK(filesBelow(out) == filesBelow(folder.path() / "fresh"));
    }
    SECTION("a replay, by the same op's or another's") {
        copyReleased(GENERATE("replay-op", "replay-triton"));
        checkDone(replayOf(GENERATE(true, false) ? kSampleSoftmax : kSampleTriton));
    }
}

TEST_CASE_METHOD(Outputs, "an edited report of the first release needs force",
                 "[outputs][released]") {
    const FileEdit change =
        GENERATE(FileEdit{kReduceOps, "roofwalk_caution", "roofwalk_caution,notes"},
                 FileEdit{kReduceOps, "name,op category", "Tuesday\nname,op category"},
                 FileEdit{kReduceOps, "\n", "\nask Kim\n"}, FileEdit{kReduceOps, "\n", ",slow\n"},
                 FileEdit{kReduceOps, "data.\n", "data. Slow!\n"},
                 FileEdit{kReduceOps, ",6824.515,", ",3000,"},
                 FileEdit{kReduceOps, "aten::_softmax,reduce", "ours,reduce"},
                 FileEdit{kReduceTree, "Synthetic data.", "Ask Kim."},
                 FileEdit{kReduceTree, "\"ex_uid\"", "\"owner\":\"Kim\",\"ex_uid\""},
                 FileEdit{kReduceMetadata, "  \"trace_path\"", "  \"run\": 7,\n  \"trace_path\""},
                 FileEdit{kReduceMetadata, "3.35", "3.0"});
    INFO(change.to);
    copyReleased("bundle");
    edit(change.file, change.from, change.to);
    checkRefused({"report", trace, "-o", out}, "was edited");
    checkDone(forced({"report", trace, "-o", out}));
}

TEST_CASE_METHOD(Outputs, "an edited case of the first release needs force",
                 "[outputs][released]") {
    copyReleased("replay-op");
    const char* next = kSampleMatmul;
    SECTION("a shape") {
        edit("case.json", "            8,", "            16,");
    }
    SECTION("a dtype") {
        edit("case.json", "bfloat16", "float32");
    }
    SECTION("a note") {
        edit("case.json", "  \"trace\"", "  \"why\": \"slow\",\n  \"trace\"");
    }
    SECTION("a scalar, which only the same op's export shows") {
        edit("case.json", "\"value\": -1", "\"value\": 0");
        next = kSampleSoftmax;
    }
    checkRefused(replayOf(next), "was edited");
}

TEST_CASE_METHOD(Outputs, "an export follows no link inside its folder", "[outputs]") {
    const fs::path elsewhere = folder.path() / "elsewhere";
    checkDone({"report", trace, "-o", elsewhere});
    const auto kept = filesBelow(elsewhere);
    fs::create_directory(out);
    fs::create_directory_symlink(elsewhere / "category_data", fs::path(out) / "category_data");
    checkRefused(forced({"report", sampleFile(), "-o", out}), "it is a link");
    // This category has no ops, so there is nothing to write there, and all else is outdated.
    checkDone({"report", sampleFile(), "-o", out, "--category", "moe"});
    CHECK(filesBelow(elsewhere) == kept);

    fs::create_directory_symlink(elsewhere, folder.path() / "named");
    checkDone({"report", sampleFile(), "-o", folder.path() / "named"});
    CHECK(filesBelow(elsewhere) != kept);
}

}  // namespace
}  // namespace roofwalk::test
