#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/category_details.h"
#include "analysis/findings/predictions.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/memory_page.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/summary_sections.h"
#include "analysis/report/pages/whatif_page.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

Prose largestOpCell(const ReportedRun& run, const CategoryStats& category) {
    const std::optional<LargestOp> op = largestOpOf(run.breakdown, category);
    return op ? prose("{} ({})", operationCell(*op->example), run.shareText(op->time)) : Prose();
}

doc::Blocks categoriesTable(const ReportedRun& run) {
    doc::Table table{{{"Category"},
                      {timeName(run.profile()), doc::Column::Number},
                      {"Share", doc::Column::Number},
                      {"Calls", doc::Column::Number},
                      {"Largest op"}}};
    for (const CategoryStats& stats : run.breakdown.categories) {
        const Nanos time = run.breakdown.weight(stats);
        table.rows.push_back({categoryLink(stats.category, stats.kind), formatTime(time),
                              run.shareText(time), formatCount(stats.calls),
                              largestOpCell(run, stats)});
    }
    return doc::table(table);
}

Prose stepAfterCell(const Finding& finding) {
    if (finding.hiddenBy)
        return prose("little gain until {} is fixed", stepLimitName(*finding.hiddenBy));
    return finding.prediction ? estimateText(finding.prediction->step) : "";
}

Prose overlapsCell(const Findings& findings, const Finding& finding) {
    if (finding.partOf) return fmt::format("part of {}", *finding.partOf + 1);
    std::vector<std::string> numbers;
    for (const std::size_t other : finding.overlaps) {
        if (!findings.ranked[other].partOf && !findings.ranked[other].isDismissed)
            numbers.push_back(std::to_string(other + 1));
    }
    return join(numbers, ", ");
}

Prose dismissedSentence(const Findings& findings) {
    std::vector<std::string> numbers;
    for (const std::size_t row : findings.dismissedRows())
        numbers.push_back(std::to_string(row + 1));
    if (numbers.empty()) return {};
    return prose(numbers.size() == 1 ? "Finding {} is dismissed." : "Findings {} are dismissed.",
                 listInWords(numbers));
}

doc::Blocks rankedFindings(const ReportedRun& run) {
    const Findings& findings = run.findings;
    if (findings.ranked.empty()) return noFindingsParagraph(run);
    const StepModel& model = run.breakdown.stepModel;
    doc::Table table{
        {{"#", doc::Column::Number},
         {"Rule"},
         {"Finding"},
         {run.breakdown.pace.step() ? "Per step" : "Time", doc::Column::Number},
         {model.predicts() ? capitalised(stepNoun(model)) + " after the fix" : "Likely saving",
          doc::Column::Number},
         {"Overlaps"}}};
    for (const std::size_t row : findings.openRows()) {
        const Finding& finding = findings.ranked[row];
        const Prose saving = finding.stepSaving ? savingText(*finding.stepSaving) : "";
        table.rows.push_back(
            {std::to_string(row + 1), linked(finding.rule->name, {Link::To::Finding, row}),
             finding.title,
             finding.isOutsideStep ? ""
                                   : formatTime(timePerStep(run.breakdown, finding)) +
                                         (finding.coversIdle ? " idle" : ""),
             model.predicts() ? stepAfterCell(finding) : saving, overlapsCell(findings, finding)});
    }
    return doc::table(withoutEmptyColumns(table)) +
           doc::sentences({allTogether(run), dismissedSentence(findings)});
}

doc::Blocks systemFindings(const ReportedRun& run) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < run.findings.ranked.size(); ++row) {
        if (!run.findings.ranked[row].category) rows.push_back(row);
    }
    return findingSections(run, rows);
}

}  // namespace

doc::Blocks noFindingsParagraph(const ReportedRun& run) {
    if (!run.profile().supports(Capability::GpuWork)) return {};
    return doc::paragraph(fmt::format("No rule finds anything worth {} of GPU time.",
                                      formatThreshold(kLeastFindingShare)));
}

Prose allTogether(const ReportedRun& run) {
    const Findings& findings = run.findings;
    const StepModel& model = run.breakdown.stepModel;
    const std::vector<std::size_t> open = findings.openRows();
    std::vector<std::size_t> rows;
    for (const std::size_t row : open) {
        if (findings.ranked[row].prediction && !findings.ranked[row].partOf) rows.push_back(row);
    }
    if (rows.size() > 1) {
        const Prediction all = *predict(model, changeOfFixes(findings.ranked, rows));
        return prose("With {} fixes together, the {} would take about {}, limited by {}.",
                     rows.size() == 2 ? "both" : fmt::format("all {}", rows.size()),
                     stepNoun(model), estimateText(all.step), stepLimitName(all.limitedBy));
    }
    if (model.predicts() || !findings.totalStepSaving || open.size() < 2) return {};
    return prose("Counting each kernel once, they could save {} together.",
                 savingText(*findings.totalStepSaving));
}

doc::Blocks criticalPathSection(const StepModel& model) {
    constexpr std::size_t kMostRows = 6;
    return doc::section("The critical path",
                        criticalPathBlocks(model, criticalPathOf(model), kMostRows));
}

doc::Blocks allRanksSection(const Profile& profile) {
    constexpr std::size_t kMostRows = 16;
    if (!profile.peers) return {};
    return doc::section("All ranks", ranksSections(*profile.peers->all, kMostRows));
}

doc::Blocks summaryLimits(const ReportedRun& run) {
    std::vector<Prose> items;
    if (const Roofline roofline = rooflineOf(run.breakdown); roofline.modelled < roofline.total) {
        items.push_back(prose("{} {}", strong("Roofline:"), coverageText(roofline)));
    }
    items.emplace_back(predictionLimits(run));
    items.push_back(notRunText(run.findings));
    return limitsSection(run.breakdown.warnings, items);
}

doc::Blocks summaryPage(const ReportedRun& run) {
    const Breakdown& breakdown = run.breakdown;
    return doc::section(
        "Summary",
        runIntroduction(breakdown) + doc::paragraph(strong(run.findings.headline.text())) +
            doc::section("Findings", rankedFindings(run) + unflaggedSection(run.findings)) +
            noteSections(run) +
            doc::section(breakdown.pace.step() ? "The step" : "The span", stepBlocks(breakdown)) +
            criticalPathSection(breakdown.stepModel) +
            doc::section("Where the time goes", totalSentences(breakdown) + categoriesTable(run)) +
            memorySection(run, doc::image("Allocated memory over time", {Link::To::MemoryChart})) +
            doc::section("The whole run", systemFindings(run)) + allRanksSection(run.profile()) +
            summaryLimits(run));
}

}  // namespace roofwalk
