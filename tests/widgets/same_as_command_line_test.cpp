#include "analysis/base/format.h"
#include "analysis/report/json/compare_json.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/json/whatif_json.h"
#include "app/gui/options.h"
#include "tests/support/command_line.h"
#include "tests/support/transformer.h"
#include "tests/widgets/support/window_driver.h"

namespace roofwalk::test {
namespace {

using Words = std::vector<std::string>;

std::string printedBy(Words command, const Words& options) {
    command.insert(command.end(), options.begin(), options.end());
    command.emplace_back("--json");
    const CommandResult result = runCommandLine(command);
    REQUIRE(result.code == 0);
    return result.out;
}

TEST_CASE_METHOD(WindowDriver, "the window's figures are the command line's", "[window]") {
    const Words options = GENERATE(Words{}, Words{"--gpu", "A100 80GB SXM"}, Words{"--step", "2"},
                                   Words{"--step", "warm"}, Words{"--step-count", "1"},
                                   Words{"--search", "mm", "--device", "0"});
    const std::string before = folder.write("before.json", transformerRun().json());
    const std::string after = folder.write("after.json", sampleTrace().json());
    QStringList arguments{"roofwalk-gui", qt(after), "--compare", qt(before)};
    for (const std::string& option : options) arguments << qt(option);
    INFO(arguments.join(' ').toStdString());
    const GuiOptions asked = parseGuiOptions(arguments);
    document.open(*asked.source, asked.query);
    settle();
    document.baseline().open(*asked.baseline);
    settle();

    CHECK(summaryJson(document.breakdown(), document.findings()) ==
          printedBy({"summary", after}, options));
    std::vector<const GroupStats*> rows;
    for (const GroupStats& stats : document.breakdown().groups) rows.push_back(&stats);
    CHECK(opsJson(document.breakdown(), rows) == printedBy({"ops", after}, options));
    REQUIRE(document.baseline().comparison());
    CHECK(compareJson(*document.baseline().comparison(), {}) ==
          printedBy({"compare", before, after}, options));
}

TEST_CASE_METHOD(WindowDriver, "the window's combined prediction is the command line's",
                 "[whatif]") {
    const bool isSample = GENERATE(true, false);
    const std::string trace = open(isSample ? sampleTrace() : steadyRun());
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    search("mm");
    chooseFromMenuBar("were 2× faster");
    Words changes{"--change", "faster:mm=2"};
    for (const std::size_t row : document.findings().firstFixes.value().rows)
        changes.insert(changes.end(),
                       {"--change", "finding:" + document.findings().ranked[row].id});

    const OutputJson printed = OutputJson::parse(printedBy({"whatif", trace}, changes));
    REQUIRE(document.scenario().forecast());
    const Prediction together = document.scenario().forecast()->together.value();
    CHECK(together.step.likely < document.findings().firstFixes->prediction.step.likely);
    CHECK(estimateJson(together.step) == printed["predicted_step_us"]);
    CHECK_CONTAINS(textOf("Predicted step"), "about " + formatTime(together.step.likely));
}

TEST_CASE_METHOD(WindowDriver, "a baseline that lacks the chosen step says so, and stays",
                 "[compare]") {
    open(transformerRun());
    document.baseline().adopt(twoDeviceRun().profile());
    document.showView("compare");
    document.setSteps(StepRange{2, 2});
    settle();
    CHECK_CONTAINS(textOf("compare"), "has no steps");
    document.setSteps({});
    settle();
    CHECK(document.baseline().comparison());
}

}  // namespace
}  // namespace roofwalk::test
