#include "tests/support/rank_traces.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roofwalk::test {

TraceBuilder rankTrace(int rank, int worldSize, const std::vector<std::vector<int>>& groups) {
    std::string listed = fmt::format(R"({{"pg_size": {}, "ranks": []}})", worldSize);
    for (const std::vector<int>& ranks : groups) {
        listed += fmt::format(R"(, {{"pg_size": {}, "ranks": [{}]}})", ranks.size(),
                              fmt::join(ranks, ", "));
    }
    TraceBuilder trace;
    trace.setHeader(
        fmt::format(R"({}, "distributedInfo": {{"rank": {}, "world_size": {}, "pg_config": [{}]}})",
                    TraceBuilder::kH100, rank, worldSize, listed));
    trace.wait(std::chrono::seconds(rank * 37 % 11));
    return trace;
}

void addCollective(TraceBuilder& trace, Nanos duration, int groupSize, std::int64_t elements,
                   std::string_view name, std::string_view group) {
    const std::string args = fmt::format(
        R"("Collective name": "{0}", "In msg nelems": {1}, "Out msg nelems": {1}, "dtype": "Float", )"
        R"("Group size": {2}, "Process Group Name": "{3}")",
        name, elements, groupSize, group);
    trace.op("record_param_comms", {}, {{"ncclDevKernel_Generic", duration, args}});
}

}  // namespace roofwalk::test
