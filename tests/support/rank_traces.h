#pragma once

#include "tests/support/trace_builder.h"

namespace roofwalk::test {

// A synthetic trace of one rank of `worldSize`, whose clock is unrelated to the other ranks'.
// `groups` are the ranks of each process group that it is in, beside the world's.
TraceBuilder rankTrace(int rank, int worldSize, const std::vector<std::vector<int>>& groups = {});

// Launches a collective of fp32 elements in a process group of `groupSize` ranks.
void addCollective(TraceBuilder& trace, Nanos duration, int groupSize,
                   std::int64_t elements = 250'000, std::string_view name = "allreduce",
                   std::string_view group = "0");

}  // namespace roofwalk::test
