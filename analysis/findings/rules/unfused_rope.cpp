#include "analysis/findings/op_outline.h"
#include "analysis/findings/patterns.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr double kFusedRopeWorst = 0.4;
constexpr double kFusedRopeBest = 1.0;

// Of a cat of two equal halves. Without shapes, any cat may be one.
bool joinsHalves(const OpOutline& op) {
    if (!op.is({"cat", "stack"})) return false;
    const std::vector<Argument>& slots = op.group->args.slots;
    if (slots.empty() || slots.front().list.empty()) return true;
    const std::vector<Tensor>& parts = slots.front().list;
    return parts.size() == 2 && parts[0].dims == parts[1].dims;
}

// Either x·cos + cat(−x₂, x₁)·sin, or cat(x₁·cos − x₂·sin, x₂·cos + x₁·sin).
std::optional<GrowingRun> matchRotation(const OpSequence& ops, std::ptrdiff_t place,
                                        std::ptrdiff_t free) {
    const auto named = [](std::string_view name) {
        return [name](const OpOutline& op) { return op.op == name; };
    };
    GrowingRun run(ops, place, free);
    if (run.takeBefore(named("neg"))) {
        run.takeBefore(named("mul"));
        if (!run.takeAfter(named("mul"))) return std::nullopt;
        run.takeAfter(named("mul"));
        return run.takeAfter(named("add")) ? std::optional(run) : std::nullopt;
    }
    const auto combines = [](const OpOutline& op) { return op.is({"add", "sub"}); };
    for (int half = 0; half < 2; ++half) {
        if (!run.takeBefore(combines) || !run.takeBefore(named("mul")) ||
            !run.takeBefore(named("mul")))
            return std::nullopt;
    }
    return run;
}

// Adds the rotation of one tensor, which a fused kernel would read once and write once.
void addRotation(Occurrence& rope, const OpSequence& ops, std::ptrdiff_t cat,
                 const GrowingRun& run) {
    const std::vector<CallId> calls = run.calls();
    rope.calls.insert(rope.calls.end(), calls.begin(), calls.end());
    const Tensor* half = ops.at(cat - 1).main;
    if (!half) return;
    if (!rope.fused) rope.fused = Cost{.flops = 0};
    rope.fused->bytes += 4 * half->bytes();
    Tensor whole = *half;
    if (!whole.dims.empty()) whole.dims.back() *= 2;
    if (rope.shape.empty()) rope.shape = tensorText(whole);
}

}  // namespace

Found unfusedRope(const RuleInput& input) {
    const OpSequence& ops = input.ops;
    std::vector<Occurrence> ropes;
    std::ptrdiff_t free = 0;
    bool awaitsKeys = false;  // the queries' rotation has just ended
    for (std::ptrdiff_t place = 0; place < ops.size(); ++place) {
        if (!ops.at(place).isElementwise() || !joinsHalves(ops.at(place))) continue;
        const auto run = matchRotation(ops, place, free);
        if (!run) continue;
        const bool isKeys = awaitsKeys && run->calls().front() == ops.call(free);
        if (!isKeys) ropes.push_back({.anchor = run->calls().back()});
        addRotation(ropes.back(), ops, place, *run);
        awaitsKeys = !isKeys;
        free = run->end();
    }
    if (ropes.empty()) return {};

    Finding finding = coverPattern(input.breakdown, ropes, "rotation");
    finding.subject = "Unfused rotary embedding";
    finding.title =
        prose("{}{} {} as {} ops each", counted(finding.occurrences, "rotary embedding"),
              inMainSite(finding), ropes.size() == 1 ? "runs" : "run", std::ssize(finding.example));
    finding.evidence.insert(finding.evidence.begin(),
                            prose("{} each pass over the queries or keys: {}, {}. A fused kernel "
                                  "reads and writes them once.",
                                  listOps(input.profile, finding.example), finding.time,
                                  shareOfGpuTime(input.breakdown, finding.time)));
    finding.saving = savingByFusing(input.breakdown, ropes, kFusedRopeWorst, kFusedRopeBest);
    finding.pathA = prose(
        "Wrap the function in `torch.compile`, or call a fused rotary kernel from your attention "
        "library.");
    finding.pathB = prose(
        "The longest op is {}. {} to see what its strides cost; tuning alone leaves the extra "
        "passes.",
        nameGroup(input.profile.groups[finding.groups.front()]),
        replayOp(input.profile.groups[finding.groups.front()]));
    noteUncoveredBackward(finding, input.profile);
    return {finding};
}

}  // namespace roofwalk
