
#include <algorithm>
#include <regex>
#include <set>

#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/render/markdown.h"
#include "analysis/report/render/terminal.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

std::string unwrappedText(const doc::Blocks& blocks) {
    return renderTerminal(blocks, {.width = 10'000});
}

// 3 ms of a collective and 1 ms of compute, with 1 ms idle between them.
TraceBuilder exposedCollective() {
    TraceBuilder trace;
    trace.launch({"ncclDevKernel_AllReduce", 3ms});
    trace.wait(4ms - 2us);  // the next launch takes the 2 µs
    trace.launch({"ampere_sgemm_128x64_nn", 1ms});
    return trace;
}

// Beside a collective, so that GPU time, compute time and the span all differ.
TraceBuilder besideCollective(const char* op, const std::vector<Arg>& inputs,
                              const std::vector<Work>& work) {
    TraceBuilder trace = exposedCollective();
    trace.op(op, inputs, work);
    return trace;
}

// The percentages that are given as part of some whole time, thresholds aside.
std::set<std::string> sharesIn(const std::string& text) {
    const std::regex pattern(R"((threshold )?([\d.]+%) of (the span|the GPU's span|\w+ time))");
    std::set<std::string> shares;
    for (std::sregex_iterator at(text.begin(), text.end(), pattern), end; at != end; ++at) {
        if (!(*at)[1].matched) shares.insert((*at)[2]);
    }
    return shares;
}

}  // namespace

TEST_CASE("a finding says the same in a file and on a screen", "[pages]") {
    const Breakdown breakdown = breakDown(mixedWorkload().profile());
    const Findings findings = findingsOf(breakdown);
    const Finding& finding = findings.ranked.at(0);
    const Medium medium = GENERATE(Medium::File, Medium::Screen);
    const std::string text = unwrappedText(findingSection({breakdown, findings}, 0, medium));
    for (const Prose& part : {finding.title, finding.evidence.at(0), finding.pathA, finding.pathB,
                              finding.saving->assumption}) {
        CHECK_CONTAINS(text, part.plain());
    }
    CHECK_CONTAINS(text, "unfused-attention");
    CHECK_CONTAINS(text, "SelfAttention, net.py:30 forward");
}

TEST_CASE("a run without steps has its span split by cause", "[pages]") {
    const Breakdown breakdown = breakDown(exposedCollective().profile());
    CHECK(unwrappedText(doc::facts(runFigureFacts(breakdown))) ==
          "Split      compute 20%, communication 60%; idle: host code 20%\n"
          "GPU time   4.00 ms in 2 events\n"
          "Span       5.00 ms from the first GPU event to the last\n");
    CHECK_CONTAINS(renderMarkdown(totalSentences(breakdown)),
                   "span is 5.00 ms, of which the GPU is busy for 4.00 ms");
}

TEST_CASE("beside a step time, totals say what they cover and the rate is of the step", "[pages]") {
    TraceBuilder trace;
    for (int step = 0; step < 3; ++step) {
        trace.step(step, [&] {
            trace.wait(90ms);
            // 100 GFLOP in a step of 100 ms, though the span lacks the first wait.
            trace.op("aten::mm", {bf16({5000, 2000}), bf16({2000, 5000})}, {{"gemm", 10ms}});
            trace.synchronize();
        });
    }
    const std::string facts = unwrappedText(doc::facts(runFigureFacts(breakDown(trace.profile()))));
    CHECK_CONTAINS(facts, "30.0 ms in 3 events, over 3 steps");
    CHECK_CONTAINS(facts, "1.00 TFLOP/s of known FLOPs over the step");
}

TEST_CASE("a finding's number does not run into a count", "[pages]") {
    CHECK(titleAfterNumber({.title = "24 copies", .subject = "Copying"}).plain() ==
          "Copying: 24 copies");
    CHECK(titleAfterNumber({.title = "Some 24", .subject = "Copying"}).plain() == "Some 24");
}

TEST_CASE("a finding gives one share, and the same one everywhere", "[pages]") {
    // Each op adds 1 ms to the 4 ms of GPU time.
    const auto [rule, trace, expected] = GENERATE(table<std::string, TraceBuilder, std::string>(
        {{"exposed-communication", exposedCollective(), "60%"},
         {"host-stall", exposedCollective(), "20%"},
         {"large-misc", besideCollective("my::op", {}, {{"mystery", 1ms}}), "20%"},
         {"slow-reduction",
          besideCollective("aten::_softmax", {bf16({4096, 4096}), scalar("-1"), scalar("False")},
                           {{"softmax_warp", 1ms}}),
          "20%"},
         {"layout-transposes",
          besideCollective("aten::cudnn_convolution", {},
                           {{"nchwToNhwcKernel", 500us}, {"conv", 500us}}),
          "10%"}}));
    const Breakdown breakdown = breakDown(trace.profile());
    const Findings findings = findingsOf(breakdown);
    const auto found = std::ranges::find(findings.ranked, ruleNamed(rule), &Finding::rule);
    INFO(rule);
    REQUIRE(found != findings.ranked.end());
    const std::size_t row = found - findings.ranked.begin();

    std::string said = findingShareText(breakdown, *found) + "\n";
    if (row == 0) said += findings.headline.text() + "\n";
    for (const Medium medium : {Medium::File, Medium::Screen})
        said += unwrappedText(findingSection({breakdown, findings}, row, medium));
    INFO(said);
    CHECK(sharesIn(said) == std::set{expected});
}

}  // namespace roofwalk::test
