#pragma once

#include <span>
#include <vector>

namespace roofwalk {

// The elements of a buffer that one load or store touches: origin + i × stride + j × stride + ...
struct Footprint {
    struct Run {
        double stride = 1;  // positive
        double length = 1;

        bool operator==(const Run&) const = default;
    };

    double origin = 0;
    std::vector<Run> runs;  // by stride
    double elements = 1;    // fewer than the runs hold, if a mask leaves some out

    bool operator==(const Footprint&) const = default;
};

// Joins runs that overlap, as a sliding window's do. It touches no more than `mostElements`.
Footprint footprintOf(double origin, std::vector<Footprint::Run> runs, double mostElements);

// How many elements they touch together. That is exact where each lies inside the larger ones or
// clear of them, as slices do. The share of a partial overlap is estimated from a sample.
double distinctElements(std::span<const Footprint> footprints);

}  // namespace roofwalk
