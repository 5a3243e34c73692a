#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/predictions.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/step_notes.h"

namespace roofwalk {
namespace {

constexpr std::size_t kSummaryFindings = 5;

doc::Blocks summaryFacts(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    std::vector<doc::Facts::Row> rows = runFigureFacts(breakdown);
    for (const std::string& note : stepNotes(breakdown)) rows.push_back({"Note", note});
    if (profile.capture) rows.push_back({"Capture", captureText(*profile.capture)});
    if (!breakdown.query.filters.empty()) {
        const bool isSearch = breakdown.query.filters.back().isSearch();
        rows.push_back(
            {isSearch ? "Search" : "Filter",
             prose(isSearch ? "{} matches {}, {} of {}" : "Work {}: {}, {} of {}",
                   filtersText(breakdown.query), counted(std::ssize(breakdown.groups), "op group"),
                   formatPercent(breakdown.shareOf(breakdown.total)), timeName(profile))});
    }
    return doc::facts(std::move(rows));
}

doc::Blocks categoryBars(const Breakdown& breakdown) {
    doc::Table table{{{"Category"},
                      {timeName(*breakdown.profile), doc::Column::Number},
                      {"Share", doc::Column::Number}}};
    for (const CategoryStats& stats : breakdown.categories) {
        table.bars.push_back(breakdown.shareOf(stats));
        table.rows.push_back({categoryLink(stats.category, stats.kind),
                              formatTime(breakdown.weight(stats)),
                              formatPercent(table.bars.back())});
    }
    return doc::table(table);
}

// Parts are listed too, and dismissed findings hold their places, so that the numbers are those of
// every other page.
doc::Blocks topFindings(const ReportedRun& run) {
    const std::vector<Finding>& ranked = run.findings.ranked;
    const auto& first = run.findings.firstFixes;
    const std::vector<std::size_t> open = run.findings.openRows();
    if (open.empty()) return {};
    const std::size_t shown =
        1 + std::max(firstOf(open, kSummaryFindings).back(), first ? first->rows.back() : 0);
    std::vector<Prose> lines;
    for (const Finding& finding : firstOf(ranked, shown)) {
        if (finding.isDismissed) {
            lines.emplace_back("(dismissed)");
            continue;
        }
        const Prose title = asSentence(titleAfterNumber(finding));
        const Prose gain = joinProse({capitalised(gainText(run.breakdown, finding)),
                                      whyGainExceedsSize(run.breakdown, finding)},
                                     ", ");
        lines.push_back(finding.partOf
                            ? prose("Part of {}: {}", std::to_string(*finding.partOf + 1), title)
                            : joinProse({title, asSentence(gain)}, " "));
    }
    const std::ptrdiff_t more = open.end() - std::ranges::lower_bound(open, shown);
    return doc::bullets(lines, true) +
           doc::sentences(
               {more > 0 ? fmt::format("{} more.", more) : "",
                whyGainsDoNotAdd(run.breakdown, run.findings),
                prose(
                    "For evidence and what to do, run `roofwalk findings` or `roofwalk report`.")});
}

}  // namespace

doc::Blocks briefSummaryPage(const ReportedRun& run) {
    return doc::paragraph(runTitle(run.breakdown)) +
           doc::paragraph(strong(run.findings.headline.text())) + summaryFacts(run.breakdown) +
           categoryBars(run.breakdown) + doc::section("Findings", topFindings(run)) +
           noteSections(run);
}

}  // namespace roofwalk
