#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/ranks/ranks.h"
#include "analysis/report/pages/pages.h"

namespace roofwalk {
namespace {

doc::Blocks stragglerParagraphs(const Ranks& ranks) {
    doc::Blocks blocks;
    for (const Straggler& straggler : ranks.stragglers)
        blocks += doc::paragraph(stragglerText(ranks, straggler));
    return blocks;
}

doc::Blocks byRankBlocks(const Ranks& ranks, std::size_t mostRows) {
    doc::Blocks notes;
    std::vector<RankStats> shown = ranks.ranks;
    if (shown.size() > mostRows) {
        notes += doc::paragraph(fmt::format(
            "Of {} ranks, these {} kept the others waiting longest.", shown.size(), mostRows));
        std::ranges::stable_sort(shown, std::greater{}, &RankStats::causedWaiting);
        shown.resize(mostRows);
    }
    const bool hasUnmatched = std::ranges::any_of(
        shown, [](const RankStats& rank) { return rank.unmatched() > Nanos{}; });
    if (hasUnmatched) {
        notes += doc::paragraph(
            "Unmatched time is in collectives that were launched before recording "
            "began, are point-to-point, or have no known partner.");
    }
    doc::Table table;
    for (const char* title : {"Rank", "Compute", "Communication", "Transfer", "Waiting",
                              "Unmatched", "Came last", "Others waited"}) {
        table.columns.push_back({title, doc::Column::Number});
    }
    for (const RankStats& rank : shown) {
        table.rows.push_back({std::to_string(rank.rank), formatTime(rank.computeTime),
                              formatTime(rank.communication), formatTime(rank.transfer),
                              formatTime(rank.waiting),
                              hasUnmatched ? formatTime(rank.unmatched()) : "",
                              formatCount(rank.timesLast), formatTime(rank.causedWaiting)});
    }
    return notes + doc::table(table);
}

doc::Blocks byCollectiveBlocks(const Ranks& ranks, std::size_t mostRows) {
    if (ranks.transfers.empty()) return {};
    std::string lead =
        "Times are totals for the average rank. Bus bandwidth counts the transfer alone";
    if (ranks.linkBandwidth)
        lead += fmt::format("; this GPU's interconnect carries {} each way",
                            formatBandwidth(*ranks.linkBandwidth));
    doc::Blocks notes = doc::paragraph(lead + '.');
    if (ranks.transfers.size() > mostRows) {
        notes += doc::paragraph(fmt::format("These are the longest {} of {} types and sizes.",
                                            mostRows, ranks.transfers.size()));
    }
    const auto lacksGroup = [](const MatchedCollective& matched) {
        return matched.collective.processGroup.empty() && matched.collective.ranks.empty();
    };
    if (std::ranges::all_of(ranks.collectives, lacksGroup)) {
        notes += doc::paragraph(
            "The traces name no process groups, so these are taken to span all ranks.");
    }
    doc::Table table;
    table.columns.push_back({"Collective", doc::Column::LongName});
    for (const char* title :
         {"Message", "Ranks", "Count", "Transfer", "Waiting", "Bus bandwidth"}) {
        table.columns.push_back({title, doc::Column::Number});
    }
    for (const TransferStats& stats : firstOf(ranks.transfers, mostRows)) {
        const Collective& collective = stats.collective;
        table.rows.push_back({code(collective.name),
                              collective.bytes ? formatBytes(*collective.bytes) : "not recorded",
                              collective.groupSize ? formatCount(*collective.groupSize) : "",
                              formatCount(stats.count), formatTime(stats.transfer),
                              formatTime(stats.waiting),
                              stats.busBandwidth ? formatBandwidth(*stats.busBandwidth) : ""});
    }
    return notes + doc::table(table);
}

}  // namespace

doc::Blocks ranksSections(const Ranks& ranks, std::size_t mostRows) {
    return doc::paragraph(strong(ranksHeadline(ranks))) +
           doc::section("Stragglers", stragglerParagraphs(ranks)) +
           doc::section("By rank", byRankBlocks(ranks, mostRows)) +
           doc::section("By collective", byCollectiveBlocks(ranks, mostRows));
}

doc::Blocks ranksPage(const Ranks& ranks, std::size_t mostRows, std::span<const Warning> warnings) {
    return doc::section(prose("{}: {}", ranks.name, counted(std::ssize(ranks.ranks), "rank")),
                        partlySynthetic(ranks.synthetic) + ranksSections(ranks, mostRows) +
                            limitsSection(warnings));
}

}  // namespace roofwalk
