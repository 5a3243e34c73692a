#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/markdown/category_sections.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"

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

std::string kindsSection(const Page& page) {
    constexpr auto kRight = md::Table::Right;
    md::Table table(
        {{"Kind"}, {"Holds"}, {"GPU events", kRight}, {"Time", kRight}, {"Of GPU time", kRight}});
    std::size_t kinds = 0;
    for (const CategoryStats& stats : page.breakdown.categories) {
        if (stats.category != Category::Other) continue;
        ++kinds;
        table.add({std::string(categoryLabel(stats.category, stats.kind)),
                   std::string(kindMeaning(stats.kind)), formatCount(stats.events),
                   formatTime(stats.time), page.shareText(stats.time)});
    }
    return kinds < 2 ? "" : md::section(3, "By kind", table.block());
}

std::string exposureSentence(const Activity& activity, Nanos total) {
    if (!activity.hasSpan) return fmt::format("Collectives take {}.", formatTime(total));
    return fmt::format(
        "Collectives take {}. For {} no other kernel runs beside them: {} of the "
        "span, against a threshold of {}.",
        formatTime(total), formatTime(activity.exposedCommunication),
        md::text(formatPercent(share(activity.exposedCommunication, activity.span))),
        formatThreshold(kExposedShare));
}

std::string linkSentence(const Breakdown& breakdown) {
    if (!breakdown.gpu || !breakdown.gpu->linkBandwidth) return {};
    return fmt::format("This GPU's interconnect carries {} in each direction.",
                       formatBandwidth(*breakdown.gpu->linkBandwidth));
}

std::string collectivesSection(const Page& page) {
    constexpr auto kRight = md::Table::Right;
    md::Table table({{"Collective"},
                     {"Message", kRight},
                     {"Ranks", kRight},
                     {"Calls", kRight},
                     {"Time", kRight},
                     {"Per call", kRight},
                     {"Bus bandwidth", kRight}});
    Nanos total{};
    std::size_t rows = 0;
    bool hasBandwidth = false;
    for (const GroupStats* stats : groupsIn(page.breakdown, Category::Other)) {
        const OpGroup& group = page.breakdown.group(*stats);
        if (group.kind != Kind::Communication) continue;
        total += stats->time;
        if (++rows > kMostCollectiveRows) continue;
        const Collective collective = group.collective.value_or(Collective{});
        hasBandwidth |= stats->busBandwidth.has_value();
        table.add({(collective.name.empty() ? opCell(group) : md::code(collective.name)) +
                       (group.owner == Owner::NoLaunch ? ", launched before recording" : ""),
                   collective.bytes ? formatBytes(*collective.bytes) : "not recorded",
                   collective.groupSize ? formatCount(*collective.groupSize) : "",
                   formatCount(stats->calls), formatTime(stats->time),
                   formatTime(stats->time / std::max<std::int64_t>(stats->calls, 1)),
                   stats->busBandwidth ? formatBandwidth(*stats->busBandwidth) : ""});
    }
    if (total == Nanos{}) return {};
    const char* caveat = page.profile().peers
                             ? "These times include waiting for later ranks; `roofwalk ranks` "
                               "splits them."
                             : "These times include any waiting for a later rank, which one rank's "
                               "trace cannot tell from a slow transfer.";
    return md::section(3, "Collectives",
                       md::sentences({exposureSentence(page.breakdown.activity, total), caveat,
                                      hasBandwidth ? linkSentence(page.breakdown) : ""}) +
                           table.block());
}

// A copy that makes the host wait costs idle time, which the copy's own time does not show.
std::string hostSyncSection(const Page& page) {
    std::vector<std::string> items;
    for (std::size_t row = 0; row < page.findings.ranked.size(); ++row) {
        const Finding& finding = page.findings.ranked[row];
        if (finding.rule != &kHostSyncRule) continue;
        items.push_back(fmt::format("{} See {}.", titleSentence(finding), findingLink(page, row)));
    }
    return md::section(3, "Host synchronisation", md::bullets(items));
}

}  // namespace

std::string otherSections(const Page& page) {
    return kindsSection(page) + collectivesSection(page) + hostSyncSection(page);
}

}  // namespace roofwalk
