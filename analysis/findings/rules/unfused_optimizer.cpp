#include "analysis/base/text.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

// As separate ops, Adam passes 18 times over a tensor of the weights' size, and fused 7 times. For
// SGD with momentum it is 8 and 5.
constexpr Remaining kFusedAdamRemaining{0.3, 0.4, 0.6};
constexpr Remaining kFusedUpdateRemaining{0.5, 0.65, 0.9};

constexpr std::string_view kStepMark = "Optimizer.step#";

// "AdamW", from "Optimizer.step#AdamW.step".
std::string optimizerNamedBy(std::string_view mark) {
    mark.remove_prefix(mark.find(kStepMark) + kStepMark.size());
    return std::string(mark.substr(0, mark.rfind(".step")));
}

bool isOnLists(const OpOutline& op) {
    return isForeachOp(op.name) || op.name.starts_with("multi_tensor_apply_kernel<");
}

bool isFusedUpdate(const OpOutline& op) {
    return containsAny(op.name, {"_fused_adam", "_fused_sgd", "_fused_adagrad", "<fused_"});
}

// A fill only makes the optimiser's state, once.
bool isPartOfUpdate(const OpOutline& op) {
    return op.isIn(Category::Elementwise) && (isAtenOp(op.name) || isOnLists(op)) &&
           !op.is(Trait::Fill);
}

bool hasOpNamed(const OpSequence& ops, const Occurrence& update, std::string_view word) {
    return std::ranges::any_of(update.calls,
                               [&](CallId call) { return contains(ops.outline(call).name, word); });
}

// One op over and over, as in plain SGD, has nothing to fuse with.
bool couldBeFused(const OpSequence& ops, const Occurrence& update) {
    const auto differsFromFirst = [&](CallId call) {
        return ops.outline(call).name != ops.outline(update.anchor).name;
    };
    return std::ranges::any_of(update.calls, differsFromFirst) &&
           std::ranges::none_of(update.calls,
                                [&](CallId call) { return isFusedUpdate(ops.outline(call)); });
}

// Each run of ops in an optimiser's step, with that optimiser's name as its shape. A graph has no
// such mark, but only Adam both interpolates and takes the root of a list.
std::vector<Occurrence> updatesOf(const RuleInput& input) {
    const Profile& profile = input.profile;
    const Table<StackId, StackId> marks = innermostNamed(profile, {kStepMark});
    const auto markOf = [&](CallId call) {
        const StackId stack = profile.paths[profile.calls[call].path].stack;
        return stack == kNone<StackId> ? stack : marks[stack];
    };
    const auto continuesUpdate = [&](const pattern::Candidate& next) {
        const StackId mark = markOf(next.soFar.anchor);
        return isPartOfUpdate(next.op) && markOf(next.call) == mark &&
               (mark != kNone<StackId> || (isOnLists(next.anchor) && isOnLists(next.op)));
    };
    const pattern::Part rest{.fits = continuesUpdate, .most = pattern::kAnyNumber};
    std::vector<Occurrence> updates =
        occurrencesOf(input, {{.anchor = {.fits = isPartOfUpdate}, .after = {rest}}});
    for (Occurrence& update : updates) {
        if (const StackId mark = markOf(update.anchor); mark != kNone<StackId>) {
            update.shape = optimizerNamedBy(profile.text(profile.stacks[mark].name));
        } else if (hasOpNamed(input.ops, update, "lerp") && hasOpNamed(input.ops, update, "sqrt")) {
            update.shape = "Adam";
        }
    }
    std::erase_if(updates, [&](const Occurrence& update) {
        return update.shape.empty() || !couldBeFused(input.ops, update);
    });
    return updates;
}

void adviseOnUpdate(Finding& finding, const std::string& optimizer, bool usesLists) {
    if (!isOneOf(optimizer, {"Adam", "AdamW", "SGD"})) {
        finding.pathA = prose(
            "PyTorch has no fused `{}` for GPUs, so wrap `optimizer.step` in `torch.compile`.",
            optimizer);
        finding.pathB = prose(usesLists ? "Or use a library that has a fused form of it."
                                        : "Or pass `foreach=True`, if it takes that, to launch "
                                          "each pass once for all tensors.");
        return;
    }
    finding.pathA = prose("Create the optimiser as `torch.optim.{}(…, fused=True)`{}.", optimizer,
                          optimizer == "SGD" ? ", which needs PyTorch 2.3 or later" : "");
    finding.pathB =
        prose(usesLists ? "Or wrap `optimizer.step` in `torch.compile`, which fuses any update."
                        : "Or pass `foreach=True`, which keeps the passes but launches each once "
                          "for all tensors.");
}

Found unfusedOptimizer(const RuleInput& input) {
    const std::vector<Occurrence> updates = updatesOf(input);
    if (updates.empty()) return {};
    Finding finding = coverPattern(input.breakdown, updates, "update");
    const std::string& optimizer =
        std::ranges::find(updates, finding.example, &Occurrence::calls)->shape;
    const bool isAdam = contains(optimizer, "Adam");
    const bool usesLists = isOnLists(input.ops.outline(finding.example.front()));
    finding.likely = false;  // the names prove it
    finding.limits.clear();
    finding.subject = "The unfused optimiser";
    finding.title =
        prose("{}'s update runs as {} separate {}", optimizer, std::ssize(finding.example),
              input.ops.outline(finding.example.front()).hasOp() ? "ops" : "kernels");
    finding.evidence = {prose("{} each pass over {}. A fused update passes once.",
                              listOps(input.ops, finding.example),
                              usesLists ? "the weights or their state" : "one tensor")};
    KernelFix fix(input.breakdown);
    const Remaining remaining = isAdam ? kFusedAdamRemaining : kFusedUpdateRemaining;
    for (const Occurrence& update : updates) fix.fuse(update.calls, remaining);
    fix.giveTo(finding,
               prose("Assumes {} to {} of the time remains, as the fused update moves fewer bytes.",
                     formatThreshold(remaining.low), formatThreshold(remaining.high)));
    adviseOnUpdate(finding, optimizer, usesLists);
    return {finding};
}

}  // namespace

const FindingRule kUnfusedOptimizerRule{
    .name = "unfused-optimizer",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops},
    .outranks = {&kFusableChainRule, &kSlowElementwiseRule},
    .find = unfusedOptimizer,
};

}  // namespace roofwalk
