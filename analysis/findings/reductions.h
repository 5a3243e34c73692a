#pragma once

#include "analysis/findings/coverage.h"

// What the reductions of a run are, and how well they do. Lists are longest first.
namespace roofwalk {

// Their time, by where their bandwidth lies against that of a healthy reduction.
struct BandwidthBands {
    Nanos below{}, within{}, above{};
    Nanos tooSmall{};  // for bandwidth to matter

    Nanos total() const { return below + within + above + tooSmall; }
};
BandwidthBands bandwidthBandsOf(const Breakdown& breakdown);

// A softmax, and the part of it that lies inside unfused attention.
struct SoftmaxUse {
    const GroupStats* group = nullptr;
    std::optional<Covered> inAttention;
};
std::vector<SoftmaxUse> softmaxUses(const Breakdown& breakdown, const Findings& findings);

// The reductions that compute the statistics of an unfused norm.
struct NormStatistics {
    std::vector<const GroupStats*> groups;
    Covered covered;  // their time, and a finding on such a norm
};
NormStatistics normStatisticsOf(const Breakdown& breakdown, const Findings& findings);

}  // namespace roofwalk
