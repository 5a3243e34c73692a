#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// In order, and none touches another.
using Ranges = std::vector<TimeRange>;

Ranges mergedRanges(std::vector<TimeRange> ranges);
Nanos timeIn(const Ranges& ranges, TimeRange window);

// When one thread did each of the things that can keep a GPU waiting.
struct HostSpans {
    Ranges compiling;  // or autotuning
    Ranges loadingModules;
    Ranges allocating;
    Ranges loadingData;
};

Table<ThreadId, HostSpans> hostSpansOf(const Profile& profile);

}  // namespace roofwalk
