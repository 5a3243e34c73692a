#include <fmt/format.h>

#include "analysis/report/pages/step_notes.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

// Five marked steps, each of whatever `host` does and then 4 ms on the GPU.
TraceBuilder stepsAfter(const std::function<void(TraceBuilder&, int)>& host) {
    TraceBuilder trace;
    for (int step = 0; step < 5; ++step) {
        trace.step(step, [&] {
            host(trace, step);
            trace.launch({"k", 4ms});
            trace.wait(4ms);
        });
    }
    return trace;
}

void compileFor(TraceBuilder& trace, Nanos time) {
    trace.frame("torch/_dynamo/convert_frame.py(1): _compile", [&] { trace.wait(time); });
}

TEST_CASE("allocating in every step is churn, but a pool that grows is not", "[findings]") {
    const auto freeingIn = [](int steps) {
        return stepsAfter([=](TraceBuilder& trace, int step) {
            if (step < steps) trace.runtimeCall("hipFree", 6ms);
        });
    };
    const Findings findings = findingsOf(breakDown(freeingIn(5).profile()));
    CHECK(findings.ranked.at(0).rule == ruleNamed("allocator-churn"));
    CHECK(findings.ranked[0].time == 30ms);
    CHECK_CONTAINS(findings.ranked[0].title.plain(),
                   "60% of the step while the host is in hipFree");
    CHECK_FALSE(findingOf(freeingIn(5), "host-stall"));
    CHECK_FALSE(findingOf(freeingIn(2), "allocator-churn"));
}

TEST_CASE("a cold start informs, and is neither the verdict nor a stall", "[findings]") {
    const TraceBuilder cold = stepsAfter([](TraceBuilder& trace, int step) {
        if (step < 2) compileFor(trace, 1s);
    });
    const Findings findings = findingsOf(breakDown(cold.profile()));
    CHECK(findings.headline.verdict == "A step takes 4.00 ms and is GPU-bound.");
    CHECK_CONTAINS(findingOf(cold, "cold-start").value().title.plain(), "2.00 s of warm-up");
    CHECK_FALSE(findingOf(cold, "host-stall"));
    CHECK_FALSE(findingOf(cold, "dynamic-shapes"));
}

TEST_CASE("a wait is put down to data only as far as the loader covers it", "[findings]") {
    const auto subjectWith = [](Nanos other) {
        const TraceBuilder trace = stepsAfter([=](TraceBuilder& builder, int) {
            builder.annotation("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
                               [&] { builder.wait(7ms); });
            builder.wait(other);
        });
        return findingOf(trace, "host-stall").value().subject;
    };
    CHECK(subjectWith(0ms) == "Waiting for data");
    CHECK(subjectWith(3ms) == "Waiting for data and other host code");
}

TEST_CASE("a run that only copies has no verdict", "[findings]") {
    TraceBuilder trace;
    for (int copy = 0; copy < 2; ++copy) {
        trace.launch({"Memcpy HtoD (Pageable -> Device)", 300us});
        trace.wait(900us);
    }
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.pace.verdict == Verdict::Unknown);
    CHECK_CONTAINS(stepNotes(breakdown).back(), "runs no kernel");
}

TEST_CASE("without Python frames, the call site is the nearest annotation", "[findings]") {
    TraceBuilder trace;
    trace.annotation("Epoch 2", [&] {
        for (const char* batch : {"Batch 1", "Batch 2"}) {
            trace.annotation(batch, [&] {
                trace.annotation("Forward", [&] { trace.op("my::op", {}, {{"k", 1ms}}); });
            });
        }
    });
    const FindingSite site = findingOf(trace, "large-misc").value().sites.at(0);
    CHECK(site.site.frame == "Forward");
    CHECK(site.time == 2ms);
}

TEST_CASE("compiling in every step is no warm-up", "[findings]") {
    const TraceBuilder trace =
        stepsAfter([](TraceBuilder& builder, int) { compileFor(builder, 1s); });
    CHECK_FALSE(findingOf(trace, "cold-start"));
    CHECK(findingOf(trace, "dynamic-shapes"));
    CHECK_CONTAINS(findingOf(trace, "host-stall").value().pathA.plain(), "recompiles");
}

TEST_CASE("a finding speaks per step, and keeps its total", "[findings]") {
    const TraceBuilder trace = stepsAfter([](TraceBuilder& builder, int) {
        builder.frame("prep.py(3): resize", [&] { builder.wait(6ms); });
    });
    const Findings findings = findingsOf(breakDown(trace.profile()));
    CHECK(findings.headline.text() ==
          "A step takes 10.0 ms and is host-bound. Waiting for the host in prep.py:3 resize takes "
          "6.00 ms, 60% of the step. Fixing that would bring the step to about 4.00 ms (4.00 ms to "
          "5.72 ms), and then the GPU is the limit.");
    CHECK(toMicros(findings.ranked.at(0).time) == Approx(30'000).epsilon(0.001));
    CHECK(toMicros(findings.ranked[0].stepSaving->high) == Approx(6'000).epsilon(0.001));
}

TEST_CASE("a stall is blamed on the common caller when no one frame covers most of it",
          "[findings]") {
    const TraceBuilder trace = stepsAfter([](TraceBuilder& builder, int) {
        builder.frame("loop.py(1): prepare", [&] {
            for (const char* frame : {"a.py(1): read", "b.py(1): decode", "c.py(1): log"})
                builder.frame(frame, [&] { builder.wait(2ms); });
        });
    });
    CHECK_CONTAINS(findingOf(trace, "host-stall").value().title.plain(), "in loop.py:1 prepare");
}

TEST_CASE("host code that only waits for the GPU is no stall", "[findings]") {
    const TraceBuilder trace = stepsAfter([](TraceBuilder& builder, int) {
        builder.frame("loop.py(1): collect",
                      [&] { builder.runtimeCall("cudaEventSynchronize", 50ms); });
    });
    CHECK_FALSE(findingOf(trace, "host-stall"));
    CHECK(findingsOf(breakDown(trace.profile())).headline.verdict ==
          "A step takes 54.0 ms and apart from a wait for work that the trace lacks "
          "is GPU-bound.");
}

}  // namespace
TEST_CASE("where one slow step decides the verdict, the mean and the rest are told", "[findings]") {
    TraceBuilder trace;
    for (int step = 0; step <= 10; ++step) {
        trace.step(step, [&] {
            trace.wait(step == 4 ? 500ms : 0ms);
            trace.launch({"k", 10ms});
            trace.wait(10ms);
        });
    }
    const Breakdown breakdown = breakDown(trace.profile());
    const Findings findings = findingsOf(breakdown);
    CHECK(findings.headline.verdict ==
          "A step takes 10.0 ms, or 60.0 ms on average, and is host-bound.");
    CHECK(stepNotes(breakdown).at(1) ==
          "Far above the median: step 4, at 510 ms. The rest are GPU-bound.");
    CHECK_CONTAINS(wordsOf(findings.ranked.at(0)), "cannot show that this recurs");
}

TEST_CASE("a recording of little but warm-up says that first", "[findings]") {
    TraceBuilder trace;
    trace.step(1, [&] {
        compileFor(trace, 90ms);
        trace.launch({"k", 10ms});
    });
    CHECK(findingsOf(breakDown(trace.profile())).headline.rest ==
          "Warm-up takes 90% of it, so record a later step.");
}

TEST_CASE("the warm steps alone have no cold start", "[findings]") {
    const auto profile = stepsAfter([](TraceBuilder& trace, int step) {
                             if (step == 0) compileFor(trace, 1s);
                         }).profile();
    CHECK(findingsOf(breakDown(profile)).ranked.back().rule == ruleNamed("cold-start"));
    const Findings ofWarm = findingsOf(breakDown(profile, {{.warmOnly = true}}));
    CHECK(std::ranges::count(ofWarm.ranked, ruleNamed("cold-start"), &Finding::rule) == 0);
}

TEST_CASE("a fused optimiser is no chain to fuse", "[findings]") {
    const auto endingIn = [](const std::string& op) {
        return stepsAfter([&](TraceBuilder& trace, int) {
            trace.op("aten::add_", {fp32({1024})}, {{"add", 1ms}});
            trace.op(op, {fp32({1024})}, {{"update", 1ms}});
        });
    };
    CHECK(findingOf(endingIn("aten::mul_"), "fusable-chain"));
    CHECK_FALSE(findingOf(endingIn("aten::_fused_adamw_"), "fusable-chain"));
}

TEST_CASE("unlike steps are given as a range, and a share is then of their mean", "[findings]") {
    TraceBuilder trace;
    for (int step = 1; step <= 4; ++step) {
        trace.step(step, [&] {
            trace.wait(step == 4 ? 30ms : 0ms);
            trace.launch({"k", 10ms});
            trace.wait(10ms);
        });
    }
    // The warm steps take 10, 10 and 40 ms: 20 ms on average, half of it waiting.
    CHECK(findingsOf(breakDown(trace.profile())).headline.text() ==
          "A step takes from 10.0 ms to 40.0 ms and is host-bound. Waiting for the host takes "
          "10.0 ms, 50% of the mean step.");
}

}  // namespace roofwalk::test
