
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/render/markdown.h"
#include "analysis/report/render/terminal.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"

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

TEST_CASE("the span splits the same way in facts and in sentences", "[pages]") {
    const Breakdown breakdown = breakDown(exposedCollective().profile());
    CHECK(unwrappedText(doc::facts(runFigureFacts(breakdown))) ==
          "GPU time   4.00 ms in 2 events\n"
          "Span       5.00 ms: compute 20%, communication 60%, idle 20%\n");
    CHECK(renderMarkdown(runFigureSentences(breakdown)) ==
          "The span is 5.00 ms: 1.00 ms computing (20%), 3.00 ms exposed communication (60%) and "
          "1.00 ms idle (20%).\n\n");
}

}  // namespace roofwalk::test
