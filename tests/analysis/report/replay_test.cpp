// What a replay folder holds. tests/replay runs such folders, which needs PyTorch.
#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/report/export_replay.h"
#include "analysis/report/write_files.h"
#include "analysis/triton/triton_source.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/released.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

constexpr const char* kFusedKernel = "triton_poi_fused_add_0";

std::string kernelSource(std::string_view body) {
    return fmt::format("@triton.jit\ndef {}(in_ptr0):\n    {}\n", kFusedKernel, body);
}

std::string wrapperSource(std::string_view file, std::string_view body) {
    return fmt::format(
        "# kernel path: {}\n# Source Nodes: [y], Original ATen: [aten.add, aten.silu]\n"
        "# Graph fragment:\n#   %{} : Tensor\n#   return %buf0,%x\n"
        "{} = async_compile.triton('k', '''{}''')\n",
        file, body, kFusedKernel, kernelSource(body));
}

TraceBuilder oneOpRun(std::string_view op, const std::vector<Arg>& inputs,
                      const std::string& kernel = "kernel", std::string_view moreArgs = {}) {
    TraceBuilder trace;
    trace.op(op, inputs, {{kernel, 10us}}, moreArgs);
    return trace;
}

TraceBuilder compiledRun(const std::filesystem::path& kernelFile) {
    return oneOpRun(kFusedKernel, {fp32({8}), scalar("8")}, kFusedKernel,
                    fmt::format(R"("kernel_backend": "triton", "kernel_file": "{}", )"
                                R"("kernel_kwargs": "XBLOCK=8", "num_warps": 2)",
                                kernelFile.string()));
}

ReplayFolder replayLongest(const TraceBuilder& trace, const std::filesystem::path& folder,
                           const ReplayOptions& options = {}) {
    const Breakdown breakdown = breakDown(trace.profile());
    return exportReplay(breakdown, planReplay(breakdown, breakdown.groups.front()), folder,
                        options);
}

nlohmann::json caseIn(const std::filesystem::path& folder) {
    return nlohmann::json::parse(readTextFile(folder / "case.json"));
}

class WorkingFolder {
public:
    explicit WorkingFolder(const std::filesystem::path& folder) {
        std::filesystem::current_path(folder);
    }
    WorkingFolder(const WorkingFolder&) = delete;
    ~WorkingFolder() { std::filesystem::current_path(m_previous); }

private:
    std::filesystem::path m_previous = std::filesystem::current_path();
};

}  // namespace

TEST_CASE("a case holds the op's arguments, work, time and peaks", "[replay]") {
    const TempFolder out;
    replayLongest(oneOpRun("aten::addmm", {bf16({5}), bf16({2, 3}), bf16({3, 5}, {1, 3}),
                                           scalar("0.5"), scalar("-inf")}),
                  out.path());
    const nlohmann::json call = caseIn(out.path())["calls"][0];
    CHECK(call["time_us"] == 10);
    CHECK(call["flops"] == 60);
    CHECK(call["peak_tflops"].get<double>() == Approx(989.4));
    CHECK(call["arguments"][2] == nlohmann::json::parse(R"({"name": "B", "kind": "tensor",
        "dtype": "bfloat16", "shape": [3, 5], "strides": [1, 3]})"));
    CHECK(call["arguments"][3]["value"] == 0.5);
    CHECK(call["arguments"][4]["value"] == "-inf");
}

TEST_CASE("the script is the same whatever the trace says", "[replay]") {
    const TempFolder first, second;
    replayLongest(oneOpRun("aten::relu", {fp32({8})}), first.path());
    replayLongest(oneOpRun("aten::add", {fp32({8}), fp32({8}), scalar("print(1)")}), second.path());
    CHECK(readTextFile(first.path() / "replay.py") == readTextFile(second.path() / "replay.py"));
    CHECK(caseIn(second.path())["calls"][0]["arguments"][2]["value"].is_null());
}

TEST_CASE("what cannot be replayed is refused, with what to do next time", "[replay]") {
    const TempFolder out;
    const auto refusal = [&](const TraceBuilder& trace) {
        return errorFrom([&] { replayLongest(trace, out.path()); });
    };
    CHECK_CONTAINS(refusal(oneOpRun("aten::mm", {})), "record_shapes=True");
    CHECK_CONTAINS(refusal(oneOpRun("record_param_comms", {fp32({8})}, "ncclDevKernel")),
                   "every rank");
    CHECK_CONTAINS(refusal(oneOpRun("aten::index", {fp32({8}), none()})), "indices");
    CHECK_CONTAINS(refusal(oneOpRun("aten::from_file", {fp32({8})})), "torch.save");
    CHECK_CONTAINS(refusal(oneOpRun("aten::_softmax", {fp32({8}), scalar("")})), "'dim'");
    TraceBuilder graph;
    graph.graphLaunch({{"kernel", 10us}});
    CHECK_CONTAINS(refusal(graph), "without graphs");
    CHECK(std::filesystem::is_empty(out.path()));
}

TEST_CASE("a Triton kernel inside the user's own op is replayed through that op", "[replay]") {
    const TempFolder code, out;
    const auto runOf = [](std::string_view op, const std::vector<Arg>& inputs) {
        TraceBuilder trace;
        trace.opAround(op, inputs, [&] {
            trace.launch({"shift_kernel", 5us}, "cuLaunchKernelEx");
            trace.launch({"scale_kernel", 10us}, "cuLaunchKernelEx");
        });
        return trace;
    };
    const TraceBuilder trace = runOf("mine::scale", {fp32({8})});
    CHECK_CONTAINS(replayLongest(trace, out.path()).missingSource, "--import");
    const nlohmann::json written = caseIn(out.path());
    CHECK(written["triton"]["kernel"] == "scale_kernel");
    CHECK(written["triton"]["launched_by_op"] == true);
    CHECK(written["calls"][0]["time_us"] == 15);  // of both kernels

    const auto file = code.write("ops.py", "@triton.jit\ndef scale_kernel(x):\n    pass\n");
    CHECK(replayLongest(trace, out.path(), {code.path()}).kernelSource == file);

    const auto refusal = [&](const TraceBuilder& run) {
        return errorFrom([&] { replayLongest(run, out.path()); });
    };
    CHECK_CONTAINS(refusal(runOf("mine::scale", {})), "record_shapes=True");
    CHECK_CONTAINS(refusal(runOf("aten::from_file", {fp32({8})})), "torch.save");
    CHECK_CONTAINS(refusal(runOf("AutogradFunction", {fp32({8})})), "torch.save");
    CHECK_CONTAINS(refusal(oneOpRun("mine::scale", {fp32({8})}, "void native<float>()")),
                   "torch.save");
}

TEST_CASE("exporting again keeps what the user wrote", "[replay]") {
    const TempFolder cache, out;
    const TraceBuilder trace = compiledRun(cache.write("ab/cabc.py", kernelSource("pass")));
    replayLongest(trace, out.path());
    out.write("baseline.py", "mine");
    replayLongest(trace, out.path());

    out.write("kernel.py", "# tuned\n" + readTextFile(out.path() / "kernel.py"));
    CHECK_THROWS_AS(replayLongest(trace, out.path()), NotOursError);
    replayLongest(trace, out.path(), {.force = true});
    CHECK(readTextFile(out.path() / "baseline.py") == "mine");

    // An earlier case's kernel must not pass for this one's.
    CHECK_CONTAINS(replayLongest(compiledRun("/gone/xy/cxyz.py"), out.path()).missingSource,
                   "/gone/xy/cxyz.py");
    CHECK(!std::filesystem::exists(out.path() / "kernel.py"));
}

TEST_CASE("source is found in a copy of the cache, with the graph of the same hash", "[replay]") {
    const TempFolder cache, out;
    cache.write("ab/cabc.py", kernelSource("right"));
    cache.write("aa/caa.py", wrapperSource("/tmp/zz/czz.py", "wrong"));
    cache.write("bb/cbb.py", wrapperSource("/tmp/ab/cabc.py", "right"));
    replayLongest(compiledRun("/gone/ab/cabc.py"), out.path(), {cache.path()});
    CHECK_CONTAINS(readTextFile(out.path() / "kernel.py"), kernelSource("right"));
    nlohmann::json triton = caseIn(out.path())["triton"];
    triton.erase("kernel_id");
    CHECK(triton == nlohmann::json::parse(R"({"kernel": "triton_poi_fused_add_0",
        "config": {"XBLOCK": 8, "num_warps": 2}, "launched_by_op": false,
        "original_ops": ["aten.add", "aten.silu"], "graph_fragment": ["%right : Tensor"],
        "graph_results": ["buf0", "x"]})"));
}

TEST_CASE("without a hash, a name must be found in only one form", "[replay]") {
    const TempFolder cache;
    const TritonSourceQuery query{kFusedKernel, kFusedKernel, "", ""};
    cache.write("aa/caa.py", wrapperSource("/tmp/zz/czz.py", "first"));
    CHECK(findTritonSource(query, {cache.path()})->code == kernelSource("first"));
    cache.write("bb/cbb.py", wrapperSource("/tmp/yy/cyy.py", "second"));
    CHECK_CONTAINS(errorFrom([&] { findTritonSource(query, {cache.path()}); }),
                   "does not say which");
}

TEST_CASE("of the forms in which a user's kernel was compiled, the trace's is taken", "[replay]") {
    const TempFolder run;
    run.write("inductor-rank0/aa/caa.py", "@triton.jit\ndef scale(x):\n    first\n");
    const auto file = run.write("inductor-rank1/bb/cbb.py", "@triton.jit\ndef scale(x):\n    2\n");
    CHECK(findTritonSource({"scale_0", "scale", "/gone/bb/cbb.py"}, {{}, run.path()})->file ==
          file);
}

TEST_CASE("a path in a trace draws in no file but the kernel's", "[replay]") {
    const TempFolder home;
    for (const auto& file : {home.write("notes.txt", kernelSource("pass")),
                             home.write("settings.py", "COLOUR = 'blue'"), home.path()}) {
        CHECK(!findTritonSource({kFusedKernel, kFusedKernel, file.string()}));
    }
}

TEST_CASE("a path in a trace is never resolved against the working folder", "[replay]") {
    const TempFolder home;
    for (const char* name : {"cabc.py", "work/cabc.py", "work/ab/cabc.py", "work/c..c.py"})
        home.write(name, kernelSource("pass"));
    home.write("work/cache/empty", "");
    const WorkingFolder working(home.path() / "work");
    for (const char* file :
         {"cabc.py", "./cabc.py", "ab/cabc.py", "../cabc.py", "/proc/self/cwd/cabc.py",
          "//proc/./thread-self/cwd/cabc.py", "/dev/fd/../cwd/cabc.py"}) {
        INFO(file);
        CHECK(!findTritonSource({kFusedKernel, kFusedKernel, file}));
        CHECK(findTritonSource({kFusedKernel, kFusedKernel, file}, {"."}));
    }
    CHECK(!findTritonSource({kFusedKernel, kFusedKernel, "", "cabc"}));
    // Its second and third characters would lead out of the cache.
    CHECK(!findTritonSource({kFusedKernel, kFusedKernel, "", "c..c"}, {"cache"}));
    CHECK(findTritonSource({kFusedKernel, kFusedKernel, home.path() / "cabc.py"}));
}

TEST_CASE("a replay says which file it took as kernel.py", "[replay]") {
    const TempFolder folder;
    const std::string source = folder.write("ab/cabc.py", kernelSource("pass"));
    const TraceBuilder trace = compiledRun(source);
    std::vector<std::string> replay{"replay", folder.write("run.json", trace.json()),
                                    "--op",   trace.profile()->groups[GroupId{}].id,
                                    "-o",     folder.path() / "out"};
    CHECK_CONTAINS(runCommandLine(replay).out, "Took kernel.py from " + source);
    CHECK_CONTAINS(readTextFile(folder.path() / "out/README.md"), source);
    replay.emplace_back("--json");
    CHECK(nlohmann::json::parse(runCommandLine(replay).out)["kernel_source"] == source);
}

TEST_CASE("a kernel.py that is itself the source stays as it is", "[replay]") {
    const TempFolder out;
    const std::filesystem::path kernel = out.write("kernel.py", kernelSource("pass"));
    CHECK(replayLongest(compiledRun(kernel), out.path(), {.force = true}).kernelSource == kernel);
    CHECK(readTextFile(kernel) == kernelSource("pass"));
}

TEST_CASE("an export says when the folder holds another kernel's files, and keeps them",
          "[replay]") {
    const TempFolder out;
    // Both have one name.
    const TraceBuilder first = compiledRun("/gone/ab/cabc.py"),
                       second = compiledRun("/gone/xy/cxyz.py");
    const auto leftovers = [&](const TraceBuilder& trace) {
        return replayLongest(trace, out.path()).leftovers;
    };
    CHECK(leftovers(second).empty());
    CHECK(leftovers(first).empty());  // a blank baseline is nobody's work
    out.write("kernel.py", kernelSource("first"));
    // Filled in, or written afresh without the line that names its kernel.
    const std::string baseline =
        "# Mine\n" + (GENERATE(true, false) ? readTextFile(out.path() / "baseline.py") : "");
    out.write("baseline.py", baseline);
    CHECK(leftovers(first).empty());

    CHECK_CONTAINS(leftovers(second), "another kernel's kernel.py and baseline.py");
    CHECK_CONTAINS(readTextFile(out.path() / "README.md"), "another kernel's");
    CHECK(leftovers(oneOpRun("aten::relu", {fp32({8})})).empty());
    CHECK_CONTAINS(leftovers(second), "kernel.py and baseline.py");
    CHECK(leftovers(first).empty());
    CHECK(readTextFile(out.path() / "kernel.py") == kernelSource("first"));
    CHECK(readTextFile(out.path() / "baseline.py") == baseline);

    leftovers(second);
    out.write("kernel.py", kernelSource("second"));
    CHECK_CONTAINS(leftovers(second), "another kernel's baseline.py");
}

TEST_CASE("files added to a replay of the first release belong to its kernel",
          "[replay][released]") {
    const TempFolder out;
    std::filesystem::copy(releasedFile("replay-triton"), out.path());
    out.write("kernel.py", kernelSource("mine"));
    const auto warnings = [&] {
        return runCommandLine({"replay", sampleFile(), "--op", "5d9d52be", "-o", out.path()}).err;
    };
    if (GENERATE(false, true))
        CHECK_CONTAINS(replayLongest(compiledRun("/gone/ab/cabc.py"), out.path()).leftovers,
                       "kernel.py");
    CHECK_CONTAINS(warnings(), "source was not found");
    CHECK_FALSE(contains(warnings(), "another kernel"));
}

}  // namespace roofwalk::test
