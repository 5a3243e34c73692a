#pragma once

#include "analysis/breakdown/breakdown.h"

// What a roofline shows, apart from how it is drawn. The window and the SVG both draw this.
namespace roofwalk {

struct Roof {
    Math math = Math::VectorFp32;
    double peak = 0;  // FLOP/s
    double achievable = 0;
};

// Both coordinates are finite and above 0.
struct Dot {
    GroupId group{};
    double x = 0;
    double y = 0;
    Nanos time{};
};

struct Roofline {
    std::vector<Roof> roofs;  // for the maths in use, highest first; none without a GPU
    std::vector<Dot> dots;    // FLOP/byte against FLOP/s, longest first
    // Every group with a cost, FLOPs or not: bytes per call against bytes/s, longest first.
    std::vector<Dot> bandwidthDots;
    Nanos total{};                                  // GPU time of the groups looked at
    Nanos modelled{};                               // of those that have a cost
    std::vector<std::pair<NoCost, Nanos>> missing;  // longest first
};

Roofline rooflineOf(const Breakdown& breakdown, std::optional<Category> only = std::nullopt);

// "Covers 98% of GPU time. Not shown: 2.2% host transfers."
std::string coverageText(const Roofline& roofline);

}  // namespace roofwalk
