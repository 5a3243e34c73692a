#include "analysis/base/error.h"
#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/query/host_matches.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/pages/reported_run.h"
#include "analysis/report/report.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct OpsOptions : InputOptions {
    std::string category;
    std::optional<std::int64_t> top;
    bool csv = false;
};

doc::Blocks opsPage(const Breakdown& breakdown, std::span<const GroupStats* const> rows) {
    if (rows.empty()) return doc::paragraph("No ops match.");
    constexpr auto kNumber = doc::Column::Number;
    doc::Table table{{{"Id"},
                      {"Op"},
                      {"Arguments"},
                      {"Category"},
                      {"Calls", kNumber},
                      {timeName(*breakdown.profile), kNumber},
                      {"Share", kNumber},
                      {"Of roof", kNumber},
                      {"Bound"}}};
    for (const GroupStats* stats : rows) {
        const OpGroup& group = breakdown.group(*stats);
        const auto& efficiency = stats->efficiency;
        table.rows.push_back({group.id, elide(opLabel(group), 36),
                              elide(opDetail(group), 36) + (group.isBorrowed ? " (borrowed)" : ""),
                              categoryLabel(group.category, group.kind), formatCount(stats->calls),
                              formatTime(breakdown.weight(*stats)),
                              formatPercent(breakdown.shareOf(*stats)),
                              efficiency ? efficiencyCell(*stats) : "-",
                              efficiency ? boundKey(efficiency->bound) : ""});
    }
    return doc::table(table);
}

// For a search that finds no ops, as one for a data loader's frames does.
doc::Blocks hostMatchesSection(const Breakdown& breakdown) {
    constexpr std::size_t kMostHostRows = 16;
    const Trace& trace = breakdown.profile->trace;
    const std::vector<HostMatch> matches = hostMatches(trace, breakdown.query);
    doc::Table table{{{"Name"}, {"Runs", doc::Column::Number}, {"Host time", doc::Column::Number}}};
    for (const HostMatch& match : firstOf(matches, kMostHostRows)) {
        table.rows.push_back({elide(hostSpanLabel(trace, match.longest), 64),
                              formatCount(match.runs), formatTime(match.time)});
    }
    return doc::section("On the host, in the whole trace", doc::table(table));
}

int runOps(const OpsOptions& options, Console& console) {
    if (options.csv && options.json) throw UsageError("Choose --csv or --json, not both.");
    if (options.top && *options.top < 1) throw UsageError("--top needs a count of 1 or more.");
    const std::optional<Category> only = categoryFrom(options.category);
    const OpenInput input = openInput(options, console);
    const Breakdown& breakdown = input.breakdown;
    const PlacedNotes notes =
        input.notes.empty() ? kNoNotes : notedFindingsOf(input, console).notes;

    std::vector<const GroupStats*> rows;
    for (const GroupStats& stats : breakdown.groups) {
        if (std::ssize(rows) == options.top) break;
        if (!only || breakdown.group(stats).category == *only) rows.push_back(&stats);
    }
    if (options.json) {
        console.out << opsJson(breakdown, rows, notes);
    } else if (options.csv) {
        console.out << opsCsv(breakdown, rows, notes);
    } else {
        console.print(opsPage(breakdown, rows) +
                      (breakdown.groups.empty() ? hostMatchesSection(breakdown) : doc::Blocks()));
    }
    return kExitDone;
}

}  // namespace

Command opsCommand() {
    const auto options = std::make_shared<OpsOptions>();
    return {"ops", "The op groups, longest first",
            withInput(*options, {categoryOption(options->category),
                                 {"--top", "N", "Only the N longest", &options->top},
                                 {"--csv", "", "Print CSV", &options->csv}}),
            [options](Console& console) { return runOps(*options, console); }};
}

}  // namespace roofwalk::cli
