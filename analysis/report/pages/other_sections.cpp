#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/pages/category_sections.h"
#include "analysis/report/pages/finding_section.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostCollectiveRows = 15;

std::string_view kindMeaning(Kind kind) {
    switch (kind) {
    case Kind::Communication: return "collectives between GPUs";
    case Kind::Memory: return "memcpys and lone memsets";
    case Kind::Graph: return "replayed kernels that no rule recognises";
    default: return "kernels that no rule recognises";
    }
}

doc::Blocks kindsSection(const ReportedRun& run) {
    doc::Table table{{{"Kind"},
                      {"Holds"},
                      {"GPU events", doc::Column::Number},
                      {"Time", doc::Column::Number},
                      {"Of GPU time", doc::Column::Number}}};
    for (const CategoryStats& stats : run.breakdown.categories) {
        if (stats.category != Category::Other) continue;
        table.rows.push_back({categoryLabel(stats.category, stats.kind), kindMeaning(stats.kind),
                              formatCount(stats.events), formatTime(stats.time),
                              run.shareText(stats.time)});
    }
    return table.rows.size() < 2 ? doc::Blocks() : doc::section("By kind", doc::table(table));
}

std::string exposureSentence(const Breakdown& breakdown, Nanos total) {
    const Pace& pace = breakdown.pace;
    const std::string size = fmt::format("Collectives take {} in all.", formatTime(total));
    if (!breakdown.activity.hasSpan) return size;
    return fmt::format(
        "{} No other kernel runs beside them for {}, {} of the {}, against a threshold of {}.",
        size, formatTime(pace.steady.exposedCommunication / pace.steadySteps),
        formatPercent(share(pace.steady.exposedCommunication, pace.steady.whole)),
        pace.step() ? "step" : "span", formatThreshold(kExposedShare));
}

std::string linkSentence(const Breakdown& breakdown) {
    if (!breakdown.gpu || !breakdown.gpu->linkBandwidth) return {};
    return fmt::format("This GPU's interconnect carries {} in each direction.",
                       formatBandwidth(*breakdown.gpu->linkBandwidth));
}

doc::Blocks collectivesSection(const ReportedRun& run) {
    doc::Table table{{{"Collective"},
                      {"Message", doc::Column::Number},
                      {"Ranks", doc::Column::Number},
                      {"Calls", doc::Column::Number},
                      {"Time", doc::Column::Number},
                      {"Per call", doc::Column::Number},
                      {"Bus bandwidth", doc::Column::Number}}};
    Nanos total{};
    std::size_t rows = 0;
    bool hasBandwidth = false;
    for (const GroupStats* stats : groupsIn(run.breakdown, Category::Other)) {
        const OpGroup& group = run.breakdown.group(*stats);
        if (group.kind != Kind::Communication) continue;
        total += stats->time;
        if (++rows > kMostCollectiveRows) continue;
        const Collective collective = group.collective.value_or(Collective{});
        hasBandwidth |= stats->busBandwidth.has_value();
        table.rows.push_back(
            {operationCell(group) + (group.owner == Owner::NoLaunch ? ", launch not recorded" : ""),
             collective.bytes ? formatBytes(*collective.bytes) : "not recorded",
             collective.groupSize ? formatCount(*collective.groupSize) : "",
             formatCount(stats->calls), formatTime(stats->time),
             formatTime(stats->time / std::max<std::int64_t>(stats->calls, 1)),
             stats->busBandwidth ? formatBandwidth(*stats->busBandwidth) : ""});
    }
    if (total == Nanos{}) return {};
    const char* caveat = run.profile().peers
                             ? "These times include waiting for later ranks; `roofwalk ranks` "
                               "splits them."
                             : "These times include any waiting for a later rank, which one rank's "
                               "trace cannot tell from a slow transfer.";
    return doc::section("Collectives",
                        doc::sentences({exposureSentence(run.breakdown, total), prose(caveat),
                                        hasBandwidth ? linkSentence(run.breakdown) : ""}) +
                            doc::table(table));
}

// A copy that makes the host wait costs idle time, which the copy's own time does not show.
doc::Blocks hostSyncSection(const ReportedRun& run) {
    std::vector<Prose> items;
    for (const std::size_t row : run.findings.openRows()) {
        const Finding& finding = run.findings.ranked[row];
        if (finding.rule != &kHostSyncRule) continue;
        items.push_back(
            prose("{} See {}.", asSentence(finding.title), findingLink(run.findings, row)));
    }
    return doc::section("Host synchronisation", doc::bullets(items));
}

}  // namespace

doc::Blocks otherSections(const ReportedRun& run) {
    return kindsSection(run) + collectivesSection(run) + hostSyncSection(run);
}

}  // namespace roofwalk
