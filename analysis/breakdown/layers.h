#pragma once

#include "analysis/breakdown/breakdown.h"

namespace roofwalk {

// One instance of a module, with its backward work.
struct Layer : Tally {
    std::string name;  // "Block_2"
    Nanos weight{};    // see Breakdown::weight
};

// A class of module with several instances. One inside another of its class counts as that one.
struct RepeatedModule {
    std::string name;           // "Block"
    std::vector<Layer> layers;  // by number, which is the order in which they first ran
    Nanos weight{};
    Nanos median{};
    std::size_t slowest = 0;  // row of `layers`
};

// The model's layers first: the class with the most time that is no mere container. Then the rest,
// longest first.
std::vector<RepeatedModule> repeatedModules(const Breakdown& breakdown, const Job& job = {});

// "Block_2 takes 1.32 ms, 8.1% over the median"
std::string layerText(const RepeatedModule& module, std::size_t row);

}  // namespace roofwalk
