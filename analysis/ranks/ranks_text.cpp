#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/ranks/numbering.h"

namespace roofwalk {
namespace {

constexpr double kLeadUpWorthNaming = 0.05;  // of the whole lead-up

std::string leadUpText(const LeadUp& leadUp) {
    std::vector<std::pair<Nanos, std::string>> parts;
    const auto mention = [&](Nanos time, std::string what) {
        if (share(time, leadUp.total) >= kLeadUpWorthNaming)
            parts.emplace_back(time, std::move(what));
    };
    mention(leadUp.beforeRecording,
            "before its recording began, so it may only have started profiling late");
    mention(leadUp.idle, leadUp.hostWork.empty()
                             ? "with its GPU idle"
                             : fmt::format("with its GPU idle and the host longest in {}",
                                           elide(leadUp.hostWork, 80)));
    Nanos scattered{};
    for (const auto& [op, time] : leadUp.ops) {
        mention(time, fmt::format("running {}", elide(op, 80)));
        if (share(time, leadUp.total) < kLeadUpWorthNaming) scattered += time;
    }
    mention(scattered, "running shorter kernels");
    std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.first; });
    std::vector<std::string> phrases;
    for (const auto& [time, what] : parts)
        phrases.push_back(fmt::format("{} {}", formatTime(time), what));
    if (phrases.empty()) return {};
    return fmt::format(" Of the {} for which others were already waiting, it spent {}.",
                       formatTime(leadUp.total), join(phrases, "; "));
}

}  // namespace

std::string ranksHeadline(const Ranks& ranks) {
    if (ranks.total(&RankStats::communication) == Nanos{})
        return "No rank ran a collective on a GPU.";
    if (ranks.ranks.size() < 2) return "One rank cannot tell a late rank from a slow transfer.";
    if (ranks.collectives.empty()) return "No collective could be matched across the ranks.";

    const Nanos waiting = ranks.total(&RankStats::waiting);
    const double waitingShare = share(waiting, waiting + ranks.total(&RankStats::transfer));
    const std::string split =
        fmt::format("Collectives are {} waiting and {} transfer.", formatPercent(waitingShare),
                    formatPercent(1 - waitingShare));
    if (ranks.stragglers.empty()) {
        return waitingShare < 0.5
                   ? "No rank is consistently late. " + split
                   : "Ranks take turns at being late, which points to uneven work. " + split;
    }
    std::vector<std::int64_t> late;
    Nanos caused{};
    for (const Straggler& straggler : ranks.stragglers) {
        late.push_back(ranks.ranks[straggler.rank].rank);
        caused += ranks.ranks[straggler.rank].causedWaiting;
    }
    std::ranges::sort(late);
    return fmt::format("R{} {} late, causing {} of the waiting. {}", rankListText(late).substr(1),
                       late.size() == 1 ? "is" : "are", formatPercent(share(caused, waiting)),
                       split);
}

std::string stragglerText(const Ranks& ranks, const Straggler& straggler) {
    const RankStats& rank = ranks.ranks[straggler.rank];
    const std::string cost = fmt::format(
        "Rank {} arrived last at {} of {}, which cost the other ranks {} in all.", rank.rank,
        formatCount(rank.timesLast), counted(std::ssize(ranks.collectives), "collective"),
        formatTime(rank.causedWaiting));
    return straggler.leadUp ? cost + leadUpText(*straggler.leadUp) : cost;
}

}  // namespace roofwalk
