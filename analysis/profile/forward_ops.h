#pragma once

#include "analysis/base/job.h"
#include "analysis/profile/stack_walker.h"

namespace roofwalk {

// Finds the forward op that created an autograd node, by sequence number.
class ForwardOps {
public:
    ForwardOps(const Trace& trace, Stacks& stacks, const Job& job);

    struct Op {
        StackId stack = kNone<StackId>;
        StringId name{};
        OpFactsId facts{};
    };
    // The forward op of work on `thread` with these surroundings; with no stack if there is none.
    Op find(const Thread& thread, const Surroundings& here) const;

private:
    struct Entry {
        StringId process;
        std::int64_t sequence;
        Nanos start;
        Op op;
        bool isRecompute;
    };
    std::vector<Entry> m_entries;  // by process, sequence and start
};

}  // namespace roofwalk
