#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/hardware/gpu_figures.h"
#include "analysis/hardware/gpu_table.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/gzip.h"
#include "tests/support/rank_traces.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

TraceBuilder matmulAndSoftmax(TraceBuilder trace = {}) {
    trace.module("Mlp_0", [&] {
        trace.opAround("aten::linear", {}, [&] {
            trace.op("aten::t", {bf16({4096, 4096})}, {});
            trace.op("aten::mm", {bf16({4096, 4096}), bf16({4096, 4096})}, {{"gemm_128", 200us}});
        });
    });
    trace.op("aten::_softmax", {bf16({4096, 4096}), scalar("-1"), scalar("False")},
             {{"softmax_warp_forward", 50us}});
    return trace;
}

// A run, opened with a GPU file or a rules file.
struct UserFiles {
    // The messages of one kind of warning, which the terminal must show too.
    std::string warningsOf(std::string_view kind, std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        const CommandResult result = runCommandLine(arguments);
        INFO(result.err);
        REQUIRE(result.code == 0);
        printed = nlohmann::json::parse(result.out);
        std::vector<std::string> messages;
        for (const nlohmann::json& warning : printed.at("warnings")) {
            if (warning["kind"] != std::string(kind)) continue;
            CHECK_CONTAINS(result.err,
                           messages.emplace_back(warning["message"].get<std::string>()));
        }
        return join(messages, "\n");
    }
    std::string gpuFile(const std::string& members) const {
        return folder.write("gpu.json", R"({"name": "Mine", )" + members + "}");
    }
    std::string rulesFile(const std::string& rules) const {
        return folder.write("rules.json", R"({"rules": [)" + rules + "]}");
    }
    std::string refusalOf(const std::string& option, const std::string& file) const {
        const CommandResult result = runCommandLine({"summary", trace, option, file});
        CHECK(result.code == 1);
        return result.err;
    }

    TempFolder folder;
    const std::string trace = folder.write("run.json", matmulAndSoftmax().json());
    nlohmann::json printed;
};

TEST_CASE_METHOD(UserFiles, "without its peak, a matmul's bound is unknown", "[user-files]") {
    const std::string gpu = gpuFile(R"("bandwidth_gb_s": 3350, "tflops": {"matrix_tf32": 494})");
    const std::string warning = warningsOf("missing-peak", {"ops", trace, "--gpu", gpu});
    CHECK_CONTAINS(warning, "1 call (80% of GPU time). Give tflops.matrix_16 in");
    CHECK(printed["ops"][0]["bound"].is_null());
    CHECK(printed["ops"][0]["efficiency"].is_null());
    // No GPU computes so slowly that a softmax would be compute-bound.
    CHECK(printed["ops"][1]["bound"] == "memory");

    const std::string vectorOnly =
        gpuFile(R"("bandwidth_gb_s": 3350, "tflops": {"vector_fp32": 67})");
    CHECK(warningsOf("missing-peak", {"summary", trace, "--gpu", vectorOnly}) == warning);
    CHECK(printed["share_of_peak"].is_null());
}

TEST_CASE_METHOD(UserFiles, "a GPU's figure in the wrong unit earns a warning", "[user-files]") {
    const auto [bandwidth, peak, more, expected] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"3.35", "989", "", "3.35 GB/s, which is too low: it looks like TB/s, so write 3350."},
            {"900000", "125", "", "too high: it looks like MB/s, so write 900."},
            {"3350", "0.989", "", "matrix_16 is 0.989 TFLOP/s, which is too low"},
            {"8", "2.5", "", "it looks like PFLOP/s, so write 2500."},
            {"3350", "989000", "", "it looks like GFLOP/s, so write 989."},
            {"3350", "989", R"(, "link_gb_s": 0.45)", "TB/s, so write 450."},
            {"3350", "989", R"(, "cache_mib": 51200)", "KiB, so write 50."},
            {"3350", "989", R"(, "measured_tflops": {"matrix_16": 0.8})", "so write 800."},
            {"3350", "989", R"(, "measured_tflops": {"matrix_fp8": 1400})", "is ignored"},
        }));
    const std::string gpu = gpuFile(fmt::format(
        R"("bandwidth_gb_s": {}, "tflops": {{"matrix_16": {}}}{})", bandwidth, peak, more));
    CHECK_CONTAINS(warningsOf("gpu-figures", {"summary", trace, "--gpu", gpu}), expected);
    CHECK_CONTAINS(runCommandLine({"gpus", gpu}).err, expected);
}

TEST_CASE("every GPU of the table has plausible figures", "[user-files]") {
    for (const GpuSpec& gpu : gpuTable()) CHECK_FALSE(checkGpuFigures(gpu));
}

TEST_CASE_METHOD(UserFiles, "a refusal names the unit or key that was meant", "[user-files]") {
    const auto [members, expected] = GENERATE(table<std::string, std::string>({
        {R"("bandwidth_gb_s": 3.35e12)", "it looks like bytes/s, so write 3350"},
        {R"("bandwidth_gb_s": 3350, "tflops": {"matrix_16": 9.89e14})", "FLOP/s, so write 989"},
        {R"("bandwith": 3350)", R"(perhaps for "bandwidth_gb_s")"},
        {R"("bandwidth_gb_s": 3350, "tflops": {"matrix_fp16": 1})", R"(for "matrix_16")"},
        {R"("bandwidth_gb_s": 3350, "tflops": {"fp8": 1})", R"(for "matrix_fp8")"},
    }));
    CHECK_CONTAINS(refusalOf("--gpu", gpuFile(members)), expected);
}

TEST_CASE_METHOD(UserFiles, "a file that is too large or a trace is called so", "[user-files]") {
    const std::string option = GENERATE("--gpu", "--rules");
    const std::string padding(4 << 20, ' ');
    const std::string large = refusalOf(option, folder.write("large.json", "{}" + padding));
    CHECK_CONTAINS(large, "is larger than the limit of 4 MiB.");
    CHECK_FALSE(contains(large, "looks like a trace"));

    const std::string text = readTextFile(trace);
    for (const std::string& content : {text + padding, text, gzipped(text)})
        CHECK_CONTAINS(refusalOf(option, folder.write("t.json", content)), "looks like a trace");
}

TEST_CASE_METHOD(UserFiles, "a rule that does nothing earns a warning", "[user-files]") {
    const auto [members, expected] = GENERATE(table<std::string, std::string>({
        {R"("kernels": ".*softmax.*")",
         R"(only * is special; '*softmax*' under "kernels" would match 'softmax_warp_forward')"},
        {R"("kernels": "^gemm_\\d+$")", R"('gemm_*' under "kernels" would match 'gemm_128')"},
        {R"("ops": "aten::bmm|aten::mm")", "would match 'aten::mm'"},
        {R"("ops": "aten.mm")", R"(namespace::name; 'aten::mm' under "ops" would match)"},
        {R"("ops": "torch.ops.aten.mm.default")", "would match 'aten::mm'"},
        {R"("ops": "mm")", "starts with its namespace; 'aten::mm'"},
        {R"("kernels": "softmax")", "must match a whole name; '*softmax*'"},
        {R"("ops": "gemm_128")", R"(it names a kernel; 'gemm_128' under "kernels")"},
        {R"("kernels": "aten::mm")", R"(it names an op; 'aten::mm' under "ops")"},
        {R"("ops": "aten::softmx")", "the nearest name is 'aten::_softmax'"},
        {R"("ops": "aten::linear")", "the work belongs to 'aten::mm' inside it"},
        {R"("ops": "aten::t")", "it matches 'aten::t', which launches no work itself"},
        {R"("ops": "Mlp")", "is a module or an annotation, not an op"},
        {R"("ops": "mylib::router")",
         "In 'rules.json', rules[0] ('mylib::router') applies to nothing."},
        {R"j("ops": "aten::mm", "bytes": "bytes(7)")j", "its formulas fit no call"},
    }));
    const std::string rules = rulesFile(R"({"category": "moe", )" + members + "}");
    CHECK_CONTAINS(warningsOf("unused-rule", {"summary", trace, "--rules", rules}), expected);
}

TEST_CASE_METHOD(UserFiles, "only rules without an effect are unused", "[user-files]") {
    const std::string rules = rulesFile(R"(
        {"ops": ["ATEN::MM", "mylib::absent"], "category": "moe", "bytes": 64},
        {"kernels": "*SoftMax*", "equivalent": "softmax"},
        {"kernels": "gemm*", "category": "norm"},
        {"ops": "aten::m*", "bytes": 128},
        {"ops": "aten._softmax", "bytes": 128})");
    const std::string warnings = warningsOf("unused-rule", {"summary", trace, "--rules", rules});
    const std::vector<std::string_view> lines = split(warnings, '\n');
    REQUIRE(lines.size() == 3);
    CHECK_CONTAINS(lines[0], "its category: it matches 'gemm_128', but rules[0] takes that first");
    CHECK_CONTAINS(lines[1], "its cost: it matches 'aten::mm', but rules[0] takes that first");
    CHECK_CONTAINS(lines[2], "would match 'aten::_softmax'");

    const std::vector<std::string> many(25, R"({"ops": "x::y", "category": "moe"})");
    CHECK_CONTAINS(
        warningsOf("unused-rule", {"summary", trace, "--rules", rulesFile(join(many, ","))}),
        "rules[19] and 5 more.");
}

TEST_CASE_METHOD(UserFiles, "a rule that one rank or run uses is not unused", "[user-files]") {
    TraceBuilder routing = matmulAndSoftmax(rankTrace(1, 2));
    routing.op("mylib::router", {}, {{"route", 5us}});
    const std::string first = folder.write("job/0.json", matmulAndSoftmax(rankTrace(0, 2)).json());
    const std::string second = folder.write("job/1.json", routing.json());
    const std::string job = folder.path() / "job";
    const std::string rules = rulesFile(R"({"ops": "mylib::router", "category": "moe"},
                                           {"ops": "x::y", "category": "moe"})");
    for (std::vector<std::string> command : std::vector<std::vector<std::string>>{
             {"summary", job}, {"ranks", job}, {"compare", first, second}}) {
        command.insert(command.end(), {"--rules", rules});
        CHECK(warningsOf("unused-rule", command) ==
              "In 'rules.json', rules[1] ('x::y') applies to nothing.");
    }
}

TEST_CASE_METHOD(UserFiles, "a report tells of slips, and its bundle not twice", "[user-files]") {
    const std::string bundle = folder.path() / "bundle";
    const std::string gpu = gpuFile(R"("bandwidth_gb_s": 3.35, "tflops": {"matrix_16": 989})");
    const std::string rules = rulesFile(R"({"ops": "aten.mm", "category": "moe"})");
    REQUIRE(runCommandLine({"report", trace, "-o", bundle, "--gpu", gpu, "--rules", rules}).code ==
            0);
    CHECK_CONTAINS(readTextFile(bundle + "/summary.md"), "it looks like TB/s");
    CHECK_CONTAINS(readTextFile(bundle + "/summary.md"), "applies to nothing");

    CHECK_CONTAINS(warningsOf("gpu-figures", {"summary", bundle}), "TB/s");
    CHECK(printed["warnings"].size() == 1);
    CHECK(warningsOf("gpu-figures", {"summary", bundle, "--gpu", "h100"}).empty());
    const std::string mended = rulesFile(R"({"ops": "aten::mm", "category": "moe"})");
    CHECK_CONTAINS(warningsOf("unused-rule", {"summary", bundle, "--rules", mended}),
                   "keeps the category that it was exported with");
}

}  // namespace
}  // namespace roofwalk::test
