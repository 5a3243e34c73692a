#include "analysis/breakdown/breakdown.h"

#include <random>

#include "analysis/breakdown/caveats.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/layout/roofline.h"
#include "analysis/schedule/host_work.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/transformer.h"

namespace roofwalk::test {
namespace {

const Work kAllReduce{"ncclDevKernel_AllReduce_Sum_f32_RING_LL", 100us, "", 20};

TraceBuilder randomRun(std::mt19937& random) {
    TraceBuilder trace;
    const auto time = [&] { return Nanos{random() % 40'000}; };
    trace.unlaunched({"early", time()});
    for (int step = 0; step < 4; ++step) {
        trace.step(step, [&] {
            for (int count = 0; count < 25; ++count) {
                trace.useDevice(static_cast<int>(random() % 2));
                const std::int64_t rows = 8 << random() % 3;
                switch (random() % 5) {
                case 0:
                    trace.op("aten::mm", {bf16({rows, 8}), bf16({8, 8})},
                             {{"Memset", time()}, {"gemm", time()}});
                    break;
                case 1:
                    trace.op("my::op", {},
                             {{"ncclKernel", time(), "", 9}, {"softmax_warp_forward", time()}});
                    break;
                case 2: trace.graphLaunch({{"gemm", time()}, {"mystery", time()}}); break;
                case 3:
                    trace.module("Net_0", [&] {
                        trace.op("aten::relu", {fp32({rows})}, {{"relu", time()}});
                    });
                    break;
                default: trace.wait(time());
                }
            }
        });
    }
    return trace;
}

Query randomQuery(std::mt19937& random, TimeRange extent) {
    constexpr std::array kSearches{"", "", "gemm", "NET", "softmax", "nothing"};
    Query query = Query().withSearch(kSearches[random() % kSearches.size()]);
    const auto moment = [&] { return extent.start + Nanos{random() % extent.duration().count()}; };
    if (random() % 2 == 0) query.window.range = {moment(), moment()};
    if (random() % 2 == 0)
        query.window.steps = {static_cast<std::int64_t>(random() % 2),
                              static_cast<std::int64_t>(1 + random() % 3)};
    if (random() % 2 == 0) query.window.device = random() % 2;
    return query;
}

template <typename Rows>
Tally sumOfTallies(const Rows& rows) {
    Tally sum;
    for (const Tally& row : rows) sum += row;
    return sum;
}

}  // namespace

TEST_CASE("every total adds up to the same GPU time under any query", "[breakdown]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U, 4U));
    const auto profile = randomRun(random).profile();
    Nanos everything{};
    for (const EventId event : profile->trace.gpu.ids())
        everything += profile->trace.gpu.duration(event);
    CHECK(breakDown(profile).total.time == everything);

    for (int attempt = 0; attempt < 50; ++attempt) {
        Query query = randomQuery(random, profile->trace.extent);
        const Breakdown breakdown = breakDown(profile, query);
        for (const Tally sum : {sumOfTallies(breakdown.groups), sumOfTallies(breakdown.categories),
                                sumOfTallies(breakdown.paths)}) {
            CHECK(sum.time == breakdown.total.time);
            CHECK(sum.events == breakdown.total.events);
        }
        const Activity& activity = breakdown.activity;
        CHECK((query.filters.empty() ? breakdown.total.time == activity.time
                                     : breakdown.total.time <= activity.time));
        CHECK(activity.busy + activity.idle == activity.span);

        // Cutting the run in two at any moment loses nothing and counts nothing twice.
        const Nanos cut = profile->trace.extent.start + Nanos{random() % 900'000};
        const auto timeIn = [&](std::optional<TimeRange> range) {
            query.window.range = range;
            return breakDown(profile, query).total.time;
        };
        CHECK(timeIn({{Nanos::min(), cut}}) + timeIn({{cut, Nanos::max()}}) ==
              timeIn(std::nullopt));
    }
}

TEST_CASE("busy time is a union, and communication is exposed only when it runs alone",
          "[breakdown]") {
    TraceBuilder trace;
    trace.launch(kAllReduce);                      // 2 to 102 µs
    trace.launch({"compute", 30us});               // 4 to 34
    trace.launch({"Memcpy DtoD", 110us, "", 21});  // 6 to 116
    trace.wait(192us);
    trace.launch({"compute", 2us});  // 200 to 202
    const Activity activity = breakDown(trace.profile()).activity;
    CHECK(activity.time == 242us);
    CHECK(activity.span == 200us);
    CHECK(activity.busy == 116us);
    CHECK(activity.idle == 84us);
    CHECK(activity.exposedCommunication == 70us);
    CHECK(activity.exposedTransfers == 14us);
    CHECK(activity.computeTime == 32us);
}

TEST_CASE("work outside the window still hides communication, and fills gaps", "[breakdown]") {
    TraceBuilder trace;
    trace.step(1, [&] {
        trace.launch({"compute", 10us});  // 2.1 to 12.1 µs
        trace.launch(kAllReduce);         // 4.1 to 104.1
    });
    trace.step(2, [&] { trace.launch({"compute", 70us}); });  // 12.1 to 82.1
    const Activity activity = breakDown(trace.profile(), {{.steps = StepRange{1, 1}}}).activity;
    CHECK(activity.time == 110us);
    CHECK(activity.span == 102us);
    CHECK(activity.exposedCommunication == 22us);
}

TEST_CASE("with several devices the span is a sum over them", "[breakdown]") {
    TraceBuilder trace;
    trace.launch({"k", 50us});
    trace.useDevice(3);
    trace.launch({"k", 20us});
    CHECK(breakDown(trace.profile()).activity.span == 70us);
    CHECK(breakDown(trace.profile(), {{.device = 3}}).activity.time == 20us);
    CHECK_CONTAINS(errorFrom([&] { breakDown(trace.profile(), {{.device = 1}}); }),
                   "it uses device 0 and device 3");
}

TEST_CASE("the verdict follows what the GPU waits for", "[breakdown]") {
    const auto verdictWith = [](const Work& work, Nanos pause) {
        TraceBuilder trace;
        for (int count = 0; count < 10; ++count) {
            trace.launch(work);
            trace.wait(pause);
        }
        return breakDown(trace.profile()).pace.verdict;
    };
    CHECK(verdictWith({"k", 100us}, 130us) == Verdict::GpuBound);
    CHECK(verdictWith({"k", 100us}, 160us) == Verdict::LaunchBound);
    CHECK(verdictWith({"k", 100us}, 2ms) == Verdict::HostBound);
    CHECK(verdictWith(kAllReduce, 160us) == Verdict::CommunicationBound);
    CHECK(verdictWith(kAllReduce, 260us) == Verdict::LaunchBound);
}

TEST_CASE("GPU work belongs to the step that launched it, on any thread", "[breakdown]") {
    TraceBuilder trace;
    trace.step(7, [&] {
        trace.launch({"outlasts its step", 500us});
        trace.useThread(2);
        trace.launch({"runs during the next step", 10us});
        trace.useThread(1);
    });
    trace.step(8, [&] {
        trace.launch({"k", 1us});
        trace.wait(1ms);
    });
    CHECK(breakDown(trace.profile(), {{.steps = parseStepRange("7")}}).activity.time == 510us);
    CHECK(breakDown(trace.profile(), {{.steps = parseStepRange("7..8")}}).steps.size() == 2);
    CHECK_CONTAINS(errorFrom([&] {
                       breakDown(trace.profile(), {{.steps = StepRange{1, 2}}});
                   }),
                   "steps 7 to 8");
    CHECK_CONTAINS(errorFrom([] { parseStepRange("5..3"); }), "3..5");
}

TEST_CASE("efficiency is the ideal time over the measured, and is never clamped", "[breakdown]") {
    const GpuSpec gpu{.name = "round", .bandwidth = 1e12, .peaks = {{Math::Matrix16, 1e14}}};
    const Cost matmul{.flops = 1e10, .bytes = 1e7, .math = Math::Matrix16};  // 100 µs against 10 µs
    CHECK(efficiencyOf(matmul, 200e-6, gpu)->ofPeak == Approx(0.5));
    CHECK(efficiencyOf(matmul, 200e-6, gpu)->ofAchievable == Approx(0.625));
    CHECK(efficiencyOf(matmul, 200e-6, gpu)->bound == Bound::Compute);
    CHECK(efficiencyOf({.bytes = 1e7}, 8e-6, gpu)->ofPeak == Approx(1.25));
    CHECK(efficiencyOf({.bytes = 1e6}, 14e-6, gpu)->bound == Bound::Latency);
    CHECK(efficiencyOf({.bytes = 1e6}, 16e-6, gpu)->bound == Bound::Memory);
    CHECK_FALSE(efficiencyOf(matmul, 0, gpu));
}

TEST_CASE("an unknown GPU still has rates, and a chosen one efficiencies", "[breakdown]") {
    TraceBuilder trace;
    trace.setHeader("");
    trace.op("aten::mm", {bf16({1000, 1000}), bf16({1000, 1000})}, {{"gemm", 20us}});
    trace.op("my::op", {bf16({8})}, {{"k", 5us}});
    const Breakdown unknown = breakDown(trace.profile());
    CHECK(*unknown.groups[0].flopRate == Approx(1e14));
    CHECK_FALSE(unknown.groups[0].efficiency);
    CHECK(unknown.warnings.size() == 1);
    CHECK(coverageText(rooflineOf(unknown)) ==
          "Covers 80% of GPU time. Not shown: ops with no cost model (20%).");

    const Breakdown chosen = breakDown(trace.profile(), {.gpu = chooseGpu("H100 SXM")});
    CHECK(chosen.groups[0].efficiency->ofPeak == Approx(100 / 989.4));
    CHECK(chosen.warnings.empty());
}

TEST_CASE("search narrows the groups but not the verdict or the findings", "[breakdown]") {
    const auto profile = sampleTrace().profile();
    const Breakdown whole = breakDown(profile);
    const Breakdown narrowed = breakDown(profile, Query().withSearch("gatedMLP"));
    CHECK(narrowed.groups.size() == 3);
    CHECK(narrowed.activity.time == whole.activity.time);
    CHECK(findingsOf(narrowed).headline == findingsOf(whole).headline);
}

TEST_CASE("a rate says so when few of the ops have a cost", "[breakdown]") {
    TraceBuilder trace;
    trace.launch({"k", 10ms});
    CHECK_CONTAINS(rateCaveat(breakDown(trace.profile())), "Only 0% of compute time");
    CHECK(rateCaveat(breakDown(sampleTrace().profile())).empty());
}

TEST_CASE("a gap is blamed on the launching thread alone", "[breakdown]") {
    TraceBuilder trace;
    trace.raw(
        R"({"ph": "X", "cat": "python_function", "name": "idle.py(1): sleep", "pid": 4242, "tid": 2, "ts": 0, "dur": 9e6})");
    trace.frame("train.py(5): main", [&] {
        trace.launch({"k", 10us});
        trace.frame("images.py(30): resize",
                    [&] { trace.frame("scipy/ndimage.py(7): zoom", [&] { trace.wait(8ms); }); });
        trace.frame("log.py(2): write", [&] { trace.wait(1ms); });
        trace.launch({"k", 10us});
    });
    const auto profile = trace.profile();
    const std::vector<IdleSlice> slices = breakDown(profile).pace.slices;
    REQUIRE(slices.size() == 1);
    const HostWork work = hostWorkDuring(*profile, slices);
    REQUIRE(work.chain.size() == 3);
    CHECK(profile->text(frameToBlame(*profile, work)->name) == "images.py(30): resize");
}

}  // namespace roofwalk::test
