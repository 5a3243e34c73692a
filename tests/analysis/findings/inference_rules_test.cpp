#include "tests/support/catch.h"
#include "tests/support/eager_ops.h"
#include "tests/support/queries.h"

// Rules on how a model reads its weights and generates. The traces ran on an H100: 3.35 TB/s.
namespace roofwalk::test {
namespace {

// 8192 × 8192 in bf16 is 134 MB, which takes 40 µs to read at peak.
const Arg kWeightMatrix = bf16({8192, 8192});

std::optional<Finding> matmulOfRows(std::int64_t rows, Nanos time) {
    TraceBuilder trace;
    trace.op("aten::mm", {bf16({rows, 8192}), kWeightMatrix}, {{"gemm", time}});
    return findingOf(trace, "matrix-vector");
}

// Six passes of one layer. The keys grow by one each time, and the queries too, or else are one.
std::optional<Finding> generating(bool hasCache, std::int64_t growth = 1) {
    EagerOps ops;
    for (std::int64_t pass = 0; pass < 6; ++pass) {
        const std::int64_t keys = 101 + pass * growth, queries = hasCache ? 1 : keys;
        ops.add("mm", {bf16({queries, 8192}), kWeightMatrix});
        ops.add("_scaled_dot_product_flash_attention",
                {bf16({1, 64, queries, 128}), bf16({1, 64, keys, 128}), bf16({1, 64, keys, 128}),
                 scalar("0."), scalar("True")});
    }
    return findingOf(ops.trace, "no-kv-cache");
}

}  // namespace

TEST_CASE("a matmul of a few rows streams its weights, unless it is simply slow", "[findings]") {
    const Finding finding = matmulOfRows(4, 50us).value();
    CHECK(finding.title.plain() == "Matmuls of at most 4 rows read all their weights each time");
    CHECK(toMicros(finding.saving->high) == Approx(25));  // half the bytes
    CHECK_FALSE(matmulOfRows(64, 50us));
    CHECK_FALSE(matmulOfRows(4, 1ms));
}

TEST_CASE("matrix-vector kernels are known by name, and quantised once only", "[findings]") {
    const auto replaying = [](const char* kernel, Nanos time) {
        TraceBuilder trace;
        trace.graphLaunch({{kernel, time}});
        return findingOf(trace, "matrix-vector");
    };
    const char* wide = "void gemv2T_kernel_val<int, int, __half, __half, float>(int)";
    CHECK_CONTAINS(replaying(wide, 50us).value().pathA.plain(), "Quantise the weights");
    CHECK_FALSE(replaying(wide, 3us));
    const Finding narrow = replaying("void gemv_int4_kernel<__half>(int)", 50us).value();
    CHECK(narrow.pathA.plain().starts_with("Run more inputs at once:"));
    CHECK_FALSE(narrow.saving);
}

TEST_CASE("the headline says so if a fix reaches only part of its finding", "[findings]") {
    TraceBuilder trace;
    trace.graphLaunch({{"void gemv_int4_kernel<__half>(int)", 3ms},
                       {"void gemv2T_kernel_val<int, __half>(int)", 1ms}});
    CHECK(findingsOf(breakDown(trace.profile()))
              .headline.outlook.starts_with(
                  "Fixing the weights that are still unquantised (25% of that time)"));
}

TEST_CASE("dequantising counts where a matmul then reads the result", "[findings]") {
    const auto before = [](const char* next) {
        TraceBuilder trace;
        trace.graphLaunch(
            {{"void kDequantizeBlockwise<__half, 512, 64, 8, 2>(float*)", 100us}, {next, 100us}});
        return findingOf(trace, "dequantize-traffic");
    };
    const Finding finding = before("ampere_fp16_s16816gemm_fp16_128x128_tn").value();
    CHECK(finding.time == 100us);
    CHECK_CONTAINS(finding.title.plain(), "dequantised in full");
    CHECK_FALSE(before("ncclDevKernel_AllReduce"));
}

TEST_CASE("casting a weight before each use counts, and casting the input does not", "[findings]") {
    const auto casting = [](const Dims& dims, bool trains = false) {
        EagerOps ops;
        ops.add("copy_", {bf16(dims), fp32(dims), scalar("False")});
        ops.add("mm", {bf16({32, 8192}), kWeightMatrix});
        if (trains) ops.trace.annotation("Optimizer.step#SGD.step", [] {});
        return findingOf(ops.trace, "dequantize-traffic");
    };
    CHECK_CONTAINS(casting({8192, 8192}).value().pathA.plain(), "Convert the weights once");
    CHECK_FALSE(casting({32, 8192}));
    CHECK_FALSE(casting({8192, 8192}, true));
}

TEST_CASE("queries that grow by one with each pass show that nothing is cached", "[findings]") {
    const Finding finding = generating(false).value();
    CHECK(finding.occurrences == 6);
    CHECK(finding.time == 1200us);
    CHECK_CONTAINS(finding.title.plain(), "grows from 101 to 106 tokens");
    CHECK_FALSE(generating(true));
    CHECK_FALSE(generating(false, 0));
    CHECK_FALSE(generating(false, 16));
}

TEST_CASE("copying an expert's weights out for each token is found", "[findings]") {
    const auto forRows = [](std::int64_t tokens, std::int64_t rowsEach) {
        EagerOps ops;
        ops.add("index", {bf16({16, 512, 1024}), tensorList({{tokens}})});
        ops.add("bmm", {bf16({tokens, rowsEach, 512}), bf16({tokens, 512, 1024})});
        return findingOf(ops.trace, "gathered-weights");
    };
    CHECK(forRows(256, 1).value().time == 200us);
    CHECK_FALSE(forRows(8, 1));  // fewer copies than experts
    CHECK_FALSE(forRows(256, 64));
}

}  // namespace roofwalk::test
