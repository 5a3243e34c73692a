#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/caveats.h"
#include "analysis/report/json/json_output.h"
#include "app/cli/input.h"
#include "app/cli/terminal_text.h"

namespace roofwalk::cli {
namespace {

constexpr std::size_t kSummaryFindings = 5;

void printTimeSplit(Console& console, const Breakdown& breakdown) {
    const Activity& activity = breakdown.activity;
    const auto part = [&](std::string_view name, Nanos time) {
        return fmt::format("{} {}", name, formatPercent(share(time, activity.span)));
    };
    if (breakdown.stepTime) {
        printWrapped(
            console, "Step time  ",
            formatTime(*breakdown.stepTime) + " on the host" +
                (breakdown.steps.size() > 1 ? fmt::format(" (median of {})", breakdown.steps.size())
                                            : ""));
    }
    if (activity.time == Nanos{} && activity.events == 0) return;
    printWrapped(
        console, "GPU time   ",
        fmt::format("{} in {}", formatTime(activity.time), counted(activity.events, "event")));
    if (activity.hasSpan) {
        printWrapped(
            console, "Span       ",
            fmt::format("{}: {}, {}, {}, {}", formatTime(activity.span),
                        part("compute", activity.computing()),
                        part("communication", activity.exposedCommunication),
                        part("transfers", activity.exposedTransfers), part("idle", activity.idle)));
    }
    if (const std::string leadIn = leadInText(breakdown); !leadIn.empty())
        printWrapped(console, "           ", leadIn);
    if (breakdown.flopRate) {
        printWrapped(
            console, "Rate       ",
            formatFlopRate(*breakdown.flopRate) + " of known FLOPs over the span" +
                (breakdown.peakShare ? ", " + formatPercent(*breakdown.peakShare) + " of peak"
                                     : ""));
        if (const std::string caveat = rateCaveat(breakdown); !caveat.empty())
            printWrapped(console, "           ", caveat);
    }
    if (const auto& capture = breakdown.profile->capture) {
        printWrapped(console, "Capture    ", captureText(*capture));
    }
}

void printCategories(Console& console, const Breakdown& breakdown) {
    if (!breakdown.query.filters.empty()) {
        printWrapped(console, "Search     ",
                     fmt::format("'{}' matches {}, {} of {}", breakdown.query.search(),
                                 counted(std::ssize(breakdown.groups), "op group"),
                                 formatPercent(breakdown.shareOf(breakdown.total)),
                                 timeName(*breakdown.profile)));
    }
    if (breakdown.categories.empty()) return;
    TextTable table{"lrrl", {"Category", timeName(*breakdown.profile), "Share"}};
    for (const CategoryStats& stats : breakdown.categories) {
        const double fraction = breakdown.shareOf(stats);
        table.rows.push_back({std::string(categoryLabel(stats.category, stats.kind)),
                              formatTime(breakdown.weight(stats)), formatPercent(fraction),
                              bar(fraction, 30)});
    }
    console.out << '\n';
    printTable(console, table);
}

void printTopFindings(Console& console, const Findings& findings) {
    if (findings.ranked.empty()) return;
    console.out << '\n' << bold(console, "Findings") << '\n';
    for (std::size_t row = 0; row < std::min(findings.ranked.size(), kSummaryFindings); ++row) {
        const Finding& finding = findings.ranked[row];
        printWrapped(console, fmt::format("{}. ", row + 1),
                     finding.title.plain() +
                         (finding.saving ? ". Saves " + savingText(*finding.saving) + "." : "."));
    }
    if (findings.ranked.size() > kSummaryFindings) {
        console.out << findings.ranked.size() - kSummaryFindings << " more. ";
    }
    console.out << "For evidence and what to do, run roofwalk findings or roofwalk report.\n";
}

}  // namespace

Command summaryCommand() {
    const auto options = std::make_shared<InputOptions>();
    const auto run = [options](Console& console) {
        const Breakdown breakdown = openBreakdown(*options, console);
        const Findings findings = findingsOf(breakdown);
        if (options->json) {
            console.out << summaryJson(breakdown, findings);
            return kExitDone;
        }
        console.out << visibleLine(runTitle(breakdown)) << "\n\n";
        console.out << bold(console, findings.headline.text()) << "\n\n";
        printTimeSplit(console, breakdown);
        printCategories(console, breakdown);
        printTopFindings(console, findings);
        return kExitDone;
    };
    return {"summary", "The verdict, time split, categories and top findings", withInput(*options),
            run};
}

}  // namespace roofwalk::cli
