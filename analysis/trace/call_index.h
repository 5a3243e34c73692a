#pragma once

#include <span>

#include "analysis/base/job.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

struct CorrelatedCall {
    std::int64_t correlation;
    ThreadId thread;
    std::uint32_t row;  // of that thread's runtime calls
};

// A trace's runtime calls by correlation id, which is what ties a GPU event to its launch.
class CallIndex {
public:
    CallIndex(const Trace& trace, const Job& job);

    // Usually one; merged ranks can share an id.
    std::span<const CorrelatedCall> withId(std::int64_t correlation) const;

private:
    std::vector<CorrelatedCall> m_calls;
};

}  // namespace roofwalk
