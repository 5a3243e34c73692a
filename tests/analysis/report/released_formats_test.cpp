// What users stored with the first release opens whole. The expected values are read off the files.
#include "analysis/breakdown/group_details.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/released.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {

TEST_CASE("a bundle of format 1 opens with its ops, costs, stacks and GPU", "[released]") {
    const Breakdown breakdown = breakDown(openRun({releasedFile("bundle")}));
    CHECK(breakdown.profile->trace.synthetic);
    CHECK(breakdown.gpu.value().name == "H100 SXM");
    CHECK(breakdown.total.time == 6'824'515ns + 962'546ns);
    REQUIRE(breakdown.groups.size() == 2);
    const GroupStats& stats = breakdown.groups.front();
    const OpGroup& softmax = breakdown.group(stats);
    CHECK(softmax.id == "5a5e5717");
    CHECK(softmax.category == Category::Reduce);
    CHECK(shapeText(softmax.args) == "bf16[4,8,2048,2048]");
    CHECK(stats.calls == 12);
    CHECK(stats.cpuTime == 134'180ns);
    CHECK(std::get<Cost>(softmax.cost).bytes == 512 << 20);
    CHECK(stats.efficiency.value().ofPeak == Approx(0.2817958));
    CHECK(callSiteText(callSitesOf(breakdown, stats.paths)[0].site) ==
          "SelfAttention, model.py:24");
    CHECK(breakdown.group(breakdown.groups.back()).category == Category::Norm);
}

TEST_CASE("a GPU file of format 1 opens with every figure", "[released]") {
    const GpuSpec gpu = chooseGpu(releasedFile("gpu.json"));
    CHECK(gpu.name == "Frozen One");
    CHECK(gpu.vendor == Vendor::Nvidia);
    CHECK(gpu.bandwidth == 2000e9);
    CHECK(gpu.peaks == std::map<Math, double>{{Math::VectorFp64, 25e12},
                                              {Math::VectorFp32, 50e12},
                                              {Math::MatrixFp64, 60e12},
                                              {Math::MatrixFp32, 100e12},
                                              {Math::MatrixTf32, 400e12},
                                              {Math::Matrix16, 800e12},
                                              {Math::MatrixFp8, 1600e12},
                                              {Math::MatrixFp4, 3200e12},
                                              {Math::MatrixInt8, 1500e12}});
    CHECK(gpu.measured == std::map<Math, double>{{Math::Matrix16, 700e12}});
    CHECK(gpu.linkBandwidth == 300e9);
    CHECK(gpu.cacheBytes == 48 << 20);
    CHECK(gpu.units == 132);
    CHECK(gpu.source == "made up");
    CHECK(gpu.unconfirmed == std::vector<std::string>{"link_gb_s"});
}

TEST_CASE("a rules file of format 1 places and costs ops", "[released]") {
    TraceBuilder trace;
    trace.op("aten::_softmax", {bf16({4, 10}), scalar("-1"), scalar("False")}, {{"softmax", 4us}});
    trace.op("aten::index_select", {}, {{"gather", 3us}});
    trace.op("aten::native_layer_norm", {}, {{"vectorized_layer_norm_kernel", 2us}});
    trace.op("triton_poi_fused_gelu_mul_0", {}, {{"triton_poi_fused_gelu_mul_0", 1us}});
    const TempFolder folder;
    const Breakdown breakdown =
        breakDown(openRun({folder.write("run.json", trace.json()), releasedFile("rules.json")}));
    REQUIRE(breakdown.groups.size() == 4);
    const auto group = [&](std::size_t row) { return breakdown.group(breakdown.groups[row]); };
    CHECK(group(0).category == Category::Sdpa);
    const Cost cost = std::get<Cost>(group(0).cost);
    CHECK(cost.flops == 200);  // 5 × 40 + 1 - 1
    CHECK(cost.bytes == 88);   // 80 + 40 / 10 × 2
    CHECK(cost.math == Math::VectorFp64);
    CHECK(group(1).kind == Kind::Misc);
    CHECK(group(2).category == Category::Moe);
    CHECK(group(3).category == Category::Elementwise);
    CHECK(group(3).equivalentOps == std::vector<std::string>{"gelu", "mul"});
}

}  // namespace roofwalk::test
