#include "analysis/base/text.h"
#include "analysis/findings/patterns/cover_pattern.h"

namespace roofwalk {
namespace {

constexpr double kConversionShare = 0.05;  // of GPU time
// Calls from the conversion to its matmul: scales, zero points, and casts of the input and the
// bias.
constexpr std::ptrdiff_t kConversionReach = 6;

// Some kernels dequantise a matmul's result, which is no weight.
bool dequantises(const OpOutline& op) {
    return !op.isIn(Category::Gemm) && !op.isIn(Category::Moe) && !op.isIn(Category::Sdpa) &&
           !containsAny(op.name, {"mm_dequant", "dequant_mm", "fake_quant"});
}

bool castsMatrix(const OpOutline& op) {
    const Tensor* to = op.group->args.tensor(0);
    const Tensor* from = op.group->args.tensor(1);
    return op.isIn(Category::Elementwise) && to && from && to->dims.size() == 2 &&
           to->dtype != from->dtype && isFloating(to->dtype);
}

// The weight is a matmul's second operand.
bool readsItAsWeight(const pattern::Candidate& next) {
    const auto& matmul = next.op.matmul;
    return matmul && !matmul->isBatched && matmul->b->elements() == next.anchor.elements &&
           matmul->a->elements() != next.anchor.elements;
}

bool isAnyPointwise(const pattern::Candidate& next) {
    return next.op.isIn(Category::Elementwise);
}

bool rescalesIt(const pattern::Candidate& next) {
    return isAnyPointwise(next) && next.op.main && pattern::sameSize(next);
}

std::vector<Occurrence> conversionsOf(const RuleInput& input) {
    using namespace pattern;
    const Between beside{
        .reach = kConversionReach, .joins = rescalesIt, .isPassed = isAnyPointwise};
    std::vector<Form> forms{{.anchor = {Trait::Dequantize, dequantises},
                             .after = {Part{.fits = isGemm, .between = beside}}}};
    // In training, the weights change in every step, and so must be cast again.
    if (!input.run.trains) {
        forms.push_back({.anchor = {Trait::Copy, castsMatrix},
                         .after = {Part{.fits = readsItAsWeight, .between = beside}}});
    }
    std::vector<Occurrence> conversions = occurrencesOf(input, forms);
    for (Occurrence& conversion : conversions) {
        conversion.calls.pop_back();  // the matmul
        const OpOutline& op = input.ops.outline(conversion.anchor);
        conversion.shape = op.main ? shapeText(op.group->args) : op.name;
    }
    return conversions;
}

// As against a cast between two types of 16 bits or more.
bool expandsQuantised(const OpOutline& op) {
    return op.is(Trait::Dequantize) || byteSize(op.group->args.tensor(1)->dtype) < 2;
}

Found dequantizeTraffic(const RuleInput& input) {
    const std::vector<Occurrence> conversions = conversionsOf(input);
    if (conversions.empty()) return {};
    Finding finding = coverPattern(input.breakdown, conversions, "conversion");
    if (share(finding.time, input.breakdown.activity.time) <= kConversionShare) return {};

    const bool isQuantised = expandsQuantised(input.ops.outline(finding.example.front()));
    finding.subject = isQuantised ? "Dequantising weights" : "Casting weights";
    finding.title =
        prose("Weights are {} in full before each of {}{}", isQuantised ? "dequantised" : "cast",
              counted(finding.occurrences, "matmul"), inMainSite(finding));
    finding.evidence = {
        prose("Each time, the whole weight is read, written out and read again "
              "(threshold {} of GPU time).",
              formatThreshold(kConversionShare))};
    KernelFix fix(input.breakdown);
    fix.remove(finding, isQuantised ? Remaining{0, 0.1, 0.5} : Remaining{0, 0, 0});
    fix.giveTo(finding,
               isQuantised
                   ? "Assumes that half to all of it goes, as the matmul takes on some of the work."
                   : "All of it, as the casts go.");
    finding.pathA = prose(
        input.run.trains ? "If memory allows, keep the weights in 16 bits. The kernels that read "
                           "quantised weights themselves mostly have no backward pass."
        : isQuantised
            ? "Use a matmul kernel that reads the quantised weights itself, such as Marlin or "
              "torchao's. If memory allows, dequantise them once instead."
            : "Convert the weights once, with `model.to(dtype)`. `torch.autocast` keeps its "
              "casts only until its block ends.");
    finding.pathB = replayLongestOp(input.breakdown, finding);
    return {finding};
}

}  // namespace

const FindingRule kDequantizeTrafficRule{
    .name = "dequantize-traffic",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes},
    .outranks = {&kFusableChainRule, &kSlowElementwiseRule},
    .find = dequantizeTraffic,
};

}  // namespace roofwalk
