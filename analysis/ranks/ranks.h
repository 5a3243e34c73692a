#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/ranks/digest.h"

// Is communication slow, or is one rank late? A collective ends on all its ranks together, so the
// rank that arrives last has the shortest kernel: that is the transfer, and the rest of every
// other rank's kernel is waiting. No clocks are compared.
namespace roofwalk {

struct RankStats {
    std::int64_t rank = 0;
    std::filesystem::path file;
    std::optional<std::int64_t> device;  // in a file of merged ranks
    Nanos computeTime{};
    Nanos communication{};  // transfer, waiting and unmatched together
    Nanos transfer{};
    Nanos waiting{};
    std::int64_t timesLast = 0;
    Nanos causedWaiting{};  // the other ranks' waiting, summed, when this one came last

    Nanos unmatched() const { return communication - transfer - waiting; }
};

// One collective, on two or more ranks.
struct MatchedCollective {
    struct Part {
        std::uint32_t rank = 0;  // row of Ranks::ranks
        EventId event{};         // in that rank's trace
        Nanos duration{};
        std::optional<double> bytes;
    };
    Collective collective;  // with the mean of the parts' sizes
    std::optional<std::int64_t> step;
    std::vector<Part> parts;  // by rank
    std::size_t last = 0;     // the part that arrived last

    Nanos transfer() const { return parts[last].duration; }
    Nanos longestWait() const;
};

// The collectives of one type, message size and group size.
struct TransferStats {
    Collective collective;
    std::int64_t count = 0;
    Nanos transfer{};                    // in all
    Nanos waiting{};                     // in all, on the average rank
    std::optional<double> busBandwidth;  // bytes/s, from the transfer alone
};

// What a late rank was doing while the others waited for it.
struct LeadUp {
    Nanos total{};
    Nanos beforeRecording{};  // its trace had not begun
    Nanos idle{};             // its GPU ran nothing
    std::string hostWork;     // what its launching thread was in meanwhile; may be empty
    std::vector<std::pair<std::string, Nanos>> ops;  // on its GPU, longest first
};

struct Straggler {
    std::uint32_t rank = 0;  // row of Ranks::ranks
    std::optional<LeadUp> leadUp;
};

struct Ranks {
    std::string name;  // of the folder or file
    bool synthetic = false;
    bool complete = false;  // no rank is missing
    std::optional<double> linkBandwidth;
    std::vector<RankStats> ranks;                // by rank
    std::vector<MatchedCollective> collectives;  // in the order of the run
    std::vector<TransferStats> transfers;        // longest first
    std::vector<Straggler> stragglers;           // worst first
    std::vector<UnusedRule> unusedRules;         // by every rank; `warnings` tells of them too
    std::vector<Warning> warnings;

    Nanos total(Nanos RankStats::*figure) const;
};

// "Rank 7 is late: it causes 76% of the waiting, which is 92% of communication time."
std::string ranksHeadline(const Ranks& ranks);
// What a straggler cost and what it was doing, in a sentence or two.
std::string stragglerText(const Ranks& ranks, const Straggler& straggler);

}  // namespace roofwalk
