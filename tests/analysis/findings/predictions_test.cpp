#include "analysis/findings/predictions.h"

#include "analysis/compare/compare_text.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/render/markdown.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

// A matmul in fp32 is predicted to keep 4 µs, and 9%, likely 15%, or 30% of the rest.
const char* const kFp32Gemm = "ampere_sgemm_128x64_nn";

struct Loop {
    Nanos hostWork{};
    Nanos gemm = 10ms;
    const char* kernel = kFp32Gemm;
    bool waitsForGpu = true;

    Breakdown run() const {
        TraceBuilder trace;
        for (int step = 0; step < 5; ++step) {
            trace.step(step, [&] {
                trace.frame("prep.py(3): resize", [&] { trace.wait(hostWork); });
                trace.launch({kernel, gemm});
                if (waitsForGpu) trace.synchronize();
            });
        }
        return breakDown(trace.profile());
    }
};

auto nearMillis(double millis) {
    return Approx(millis * 1000).margin(20);
}

}  // namespace

TEST_CASE("each finding predicts the step after its fix, and the headline after several",
          "[findings][whatif]") {
    const Breakdown breakdown = Loop{.hostWork = 6ms}.run();
    const Findings findings = findingsOf(breakdown);
    REQUIRE(findings.ranked.size() == 2);
    const Finding &stall = findings.ranked[0], &fp32 = findings.ranked[1];
    CHECK(stall.rule == ruleNamed("host-stall"));  // it explains the verdict, though it gains less
    CHECK(toMicros(stall.prediction->step.likely) == nearMillis(10));
    CHECK(toMicros(fp32.prediction->step.low) == nearMillis(6.9));
    CHECK(toMicros(fp32.prediction->step.likely) == nearMillis(7.5));
    CHECK(toMicros(fp32.prediction->step.high) == nearMillis(9));
    CHECK(gainText(breakdown, fp32) == "step 16.0 ms → 7.51 ms");

    CHECK(findings.firstFixes->rows == std::vector<std::size_t>{0, 1});
    CHECK(toMicros(findings.firstFixes->prediction.step.likely) == nearMillis(1.5));
    CHECK(findings.headline.outlook.starts_with(
        "Fixing that and finding 2 would bring the step to about 1.5"));
    CHECK(whyGainsDoNotAdd(breakdown, findings).empty());  // 6 ms and 8.5 ms
    Findings other = findings;
    other.firstFixes->prediction.step.likely = 500us;
    CHECK_CONTAINS(whyGainsDoNotAdd(breakdown, other), "save 15.5 ms together, which is more");
    other.firstFixes->prediction.step.likely = 4ms;
    CHECK_CONTAINS(whyGainsDoNotAdd(breakdown, other), "save 12.0 ms together, which is less");
}

TEST_CASE("kernels that the host hides are marked, and count once the host is fixed",
          "[findings][whatif]") {
    const Breakdown breakdown = Loop{.hostWork = 20ms, .waitsForGpu = false}.run();
    const Findings findings = findingsOf(breakdown);
    const Finding& fp32 = findings.ranked.at(1);
    CHECK(fp32.hiddenBy == StepLimit::Host);
    CHECK(stepAfterText(breakdown, fp32) ==
          "The step would hardly notice Path A while the host is the limit.");
    CHECK(gainText(breakdown, fp32) == "little gain until the host is fixed");
    CHECK_FALSE(findings.ranked[0].hiddenBy);
    CHECK_CONTAINS(renderMarkdown(findingSection({breakdown, findings}, 1, Medium::Screen)),
                   "from this fix alone, the step gains");
}

TEST_CASE("a range of one in the last digit is left out", "[whatif]") {
    CHECK(estimateText({1198ms, 1203ms, 1207ms}) == "1.20 s");
    CHECK(estimateText({1198ms, 1203ms, 1300ms}) == "1.20 s (1.20 s to 1.30 s)");
}

TEST_CASE("findings rank by what the step gains, and not by their own time", "[findings][whatif]") {
    TraceBuilder trace;
    for (int step = 0; step < 5; ++step) {
        trace.step(step, [&] {
            trace.launch({kFp32Gemm, 8ms, "", 20});  // beside the others, and over before them
            trace.launch({"Memcpy HtoD (Pageable -> Device)", 2ms, R"("bytes": 5000000)"});
            trace.launch({"ampere_bf16_s16816gemm", 8ms});
            trace.synchronize("cudaDeviceSynchronize");
        });
    }
    const Findings findings = findingsOf(breakDown(trace.profile()));
    CHECK(findings.ranked.at(0).rule == ruleNamed("pageable-copy"));
    CHECK(toMicros(findings.ranked[0].prediction->step.likely) == nearMillis(8.2));  // at 25 GB/s
    CHECK(findings.ranked.at(1).saving->low > findings.ranked[0].saving->high);
}

TEST_CASE("with no basis for a fix, a finding says what a tenth would bring",
          "[findings][whatif]") {
    const Breakdown breakdown = Loop{.kernel = "fused_moe_kernel"}.run();
    const Finding finding = findingsOf(breakdown).ranked.at(0);
    CHECK_FALSE(finding.prediction);
    CHECK_CONTAINS(stepAfterText(breakdown, finding), "would take 1.00 ms off the step");
}

TEST_CASE("a run that is mostly warm-up predicts nothing, and ranks by saving",
          "[findings][whatif]") {
    TraceBuilder trace;
    trace.launch({"k", 1ms});
    trace.frame("torch/_dynamo/convert_frame.py(1): _compile", [&] { trace.wait(20ms); });
    trace.launch({kFp32Gemm, 10ms});
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.stepModel.withheld.starts_with("Warm-up takes 63% of the run"));
    const Findings findings = findingsOf(breakdown);
    CHECK(findings.ranked.at(0).rule == ruleNamed("no-matrix-units"));
    CHECK_FALSE(findings.ranked[0].prediction);
    CHECK(findings.headline.outlook.empty());
}

TEST_CASE("a comparison holds a resolved finding's prediction against the measured step",
          "[compare][whatif]") {
    const Breakdown before = Loop{.hostWork = 6ms}.run();
    const auto afterGemmOf = [&](Nanos gemm) {
        return compareRuns(before, Loop{6ms, gemm, "ampere_bf16_s16816gemm"}.run());
    };
    const Comparison within = afterGemmOf(2ms);
    CHECK(toMicros(within.predicted->likely) == nearMillis(7.5));
    CHECK_CONTAINS(predictedAgainstMeasured(within), "With “Multiplying in fp32” fixed");
    CHECK_CONTAINS(predictedAgainstMeasured(within),
                   "It takes 8.00 ms, which is within that range");
    CHECK_CONTAINS(predictedAgainstMeasured(afterGemmOf(5ms)), "worse than that range");
    CHECK_FALSE(compareRuns(before, before).predicted);
}

}  // namespace roofwalk::test
