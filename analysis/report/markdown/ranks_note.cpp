#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/ranks/ranks.h"
#include "analysis/report/markdown/note.h"

namespace roofwalk {
namespace {

Note::Section stragglersSection(const Ranks& ranks) {
    Note::Section section{"Stragglers"};
    for (const Straggler& straggler : ranks.stragglers)
        section.sentences.push_back(stragglerText(ranks, straggler));
    return section;
}

Note::Section byRankSection(const Ranks& ranks, std::size_t mostRows) {
    Note::Section section{"By rank"};
    for (const char* title : {"Rank", "Compute", "Communication", "Transfer", "Waiting",
                              "Unmatched", "Came last", "Others waited"}) {
        section.columns.push_back({title, Note::Column::Number});
    }
    std::vector<RankStats> shown = ranks.ranks;
    if (shown.size() > mostRows) {
        section.sentences.push_back(fmt::format(
            "Of {} ranks, these {} kept the others waiting longest.", shown.size(), mostRows));
        std::ranges::stable_sort(shown, std::greater{}, &RankStats::causedWaiting);
        shown.resize(mostRows);
    }
    const bool hasUnmatched = std::ranges::any_of(
        shown, [](const RankStats& rank) { return rank.unmatched() > Nanos{}; });
    if (hasUnmatched) {
        section.sentences.emplace_back(
            "Unmatched time is in collectives that were launched before recording "
            "began, are point-to-point, or have no partner.");
    }
    for (const RankStats& rank : shown) {
        section.rows.push_back({std::to_string(rank.rank), formatTime(rank.computeTime),
                                formatTime(rank.communication), formatTime(rank.transfer),
                                formatTime(rank.waiting),
                                hasUnmatched ? formatTime(rank.unmatched()) : "",
                                formatCount(rank.timesLast), formatTime(rank.causedWaiting)});
    }
    return section;
}

Note::Section transfersSection(const Ranks& ranks, std::size_t mostRows) {
    Note::Section section{.heading = "By collective",
                          .columns = {{"Collective", Note::Column::Name}}};
    if (ranks.transfers.empty()) return section;
    for (const char* title :
         {"Message", "Ranks", "Count", "Transfer", "Waiting", "Bus bandwidth"}) {
        section.columns.push_back({title, Note::Column::Number});
    }
    std::string lead =
        "Times are totals for the average rank. Bus bandwidth counts the transfer alone";
    if (ranks.linkBandwidth)
        lead += fmt::format("; this GPU's interconnect carries {} each way",
                            formatBandwidth(*ranks.linkBandwidth));
    section.sentences.push_back(lead + '.');
    if (ranks.transfers.size() > mostRows) {
        section.sentences.push_back(fmt::format("These are the longest {} of {} types and sizes.",
                                                mostRows, ranks.transfers.size()));
    }
    for (const TransferStats& stats : firstOf(ranks.transfers, mostRows)) {
        const Collective& collective = stats.collective;
        section.rows.push_back(
            {collective.name, collective.bytes ? formatBytes(*collective.bytes) : "not recorded",
             collective.groupSize ? formatCount(*collective.groupSize) : "",
             formatCount(stats.count), formatTime(stats.transfer), formatTime(stats.waiting),
             stats.busBandwidth ? formatBandwidth(*stats.busBandwidth) : ""});
    }
    const auto lacksGroup = [](const MatchedCollective& matched) {
        return matched.collective.processGroup.empty();
    };
    if (std::ranges::all_of(ranks.collectives, lacksGroup)) {
        section.sentences.emplace_back(
            "The traces name no process groups, so every collective is taken to span all ranks.");
    }
    return section;
}

}  // namespace

Note ranksNote(const Ranks& ranks, std::size_t mostRows) {
    Note note{.title = fmt::format("{}: {}", ranks.name, counted(std::ssize(ranks.ranks), "rank")),
              .synthetic = ranks.synthetic,
              .headline = ranksHeadline(ranks),
              .sections = {stragglersSection(ranks), byRankSection(ranks, mostRows),
                           transfersSection(ranks, mostRows)},
              .warnings = ranks.warnings};
    std::erase_if(note.sections, [](const Note::Section& section) { return section.empty(); });
    return note;
}

}  // namespace roofwalk
