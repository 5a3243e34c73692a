#include "analysis/trace/call_index.h"

#include "analysis/base/sort_runs.h"

namespace roofwalk {

CallIndex::CallIndex(const Trace& trace, const Job& job) {
    for (const ThreadId thread : trace.threads.ids()) {
        const std::vector<std::int64_t>& ids = trace.threads[thread].runtime.correlation;
        for (std::uint32_t row = 0; row < ids.size(); ++row) {
            if (ids[row] > 0) m_calls.push_back({ids[row], thread, row});
        }
    }
    sortRuns(
        m_calls, [](const auto& a, const auto& b) { return a.correlation < b.correlation; }, job);
}

std::span<const CorrelatedCall> CallIndex::withId(std::int64_t correlation) const {
    // More candidates than any job has ranks means nonsense ids; do not let them cost n².
    constexpr std::ptrdiff_t kMostCandidates = 1024;
    const auto first =
        std::ranges::lower_bound(m_calls, correlation, {}, &CorrelatedCall::correlation);
    auto last = first;
    while (last != m_calls.end() && last->correlation == correlation &&
           last - first < kMostCandidates) {
        ++last;
    }
    return {first, last};
}

}  // namespace roofwalk
