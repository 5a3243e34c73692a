#pragma once

#include "analysis/profile/host_run.h"
#include "analysis/query/query.h"

namespace roofwalk {

// The spans on the host that have one name, in the whole trace.
struct HostMatch {
    HostSpan longest;
    std::int64_t runs = 0;
    Nanos time{};  // a run inside another of the same name adds nothing
};

// The frames, annotations, ops and runtime calls that a query's search finds by name, whether or
// not they launched anything. Longest first.
std::vector<HostMatch> hostMatches(const Trace& trace, const Query& query, const Job& job = {});

std::string hostSpanLabel(const Trace& trace, HostSpan span);  // "load.py:7 read", "Block_2"

}  // namespace roofwalk
