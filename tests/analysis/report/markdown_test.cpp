
#include "analysis/report/markdown_files.h"
#include "analysis/run/open_run.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

std::string categoryFileOf(const TraceBuilder& trace, Category category) {
    const Breakdown breakdown = breakDown(trace.profile());
    return categoryMarkdown(breakdown, findingsOf(breakdown), category);
}

TEST_CASE("a hostile name stays text in markdown, SVG and CSV, and reads back whole", "[report]") {
    const std::string name = "=a|`b`\n<module>&__init__";
    TraceBuilder trace;
    trace.module(name, [&] {
        trace.frame("x.py(1): <module>", [&] {
            trace.op(name, {bf16({4096, 4096}), bf16({4096, 4096}), scalar("16777216")},
                     {{"triton_poi_fused_add_0", 900us}}, R"("kernel_backend": "triton")");
        });
    });
    // Only a name that starts like Inductor's has a cost, and so a dot.
    trace.op("triton_poi_fused_" + name,
             {bf16({4096, 4096}), bf16({4096, 4096}), scalar("16777216")},
             {{"triton_poi_fused_add_1", 30us}}, R"("kernel_backend": "triton")");
    const TempFolder folder;
    exportProfile(trace.profile(), folder.path());
    auto files = filesBelow(folder.path());

    const std::string escaped = R"(\=a\|\`b\`\\n\<module>\&\_\_init\_\_)";
    CHECK_CONTAINS(files["category_findings/triton_findings.md"], "| 1 | " + escaped + " |");
    CHECK_CONTAINS(files["summary.md"], escaped);
    CHECK_CONTAINS(files["category_findings/triton_roofline.svg"],
                   R"(=a|`b`\n&lt;module&gt;&amp;__init__)");
    CHECK_FALSE(contains(files["category_findings/triton_roofline.svg"], "<module>"));
    CHECK_CONTAINS(files["category_data/triton_ops.csv"], "\n\"'" + name + "\",triton,");

    const Breakdown breakdown = breakDown(openRun({folder.path()}));
    const GroupStats* row = &breakdown.groups.at(0);
    CHECK(breakdown.group(*row).name == name);
    CHECK_CONTAINS(opsCsv(breakdown, {&row, 1}), ",\"'" + name + "\",triton,");
}

TEST_CASE("the reduce file tells softmax inside attention from softmax alone", "[report]") {
    const std::string note = categoryFileOf(mixedWorkload(), Category::Reduce);
    CHECK_CONTAINS(note, "3.00 ms is inside unfused attention and 120 µs stands alone");
    // 1.07 GB in 1.5 ms is 21% of 3.35 TB/s; 262 MB in 120 µs is 65%.
    CHECK_CONTAINS(note, "3.00 ms falls short of that and 120 µs is in that range");
    for (const char* part :
         {"## Significance", "## Operations", "## Findings", "## Limits", "**Path A.**",
          "**Path B.**", "SelfAttention, net.py:30 forward", "(reduce_roofline.svg)"}) {
        CHECK_CONTAINS(note, part);
    }
}

TEST_CASE("a category file points to findings filed elsewhere that cover its kernels", "[report]") {
    const std::string note = categoryFileOf(mixedWorkload(), Category::Gemm);
    CHECK_CONTAINS(note,
                   "1.20 ms (100%) of this category is in [finding 1 (unfused-attention)]"
                   "(reduce_findings.md#1-unfused-attention)");
}

TEST_CASE("the Triton file gives each kernel's launch, and the Triton counted elsewhere",
          "[report]") {
    TraceBuilder trace = mixedWorkload();
    trace.frame("triton/runtime/jit.py(1): run", [&] {
        trace.launch({"paged_attention_kernel", 70us}, "cuLaunchKernelEx");
    });
    const std::string note = categoryFileOf(trace, Category::Triton);
    for (const char* part :
         {"Nothing worth changing", "generated pointwise kernel; fuses `add`, `mul`",
          "**Module:** Head", "beats the separate ops", "`XBLOCK=1024`, 4 warps",
          "grid 16384 × 1 × 1, 128 threads per block, 24 registers", "`/cache/ab/cab.py`",
          "| `paged_attention_kernel` | [Attention](sdpa_findings.md) |"}) {
        CHECK_CONTAINS(note, part);
    }
}

TEST_CASE("the other file lists collectives even when they are too small for a finding",
          "[report]") {
    const std::string note = categoryFileOf(mixedWorkload(), Category::Other);
    // 2 MB × 2(4 − 1)/4 in 20 µs.
    CHECK_CONTAINS(note, "| `allreduce` | 2.00 MB | 4 | 1 | 20.0 µs | 20.0 µs | 150 GB/s |");
    CHECK_CONTAINS(note, "low priority");
    CHECK_CONTAINS(note, "[Reduce](reduce_findings.md)");
    CHECK_FALSE(contains(note, "exposed-communication"));
}

TEST_CASE("time that has no roof is not called healthy", "[report]") {
    TraceBuilder trace;
    trace.op("aten::mm", {}, {{"gemm", 900us}});
    const std::string note = categoryFileOf(trace, Category::Gemm);
    CHECK_CONTAINS(note, "no proof of health");
    CHECK_FALSE(contains(note, ".svg"));
}

}  // namespace
}  // namespace roofwalk::test
