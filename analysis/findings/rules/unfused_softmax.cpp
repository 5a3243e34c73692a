#include "analysis/findings/memory_cover.h"
#include "analysis/findings/patterns/backward.h"
#include "analysis/findings/patterns/cover_pattern.h"

namespace roofwalk {
namespace {

// A softmax reduces and scales rows as a norm does, and no fused one has been measured apart.
constexpr Reach kFusedSoftmaxReach = kFusedNormReach;

bool isSmaller(const pattern::Candidate& next) {
    return !next.anchor.main || next.op.elements < next.anchor.elements;
}

// With the sum of each row, or its maximum, as the other operand.
bool combinesWithRows(const pattern::Candidate& next) {
    const Tensor* rows = next.op.group->args.tensor(1);
    return pattern::sameSize(next) && (!rows || rows->distinctElements() < next.anchor.elements);
}

bool addsToRows(const pattern::Candidate& next) {
    return next.anchor.main && isSmaller(next);
}

// PyTorch subtracts with the kernel that adds.
bool shiftsRows(const pattern::Candidate& next) {
    return combinesWithRows(next) && (next.op.is(Trait::Subtract) || !next.op.hasOp());
}

std::vector<pattern::Form> softmaxForms() {
    using namespace pattern;
    using enum Trait;
    const Parts shift = maybe(Subtract | Add, shiftsRows);
    const Parts largest = maybe(Max, sameSize);
    const Parts sum = one(Sum, sameSize) + many(Add | Clamp, isSmaller);
    const Part shifts{.anyOf = Subtract | Add, .fits = shiftsRows, .most = 2};
    return {
        // Some code computes the exponentials twice, above and below the line.
        {largest + shift + maybe(Exp, sameSize) + shift,
         {Exp},
         sum + one(Divide, combinesWithRows)},
        {largest + shift,
         {Exp},
         sum + one(Reciprocal, isSmaller) + one(Multiply, combinesWithRows)},
        // Without the maximum, this could be any log of a sum.
        {one(Max, sameSize) + Parts{shifts},
         {Exp},
         sum + one(Log, isSmaller) + maybe(Add, addsToRows) + shift},
    };
}

// A fused softmax still writes its result, as the last op does.
TensorsByPath intermediateTensors(const RuleInput& input, std::span<const Occurrence> softmaxes) {
    TensorsByPath tensors;
    for (const Occurrence& softmax : softmaxes) {
        const double elements = input.ops.outline(softmax.anchor).elements;
        if (softmax.isBackward || elements == 0) continue;
        for (const CallId call : std::span(softmax.calls).first(softmax.calls.size() - 1))
            addTensorsOf(tensors, input.profile, call, elements);
    }
    return tensors;
}

Found unfusedSoftmax(const RuleInput& input) {
    std::vector<Occurrence> softmaxes = occurrencesOf(input, softmaxForms());
    if (softmaxes.empty()) return {};
    for (Occurrence& softmax : softmaxes) {
        const Tensor* tensor = input.ops.outline(softmax.anchor).main;
        if (!tensor) continue;
        softmax.shape = tensorText(*tensor);
        softmax.fused = Cost{.flops = 0, .bytes = 2 * tensor->bytes()};
    }
    addBackwardPasses(input, softmaxes);

    Finding finding = coverPattern(input.breakdown, softmaxes, "call");
    const bool takesLog = std::ranges::any_of(
        finding.example, [&](CallId call) { return input.ops.outline(call).is(Trait::Log); });
    finding.subject = "Unfused softmax";
    finding.title = runsAsOps(finding, takesLog ? "log-softmax" : "softmax");
    finding.evidence = {
        prose("{} each pass over the tensor. A fused kernel reads it once and writes it once.",
              listOps(input.ops, finding.example))};
    if (input.profile.supports(Capability::Memory))
        addPeakRelief(finding, input.breakdown, intermediateTensors(input, softmaxes),
                      "The softmax's intermediate tensors");
    fuseOccurrences(finding, input.breakdown, softmaxes, kFusedSoftmaxReach);
    finding.pathA =
        prose(takesLog ? "Call `torch.log_softmax`, or `torch.nn.functional.cross_entropy` if this "
                         "is a loss. Both subtract the maximum themselves."
                       : "Call `torch.softmax`, which subtracts the maximum itself.");
    adviseBothForms(finding, input);
    return {finding};
}

}  // namespace

const FindingRule kUnfusedSoftmaxRule{
    .name = "unfused-softmax",
    .category = Category::Reduce,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes},
    .outranks = {&kFusableChainRule, &kSlowReductionRule, &kSlowElementwiseRule},
    .find = unfusedSoftmax,
};

}  // namespace roofwalk
