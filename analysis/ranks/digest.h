#pragma once

#include <filesystem>

#include "analysis/profile/profile.h"

namespace roofwalk {

// One collective kernel as one rank saw it.
struct CollectiveRun {
    EventId event{};
    std::uint32_t type = 0;  // row of RankDigest::types
    std::optional<std::int64_t> step;
    Nanos duration{};
};

// The few kilobytes of a rank's trace that comparing ranks needs.
struct RankDigest {
    std::filesystem::path file;
    std::optional<std::int64_t> rank;    // as the trace states it
    std::optional<std::int64_t> device;  // Device::number, if the file holds several ranks
    std::optional<std::int64_t> worldSize;
    std::vector<Subgroup> subgroups;  // in a file of several ranks, only the first rank's
    std::int64_t replica = 0;         // copies of a served model share no collective
    bool hasGpuWork = false;
    bool synthetic = false;
    std::optional<double> linkBandwidth;
    std::vector<Warning> damage;
    std::vector<UnusedRule> unusedRules;

    Nanos computeTime{};
    Nanos communication{};
    std::vector<Collective> types;
    std::vector<CollectiveRun> runs;  // those whose place in the order is known, in launch order
};

// One digest, or one for each device if several ran collectives, as in a file of merged ranks.
std::vector<RankDigest> digestsOf(const Profile& profile, const std::filesystem::path& file);

}  // namespace roofwalk
