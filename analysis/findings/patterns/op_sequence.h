#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/ops/geometry.h"
#include "analysis/ops/traits.h"

namespace roofwalk {

// What a pattern may ask of an op group, worked out once for all its calls.
struct OpOutline {
    const OpGroup* group = nullptr;
    std::string name;  // the op's; of a kernel with no op, that of the op that it is known to run
    Traits traits;
    const Tensor* main = nullptr;  // its largest tensor; null without shapes
    double elements = 0;           // of `main`
    std::optional<MatmulShape> matmul;
    std::optional<Dims> reducedAxes;

    bool is(Traits anyOf) const { return traits.has(anyOf); }
    bool hasOp() const { return group->owner == Owner::Op; }
    bool isIn(Category category) const { return group->category == category; }
    // Both hold for an op without shapes, so that patterns can fall back on the order alone.
    bool hasElements(double count) const { return !main || elements == count; }
    bool mayHaveTensorOf(double count) const;
};

// The calls in a query, thread by thread in launch order, for matching patterns against.
class OpSequence {
public:
    explicit OpSequence(const Breakdown& breakdown);

    std::ptrdiff_t size() const { return std::ssize(m_calls); }
    CallId call(std::ptrdiff_t place) const { return m_calls[place]; }
    std::span<const CallId> calls() const { return m_calls; }
    const OpOutline& outline(GroupId group) const { return m_outlines[group]; }
    const OpOutline& outline(CallId call) const { return m_outlines[m_profile.groupOf(call)]; }

private:
    const Profile& m_profile;
    std::span<const CallId> m_calls;
    Table<GroupId, OpOutline> m_outlines;
};

}  // namespace roofwalk
