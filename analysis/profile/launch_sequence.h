#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// One thing that a process did: a call, a whole graph replay, a synchronise or the start of an
// annotation. The last two launch nothing, but they tell a step from the like layers inside it.
struct Beat {
    TimeRange range;  // on the host
    std::uint32_t exact =
        0;  // a hash: equal for the same op, shapes, kernels and instance of a module
    std::uint32_t loose = 0;  // equal for the same op and instance
    Nanos gpuTime{};
    bool launches = false;
    bool isRealWork = false;  // more than set-up needs: copies, fills, casts and the like
    bool onlyCopies = false;
    bool isInModule = false;
    bool marksStep = false;  // it belongs to an optimiser or a data loader
};

// By process, in order, over all its threads. A process that launched nothing is left out.
std::map<StringId, std::vector<Beat>> launchSequences(const Profile& profile);

// When a call's first launch ran, or its op if it launched nothing. It must have a thread.
TimeRange launchRangeOf(const Profile& profile, CallId call);

}  // namespace roofwalk
