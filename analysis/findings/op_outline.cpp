#include "analysis/findings/op_outline.h"

#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

OpOutline outlineOf(const OpGroup& group) {
    OpOutline outline{.group = &group};
    if (isAtenOp(group.name)) {
        outline.op = withoutAten(group.name);
        if (outline.op.ends_with('_')) outline.op.remove_suffix(1);
    }
    for (const Argument& slot : group.args.slots) {
        if (slot.kind != ArgKind::Tensor) continue;
        if (!outline.main || slot.tensor.elements() > outline.main->elements())
            outline.main = &slot.tensor;
    }
    return outline;
}

}  // namespace

bool OpOutline::is(std::initializer_list<std::string_view> ops) const {
    return isOneOf(op, ops);
}

bool OpOutline::mayHaveTensorOf(double count) const {
    return !main || std::ranges::any_of(group->args.slots, [&](const Argument& slot) {
        return slot.kind == ArgKind::Tensor && slot.tensor.elements() == count;
    });
}

OpSequence::OpSequence(const Breakdown& breakdown)
    : m_profile(*breakdown.profile), m_calls(breakdown.calls) {
    for (const OpGroup& group : m_profile.groups) m_outlines.add(outlineOf(group));
}

const OpOutline* OpSequence::near(std::ptrdiff_t place, std::ptrdiff_t offset) const {
    const std::ptrdiff_t other = place + offset;
    if (other < 0 || other >= size()) return nullptr;
    const bool sameThread =
        m_profile.calls[call(other)].thread == m_profile.calls[call(place)].thread;
    return sameThread ? &at(other) : nullptr;
}

std::vector<CallId> GrowingRun::calls() const {
    std::vector<CallId> calls;
    for (std::ptrdiff_t place = m_first; place <= m_last; ++place)
        calls.push_back(m_ops.call(place));
    return calls;
}

}  // namespace roofwalk
