#pragma once

#include "analysis/compare/compare.h"

namespace roofwalk {

// Per step. A smaller difference is a kernel that the profiler lost, or a call in the odd step.
constexpr double kLeastCallsChanged = 0.5;

// One op group at one call site: the unit that is paired between runs.
struct Piece {
    GroupId id{};
    const OpGroup* group = nullptr;
    SiteId siteId{};
    CallSite site;
    std::string arguments;
    const KernelName* kernel = nullptr;      // the longest
    std::vector<const KernelName*> kernels;  // all of its group
    bool isTriton = false;
    Nanos time{};
    double calls = 0;
    double events = 0;
    StepSeries byStep;
    Nanos jitter{};  // its calls' standard deviation, times their number
};

// Of the compared steps, longest first. Their times add up exactly to the run's scaled total.
std::vector<Piece> piecesOf(const ComparedRun& run);

// The pieces that stand for the same work; one side is empty if it appeared or vanished.
struct Pairing {
    std::vector<const Piece*> before;  // longest first, as is the next
    std::vector<const Piece*> after;
    std::string_view matchedBy;

    // How often each run does it: calls, or kernels if some of it has no op to count.
    std::pair<double, double> counts() const;
    // Whether more than a category of kernel ties the two sides together.
    bool isSameWork() const;
};

// Whether it is the same work on tensors of the same sizes, as far as the runs record them.
bool keptItsSizes(const Pairing& pairing);

// Pairs by the finest key that both runs share. Every piece is in exactly one pairing.
std::vector<Pairing> pairPieces(const std::vector<Piece>& before, const std::vector<Piece>& after);

// Tallies both runs again, so that a filter on what an op is takes or leaves both sides of a pair.
// One on where it ran still narrows each run by itself.
void filterByPairs(ComparedRuns& runs);

Nanos timeOf(std::span<const Piece* const> pieces);
double callsOf(std::span<const Piece* const> pieces);

// Where fused kernels that are new took the place of ops that are gone.
std::vector<Replacement> replacementsIn(const std::vector<Pairing>& pairings);

}  // namespace roofwalk
