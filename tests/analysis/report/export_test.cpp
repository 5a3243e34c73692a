#include <csignal>

#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "analysis/breakdown/group_details.h"
#include "analysis/bundle/csv.h"
#include "analysis/report/bundle_files.h"
#include "analysis/report/write_files.h"
#include "analysis/run/open_run.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const Profile> loneMatmul() {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm", 200us}});
    return trace.profile();
}

// Makes writes beyond a size fail, as they do on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : m_handler(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &m_previous);
        const rlimit limit{bytes, m_previous.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit() {
        setrlimit(RLIMIT_FSIZE, &m_previous);
        std::signal(SIGXFSZ, m_handler);
    }

private:
    void (*m_handler)(int);
    rlimit m_previous{};
};

TEST_CASE("an export is the same bytes every time, and says in every file that it is synthetic",
          "[report]") {
    const TempFolder first, second;
    const auto written = exportProfile(mixedWorkload().profile(), first.path());
    exportProfile(mixedWorkload().profile(), second.path());
    const auto files = filesBelow(first.path());
    CHECK(files == filesBelow(second.path()));
    CHECK(written.front().filename() == "summary.md");
    CHECK(written.size() == files.size());
    for (const auto& [name, content] : files) {
        INFO(name);
        CHECK(containsAny(content, {"Synthetic data", "\"synthetic\": true"}));
    }
}

TEST_CASE("TraceLens's scripts get their names and their roofline, apart from the bundle",
          "[report]") {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm", 200us}});
    trace.op("aten::relu", {bf16({1000, 3350})}, {{"relu", 8us}});
    trace.op("mine::attention", {}, {{"flash_fwd_kernel", 30us}});
    trace.backwardNode("AttentionBackward", 1, [&] { trace.launch({"flash_bwd_kernel", 70us}); });
    trace.op("mine::moe", {}, {{"fused_moe_kernel", 12us}});
    const TempFolder folder;
    exportProfile(trace.profile(), folder.path());
    const auto files = filesBelow(folder.path());
    const auto only = [&](const std::string& file, std::string_view column) {
        const std::array required{column};
        const CsvTable table(files.at(file), file, {required, required});
        REQUIRE(table.rows().size() == 1);
        return table.number(table.rows()[0], column).value();
    };
    const std::string theirs = "for_tracelens/category_data/";
    CHECK(only(theirs + "sdpa_fwd_ops.csv", "Kernel Time (µs)_sum") == 30);
    CHECK(only(theirs + "sdpa_bwd_ops.csv", "Kernel Time (µs)_sum") == 70);
    CHECK(only(theirs + "moe_fused_ops.csv", "Kernel Time (µs)_sum") == 12);
    CHECK(files.contains("for_tracelens/metadata/moe_fused_metadata.json"));
    // 687.2 TFLOP/s, of an achievable 821.2 and a peak of 989.4.
    CHECK(only(theirs + "gemm_ops.csv", "Pct Roofline_mean") == Approx(83.68).epsilon(1e-3));
    CHECK(only("category_data/gemm_ops.csv", "Pct Roofline_mean") == Approx(69.46).epsilon(1e-3));
    // 13.4 MB take 4 µs at the data sheet's bandwidth.
    CHECK(only(theirs + "elementwise_ops.csv", "Pct Roofline_mean") == Approx(50));
    for (const fs::path& bundle : {folder.path(), folder.path() / "for_tracelens"})
        CHECK(breakDown(openRun({bundle})).total.time == 320us);

    exportProfile(loneMatmul(), folder.path());
    CHECK(!fs::exists(folder.path() / theirs / "sdpa_fwd_ops.csv"));
}

TEST_CASE("an export follows no link on the way to TraceLens's files", "[report]") {
    const TempFolder folder, elsewhere;
    fs::create_directory_symlink(elsewhere.path(), folder.path() / "for_tracelens");
    CHECK_CONTAINS(errorFrom([&] { exportProfile(loneMatmul(), folder.path()); }), "it is a link");
    CHECK(fs::is_empty(elsewhere.path()));
}

TEST_CASE("reopening an export costs an op of two categories once", "[report]") {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({64, 64}), bf16({64, 64})},
             {{"gemm", 9us}, {"triton_poi_fused_0", 5us}});
    const TempFolder folder;
    exportProfile(trace.profile(), folder.path());
    CHECK(std::ranges::count_if(openRun({folder.path()})->groups, &OpGroup::knownCost) == 1);
}

TEST_CASE("a warning reaches every exported file, and survives reopening", "[report]") {
    const TempFolder input, output;
    const std::string json = mixedWorkload().json();
    const auto profile = openRun({input.write("cut.json", json.substr(0, json.size() - 40))});
    const Warning warning = profile->warnings.at(0);
    exportProfile(profile, output.path());
    for (const auto& [name, content] : filesBelow(output.path())) {
        INFO(name);
        CHECK(contains(content, name.ends_with(".md") ? "**Warning:**" : warning.kind));
    }
    CHECK(openRun({output.path()})->warnings.at(0).message == warning.message);
}

TEST_CASE("exporting, reopening and exporting again keeps categories, times and efficiencies",
          "[report]") {
    const TempFolder first, second;
    const Breakdown original = breakDown(mixedWorkload().profile());
    exportProfile(original.profile, first.path());
    exportProfile(openRun({first.path()}), second.path());
    const bool keepTrees = GENERATE(true, false);
    for (const auto& [name, content] : filesBelow(second.path())) {
        if (!keepTrees && name.ends_with("_tree_data.json")) fs::remove(second.path() / name);
    }
    const Breakdown reopened = breakDown(openRun({second.path()}));

    CHECK(reopened.profile->trace.synthetic);
    CHECK(reopened.gpu->name == original.gpu->name);
    CHECK(reopened.activity.span == original.activity.span);
    CHECK(reopened.activity.idle == original.activity.idle);
    REQUIRE(original.activity.exposedTransfers > 0ns);
    CHECK(reopened.activity.exposedTransfers == original.activity.exposedTransfers);
    CHECK(reopened.activity.exposedCommunication == original.activity.exposedCommunication);
    CHECK(reopened.warnings.empty());
    REQUIRE(reopened.groups.size() == original.groups.size());
    const auto facts = [](const Breakdown& breakdown, const GroupStats& stats) {
        const OpGroup& group = breakdown.group(stats);
        return std::tuple(group.name, shapeText(group.args), group.category, group.kind,
                          stats.calls, stats.time, stats.efficiency.value_or(Efficiency{}).ofPeak,
                          callSitesOf(breakdown, stats.paths)[0].site);
    };
    for (const GroupStats& stats : original.groups) {
        INFO(original.group(stats).name);
        CHECK(std::ranges::count_if(reopened.groups, [&](const GroupStats& other) {
                  return facts(reopened, other) == facts(original, stats) &&
                         (!keepTrees || reopened.group(other).id == original.group(stats).id);
              }) == 1);
    }
}

TEST_CASE("the three reduce files alone are a bundle in which the attention is found", "[report]") {
    const TempFolder whole, part;
    exportProfile(mixedWorkload().profile(), whole.path());
    auto files = filesBelow(whole.path());
    for (const char* name : {"category_data/reduce_ops.csv", "category_data/reduce_tree_data.json",
                             "metadata/reduce_metadata.json"}) {
        part.write(name, files.at(name));
    }
    CHECK(
        nlohmann::json::parse(files["category_data/reduce_tree_data.json"])["0"]["parent_chain"] ==
        nlohmann::json{"net.py(30): forward", "nn.Module: SelfAttention_0"});

    const auto before = filesBelow(part.path());
    exportProfile(openRun({part.path()}), part.path(), {.findingsOnly = true});
    auto after = filesBelow(part.path());
    const std::string note = after["category_findings/reduce_findings.md"];
    CHECK_CONTAINS(note, "### 1. unfused-attention");
    CHECK_CONTAINS(note, "SelfAttention");
    CHECK_FALSE(contains(note, "summary.md"));
    std::erase_if(after,
                  [](const auto& file) { return file.first.starts_with("category_findings/"); });
    CHECK(after == before);
}

TEST_CASE("exporting again removes our stale files and no others", "[report]") {
    const TempFolder folder, fresh;
    exportProfile(mixedWorkload().profile(), folder.path());
    const std::map<std::string, std::string> theirs{
        {"notes.txt", "mine"},
        {"category_findings/norm_findings.md", "# By another tool"},
        {"category_findings/reduce_findings_v1.md",
         filesBelow(folder.path())["category_findings/reduce_findings.md"]}};
    for (const auto& [name, content] : theirs) folder.write(name, content);

    const std::optional<Category> only =
        GENERATE(std::optional<Category>(), std::optional(Category::Gemm));
    exportProfile(loneMatmul(), folder.path(), {.only = only});
    exportProfile(loneMatmul(), fresh.path(), {.only = only});
    auto expected = filesBelow(fresh.path());
    expected.insert(theirs.begin(), theirs.end());
    CHECK(filesBelow(folder.path()) == expected);
}

TEST_CASE("exporting one category keeps the other files of the same run", "[report]") {
    const TempFolder folder;
    exportProfile(mixedWorkload().profile(), folder.path());
    const std::size_t count = filesBelow(folder.path()).size();
    if (GENERATE(false, true)) {  // without a checksum, as the first release wrote it
        const Breakdown breakdown = breakDown(mixedWorkload().profile());
        folder.write("category_data/gemm_ops.csv",
                     bundleFilesOf(breakdown, findingsOf(breakdown), Category::Gemm).ops);
    }
    CHECK(exportProfile(mixedWorkload().profile(), folder.path(), {.only = Category::Reduce})
              .size() == 7);
    CHECK(filesBelow(folder.path()).size() == count);
}

TEST_CASE("someone else's work is replaced only by force", "[report]") {
    const TempFolder folder;
    exportProfile(mixedWorkload().profile(), folder.path());
    std::shared_ptr<const Profile> input = loneMatmul();
    std::string reason = "not written by Roofwalk";
    SECTION("a summary") {
        folder.write("summary.md", "# My notes");
    }
    SECTION("a table") {
        folder.write("category_data/gemm_ops.csv", "name,time\n");
    }
    SECTION("notes added to a file of ours that would be removed") {
        const char* name = "category_findings/reduce_findings.md";
        folder.write(name, "Ask about this.\n" + filesBelow(folder.path())[name]);
        reason = "was edited";
    }
    SECTION("the bundle being read") {
        input = openRun({folder.path()});
        reason = "is the bundle being read";
    }
    const auto before = filesBelow(folder.path());
    CHECK_THROWS_AS(exportProfile(input, folder.path() / "."), NotOursError);
    CHECK_CONTAINS(errorFrom([&] { exportProfile(input, folder.path()); }), reason);
    CHECK(filesBelow(folder.path()) == before);
    exportProfile(input, folder.path(), {.force = true});
    CHECK(filesBelow(folder.path()) != before);
}

TEST_CASE("a failed export leaves the earlier one whole, and nothing of its own", "[report]") {
    const TempFolder folder;
    exportProfile(loneMatmul(), folder.path());
    const auto before = filesBelow(folder.path());
    const auto profile = mixedWorkload().profile();
    std::string message;
    {
        const FileSizeLimit limit(3000);
        message = errorFrom([&] { exportProfile(profile, folder.path()); });
        errorFrom([&] { exportProfile(profile, folder.path() / "new" / "deeper"); });
    }
    CHECK_CONTAINS(message, "file too large");
    CHECK(filesBelow(folder.path()) == before);
    CHECK_FALSE(fs::exists(folder.path() / "new"));
    CHECK_CONTAINS(errorFrom([&] { exportProfile(profile, folder.path() / "summary.md"); }),
                   "not a folder");
}

TEST_CASE("an export forced into another tool's bundle is not counted twice", "[report]") {
    const TempFolder folder;
    folder.write("category_data/gemm_fwd_ops.csv",
                 "name,operation_count,Kernel Time (µs)_sum\naten::mm,1,200\n");
    exportProfile(openRun({folder.path()}), folder.path(), {.force = true});
    const Breakdown reopened = breakDown(openRun({folder.path()}));
    CHECK(reopened.total.time == 200us);
    CHECK(std::ranges::count(reopened.warnings, "bundle-mixed", &Warning::kind) == 1);
}

}  // namespace
}  // namespace roofwalk::test
