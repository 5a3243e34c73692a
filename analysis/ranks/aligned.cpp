#include "analysis/ranks/aligned.h"

#include <fmt/format.h>

#include "analysis/query/window.h"
#include "analysis/schedule/pace.h"

namespace roofwalk {
namespace {

// From a little before the first rank arrives.
TimeRange alignedRange(const MatchedCollective& matched) {
    constexpr double kWithMargin = 1.1;
    return {-scaled(matched.transfer() + matched.longestWait(), kWithMargin), {}};
}

}  // namespace

Nanos totalWait(const MatchedCollective& matched) {
    Nanos sum{};
    for (const MatchedCollective::Part& part : matched.parts)
        sum += part.duration - matched.transfer();
    return sum;
}

std::optional<std::size_t> costliestCollective(const Ranks& ranks,
                                               const std::function<bool(std::size_t row)>& wanted) {
    std::optional<std::size_t> costliest;
    Nanos most = Nanos::min();
    for (std::size_t row = 0; row < ranks.collectives.size(); ++row) {
        if (!wanted(row) || totalWait(ranks.collectives[row]) <= most) continue;
        most = totalWait(ranks.collectives[row]);
        costliest = row;
    }
    return costliest;
}

Excerpt collectiveOnRanks(const Ranks& ranks, const MatchedCollective& matched) {
    using Sort = ExcerptPiece::Sort;
    Excerpt excerpt{.range = alignedRange(matched)};
    const Nanos lastArrival = -matched.transfer();
    std::vector<MatchedCollective::Part> parts = matched.parts;
    const auto last = parts.begin() + static_cast<std::ptrdiff_t>(matched.last);
    std::rotate(parts.begin(), last, last + 1);
    for (const MatchedCollective::Part& part : parts) {
        ExcerptRow row{fmt::format("Rank {}", ranks.ranks[part.rank].rank)};
        const auto add = [&](Sort sort, std::string_view label, TimeRange range) {
            if (range.duration() == Nanos{} && sort != Sort::Transfer) return;
            row.add(
                range,
                {.sort = sort, .label = excerpt.labels.intern(label), .length = range.duration()});
        };
        if (&part == &parts.front())
            add(Sort::Late, "Late", {lastArrival - matched.longestWait(), lastArrival});
        add(Sort::Waiting, "Waiting", {-part.duration, lastArrival});
        add(Sort::Transfer, "Transfer", {lastArrival, {}});
        excerpt.addRow(std::move(row));
    }
    return excerpt;
}

std::optional<Excerpt> lateRankExcerpt(const Profile& profile, const Ranks& ranks,
                                       const MatchedCollective& matched, const Job& job) {
    const MatchedCollective::Part& last = matched.parts[matched.last];
    const GpuEvents& gpu = profile.trace.gpu;
    if (indexOf(last.event) >= gpu.size() || gpu.duration(last.event) != last.duration)
        return std::nullopt;
    const Table<DeviceId, DeviceUse> uses = deviceUseOf(profile);
    const Pace pace = paceOf(profile, uses, {}, activityOf(profile, uses, callsIn(profile, {})));
    const Nanos end = gpu.end[last.event];
    Excerpt excerpt = excerptOf(
        profile,
        {{end + alignedRange(matched).start, end}, end, profile.trace.deviceOf(last.event)},
        pace.slices, job);
    excerpt.title = fmt::format("What rank {} did meanwhile", ranks.ranks[last.rank].rank);
    return excerpt;
}

}  // namespace roofwalk
