#include "analysis/profile/graph_capture.h"

#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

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

Breakdown replayWithCapture(const TraceBuilder& captured, int replays = 2) {
    TraceBuilder trace;
    trace.launch({"outside", 1us});
    for (int replay = 0; replay < replays; ++replay) {
        trace.graphLaunch({{"nvjet_tst_64x64", 10us},
                           {"splitKreduce_kernel", 2us},
                           {"triton_poi_fused_relu_0", 3us}});
    }
    const Capture capture{"capture.json", readTraceBytes(captured.json())};
    return breakDown(std::make_shared<const Profile>(
        buildProfile(readTraceBytes(trace.json()), {}, {}, &capture)));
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
    const Capture capture{"capture.json", readTraceBytes(captured.json())};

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

}  // namespace roofwalk::test
