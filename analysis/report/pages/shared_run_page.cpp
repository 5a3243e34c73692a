#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/predictions.h"
#include "analysis/report/exhibits.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/key_figures.h"
#include "analysis/report/pages/memory_page.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/pages/summary_sections.h"
#include "analysis/report/pages/tree_page.h"
#include "analysis/report/report.h"

namespace roofwalk {
namespace {

doc::Blocks keyFigureTiles(const ReportedRun& run) {
    doc::Tiles tiles;
    for (const KeyFigure& figure : keyFigures(run)) {
        // Its reader has not met Roofwalk, and could take this for a measurement.
        const bool isUnmarked =
            figure.id == KeyFigure::Id::Outlook && !contains(figure.note, "predicted");
        tiles.tiles.push_back({figure.name, figure.value,
                               (isUnmarked ? "predicted: " : "") + figure.note, figure.meaning});
    }
    return doc::exhibit(std::move(tiles));
}

doc::Blocks sharedOpening(const ReportedRun& run) {
    const Headline& headline = run.findings.headline;
    return syntheticNotice(run.profile()) + keyFigureTiles(run) +
           doc::sentences({strong(headline.verdict), headline.rest, headline.outlook}) +
           doc::facts(inputFacts(run.breakdown)) + warningsNotice(run.breakdown.warnings);
}

std::string memoryGist(const Finding& finding) {
    if (!finding.memory) return {};
    const std::string& gist = finding.memory->gist;
    return contains(gist, "memory") ? gist : "memory: " + gist;
}

bool hasNote(const ReportedRun& run, std::size_t row) {
    return !textOfNotes(run.notes.onFinding(row)).empty();
}

doc::Blocks dismissedFold(const ReportedRun& run, std::size_t row) {
    return doc::exhibit(doc::Fold{.title = run.findings.ranked[row].subject,
                                  .body = dismissedFindingBlocks(run, row),
                                  .number = row + 1,
                                  .target = Link{Link::To::Finding, row},
                                  .isOpen = hasNote(run, row)});
}

doc::Blocks findingFold(const ReportedRun& run, std::size_t row) {
    const Finding& finding = run.findings.ranked[row];
    auto section = std::get<doc::Section>(findingSection(run, row, Medium::Page).front().content);
    return doc::exhibit(doc::Fold{
        .title = std::move(section.title),
        .body = std::move(section.body),
        .number = section.number,
        .detail = joinProse({finding.partOf ? "part of " + std::to_string(*finding.partOf + 1) : "",
                             finding.coversNoTime ? "" : findingSizeText(run.breakdown, finding),
                             memoryGist(finding)},
                            " · "),
        .outcome = capitalised(gainText(run.breakdown, finding)),
        .target = Link{Link::To::Finding, row},
        .isOpen = run.findings.ranked.size() == 1 || hasNote(run, row),
        .isIndented = finding.partOf.has_value()});
}

// The first `most` of these rows, and any other with a note. The rest are counted.
doc::Blocks foldsOfRows(const ReportedRun& run, const std::vector<std::size_t>& rows,
                        std::size_t most) {
    doc::Blocks folds;
    std::int64_t unlisted = 0;
    Nanos time{};  // only a bound, as findings can overlap
    for (const std::size_t row : rows) {
        const Finding& finding = run.findings.ranked[row];
        if (folds.size() < most || hasNote(run, row)) {
            folds += finding.isDismissed ? dismissedFold(run, row) : findingFold(run, row);
        } else {
            ++unlisted;
            time += timePerStep(run.breakdown, finding);
        }
    }
    if (unlisted == 0) return folds;
    return folds +
           doc::paragraph(prose("And {}, covering at most {}{}.", counted(unlisted, "more finding"),
                                time, run.breakdown.pace.step() ? " a step" : ""));
}

// Explains only those kinds of outcome that the list shows.
doc::Blocks findingsKey(const ReportedRun& run, const std::vector<std::size_t>& rows) {
    if (rows.empty()) return {};
    const auto shows = [&](GainKind kind) {
        return std::ranges::any_of(rows, [&](std::size_t row) {
            return gainKind(run.breakdown, run.findings.ranked[row]) == kind;
        });
    };
    return doc::sentences({"Each opens to its evidence and what to do.",
                           shows(GainKind::OtherStep)
                               ? "A time after an arrow is predicted, for that fix by itself."
                               : "",
                           shows(GainKind::Saving) ? "Savings are estimates." : ""});
}

doc::Blocks findingFolds(const ReportedRun& run, std::size_t most) {
    const Findings& findings = run.findings;
    if (findings.ranked.empty())
        return whyMissing(run.breakdown, {Capability::GpuWork}, "findings") +
               noFindingsParagraph(run);
    const std::vector<std::size_t> open = findings.openRows();
    return findingsKey(run, open) + foldsOfRows(run, open, most) +
           doc::paragraph(allTogether(run)) +
           doc::section("Dismissed", foldsOfRows(run, findings.dismissedRows(), most));
}

doc::Blocks splitStepBlocks(const Breakdown& breakdown) {
    doc::Split split;
    for (const TimePart& part : partsOfStep(breakdown))
        split.pieces.push_back({std::string(part.name), colorOfPart(part), part.share});
    if (!split.pieces.empty()) return doc::exhibit(std::move(split)) + stepBlocks(breakdown);
    return whyMissing(breakdown, {Capability::GpuWork, Capability::Timestamps},
                      "causes of idle time") +
           stepBlocks(breakdown);
}

doc::Blocks treeBlocks(const Breakdown& breakdown, std::size_t mostRows) {
    if (breakdown.groups.empty()) return doc::paragraph("There are no ops in this range.");
    doc::Blocks blocks =
        totalSentences(breakdown) + treeOutline(breakdown, Grouping::Category, mostRows);
    if (lackFor(*breakdown.profile, Grouping::Layer)) return blocks;
    return blocks + doc::section("By module", treeOutline(breakdown, Grouping::Module, mostRows));
}

}  // namespace

doc::Blocks sharedRunPage(const ReportedRun& run, const PageRoom& room) {
    const Breakdown& breakdown = run.breakdown;
    return doc::section(
        run.profile().name,
        sharedOpening(run) +
            doc::section("Findings",
                         findingFolds(run, room.findings) + unflaggedSection(run.findings)) +
            noteSections(run, {.withFindings = false}) +
            doc::section(breakdown.pace.step() || breakdown.stepTime ? "The step" : "The span",
                         splitStepBlocks(breakdown) + criticalPathSection(breakdown.stepModel)) +
            doc::section("Timeline", timelineBlocks(breakdown, room.bars)) +
            doc::section("Roofline", rooflineBlocks(breakdown, room.rows)) +
            doc::section("Where the time goes", treeBlocks(breakdown, room.treeRows)) +
            doc::section("Ops", opsTableBlocks(run, room.rows)) +
            memorySection(run, doc::exhibit(doc::Drawing{memorySvg(breakdown)})) +
            allRanksSection(run.profile()) + summaryLimits(run));
}

}  // namespace roofwalk
