#include "analysis/findings/patterns/op_sequence.h"

namespace roofwalk {
namespace {

OpOutline outlineOf(const OpGroup& group) {
    std::string name = group.owner == Owner::Op ? "" : opOfKernel(group.name);
    if (name.empty()) name = group.name;
    OpOutline outline{.group = &group,
                      .name = name,
                      .traits = traitsOf(name),
                      .matmul = matmulShapeOf(group.name, group.args),
                      .reducedAxes = reducedAxesOf(group.name, group.args)};
    for (const Argument& slot : group.args.slots) {
        if (slot.kind != ArgKind::Tensor) continue;
        if (outline.main && slot.tensor.elements() <= outline.elements) continue;
        outline.main = &slot.tensor;
        outline.elements = slot.tensor.elements();
    }
    return outline;
}

}  // namespace

bool OpOutline::mayHaveTensorOf(double count) const {
    return !main || std::ranges::any_of(group->args.slots, [&](const Argument& slot) {
        return slot.kind == ArgKind::Tensor && slot.tensor.elements() == count;
    });
}

OpSequence::OpSequence(const Breakdown& breakdown)
    : m_profile(*breakdown.profile), m_calls(breakdown.calls) {
    for (const OpGroup& group : m_profile.groups) m_outlines.add(outlineOf(group));
}

}  // namespace roofwalk
