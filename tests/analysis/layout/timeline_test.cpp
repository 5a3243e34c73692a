#include "analysis/layout/timeline.h"

#include <random>

#include "analysis/layout/flame.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

Nanos timeOnTracks(const Timeline& timeline, TrackKind kind) {
    Nanos total{};
    for (const Track& track : timeline.tracks) {
        if (track.kind != kind) continue;
        for (const Lane& lane : track.lanes) {
            for (const std::uint32_t row : lane.rows()) total += track.times.range(row).duration();
        }
    }
    return total;
}

NodeId flameNodeNamed(const Flame& flame, std::string_view label) {
    for (const NodeId node : flame.tree.nodes.ids()) {
        if (flame.tree.label(node) == label) return node;
    }
    FAIL("no node " << label);
    return kRootNode;
}

}  // namespace

TEST_CASE("a timeline lists steps, GPUs, threads and then Python frames", "[timeline]") {
    TraceBuilder trace;
    trace.step(3, [&] {
        trace.frame("train.py(5): main", [&] {
            trace.frame("torch/nn/functional.py(9): linear", [&] {
                trace.op("aten::mm", {}, {{"gemm", 1ms}});
            });
        });
    });
    const Timeline timeline = timelineOf(trace.profile());
    std::vector<std::string> outline;
    for (const Section& section : timeline.sections) {
        std::string& line = outline.emplace_back(section.title.substr(0, 3) + ":");
        for (const TrackId id : section.tracks) {
            const Track& track = timeline.tracks[id];
            line += " " + track.title + "=" + std::to_string(track.lanes.size());
        }
    }
    CHECK(outline == std::vector<std::string>{": Steps on host=1", "GPU: Steps=1 Stream 7=1 Idle=1",
                                              "CPU: Ops=1 Launches=1",
                                              "Pyt: Frames=2 Frames=2 Frames=1"});

    const SpanRef launch = launchOf(timeline, EventId{}).value();
    CHECK(timeline.profile->text(recordedName(timeline, launch)) == "cudaLaunchKernel");
    CHECK(eventOf(timeline, launch) == EventId{});
    CHECK(callOf(timeline, {timeline.threads.front().ops, 0}) == CallId{});
}

TEST_CASE("a collective is exposed except while a compute kernel runs", "[timeline]") {
    TraceBuilder trace;
    trace.launch({"ncclDevKernel_AllReduce_Sum_f32", 10ms, "", 20});
    trace.wait(2ms);
    trace.launch({"gemm", 3ms});
    trace.launch({"Memcpy DtoD (Device -> Device)", 1ms});
    CHECK(timeOnTracks(timelineOf(trace.profile()), TrackKind::ExposedCommunication) == 7ms);
}

TEST_CASE("each run of an annotation lies on the GPU over the work that it launched",
          "[timeline]") {
    TraceBuilder trace;
    for (int run = 0; run < 2; ++run) {
        trace.annotation("outer", [&] {
            trace.annotation("inner", [&] {
                trace.launch({"gemm", 3ms});
                trace.launch({"relu", 1ms, "", 8});
            });
            trace.annotation("launches nothing", [] {});
            trace.synchronize();
        });
    }
    const Timeline timeline = timelineOf(trace.profile());
    const auto found = std::ranges::find(timeline.tracks, TrackKind::GpuAnnotations, &Track::kind);
    REQUIRE(found != timeline.tracks.end());
    const Track& track = *found;
    const auto id = static_cast<TrackId>(found - timeline.tracks.begin());
    REQUIRE(track.lanes.size() == 2);
    for (const Lane& lane : track.lanes) {
        REQUIRE(lane.rows().size() == 2);
        const SpanRef second{id, lane.rows()[1]};
        CHECK(timeline.profile->text(recordedName(timeline, second)) ==
              (&lane == track.lanes.data() ? "outer" : "inner"));
        CHECK(timeline.range(second) == timeline.profile->trace.gpu.range(EventId{2}));
        CHECK(track.runs[second.row].time == 4ms);
        CHECK(track.runs[second.row].events == 2);
    }
}

TEST_CASE("an annotation on the GPU lies below the one around it", "[timeline]") {
    TraceBuilder trace;
    trace.annotation("earlier", [&] { trace.launch({"copy", 2ms, "", 8}); });
    trace.annotation("backward", [&] {
        trace.launch({"gemm", 5ms});
        trace.annotation("reduce", [&] { trace.launch({"relu", 1ms}); });
    });
    const Timeline timeline = timelineOf(trace.profile());
    const TrackId id = timeline.sections.front().tracks.front();
    std::vector<std::string_view> names;
    for (const Lane& lane : timeline.tracks[id].lanes)
        names.push_back(timeline.profile->text(recordedName(timeline, {id, lane.rows().back()})));
    CHECK(names == std::vector<std::string_view>{"earlier", "backward", "reduce"});
}

TEST_CASE("a timeline opens on its work, and marks what was launched earlier", "[timeline]") {
    TraceBuilder trace;
    trace.runtimeCall("cudaGetDevice", 1us);
    trace.wait(1s);
    trace.unlaunched({"early", 4ms});
    trace.launch({"gemm", 6ms});
    const Timeline timeline = timelineOf(trace.profile());
    CHECK(toMicros(openingRange(timeline).duration()) == Approx(10'500).margin(10));
    CHECK(timeline.sections.front().backlog.value().duration() == 4ms);
}

TEST_CASE("a flame names a kernel that owns itself once", "[flame]") {
    TraceBuilder trace;
    trace.launch({"gemm", 1ms});
    const Flame flame = flameOf(breakDown(trace.profile()), {.grouping = Grouping::CallStack});
    CHECK(flame.tree.nodes.size() == 2);
}

TEST_CASE("the tracks of any run add up to the totals that other views give", "[timeline]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    TraceBuilder trace;
    for (int launch = 0; launch < 300; ++launch) {
        trace.useDevice(static_cast<int>(random() % 2));
        trace.wait(Nanos{random() % 30'000});
        trace.launch({random() % 3 == 0 ? "ncclDevKernel_AllReduce_Sum_f32" : "gemm",
                      Nanos{random() % 60'000}, "", static_cast<int>(random() % 3)});
    }
    const Timeline timeline = timelineOf(trace.profile());
    const Activity activity = breakDown(timeline.profile).activity;
    CHECK(timeOnTracks(timeline, TrackKind::Stream) == activity.time);
    CHECK(timeOnTracks(timeline, TrackKind::Idle) == activity.idle);
    CHECK(timeOnTracks(timeline, TrackKind::ExposedCommunication) == activity.exposedCommunication);
}

TEST_CASE("a flame's frames are as wide as their time, widest first", "[flame]") {
    TraceBuilder trace;
    trace.frame("model.py(1): forward", [&] {
        trace.op("aten::relu", {}, {{"elementwise_kernel", 1ms}});
        trace.op("aten::mm", {bf16({8192, 4096}), bf16({4096, 8192})},
                 {{"sm90_xmma_gemm_bf16bf16", 3ms}});
    });
    const Flame flame = flameOf(breakDown(trace.profile()), {.grouping = Grouping::CallStack});
    CHECK(flame.layout.unfolded.lanes.size() == 4);  // root, frame, op, kernel
    CHECK(flame.layout.range(flameNodeNamed(flame, "aten::mm")) == TimeRange{0ms, 3ms});
    const NodeId relu = flameNodeNamed(flame, "aten::relu");
    CHECK(flame.layout.range(relu) == TimeRange{3ms, 4ms});
    CHECK_FALSE(flame.mix[relu].efficiency);

    const FlameMix& whole = flame.mix[kRootNode];
    CHECK(whole.category == Category::Gemm);
    CHECK(whole.share == Approx(0.75));
    // 2 × 8192 × 4096 × 8192 FLOPs in 3 ms, of 989 TFLOP/s; the op with no shapes does not count.
    CHECK(whole.efficiency.value() == Approx(0.1853).margin(0.001));
}

}  // namespace roofwalk::test
