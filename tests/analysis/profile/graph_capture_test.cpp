#include "analysis/import/read_trace.h"
#include "analysis/profile/borrowed_ops.h"
#include "analysis/profile/build_profile.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// A matmul of two launches, then an Inductor kernel. Nothing runs while capturing.
void captureGraph(TraceBuilder& trace, std::int64_t rows,
                  std::string_view inductorKernel = "triton_poi_fused_relu_0") {
    const auto launch = [&] { trace.runtimeCall("cudaLaunchKernel", 2us); };
    trace.runtimeCall("cudaStreamBeginCapture", 2us);
    trace.module("Mlp_0", [&] {
        trace.opAround("aten::mm", {bf16({rows, 32}), bf16({32, 16})}, [&] {
            launch();
            launch();
        });
        trace.opAround(inductorKernel, {bf16({rows, 16})}, launch);
    });
    trace.runtimeCall("cudaStreamEndCapture", 2us);
}

Capture captureOf(const std::vector<const TraceBuilder*>& traces) {
    Capture capture{"capture.json"};
    for (const TraceBuilder* trace : traces)
        capture.traces.emplace_back([trace] { return readTraceBytes(trace->json()); });
    return capture;
}

Breakdown replayWithCapture(const TraceBuilder& captured, int replays = 2) {
    TraceBuilder trace;
    trace.launch({"outside", 1us});
    for (int replay = 0; replay < replays; ++replay) {
        trace.graphLaunch({{"nvjet_tst_64x64", 10us},
                           {"splitKreduce_kernel", 2us},
                           {"triton_poi_fused_relu_0", 3us}});
    }
    const Capture capture = captureOf({&captured});
    return breakDown(std::make_shared<const Profile>(
        buildProfile(readTraceBytes(trace.json()), {}, {}, &capture)));
}

void replayDecodeStep(TraceBuilder& trace, int tokens) {
    const std::string count = std::to_string(tokens);
    trace.annotation("step[DECODE bs=" + count + "]", [&] {
        trace.graphLaunch({{"nvjet_tst_64x64", 10us},
                           {"splitKreduce_kernel", 2us},
                           {"triton_poi_fused_relu_0", 3us}});
    });
}

// Of each call of the matmul, in order of launch.
std::vector<std::int64_t> matmulRowsOf(const Profile& profile) {
    std::vector<std::int64_t> rows;
    for (const CallId call : profile.calls.ids()) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        if (group.name == "aten::mm") rows.push_back(group.args.tensor(0)->dims[0]);
    }
    return rows;
}

}  // namespace

TEST_CASE("a capture gives replayed kernels their ops, shapes and stacks", "[capture]") {
    TraceBuilder captured;
    captureGraph(captured, 8, "triton_poi_fused_other_1");
    captureGraph(captured, 64);
    const Breakdown breakdown = replayWithCapture(captured);

    const GroupStats& matmul = groupNamed(breakdown, "aten::mm");
    CHECK(matmul.calls == 2);
    CHECK(matmul.time == 24us);
    CHECK(breakdown.group(matmul).knownCost()->flops == 2 * 64 * 32 * 16);
    CHECK(modulePath(breakdown.profile->callSite(matmul.paths.front())) == "Mlp");
    CHECK(breakdown.activity.time == 31us);
    CHECK(breakdown.profile->capture->matched == 30us);
    CHECK(breakdown.profile->capture->replayed == 30us);
}

TEST_CASE("a replay lies under the frames that ran it, and not those that captured it",
          "[capture]") {
    TraceBuilder captured, trace;
    captured.frame("engine.py(1): warm_up", [&] {
        captured.frame("graph.py(2): call", [&] { captureGraph(captured, 64); });
    });
    trace.frame("engine.py(9): execute", [&] {
        trace.frame("graph.py(2): call", [&] {
            trace.frame("torch/cuda/graphs.py(3): replay", [&] { replayDecodeStep(trace, 64); });
        });
    });
    const Capture capture = captureOf({&captured});
    const Profile profile = buildProfile(readTraceBytes(trace.json()), {}, {}, &capture);
    std::vector<std::string> names;
    for (const StackId id : profile.stacks.chain(profile.paths.front().stack))
        names.emplace_back(profile.text(profile.stacks[id].name));
    CHECK(names == std::vector<std::string>{"step[DECODE bs=64]", "engine.py(9): execute",
                                            "graph.py(2): call", "nn.Module: Mlp_0", "aten::mm"});
}

TEST_CASE("a capture that does not fit is refused whole", "[capture]") {
    TraceBuilder captured;
    SECTION("another graph") {
        captureGraph(captured, 64, "triton_poi_fused_other_1");
        CHECK_CONTAINS(errorFrom([&] { replayWithCapture(captured); }), "no one graph");
    }
    SECTION("two graphs that fit equally, with different shapes") {
        captureGraph(captured, 8);
        captureGraph(captured, 64);
        CHECK_CONTAINS(errorFrom([&] { replayWithCapture(captured); }), "no one graph");
    }
    SECTION("no graph") {
        captured.launch({"k", 1us});
        CHECK_CONTAINS(errorFrom([&] { replayWithCapture(captured); }), "records no graph");
    }
    SECTION("no replay") {
        captureGraph(captured, 64);
        CHECK_CONTAINS(errorFrom([&] { replayWithCapture(captured, 0); }), "replays no graph");
    }
}

TEST_CASE("a graph captured twice is no rival to itself", "[capture]") {
    TraceBuilder captured;
    captureGraph(captured, 64);
    captureGraph(captured, 64);
    CHECK(replayWithCapture(captured).profile->capture->matched == 30us);
}

TEST_CASE("a replay may lack any one of a graph's twenty kernels, but not two", "[capture]") {
    const auto kernel = [](int number) { return "triton_poi_" + std::to_string(100 + number); };
    TraceBuilder captured;
    captured.runtimeCall("hipStreamBeginCapture", 2us);
    for (int number = 0; number < 20; ++number)
        captured.opAround(kernel(number), {},
                          [&] { captured.runtimeCall("hipLaunchKernel", 2us); });
    captured.runtimeCall("hipStreamEndCapture", 2us);
    const Capture capture = captureOf({&captured});

    const std::string suffix = GENERATE("", ".kd");
    TraceBuilder trace;
    const auto replayWithout = [&](int first, int last) {
        std::vector<Work> work;
        for (int number = 0; number < 20; ++number) {
            if (number < first || number > last) work.push_back({kernel(number) + suffix, 1us});
        }
        trace.graphLaunch(work);
    };
    for (int number = 0; number < 20; ++number) replayWithout(number, number);
    replayWithout(3, 4);
    const Profile profile = buildProfile(readTraceBytes(trace.json()), {}, {}, &capture);
    CHECK(profile.capture->matched == 20 * 19us);
}

TEST_CASE("pieces that run the same kernels are told apart by their order", "[capture]") {
    TraceBuilder captured, trace;
    captureGraph(captured, 64, "triton_poi_fused_first_0");
    for (const std::int64_t width : {128, 256, 512}) {
        const auto launch = [&] { captured.runtimeCall("cudaLaunchKernel", 2us); };
        captured.runtimeCall("cudaStreamBeginCapture", 2us);
        captured.opAround("aten::bmm", {bf16({64, 8, 32}), bf16({64, 32, width})}, launch);
        captured.runtimeCall("cudaStreamEndCapture", 2us);
    }
    trace.graphLaunch({{"nvjet_tst_64x64", 100us}});  // recording began in the middle of a pass
    for (int step = 0; step < 2; ++step) {
        trace.graphLaunch({{"nvjet_tst_64x64", 10us},
                           {"splitKreduce_kernel", 2us},
                           {"triton_poi_fused_first_0", 3us}});
        for (const Nanos time : {1us, 2us, 4us}) {
            trace.launch({"attention", 1us});
            trace.graphLaunch({{"nvjet_tst_64x64", time}});
        }
    }
    const Capture capture = captureOf({&captured});
    const Profile profile = buildProfile(readTraceBytes(trace.json()), {}, {}, &capture);
    CHECK(profile.capture->matched == 2 * (15us + 7us));
    int pieces = 0;
    for (const CallId call : profile.calls.ids()) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        if (group.name != "aten::bmm") continue;
        ++pieces;
        CHECK(profile.calls[call].time == group.args.tensor(1)->dims[2] / 128 * 1us);
    }
    CHECK(pieces == 6);
}

TEST_CASE("a step borrows from the smallest capture of a folder that holds its batch",
          "[capture]") {
    const TempFolder folder;
    for (const int rows : {8, 16, 4}) {
        TraceBuilder captured;
        captureGraph(captured, rows);
        folder.write("sizes/bs" + std::to_string(rows) + ".json", captured.json());
    }
    TraceBuilder trace;
    for (const int tokens : {3, 8, 9, 200}) replayDecodeStep(trace, tokens);
    const auto profile = openRun(
        {.path = folder.write("run.json", trace.json()), .capture = folder.path() / "sizes"});
    CHECK(matmulRowsOf(*profile) == std::vector<std::int64_t>{4, 8, 16});
    CHECK(profile->capture->replayed - profile->capture->matched == 15us);
}

TEST_CASE("a capture beside the trace is found, and one that does not fit is only noted",
          "[capture]") {
    const TempFolder folder;
    TraceBuilder trace, captured;
    replayDecodeStep(trace, 8);
    const std::filesystem::path run = folder.write("run.json", trace.json());
    const std::string name = GENERATE("run-capture.json", "capture_traces/rank_0.json");
    SECTION("it fits") {
        captureGraph(captured, 8);
        folder.write(name, captured.json());
        CHECK(matmulRowsOf(*openRun({run})) == std::vector<std::int64_t>{8});
        CHECK(openRun({run})->capture->wasFound);
        CHECK_FALSE(openRun({.path = run, .capture = "none"})->capture);
    }
    SECTION("it is of another graph") {
        captureGraph(captured, 8, "triton_poi_fused_other_1");
        folder.write(name, captured.json());
        const auto profile = openRun({run});
        CHECK_FALSE(profile->capture);
        CHECK(warningKinds(profile->warnings).back() == "capture-unused");
    }
}

}  // namespace roofwalk::test
