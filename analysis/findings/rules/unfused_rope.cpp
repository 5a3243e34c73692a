#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr double kFusedRopeWorst = 0.4;
constexpr double kFusedRopeBest = 1.0;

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

    Finding finding = coverPattern(input.breakdown, ropes, "rotation");
    finding.subject = "Unfused rotary embedding";
    finding.title =
        prose("{}{} {} as {} ops each", counted(finding.occurrences, "rotary embedding"),
              inMainSite(finding), ropes.size() == 1 ? "runs" : "run", std::ssize(finding.example));
    finding.evidence.insert(
        finding.evidence.begin(),
        prose("{} each pass over the queries or keys: {}. A fused kernel "
              "reads and writes them once.",
              listOps(input.profile, finding.example), findingSizeText(input.breakdown, finding)));
    finding.saving = savingByFusing(input.breakdown, ropes, kFusedRopeWorst, kFusedRopeBest);
    finding.pathA = prose(
        "Wrap the function in `torch.compile`, or call a fused rotary kernel from your attention "
        "library.");
    finding.pathB = prose(
        "The longest op is {}. {} to see what its strides cost; tuning alone leaves the extra "
        "passes.",
        nameGroup(input.profile.groups[finding.groups.front()]),
        replayOp(input.breakdown, input.profile.groups[finding.groups.front()]));
    noteUncoveredBackward(finding, input.profile);
    return {finding};
}

}  // namespace

const FindingRule kUnfusedRopeRule{
    .name = "unfused-rope",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps, Capability::Ops},
    .uses = {Capability::Shapes},
    .outranks = {&kFusableChainRule},
    .find = unfusedRope,
};

}  // namespace roofwalk
