#include <random>

#include <fmt/format.h>

#include "analysis/schedule/whatif/critical_path.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "analysis/schedule/whatif/what_if.h"
#include "tests/support/catch.h"
#include "tests/support/exact_trace.h"
#include "tests/support/queries.h"

// Times are in µs. Each trace is written event by event, so that its step can be worked out by
// hand.
namespace roofwalk::test {
namespace {

constexpr std::string_view kPointwise = "void at::native::vectorized_elementwise_kernel<4>()";
constexpr std::string_view kAllReduceKernel = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";

Change editOfNamed(const Breakdown& run, std::string_view name, const WorkEdit& edit) {
    const Trace& trace = run.profile->trace;
    std::vector<EventId> events;
    for (const EventId event : trace.gpu.ids()) {
        if (trace.strings[trace.gpu.name[event]] == name) events.push_back(event);
    }
    return changeOfEvents(events, edit);
}

Change scalingOf(const Breakdown& run, std::string_view name, float left) {
    return editOfNamed(run, name, {.remaining = {left, left, left}});
}

Prediction predicted(const Breakdown& run, const Change& change) {
    INFO(run.stepModel.withheld);
    REQUIRE(run.stepModel.predicts());
    return *predict(run.stepModel, change);
}

// To a tenth of a microsecond.
double likelyStep(const Breakdown& run, const Change& change) {
    return std::round(toMicros(predicted(run, change).step.likely) * 10) / 10;
}

using NamedTimes = std::vector<std::pair<std::string, double>>;

NamedTimes pathParts(const Breakdown& run) {
    NamedTimes parts;
    for (const CriticalPath::Part& part : criticalPathOf(run.stepModel).parts)
        parts.emplace_back(fmt::format("{} {}", pathKindKey(part.kind), part.name),
                           toMicros(part.time));
    return parts;
}

// 200: the host takes 20, the launch 8 to arrive, the kernel 100, the wait 2 to return, and the
// host 70 more.
void addWaitingStep(ExactTrace& trace) {
    trace.kernel("a", 20, 28, 100);
    trace.call("cudaStreamSynchronize", 30, 100);
}

// 1000: ten kernels of 10, launched 100 apart.
void addLaunchBoundStep(ExactTrace& trace, std::string_view name = "a") {
    for (int place = 0; place < 10; ++place)
        trace.kernel(name, 50 + 100 * place, 58 + 100 * place, 10);
}

TEST_CASE("a wait for the GPU is an edge, and the path through it adds up", "[whatif]") {
    ExactTrace trace;
    trace.skewGpuClock(GENERATE(0, -300, 4000));
    trace.steps(6, 200, [&] { addWaitingStep(trace); });
    const Breakdown run = trace.run();
    CHECK(run.stepModel.replayError == 0);
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 150);
    // The host's 20 + 5 + 5 + 70 then run beside the kernel, which follows the last after 1.
    CHECK(likelyStep(run, {.dropsSyncs = true}) == 101);
    Nanos sum{};
    for (const CriticalPath::Part& part : criticalPathOf(run.stepModel).parts) sum += part.time;
    CHECK(sum == 200us);
}

TEST_CASE("the critical path is summed by what it runs through, and can be drawn", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 200, [&] {
        addWaitingStep(trace);
        trace.kernel("beside", 25, 33, 10, 9);
    });
    const Breakdown run = trace.run();
    CHECK(pathParts(run) == NamedTimes{{"compute a", 100},
                                       {"host Host code between launches", 90},
                                       {"host cudaLaunchKernel", 5},
                                       {"latency From launch to start", 3},
                                       {"latency Returning from waits", 2}});
    const CriticalPath path = criticalPathOf(run.stepModel);
    CHECK(path.groups == std::map<GroupId, Nanos>{{groupNamed(run, "a").id, 100us}});
    CHECK(path.events == std::vector{EventId{2}, EventId{4}, EventId{6}});  // of the warm steps
    REQUIRE(path.host.size() == 3);
    CHECK(path.host[0].range == TimeRange{1s + 128us, 1s + 225us});

    const PredictedStep step = *predictStep(run.stepModel, scalingOf(run, "a", 0.5));
    const Nanos start = step.recorded.start;
    CHECK(step.predicted == TimeRange{start, start + 150us});
    REQUIRE(step.events.size() == 2);
    CHECK(step.events[0].range == TimeRange{start + 100us, start + 150us});
}

TEST_CASE("faster kernels do not help a step that waits for launches", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 1000, [&] { addLaunchBoundStep(trace); });
    const Breakdown run = trace.run();
    const Prediction faster = predicted(run, scalingOf(run, "a", 0.5));
    CHECK(faster.step == Estimate<Nanos>{1ms, 1ms, 1ms});
    CHECK(faster.changesAnything);
    CHECK(faster.limitedBy == StepLimit::Host);

    for (const Change& change : {Change{}, Change{.dropsSyncs = true, .dropsLoader = true}}) {
        CHECK(predicted(run, change).step == Estimate<Nanos>{1ms, 1ms, 1ms});
        CHECK_FALSE(predicted(run, change).changesAnything);
    }
}

TEST_CASE("a busy GPU is the limit unless the host has most of the path", "[whatif]") {
    const auto limitWith = [](double hidden) {
        ExactTrace trace;
        trace.steps(5, 1000, [&] {
            trace.kernel("a", 2, 10, hidden - 20);
            trace.kernel("b", hidden, hidden + 8, 980 - hidden);
            trace.call("cudaStreamSynchronize", hidden + 10, 980 - hidden);
        });
        return predicted(trace.run(), {}).limitedBy;
    };
    CHECK(limitWith(400) == StepLimit::Gpu);
    CHECK(limitWith(700) == StepLimit::Host);
}

TEST_CASE("a host that is steps ahead limits a faster GPU all the same", "[whatif]") {
    ExactTrace trace;
    trace.unlaunched("earlier", 0, 5000);
    double start = 5001;
    // The host takes 300 a step, and the GPU 1000 + 1.
    trace.steps(5, 300, [&] { trace.kernel("a", 10, std::exchange(start, start + 701), 1000); });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 501);
    CHECK(predicted(run, scalingOf(run, "a", 0.5)).limitedBy == StepLimit::Gpu);
    CHECK(likelyStep(run, scalingOf(run, "a", 0.1F)) == 300);
    CHECK(predicted(run, scalingOf(run, "a", 0.1F)).limitedBy == StepLimit::Host);
}

TEST_CASE("a host that keeps the GPU's pace with no recorded wait is waiting", "[whatif]") {
    const auto halved = [](int hostPeriod) {
        // Four kernels of 2,500 make a step, and the host is about a step ahead.
        ExactTrace trace;
        trace.unlaunched("earlier", 0, 10'010);
        int step = 0;
        trace.steps(8, hostPeriod, [&] {
            const int behind = 10'010 + step++ * (10'000 - hostPeriod);
            for (int kernel = 0; kernel < 4; ++kernel)
                trace.kernel("a", 100 + kernel * 20, behind + kernel * 2'500, 2'500);
        });
        const Breakdown run = trace.run();
        CHECK(run.stepModel.assumesWaits == (hostPeriod == 10'000));
        return likelyStep(run, scalingOf(run, "a", 0.5));
    };
    CHECK(halved(10'000) == 5'000);
    CHECK(halved(8'000) == 8'000);
}

TEST_CASE("a launch that a full queue holds up is not the host's work", "[whatif]") {
    ExactTrace trace;
    trace.call("cudaGraphLaunch", -10, 5);
    for (int place = 0; place < 300; ++place) trace.work("earlier", 1000 * place, 999);
    // Each launch returns as a kernel ends, 300 kernels before its own.
    trace.steps(300, 1000, [&] {
        trace.call("cudaLaunchKernel", 10, 989);
        trace.work("a", 300'000, 999);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.25)) == Approx(250.75).margin(0.1));
}

TEST_CASE("a stream waits for another, by its recorded target or by what had finished",
          "[whatif]") {
    const bool isRecorded = GENERATE(true, false);
    ExactTrace trace;
    trace.steps(4, 500, [&] {
        trace.kernel(kAllReduceKernel, 0, 8, 200, 9);
        trace.kernel("unrelated", 10, 18, 250, 11);
        const int event = trace.call("cudaEventRecord", 20, 1);
        trace.kernel("a", 30, 38, 300);
        trace.call("cudaStreamWaitEvent", 40, 1);
        if (isRecorded) {
            trace.syncRecord(fmt::format(
                R"("stream": 7, "wait_on_stream": 9, "wait_on_cuda_event_record_corr_id": {})",
                event));
        }
        trace.kernel("b", 50, 339, 100);
        trace.call("cudaDeviceSynchronize", 60, 381);
    });
    const Breakdown run = trace.run();
    // With `a` out of the way, `b` starts at 209 or at 269, and not at 339.
    const Change faster = scalingOf(run, "a", 0.1F);
    CHECK(likelyStep(run, faster) == (isRecorded ? 370 : 430));
    if (isRecorded) CHECK(predicted(run, faster).limitedBy == StepLimit::Communication);
}

TEST_CASE("an event's wait does not include what was launched after the event", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 300, [&] {
        trace.kernel("a", 0, 8, 100);
        trace.call("cudaEventRecord", 6, 1);
        trace.kernel("later", 10, 18, 80, 9);
        trace.call("cudaEventSynchronize", 20, 90);
        trace.kernel("b", 200, 208, 10);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 250);
}

TEST_CASE("the autograd thread and its caller take turns", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 400, [&] {
        trace.kernel("forward", 0, 8, 100);
        trace.call("cudaStreamSynchronize", 10, 100);
        trace.kernel("backward", 200, 208, 10, 7, 2);
        trace.kernel("update", 300, 308, 10);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "forward", 0.5)) == 350);
}

TEST_CASE("a driver call is part of the runtime call around it", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 100, [&] {
        trace.call("cudaLaunchKernel", 10, 20);
        trace.kernel("a", 15, 30, 10);
    });
    CHECK(pathParts(trace.run()) == NamedTimes{{"host Host code between launches", 70},
                                               {"host cudaLaunchKernel", 20},
                                               {"compute a", 10}});
}

TEST_CASE("a pageable copy blocks, until it is made not to", "[whatif]") {
    constexpr std::string_view kCopy = "Memcpy HtoD (Pageable -> Device)";
    ExactTrace trace;
    trace.steps(4, 1000, [&] {
        trace.call("cudaMemcpyAsync", 0, 410);
        trace.work(kCopy, 8, 400, 7, R"("bytes": 4000000, )");
        trace.call("cudaStreamSynchronize", 412, 3);
        trace.kernel("a", 500, 508, 100);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, kCopy, 0.5)) == 800);
    // The call then takes 8 as a launch does, and the synchronise nothing.
    CHECK(likelyStep(run, editOfNamed(run, kCopy, {.stopsBlocking = true})) == 1000 - 402 - 3);
    CHECK(likelyStep(run, {.dropsSyncs = true}) == 1000 - 3);
}

TEST_CASE("a copy that the host waits in starts as soon as faster kernels let it", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 1000, [&] {
        trace.kernel("a", 100, 108, 800);
        trace.call("cudaMemcpyAsync", 120, 795);
        trace.work("Memcpy DtoH (Device -> Pageable)", 910, 2, 7, R"("bytes": 800, )");
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 600);
}

TEST_CASE("the host's time before its first launch is part of a run with no steps", "[whatif]") {
    TraceBuilder trace;
    trace.unlaunched({"earlier", 1ms});
    trace.wait(20ms);
    trace.launch({"a", 1ms});
    const Finding stall = findingOf(trace, "host-stall").value();
    CHECK(toMicros(stall.prediction.value().step.likely) == Approx(2000).margin(10));
}

TEST_CASE("a lone step may wait for work from before the recording", "[whatif]") {
    ExactTrace trace;
    trace.span("user_annotation", "execute_context_0(0)_generation_4(4)", 0, 2000);
    trace.kernel("a", 10, 8000, 100);
    trace.kernel("a", 1500, 8101, 1000);
    const Breakdown run = trace.run();
    CHECK(run.stepModel.replayError == 0);
}

TEST_CASE("no-sync takes a value's copy along, and then a graph can hold the step", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 500, [&] {
        trace.kernel("a", 20, 28, 10);
        trace.kernel("a", 120, 128, 10);
        trace.call("cudaMemcpyAsync", 150, 5);
        trace.work("Memcpy DtoH (Device -> Pinned)", 158, 2, 7, R"("bytes": 4, )");
        trace.call("cudaStreamSynchronize", 156, 6);
        trace.kernel("a", 300, 308, 10);
        trace.kernel("a", 490, 498, 10);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, {.dropsSyncs = true}) == 500 - 25 - 5 - 6);
    // Two graphs of 11.4 stand for 105 and 195 of the host's time.
    CHECK(predicted(run, {.capturesGraph = true}).graphs == 2);
    CHECK(likelyStep(run, {.capturesGraph = true}) == Approx(500 - 93.6 - 183.6));
    // Four kernels, 0.5 apart, outlast the host's 25 + 12.8.
    const Change both{.capturesGraph = true, .dropsSyncs = true};
    CHECK(predicted(run, both).graphs == 1);
    CHECK(likelyStep(run, both) == 42);
}

TEST_CASE("a graph leaves the loader, and the range leans to the slow side", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 3000, [&] {
        addLaunchBoundStep(trace);
        trace.span("user_annotation", "enumerate(DataLoader)#_Iter.__next__", 1000, 2000);
    });
    const Breakdown run = trace.run();
    CHECK(pathParts(run).front() == NamedTimes::value_type{"host Data loader", 2000});
    CHECK(likelyStep(run, {.capturesGraph = true}) == 2000 + 95 + 17);
    CHECK(likelyStep(run, {.dropsLoader = true}) == 1000);
    const Estimate<Nanos> range = predicted(run, {.dropsLoader = true}).step;
    CHECK(toMicros(range.low) == Approx(1000 / 1.3));
    CHECK(toMicros(range.high) == Approx(1000 / 0.7));
    CHECK(likelyStep(run, {.capturesGraph = true, .dropsLoader = true}) == 95 + 17);
}

TEST_CASE("work that is in a graph already gains nothing from one", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 100, [&] {
        trace.call("cudaGraphLaunch", 0, 30);
        trace.work(kPointwise, 30, 10);
        trace.work(kPointwise, 41, 10);
    });
    const Breakdown run = trace.run();
    const NamedChange changes[] = {{"graph", Change{.capturesGraph = true}},
                                   {"compile", Change{.compiles = true}}};
    const WhatIf answer = whatIf(run.stepModel, changes);
    CHECK(answer.together->step.low == 100us);
    CHECK_CONTAINS(answer.notes.at(0), "'graph' touches nothing");
    CHECK_CONTAINS(answer.notes.at(1), "'compile' touches nothing");
}

TEST_CASE("compiling leaves the longest of each run of fusable kernels", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 500, [&] {
        trace.kernel("sm90_xmma_gemm", 0, 8, 10);
        trace.kernel(kPointwise, 100, 108, 10);
        trace.kernel(kPointwise, 150, 158, 20);
        trace.kernel(kPointwise, 220, 228, 10);
        trace.kernel("sm90_xmma_gemm", 300, 308, 10);
        trace.kernel(kPointwise, 400, 408, 10);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, {.compiles = true}) == 500 - 100 - 70);
    CHECK(predictStep(run.stepModel, {.compiles = true})->events.size() == 4);
}

TEST_CASE("a stall in only some steps moves the mean, and not the median", "[whatif]") {
    ExactTrace trace;
    trace.steps(3, 200, [&] { addWaitingStep(trace); });
    trace.step(2200, [&] { addWaitingStep(trace); });
    trace.steps(2, 200, [&] { addWaitingStep(trace); });
    const Breakdown run = trace.run();
    const Prediction cut = predicted(run, {.host = {{ThreadId{0}, {1s + 800us, 1s + 2800us}}}});
    CHECK(cut.step.likely == 200us);
    CHECK(cut.meanSaving == 2000us / 5);
}

TEST_CASE("edits keep their own range, and the stronger of two wins", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 200, [&] { addWaitingStep(trace); });
    const Breakdown run = trace.run();
    const Change vague = editOfNamed(run, "a", {.remaining = {0.25, 0.5, 0.75}});
    CHECK(predicted(run, vague).step == Estimate<Nanos>{125us, 150us, 175us});
    const Change both = combined(vague, scalingOf(run, "a", 0.375));
    CHECK(both.work.size() == 4);
    CHECK(predicted(run, both).step == Estimate<Nanos>{125us, 137500ns, 137500ns});
    CHECK(combined({.compiles = true}, {.dropsLoader = true}).compiles);
    CHECK(likelyStep(run, scalingOf(run, "a", 2)) == 300);
}

TEST_CASE("a collective keeps its time, unless its waiting is cured", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 200, [&] {
        trace.kernel(kAllReduceKernel, 20, 28, 100);
        trace.call("cudaStreamSynchronize", 30, 100);
    });
    Profile profile = trace.profile();
    profile.peers.emplace();
    for (const EventId event : profile.trace.gpu.ids()) profile.peers->waiting[event] = 60us;
    const Breakdown run = breakDown(std::make_shared<const Profile>(std::move(profile)));
    CHECK(likelyStep(run, {}) == 200);
    CHECK(likelyStep(run, {.dropsWaiting = true}) == 140);
}

TEST_CASE("a step ends with the last of its devices, and merged ranks count as one", "[whatif]") {
    ExactTrace trace;
    const auto addRank = [&](int device) {
        trace.steps(4, 200, [&] {
            trace.useDevice(device);
            trace.kernel("a", 20, 28, 100);
            trace.useDevice(device + 1);
            trace.kernel("b", 30, 38, 70);
            trace.call("cudaDeviceSynchronize", 40, 90);
        });
    };
    addRank(0);
    if (GENERATE(false, true)) {
        trace.startAnotherRank();
        addRank(2);
    }
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 180);
}

TEST_CASE("a lone step runs to the end of its mark, and a run stands in for none", "[whatif]") {
    ExactTrace marked;
    marked.step(200, [&] { addWaitingStep(marked); });
    const Breakdown lone = marked.run();
    CHECK(likelyStep(lone, scalingOf(lone, "a", 0.5)) == 150);
    CHECK(predictionNotes(lone.stepModel).back() == "They rest on only 1 warm step.");

    ExactTrace unmarked;
    addWaitingStep(unmarked);
    unmarked.kernel("b", 200, 208, 20);
    const Breakdown whole = unmarked.run();
    CHECK(whole.stepModel.step == 200us);
    CHECK(likelyStep(whole, scalingOf(whole, "a", 0.5)) == 150);
    CHECK_CONTAINS(predictionNotes(whole.stepModel).back(), "the whole run");
}

TEST_CASE("a kernel whose launch is lost keeps its place in the step", "[whatif]") {
    ExactTrace trace;
    trace.steps(4, 300, [&] {
        trace.kernel("a", 20, 28, 100);
        trace.unlaunched("lost", 129, 50);
        trace.kernel("b", 30, 180, 20);
        trace.call("cudaStreamSynchronize", 40, 162);
    });
    const Breakdown run = trace.run();
    CHECK(likelyStep(run, scalingOf(run, "a", 0.5)) == 250);
}

TEST_CASE("there is no prediction where the trace cannot bear one", "[whatif]") {
    const auto whyNot = [](const ExactTrace& trace) {
        const Breakdown run = trace.run();
        CHECK_FALSE(predict(run.stepModel, {}));
        CHECK(criticalPathOf(run.stepModel).parts.empty());
        return run.stepModel.withheld;
    };
    ExactTrace noLaunches;
    noLaunches.unlaunched("a", 0, 10);
    CHECK_CONTAINS(whyNot(noLaunches), "No launch call");

    // `b` starts 4 ms after anything that could hold it up.
    ExactTrace late;
    late.step(100, [&] {
        late.kernel("a", 0, 8, 4992);
        late.kernel("b", 10, 9001, 999);
    });
    CHECK_CONTAINS(whyNot(late), "40% too short");

    ExactTrace unseen;
    unseen.steps(4, 10'000, [&] {
        unseen.kernel("a", 0, 8, 100);
        unseen.call("cudaStreamSynchronize", 10, 9000);
    });
    CHECK_CONTAINS(whyNot(unseen), "GPU work that the trace lacks");
}

// Like steps of random kernels on three streams, with waits here and there. Returns the kernels'
// times by stream and name.
std::map<int, std::map<std::string, Nanos>> addRandomSteps(TraceBuilder& trace, unsigned seed) {
    std::map<int, std::map<std::string, Nanos>> times;
    for (int number = 1; number <= 5; ++number) {
        std::mt19937 random(seed);
        times.clear();
        trace.step(number, [&] {
            for (int place = 0; place < 12; ++place) {
                const Work work{fmt::format("k{}", random() % 3),
                                1us * (1 + random() % 200),
                                {},
                                static_cast<int>(random() % 3)};
                trace.wait(1us * (random() % 40));
                if (random() % 4 == 0) trace.runtimeCall("cudaStreamWaitEvent", 1us);
                trace.launch(work);
                times[work.stream][work.name] += work.duration;
                if (random() % 8 == 0) trace.synchronize();
            }
            trace.synchronize();
        });
    }
    return times;
}

TEST_CASE("faster work never lengthens a step, and none beats its longest stream", "[whatif]") {
    for (unsigned seed = 1; seed <= 25; ++seed) {
        CAPTURE(seed);
        TraceBuilder trace;
        const auto times = addRandomSteps(trace, seed);
        const Breakdown run = breakDown(trace.profile());
        Nanos slower = *run.stepModel.step;
        for (const float left : {0.75F, 0.5F, 0.25F, 0.0F}) {
            const Change faster = scalingOf(run, "k0", left);
            const Nanos step = predicted(run, faster).step.likely;
            CHECK(step <= std::exchange(slower, step));

            const Change all = combined(faster, {.capturesGraph = true, .dropsSyncs = true});
            const Estimate<Nanos> range = predicted(run, all).step;
            CHECK((range.low <= range.likely && range.likely <= range.high));
            for (const auto& [stream, ofStream] : times) {
                Nanos busy{};
                for (const auto& [name, time] : ofStream)
                    busy += scaled(time, name == "k0" ? left : 1);
                CHECK(std::min(step, range.low) >= busy);
            }
        }
    }
}

TEST_CASE("timings that contradict each other give an answer or a reason", "[whatif]") {
    constexpr std::string_view kCalls[] = {
        "cudaLaunchKernel",    "cudaGraphLaunch",      "cudaMemcpy",      "cudaStreamSynchronize",
        "cudaStreamWaitEvent", "cudaEventSynchronize", "cudaEventRecord", "cudaFree"};
    int answers = 0;
    for (unsigned seed = 1; seed <= 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const auto upTo = [&](int most) { return static_cast<int>(random() % most); };
        ExactTrace trace;
        const auto addNonsense = [&] {
            for (int place = 0; place < 12; ++place) {
                const int id = trace.call(kCalls[upTo(8)], upTo(300), upTo(60), upTo(3));
                // Streams wait for each other, and for events that are yet to be recorded.
                trace.syncRecord(fmt::format(
                    R"("stream": {}, "wait_on_stream": {}, "wait_on_cuda_event_record_corr_id": {})",
                    upTo(3), upTo(3), id + upTo(9) - 4));
                while (upTo(2) == 0) trace.work(kPointwise, upTo(600) - 200, upTo(80), upTo(3));
                if (upTo(6) == 0) trace.unlaunched("lost", upTo(300), upTo(50));
            }
        };
        seed % 4 == 0 ? addNonsense() : trace.steps(upTo(4) + 1, 300, addNonsense);
        const Breakdown run = trace.run();
        const NamedChange all{"all", Change{true, true, true, true, true}};
        const WhatIf answer = whatIf(run.stepModel, {&all, 1});
        CHECK(answer.withheld.empty() == answer.together.has_value());
        if (!answer.together) continue;
        ++answers;
        const Estimate<Nanos> step = answer.together->step;
        CHECK((0ns <= step.low && step.low <= step.likely && step.likely <= step.high));
        Nanos sum{};
        for (const CriticalPath::Part& part : criticalPathOf(run.stepModel).parts) sum += part.time;
        CHECK(std::chrono::abs(sum - *run.stepModel.step) < 20ns);
    }
    CHECK(answers > 30);
}

}  // namespace
}  // namespace roofwalk::test
