#pragma once

#include "analysis/layout/excerpt.h"
#include "analysis/ranks/ranks.h"

// One collective on all its ranks. It ends on all together, so its end is 0 on every rank's clock.
namespace roofwalk {

// The other ranks' waiting in it, summed.
Nanos totalWait(const MatchedCollective& matched);

// Of the collectives that are `wanted`, the one with the most waiting, as a row of `ranks`.
std::optional<std::size_t> costliestCollective(const Ranks& ranks,
                                               const std::function<bool(std::size_t row)>& wanted);

// A row for each rank: its waiting, and then the transfer. The last to come is on top.
Excerpt collectiveOnRanks(const Ranks& ranks, const MatchedCollective& matched);

// What the rank that came last did over the same time, from its own trace. Nothing if that trace
// no longer holds the collective.
std::optional<Excerpt> lateRankExcerpt(const Profile& profile, const Ranks& ranks,
                                       const MatchedCollective& matched, const Job& job = {});

}  // namespace roofwalk
