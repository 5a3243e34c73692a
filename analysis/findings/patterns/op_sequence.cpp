#include "analysis/findings/patterns/op_sequence.h"

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

std::optional<Dims> reducedDims(const OpGroup& group) {
    if (contains(group.name, "pool") || contains(group.name, "loss")) return std::nullopt;
    std::size_t slot = 1;
    if (containsAny(group.name, {"softmax_backward", "topk", "vector_norm"})) slot = 2;
    if (auto dims = group.args.integers(slot)) return dims;
    // The two-argument sum takes a dtype there.
    const bool takesOneDim = containsAny(group.name, {"softmax", "topk", "argm", "cumsum"});
    const auto dim = takesOneDim ? group.args.integer(slot) : std::nullopt;
    return dim ? std::optional(Dims{*dim}) : std::nullopt;
}

OpOutline outlineOf(const OpGroup& group) {
    OpOutline outline{.group = &group,
                      .traits = traitsOf(group.name),
                      .matmul = matmulShapeOf(group),
                      .reducedAxes = reducedDims(group)};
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
