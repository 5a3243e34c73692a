#include "analysis/findings/patterns/backward.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// Assumed: a pointwise kernel on strided heads.
constexpr Reach kFusedRopeReach{0.3, 0.5, 0.9};

// Of a cat of two equal halves. Without shapes, any cat may be one.
bool joinsHalves(const OpOutline& op) {
    if (!op.isIn(Category::Elementwise)) return false;
    const std::vector<Argument>& slots = op.group->args.slots;
    if (slots.empty() || slots.front().list.empty()) return true;
    const std::vector<Tensor>& parts = slots.front().list;
    return parts.size() == 2 && parts[0].dims == parts[1].dims;
}

std::vector<pattern::Form> rotationForms() {
    using namespace pattern;
    using enum Trait;
    const Parts half = one(Multiply) + one(Multiply) + one(Add | Subtract);
    return {
        // x·cos + cat(−x₂, x₁)·sin
        {maybe(Multiply) + one(Negate),
         {Join, joinsHalves},
         one(Multiply) + maybe(Multiply) + one(Add)},
        // cat(x₁·cos − x₂·sin, x₂·cos + x₁·sin)
        {half + half, {Join, joinsHalves}},
    };
}

// Adds the rotation of one tensor, which a fused kernel would read once and write once.
void addRotation(Occurrence& rope, const OpSequence& ops, const Occurrence& rotation) {
    rope.calls.insert(rope.calls.end(), rotation.calls.begin(), rotation.calls.end());
    const CallId beforeJoin = *std::prev(std::ranges::find(rotation.calls, rotation.anchor));
    const Tensor* half = ops.outline(beforeJoin).main;
    if (!half) return;
    if (!rope.fused) rope.fused = Cost{.flops = 0};
    rope.fused->bytes += 4 * half->bytes();
    Tensor whole = *half;
    if (!whole.dims.empty()) whole.dims.back() *= 2;
    if (rope.shape.empty()) rope.shape = tensorText(whole);
}

Found unfusedRope(const RuleInput& input) {
    std::vector<Occurrence> ropes;
    bool awaitsKeys = false;  // the queries' rotation has just ended
    for (const Occurrence& rotation : occurrencesOf(input, rotationForms())) {
        const bool isKeys = awaitsKeys && rotation.adjoinsLast;
        if (!isKeys) ropes.push_back({.anchor = rotation.calls.back()});
        addRotation(ropes.back(), input.ops, rotation);
        awaitsKeys = !isKeys;
    }
    if (ropes.empty()) return {};
    addBackwardPasses(input, ropes);

    Finding finding = coverPattern(input.breakdown, ropes, "rotation");
    finding.subject = "Unfused rotary embedding";
    finding.title = runsAsOps(finding, "rotary embedding");
    finding.evidence = {
        prose("{} each pass over the queries or keys. A fused kernel reads and writes them once.",
              listOps(input.ops, finding.example))};
    fuseOccurrences(finding, input.breakdown, ropes, kFusedRopeReach);
    finding.pathA = prose("{} Or call a fused rotary kernel from your attention library.",
                          compileAdvice(input, input.profile.calls[finding.example.back()].path,
                                        "makes one kernel of these ops"));
    finding.pathB = replayLongestOp(input.breakdown, finding);
    return {finding};
}

}  // namespace

const FindingRule kUnfusedRopeRule{
    .name = "unfused-rope",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes},
    .outranks = {&kFusableChainRule, &kSlowElementwiseRule},
    .find = unfusedRope,
};

}  // namespace roofwalk
