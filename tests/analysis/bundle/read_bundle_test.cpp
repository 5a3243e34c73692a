#include "analysis/bundle/read_bundle.h"

#include "analysis/breakdown/group_details.h"
#include "analysis/findings/finding.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// Made-up rows in TraceLens's layout.
const std::string kBundleHeader =
    "name,op category,Input Dims,Input type,Concrete Inputs,ex_UID,operation_count,GFLOPS,"
    "Data Moved (MB),Compute Spec,Kernel Time (µs)_sum,kernel_details_summary,call_stack_full\n";
const std::string kBundleMatmul =
    R"csv(aten::mm,GEMM,"((4096, 1024), (1024, 2048))","('c10::BFloat16', 'c10::BFloat16')","('', '')",7,4,1,1,matrix_bf16,400.0004,)csv"
    R"csv("[{'name': 'Memset (Device)', 'count': 4, 'total_duration_us': np.float64(10.0)}, {'name': 'gemm_kernel', 'count': 4, 'total_duration_us': np.float64(390.0)}]",)csv"
    R"csv("['nn.Module: Mlp', 'net.py(9): forward', 'aten::mm', ['Memset (Device)'], ['aten::inner', 'gemm_kernel']]")csv"
    "\n";
const std::string kBundleSoftmax =
    R"csv(aten::_softmax,other,"((8, 16, 1024, 1024), (), ())","('c10::BFloat16', 'Scalar', 'Scalar')","('', '-1', 'False')",9,2,,,,900.5,,)csv"
    "\n";

std::string bundleMetadata(std::string_view platform) {
    return R"({"platform": ")" + std::string(platform) + R"(", "peak_hbm_bw_tbs": 2.0,
        "max_achievable_tflops": {"matrix_fp16": 500, "matrix_bf16": 600, "vector_bf16": 99},
        "gpu_utilization": {"total_time_ms": 0.5, "idle_time_percent": 20.0, "x": NaN}})";
}

TEST_CASE("a TraceLens row keeps its name and time, and gets our cost and its call site",
          "[bundle]") {
    const TempFolder folder;
    folder.write("category_data/gemm_ops.csv", "\uFEFF" + kBundleHeader + kBundleMatmul);
    folder.write("category_data/cpu_idle_ops.csv", "\n");
    folder.write("metadata/gemm_metadata.json", bundleMetadata("MI300X"));
    const std::string entry = GENERATE("", "category_data", "category_data/gemm_ops.csv");
    const Breakdown breakdown = breakDown(openRun({folder.path() / entry}));

    REQUIRE(breakdown.groups.size() == 1);
    const GroupStats& stats = breakdown.groups[0];
    CHECK(breakdown.group(stats).name == "aten::mm");
    CHECK(stats.calls == 4);
    CHECK(stats.events == 8);
    CHECK(stats.time == 400us);
    CHECK(breakdown.group(stats).knownCost()->flops == 2.0 * 4096 * 1024 * 2048);
    CHECK(kernelsOf(breakdown, stats.paths)[0].time == 390us);
    CHECK(callSiteText(callSitesOf(breakdown, stats.paths)[0].site) == "Mlp, net.py:9");
    CHECK(breakdown.activity.span == 500us);
    CHECK(breakdown.activity.idle == 100us);
    CHECK(breakdown.warnings.empty());
}

TEST_CASE("a CSV saved as Latin-1 gives the same figures, and a warning if a name suffers",
          "[bundle]") {
    const TempFolder folder;
    folder.write("metadata/gemm_metadata.json", bundleMetadata("MI300X"));
    const std::string header = "name,operation_count,Kernel Time (\xB5s)_sum\n";
    const auto warnsOfName = [&](const std::string& name) {
        folder.write("category_data/gemm_ops.csv", header + name + ",2,400.5\n");
        const Breakdown breakdown = breakDown(openRun({folder.path()}));
        CHECK(breakdown.total.time == 400'500ns);
        return std::ranges::count(breakdown.warnings, "bundle-not-utf8", &Warning::kind) == 1;
    };
    CHECK_FALSE(warnsOfName("aten::mm"));
    CHECK(warnsOfName("caf\xE9"));
}

TEST_CASE("a bundle's rates are the achievable ones, or the peaks of an unknown platform",
          "[bundle]") {
    const TempFolder folder;
    folder.write("category_data/gemm_ops.csv", kBundleHeader + kBundleMatmul);

    folder.write("metadata/gemm_metadata.json", bundleMetadata("MI300X"));
    const GpuSpec known = readBundle(folder.path()).gpu.spec.value();
    CHECK(known.bandwidth == Approx(5.3e12).epsilon(0.01));
    CHECK(achievableRate(known, Math::Matrix16) == 600e12);
    CHECK(peakRate(known, Math::Matrix16) > 1300e12);

    folder.write("metadata/gemm_metadata.json", bundleMetadata("Prototype Z"));
    const DetectedGpu unknown = readBundle(folder.path()).gpu;
    CHECK(unknown.spec->bandwidth == 2e12);
    CHECK(unknown.spec->peaks == std::map<Math, double>{{Math::Matrix16, 600e12}});
    CHECK_CONTAINS(unknown.warnings.at(0).message, "Prototype Z");
}

TEST_CASE("a misfiled softmax moves to reduce, and its parent chain shows the attention",
          "[bundle]") {
    const TempFolder folder;
    folder.write("category_data/other_ops.csv", kBundleHeader + kBundleSoftmax);
    folder.write("metadata/other_metadata.json", bundleMetadata("MI300X"));
    folder.write("category_data/other_tree_data.json",
                 R"({"9": {"op_name": "aten::_softmax", "parent_chain":
                    ["aten::softmax", "net.py(30): forward", "SelfAttention_3", "nn.Module: Block_3"]}})");
    const Breakdown breakdown = breakDown(openRun({folder.path()}));

    CHECK(categoryTotal(breakdown, Category::Reduce).time == 900'500ns);
    CHECK(modulePath(breakdown.profile->callSite(PathId{})) == "Block > SelfAttention");
    const Finding first = findingsOf(breakdown).ranked.at(0);
    CHECK(first.rule == ruleNamed("unfused-attention"));
    CHECK(first.likely);
}

TEST_CASE("an op that we do not know keeps the bundle's category and cost", "[bundle]") {
    const TempFolder folder;
    folder.write("category_data/moe_fused_ops.csv",
                 "operation_count,name,GFLOPS,Data Moved (MB),Compute Spec,Kernel Time (µs)_sum\n"
                 "3,acme::widget,2.5,4,matrix_fp16,30\n3,Total,,,,30\n");
    const Profile profile = readBundle(folder.path());
    REQUIRE(profile.groups.size() == 1);
    const OpGroup& group = profile.groups.front();
    CHECK(group.category == Category::Moe);
    CHECK(group.knownCost()->flops == 2.5e9);
    CHECK(group.knownCost()->bytes == 4 * 1024 * 1024);
    CHECK(group.knownCost()->math == Math::Matrix16);
}

TEST_CASE("what a bundle lacks or has lost is named", "[bundle]") {
    const TempFolder folder;
    const auto messages = [&] {
        std::string all;
        for (const Warning& warning : readBundle(folder.path()).warnings) all += warning.message;
        return all;
    };
    folder.write("metadata/gemm_metadata.json", bundleMetadata("MI300X"));
    folder.write(
        "category_data/gemm_ops.csv",
        kBundleHeader +
            "aten::mm,GEMM,\"((4, 4), (4\",,,1,1,,,,100.5,,\naten::bmm,GEMM,,,,2,1,,,,,,\n");
    CHECK_CONTAINS(messages(),
                   "cannot be read, which a spreadsheet causes by cutting long cells (line 2)");
    CHECK_CONTAINS(messages(), "for want of a name or a kernel time (line 3)");
    CHECK_CONTAINS(messages(), "of a run that computed for 400 µs");

    std::string pointLost = kBundleMatmul;
    pointLost.replace(pointLost.find("400.0004"), 8, "4000004");
    folder.write("category_data/gemm_ops.csv", kBundleHeader + pointLost);
    CHECK_CONTAINS(errorFrom(messages), "thousands separator");

    folder.write("category_data/gemm_ops.csv", kBundleHeader);
    CHECK_CONTAINS(errorFrom(messages), "lists no op");
    folder.write("metadata/gemm_metadata.json", R"({"roofwalk": {"format": 2}})");
    CHECK_CONTAINS(errorFrom(messages), "newer Roofwalk");
    folder.write("metadata/gemm_metadata.json", "{\n oops");
    CHECK_CONTAINS(errorFrom(messages), "line 2");
}

}  // namespace
}  // namespace roofwalk::test
