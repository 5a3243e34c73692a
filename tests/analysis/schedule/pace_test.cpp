#include <random>
#include <set>

#include <fmt/format.h>

#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/report/pages/step_notes.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

using enum IdleCause;

Pace paceOfTrace(const TraceBuilder& trace, const Query& query = {}) {
    return breakDown(trace.profile(), query).pace;
}

// The idle time around whatever the host does between two kernels. The first ends as that starts.
IdleTimes idleAround(const std::function<void(TraceBuilder&)>& between) {
    TraceBuilder trace;
    trace.launch({"k", 10us});
    trace.wait(10us);
    between(trace);
    trace.launch({"k", 10us});  // the launch takes 2 µs
    return paceOfTrace(trace).idle;
}

void addOverhead(TraceBuilder& trace, std::string_view name, Nanos duration) {
    trace.raw(fmt::format(
        R"({{"ph": "X", "cat": "overhead", "name": "{}", "pid": -1, "tid": 0, "ts": {}, "dur": {}}})",
        name, toMicros(trace.now()), toMicros(duration)));
    trace.wait(duration);
}

// 300 µs of host code, and then 100 µs on the GPU: 402.2 µs with the launch and the mark.
void addHostLateStep(TraceBuilder& trace, int number, Nanos extra = {}) {
    trace.step(number, [&] {
        trace.wait(300us + extra);
        trace.launch({"k", 100us});
        trace.wait(100us);
    });
}

TEST_CASE("a gap is split where its cause changes", "[steps]") {
    const IdleTimes idle = idleAround([](TraceBuilder& trace) {
        addOverhead(trace, "Activity Buffer Request", 100us);
        addOverhead(trace, "Lazy Function Loading", 200us);
        trace.runtimeCall("cudaMalloc", 300us);
        trace.runtimeCall("cudaDeviceSynchronize", 4ms);
        trace.wait(5ms);
    });
    CHECK(idle[Profiler] == 100us);
    CHECK(idle[WarmUp] == 200us);
    CHECK(idle[Allocator] == 300us);
    CHECK(idle[Unrecorded] == 4ms);
    CHECK(idle[Host] == 5002us);
    CHECK(idle.total() == 9602us);
}

TEST_CASE("a short gap is a launch's, unless it follows a wait for the GPU", "[steps]") {
    CHECK(idleAround([](TraceBuilder& trace) { trace.wait(50us); })[Launch] == 52us);
    CHECK(idleAround([](TraceBuilder& trace) {
              trace.runtimeCall("cudaStreamSynchronize", 5us);
          })[Sync] == 7us);
}

TEST_CASE("time in a data loader is the loader's, and only on the launching thread", "[steps]") {
    const auto loadOnThread = [](int tid) {
        return idleAround([=](TraceBuilder& trace) {
            trace.useThread(tid);
            trace.frame("torch/utils/data/dataloader.py(1): __next__", [&] { trace.wait(3ms); });
            trace.useThread(1);
        });
    };
    CHECK(loadOnThread(1)[Data] >= 3ms);
    CHECK(loadOnThread(2)[Data] == 0ms);
}

TEST_CASE("the host is not blamed for work that it launched in time, or that has no launch",
          "[steps]") {
    const auto kernelAt = [](Nanos start, int correlation) {
        return fmt::format(
            R"({{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": {}, "dur": 10,
                               "args": {{"device": 0, "stream": 7, "correlation": {}}}}})",
            toMicros(start), correlation);
    };
    TraceBuilder trace;
    trace.launch({"k", 10us});  // 2 to 12 µs
    trace.raw(R"({"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 9,
                  "ts": 1000003, "dur": 2, "args": {"correlation": 7}})");
    trace.raw(kernelAt(1s + 5ms, 7));
    trace.raw(kernelAt(1s + 9ms, 8));
    const Pace pace = paceOfTrace(trace);
    CHECK(pace.idle[Queued] == 8978us);
    CHECK(pace.idle.total() == 8978us);
    CHECK(pace.verdict == Verdict::GpuBound);
}

TEST_CASE("a host that is blocked behind work that has not begun waits for unrecorded work",
          "[steps]") {
    TraceBuilder trace;
    trace.launch({"k", 10us});  // 2 to 12 µs
    trace.raw(R"({"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 1, "tid": 9,
                  "ts": 1000020, "dur": 2, "args": {"correlation": 7}})");
    trace.raw(
        R"({"ph": "X", "cat": "cuda_runtime", "name": "hipMemcpyWithStream", "pid": 1, "tid": 9,
                  "ts": 1000100, "dur": 9000, "args": {"correlation": 8}})");
    trace.raw(
        R"({"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1009000, "dur": 10,
                  "args": {"device": 0, "stream": 7, "correlation": 7}})");
    const IdleTimes idle = paceOfTrace(trace).idle;
    CHECK(idle[Launch] == 10us);
    CHECK(idle[Queued] == 78us);
    CHECK(idle[Unrecorded] == 8900us);
}

TEST_CASE("capturing a graph is warm-up", "[steps]") {
    const IdleTimes idle = idleAround([](TraceBuilder& trace) {
        trace.runtimeCall("cudaStreamBeginCapture", 2us);
        trace.wait(30ms);
        trace.runtimeCall("cudaStreamEndCapture", 2us);
    });
    CHECK(idle[WarmUp] >= 30ms);
    CHECK(idle[Host] == 0ms);
}

TEST_CASE("a slow first use of a kernel is warm-up, unless later uses are slow too", "[steps]") {
    const auto paceWithSlowUses = [](int slowUses) {
        TraceBuilder trace;
        for (int step = 0; step < 4; ++step) {
            trace.step(step, [&] {
                trace.opAround("aten::mm", {}, [&] {
                    trace.wait(step < slowUses ? 20ms : 0ms);
                    trace.launch({"gemm", 1ms});
                });
            });
        }
        return paceOfTrace(trace);
    };
    CHECK(paceWithSlowUses(1).idle[WarmUp] >= 20ms);
    CHECK(paceWithSlowUses(1).steps[0].state == StepState::Cold);
    CHECK(paceWithSlowUses(1).verdict == Verdict::GpuBound);
    CHECK(paceWithSlowUses(4).idle[WarmUp] == 0ms);
    CHECK(paceWithSlowUses(4).verdict == Verdict::HostBound);
}

TEST_CASE("a step takes from the end of one step's GPU work to the end of the next's", "[steps]") {
    TraceBuilder trace;
    for (int step = 1; step <= 4; ++step) trace.step(step, [&] { trace.launch({"k", 900us}); });
    const StepTime step = *paceOfTrace(trace).step();
    CHECK(step.time == 900us);
    CHECK(step.gpu == 900us);
    CHECK(step.host < 3us);
    CHECK(step.count == 4);
    CHECK(step.warm == 3);
}

TEST_CASE("the wait before a step's first kernel is part of it, also when it is looked at alone",
          "[steps]") {
    TraceBuilder lone, several;
    addHostLateStep(lone, 1, 2ms);
    for (int step = 1; step <= 3; ++step) addHostLateStep(several, step, 2ms);
    for (const Pace& pace :
         {paceOfTrace(lone), paceOfTrace(several, {{.steps = StepRange{3, 3}}})}) {
        CHECK(pace.step()->time == 2'402'200ns);
        CHECK(pace.verdict == Verdict::HostBound);
    }
}

TEST_CASE("a slow step is named, and one that is cut off or ran nothing is left out", "[steps]") {
    TraceBuilder trace;
    const auto addStep = [&](int number, int launches, Nanos pause) {
        trace.step(number, [&] {
            trace.wait(pause);
            for (int launch = 0; launch < launches; ++launch) trace.launch({"k", 100us});
            trace.synchronize();
        });
    };
    for (int step = 1; step <= 5; ++step) addStep(step, 4, step == 3 ? 9ms : 0ms);
    addStep(6, 0, 50ms);
    addStep(7, 4, 0ms);
    addStep(8, 1, 0ms);
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.pace.step()->warm == 5);
    CHECK(breakdown.pace.step()->time < 420us);
    const std::string notes = join(stepNotes(breakdown), " ");
    CHECK_CONTAINS(notes,
                   "Left out: step 1 (the first) and step 8 (less work, so perhaps cut off).");
    CHECK_CONTAINS(notes, "Far above the median: step 3,");
    CHECK(breakDown(trace.profile(), {{.warmOnly = true}}).activity.time == 5 * 400us);
}

TEST_CASE("a verdict on a file that is cut short comes with that doubt", "[steps]") {
    TraceBuilder trace;
    for (int step = 1; step <= 4; ++step) addHostLateStep(trace, step);
    const std::string whole = trace.json();
    const auto cut = std::make_shared<const Profile>(
        buildProfile(readTraceBytes(whole.substr(0, whole.rfind("\"ph\"")))));
    CHECK_CONTAINS(stepNotes(breakDown(cut)).at(0), "cut short");
}

TEST_CASE("much work outside the steps is mentioned", "[steps]") {
    TraceBuilder trace;
    trace.step(1, [&] { trace.launch({"k", 3ms}); });
    CHECK(stepNotes(breakDown(trace.profile())).empty());
    trace.launch({"k", 1ms});
    CHECK_CONTAINS(stepNotes(breakDown(trace.profile())).at(0), "25% of the launched GPU time");
}

TEST_CASE("serving gives prefill and decode apart", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 6; ++step) {
        const bool isPrefill = step == 2;
        trace.annotation(isPrefill ? "step[EXTEND bs=1 toks=1000]" : "step[DECODE bs=8]", [&] {
            trace.launch({"k", isPrefill ? 50ms : 4ms});
        });
    }
    const Breakdown breakdown = breakDown(trace.profile());
    REQUIRE(breakdown.pace.times.size() == 2);
    CHECK(servingRateText(breakdown.pace.times[0]) == "2,000 tokens/s, 4.00 ms per output token");
    CHECK(servingRateText(breakdown.pace.times[1]) == "20,000 tokens/s");
    CHECK(findingsOf(breakdown).headline.verdict ==
          "A decode step takes 4.00 ms, a prefill step 50.0 ms, and the steps together are "
          "GPU-bound.");
}

TEST_CASE("a kind of step that has another verdict by itself is named", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 6; ++step) {
        const Nanos work = step == 2 ? 50ms : 50us;
        trace.annotation(step == 2 ? "step[EXTEND bs=1 toks=1000]" : "step[DECODE bs=8]", [&] {
            trace.launch({"k", work});
            trace.wait(work + 500us);
        });
    }
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.pace.verdict == Verdict::GpuBound);
    CHECK_CONTAINS(stepNotes(breakdown).back(), "the decode steps are launch-bound");
}

TEST_CASE("the host's time in steps that launch nothing is told", "[steps]") {
    TraceBuilder trace;
    trace.step(1, [&] { trace.launch({"k", 1ms}); });
    trace.step(2, [&] { trace.wait(20ms); });
    trace.step(3, [&] { trace.launch({"k", 1ms}); });
    CHECK_CONTAINS(stepNotes(breakDown(trace.profile())).at(0),
                   "1 step with no GPU work, in which the host spends 20.0 ms");
}

TEST_CASE("the host is not blamed for kernels that the profiler lost", "[steps]") {
    const IdleTimes idle = idleAround([](TraceBuilder& trace) {
        for (int launch = 0; launch < 100; ++launch) {
            trace.wait(48us);
            trace.runtimeCall("cudaLaunchKernel", 2us);
        }
        trace.wait(10us);
    });
    CHECK(idle[Unrecorded] == 4952us);
    CHECK(idle[Host] == 0us);
}

TEST_CASE("a wait for another device's work is not one for unrecorded work", "[steps]") {
    const IdleTimes idle = idleAround([](TraceBuilder& trace) {
        trace.useDevice(1);
        trace.launch({"k", 5ms});
        trace.runtimeCall("cudaDeviceSynchronize", 5ms);
        trace.useDevice(0);
    });
    CHECK(idle[Queued] == 5ms);
    CHECK(idle[Unrecorded] == 0ms);
}

TEST_CASE("a verdict that profiling could overturn says so", "[steps]") {
    const auto notesWith = [](Nanos pause) {
        TraceBuilder trace;
        for (int step = 0; step < 4; ++step) {
            trace.step(step, [&] {
                trace.wait(pause);
                trace.launch({"k", 100us});
            });
        }
        return join(stepNotes(breakDown(trace.profile())), " ");
    };
    CHECK(contains(notesWith(170us), "overturn"));  // 108 µs without the profiler
    CHECK_FALSE(contains(notesWith(500us), "overturn"));
}

// One step of random work, on two streams, among everything that can hold the host up.
TraceBuilder::Body randomStep(TraceBuilder& trace, unsigned seed) {
    return [&trace, seed] {
        std::mt19937 random(seed);
        const Nanos unit = random() % 2 == 0 ? 1us : 20us;
        const auto some = [&] { return unit * (1 + random() % 100); };
        for (int action = 0; action < 12; ++action) {
            switch (random() % 7) {
            case 0: trace.wait(some()); break;
            case 1: trace.runtimeCall("cudaMalloc", some()); break;
            case 2:
                trace.annotation("enumerate(DataLoader)#Iter.__next__",
                                 [&] { trace.wait(some()); });
                break;
            case 3: addOverhead(trace, "Buffer Flush", some()); break;
            case 4: trace.launch({"ncclKernel_AllReduce", some(), "", 9}); break;
            case 5: trace.synchronize(); break;
            default: trace.launch({"k", 1us * (1 + random() % 900)});
            }
        }
        trace.launch({"last", 50us});
        trace.synchronize();
    };
}

TEST_CASE("the causes add up to the idle time of each window", "[steps]") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        TraceBuilder trace;
        for (int step = 0; step < 1 + static_cast<int>(seed % 5); ++step)
            trace.step(step, randomStep(trace, seed * 10 + step));
        const Breakdown breakdown = breakDown(trace.profile());
        const GpuEvents& gpu = breakdown.profile->trace.gpu;
        Nanos idleOfAll{};
        for (const StepTiming& step : breakdown.pace.steps) {
            Nanos idle{}, reached = step.window.start;
            for (const EventId event : gpu.ids()) {
                idle += std::max(Nanos{}, std::min(gpu.start[event], step.window.end) - reached);
                reached = std::max(reached, gpu.end[event]);
            }
            idle += std::max(Nanos{}, step.window.end - reached);
            INFO("seed " << seed);
            REQUIRE(step.split.idle.total() == idle);
            idleOfAll += idle;
        }
        CHECK(breakdown.pace.idle.total() == idleOfAll);
    }
}

TEST_CASE("a cold step or a backlog before a trace changes neither step time nor verdict",
          "[steps]") {
    std::set<Verdict> verdicts;
    for (unsigned seed = 0; seed < 60; ++seed) {
        const bool isMarked = seed % 2 == 0;
        const auto paceAfter = [&](const std::function<void(TraceBuilder&)>& prelude) {
            TraceBuilder trace;
            prelude(trace);
            for (int step = 1; step <= 4; ++step)
                isMarked ? trace.step(step, randomStep(trace, seed)) : randomStep(trace, seed)();
            return paceOfTrace(trace);
        };
        const Pace plain = paceAfter([](TraceBuilder&) {});
        const Pace afterBacklog = paceAfter([](TraceBuilder& trace) {
            for (int event = 0; event < 5; ++event) trace.unlaunched({"earlier", 40ms});
        });
        const Pace afterColdStep = paceAfter([&](TraceBuilder& trace) {
            const auto cold = [&] {
                trace.frame("torch/_dynamo/convert_frame.py(1): _compile", [&] { trace.wait(2s); });
                randomStep(trace, seed)();
            };
            isMarked ? trace.step(0, cold) : cold();
        });
        INFO("seed " << seed);
        for (const Pace* pace : {&afterBacklog, &afterColdStep}) {
            REQUIRE(pace->step());
            CHECK(pace->step()->time == plain.step()->time);
            CHECK(pace->verdict == plain.verdict);
        }
        verdicts.insert(plain.verdict);
    }
    CHECK(verdicts.size() >= 3);
}

}  // namespace
}  // namespace roofwalk::test
