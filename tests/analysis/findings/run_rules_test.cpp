#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

// `work`, then `otherWork` of a recognised kernel on the same stream.
TraceBuilder besideGemm(const Work& work, Nanos otherWork) {
    TraceBuilder trace;
    trace.launch(work);
    trace.launch({"ampere_sgemm_128x64_nn", otherWork});
    return trace;
}

TraceBuilder pausingIn(std::string_view frame, Nanos kernel, Nanos pause) {
    TraceBuilder trace;
    trace.frame("train.py(9): main", [&] {
        for (int count = 0; count < 10; ++count) {
            trace.launch({"ampere_sgemm_128x64_nn", kernel});
            trace.frame(frame, [&] { trace.wait(pause); });
        }
    });
    return trace;
}

}  // namespace

TEST_CASE("communication is reported when exposed, with the one-rank caveat", "[findings]") {
    const std::string sizes =
        R"("Collective name": "allreduce", "In msg nelems": 1000000, "Out msg nelems": 1000000, "Group size": 4, "dtype": "Float")";
    const auto finding = findingOf(besideGemm({"ncclDevKernel_Generic", 100us, sizes}, 1ms),
                                   "exposed-communication");
    REQUIRE(finding);
    CHECK(finding->time == 100us);
    CHECK_CONTAINS(wordsOf(*finding), "60.0 GB/s bus");  // 4 MB × 2·3/4 ÷ 100 µs
    CHECK_CONTAINS(wordsOf(*finding), "One rank cannot tell");
    CHECK_FALSE(findingOf(besideGemm({"ncclDevKernel_Generic", 100us, sizes, 20}, 1ms),
                          "exposed-communication"));
}

TEST_CASE("a finding's call site is where its time is, with or without Python frames",
          "[findings]") {
    TraceBuilder trace;
    trace.frame("train.py(3): sync_buffers", [&] {
        trace.op("c10d::broadcast_", {}, {{"ncclKernel_Broadcast", 1us}});
    });
    trace.opAround("AccumulateGrad", {}, [&] {
        trace.op("c10d::allreduce_", {}, {{"ncclKernel_AllReduce", 1ms}});
    });
    const auto finding = findingOf(trace, "exposed-communication");
    REQUIRE(finding->sites.size() == 1);
    CHECK(finding->sites.front().site.frame == "AccumulateGrad");
    trace.unlaunched({"ncclKernel_AllReduce", 5ms});
    CHECK(findingOf(trace, "exposed-communication")->sites.front().time == 1ms);
}

TEST_CASE("graph replay is weighed against its capture, if that was recorded", "[findings]") {
    TraceBuilder trace;
    trace.launch({"k", 1us});
    CHECK_FALSE(findingOf(trace, "graph-replay"));
    for (int replay = 0; replay < 3; ++replay)
        trace.graphLaunch(std::vector<Work>(11, {"k", 10us}));
    const auto finding = findingOf(trace, "graph-replay");
    CHECK(finding->occurrences == 3);
    CHECK(finding->time == 330us);
    CHECK_CONTAINS(wordsOf(*finding), "does not hold the capture");

    // A replay saves ten launches of 2 µs, and setting up takes 100 µs.
    trace.runtimeCall("cudaStreamBeginCapture", 30us);
    trace.runtimeCall("cudaStreamEndCapture", 30us);
    trace.runtimeCall("cudaGraphInstantiate", 40us);
    CHECK_CONTAINS(wordsOf(*findingOf(trace, "graph-replay")), "breaks even after 5 replays");
}

TEST_CASE("pageable copies are reported from 1% of GPU time, and pinned ones never", "[findings]") {
    const Work pageable{"Memcpy HtoD (Pageable -> Device)", 1ms, R"("bytes": 10000000)"};
    const auto finding = findingOf(besideGemm(pageable, 90ms), "pageable-copy");
    CHECK(finding->saving->high == 800us);  // 10 MB at 50 GB/s take 200 µs
    CHECK_CONTAINS(wordsOf(*finding), "10.0 GB/s");
    CHECK_FALSE(findingOf(besideGemm(pageable, 110ms), "pageable-copy"));
    CHECK_FALSE(findingOf(besideGemm({"Memcpy HtoD (Pinned -> Device)", 1ms, pageable.args}, 1ms),
                          "pageable-copy"));
}

TEST_CASE("miscellany is reported only above 5% of compute time", "[findings]") {
    const Work work = GENERATE(Work{"void mystery<int>(int)", 100us},
                               Work{"Memcpy DtoD (Device -> Device)", 100us, R"("bytes": 64)"});
    CHECK(findingOf(besideGemm(work, 1800us), "large-misc")->time == 100us);
    CHECK_FALSE(findingOf(besideGemm(work, 2100us), "large-misc"));
}

TEST_CASE("short gaps are launch overhead, and long ones a stall", "[findings]") {
    const TraceBuilder shortGaps = pausingIn("glue.py(1): f", 100us, 300us);
    const Findings findings = findingsOf(breakDown(shortGaps.profile()));
    REQUIRE(findings.ranked.front().rule == ruleNamed("launch-bound"));
    CHECK(findings.ranked.front().occurrences == 9);
    CHECK_CONTAINS(wordsOf(findings.ranked.front()), "Fix this before tuning kernels");
    CHECK_FALSE(findingOf(shortGaps, "host-stall"));
    CHECK_FALSE(findingOf(pausingIn("glue.py(1): f", 100us, 110us), "launch-bound"));

    const TraceBuilder longGaps = pausingIn("data.py(30): decode", 1ms, 5ms);
    CHECK_CONTAINS(findingOf(longGaps, "host-stall").value().title.plain(), "data.py:30 decode");
    CHECK_FALSE(findingOf(longGaps, "launch-bound"));
    CHECK_FALSE(findingOf(pausingIn("data.py(30): decode", 20ms, 22ms), "host-stall"));
}

TEST_CASE("a sync costs only the idle time that follows it", "[findings]") {
    const auto withPause = [](Nanos pause) {
        TraceBuilder trace;
        trace.launch({"k", 5ms});
        trace.frame("loop.py(4): log_loss",
                    [&] { trace.opAround("aten::item", {}, [&] { trace.synchronize(); }); });
        trace.wait(pause);
        trace.launch({"k", 5ms});
        return findingOf(trace, "host-sync");
    };
    const auto finding = withPause(500us);
    CHECK(toMicros(finding->time) == Approx(503).margin(1));
    CHECK_CONTAINS(wordsOf(*finding), "aten::item; Times 1; Of this 100%; Called from loop.py:4");
    CHECK_FALSE(withPause(10us));  // though the host waited 5 ms
}

TEST_CASE("idle time during compilation is reported", "[findings]") {
    CHECK(findingOf(pausingIn("torch/_dynamo/convert_frame.py(900): _compile", 1ms, 5ms),
                    "dynamic-shapes"));
    CHECK_FALSE(findingOf(pausingIn("re/__init__.py(272): _compile", 1ms, 5ms), "dynamic-shapes"));
}

}  // namespace roofwalk::test
