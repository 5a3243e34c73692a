#include "analysis/base/text.h"
#include "analysis/findings/patterns/backward.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// A norm of a whole vector, such as a gradient's, is no layer.
bool isRowStatistic(const OpOutline& op) {
    return op.isIn(Category::Reduce) && (!op.main || (op.main->dims.size() > 1 && op.elements > 0));
}

// A channels-first layer norm reduces axis 1; every other, the last.
double rowLength(const OpOutline& statistic) {
    if (!statistic.main) return 1;
    const Dims& dims = statistic.main->dims;
    const auto& axes = statistic.reducedAxes;
    const bool overChannels = axes && axes->size() == 1 && axes->front() == 1;
    return static_cast<double>(overChannels ? dims[1] : dims.back());
}

// The ops of a norm are known by their size: the whole tensor, one value per row, or a weight.
bool onWhole(const pattern::Candidate& next) {
    return next.op.hasElements(next.anchor.elements);
}

bool onRows(const pattern::Candidate& next) {
    return next.op.hasElements(next.anchor.elements / rowLength(next.anchor));
}

bool onWeight(const pattern::Candidate& next) {
    return next.op.main && next.op.main->dims.size() == 1 &&
           next.op.hasElements(rowLength(next.anchor));
}

bool wholeByRows(const pattern::Candidate& next) {
    return onWhole(next) && next.op.mayHaveTensorOf(next.anchor.elements / rowLength(next.anchor));
}

// Without shapes, an add could as well be the residual.
bool wholeByWeight(const pattern::Candidate& next) {
    return onWhole(next) && next.op.mayHaveTensorOf(rowLength(next.anchor)) &&
           (next.op.main || next.op.is(Trait::Multiply));
}

bool castsWhole(const pattern::Candidate& next) {
    const Tensor* to = next.op.group->args.tensor(0);
    const Tensor* from = next.op.group->args.tensor(1);
    return onWhole(next) && (!to || !from || to->dtype != from->dtype);
}

bool isCentred(const Occurrence& norm) {
    return norm.traits.has(Trait::Subtract);
}

bool onWholeOnceCentred(const pattern::Candidate& next) {
    return isCentred(next.soFar) && onWhole(next);
}

// A variance is taken about the mean, so dividing uncentred rows by it is neither norm.
bool scalesRows(const pattern::Candidate& next) {
    return wholeByRows(next) && (next.anchor.is(Trait::Mean | Trait::Sum) || isCentred(next.soFar));
}

// As in weight × (x − mean) / std, which takes the mean by itself.
bool weighsBeforeVariance(const pattern::Candidate& next) {
    return wholeByWeight(next) && !next.anchor.is(Trait::AlsoMean);
}

// As in x × weight / root. With as many rows as columns, it could be either.
bool weighsOnly(const pattern::Candidate& next) {
    return next.anchor.main && wholeByWeight(next) && !wholeByRows(next);
}

// For an op that only shapes can tie to the norm.
pattern::Fit ifShaped(const pattern::Fit& fits) {
    return [fits](const pattern::Candidate& next) { return next.anchor.main && fits(next); };
}

// Shapes tell a norm of rows from that of a gradient, and the weight after it from an L2 norm.
bool isRowLength(const OpOutline& op) {
    return op.main && isRowStatistic(op) && op.group->args.real(1).value_or(2) == 2 &&
           op.reducedAxes && op.reducedAxes->size() == 1;
}

// `normalize()` broadcasts the rows' lengths before it divides by them.
bool dividesByRows(const pattern::Candidate& next) {
    const Tensor* divisor = next.op.group->args.tensor(1);
    return wholeByRows(next) ||
           (onWhole(next) && divisor &&
            divisor->distinctElements() == next.anchor.elements / rowLength(next.anchor));
}

bool wholeByNumber(const pattern::Candidate& next) {
    const Tensor* factor = next.op.group->args.tensor(1);
    return onWhole(next) && (!factor || factor->elements() == 1);
}

std::vector<pattern::Form> normForms() {
    using namespace pattern;
    using enum Trait;
    const Parts cast = maybe(Copy, castsWhole);
    const Parts centre = maybe(Subtract, wholeByRows);
    const Parts weigh = maybe(Multiply, wholeByWeight);
    const Parts squares =
        cast + maybe(Mean, onWholeOnceCentred) + centre + one(Power | Multiply | Square, onWhole);
    const Parts values =
        cast + maybe(Mean, onWhole) + centre + maybe(Multiply, ifShaped(weighsBeforeVariance));

    const Parts early = centre + weigh;
    // Without this, a sum gives an L2 norm, which no fused norm does.
    const Parts average = one(Divide | Multiply, onRows);
    const Parts epsilon = many(Add | Divide | Multiply | Clamp, onRows);
    const Parts root = one(Root | Power, onRows);
    const Parts scale = many(Add | Reciprocal | Multiply | Copy, ifShaped(onRows)) + centre +
                        maybe(Multiply, weighsOnly) + one(Multiply | Divide, scalesRows);
    const Parts affine = cast + many(Copy | Add, onWeight) + weigh + maybe(Add, wholeByWeight) +
                         maybe(Copy, ifShaped(castsWhole));
    const Parts divide = maybe(Reciprocal, onRows) + one(Multiply | Divide, dividesByRows) +
                         maybe(Multiply, wholeByNumber);
    const Parts tail =
        maybe(Multiply, wholeByNumber) + maybe(Add, wholeByWeight) + maybe(Copy, castsWhole);
    return {
        {squares, {Mean, isRowStatistic}, early + epsilon + root + scale + affine},
        {squares, {Sum, isRowStatistic}, early + average + epsilon + root + scale + affine},
        {cast,
         {VectorNorm, isRowLength},
         epsilon + divide + cast + many(Copy | Add, onWeight) + one(Multiply, wholeByWeight) +
             tail},
        {cast, {VectorNorm, isRowLength}, epsilon + one(Multiply, weighsOnly) + divide + tail},
        {one(Multiply, weighsOnly), {VectorNorm, isRowLength}, epsilon + divide + tail},
        {values, {Variance, isRowStatistic}, early + epsilon + root + scale + affine},
        {values,
         {Deviation, isRowStatistic},
         early + epsilon + maybe(Root | Power, onRows) + scale + affine},
    };
}

// One read and one write, in the narrowest type that the chain holds the tensor in.
Cost fusedNormCost(const Profile& profile, const Occurrence& norm, const Tensor& input) {
    double bytes = input.bytes();
    for (const CallId call : norm.calls) {
        for (const Argument& slot : profile.groups[profile.groupOf(call)].args.slots) {
            if (slot.tensor.dims == input.dims && slot.tensor.bytes() > 0)
                bytes = std::min(bytes, slot.tensor.bytes());
        }
    }
    return {.flops = 0, .bytes = 2 * bytes};
}

enum class NormKind : std::uint8_t { Layer, Rms, Either };

Prose normAdvice(const RuleInput& input, PathId path, NormKind kind) {
    constexpr std::string_view kCalls[] = {
        "`torch.nn.functional.layer_norm`, which is one kernel",
        "`torch.nn.functional.rms_norm`, which is one kernel from PyTorch 2.9 on",
        "`torch.nn.functional.layer_norm`, or from PyTorch 2.9 on `rms_norm`, each of which is one "
        "kernel"};
    const Prose compiling =
        compileAdvice(input, path, "makes one kernel of these ops", Offer::Second);
    if (isUnder(input.profile, path, {"aten::rms_norm"})) {
        return prose(
            "This is already `rms_norm`, which this PyTorch runs as separate ops. PyTorch 2.9 "
            "has one kernel for it, if the input and the weight have one dtype. {}",
            compiling);
    }
    return prose("Call {}. {}", prose(kCalls[indexOf(kind)]), compiling);
}

// PyTorch subtracts with the kernel that adds, so kernels alone do not show whether rows are
// centred.
NormKind kindOfNorms(const RuleInput& input, std::span<const Occurrence> norms) {
    if (!input.ops.outline(norms.front().anchor).hasOp()) return NormKind::Either;
    return std::ranges::count_if(norms, isCentred) * 2 > std::ssize(norms) ? NormKind::Layer
                                                                           : NormKind::Rms;
}

Found normInTrace(const RuleInput& input) {
    std::vector<Occurrence> norms = occurrencesOf(input, normForms());
    if (norms.empty()) return {};
    for (Occurrence& norm : norms) {
        const Tensor* tensor = input.ops.outline(norm.anchor).main;
        if (!tensor) continue;
        norm.shape = formatDims(tensor->dims);
        norm.fused = fusedNormCost(input.profile, norm, *tensor);
    }
    constexpr std::string_view kNouns[] = {"layer norm", "RMS norm", "norm"};
    const NormKind kind = kindOfNorms(input, norms);
    const std::string_view noun = kNouns[indexOf(kind)];
    addBackwardPasses(input, norms);

    Finding finding = coverPattern(input.breakdown, norms, "norm");
    finding.subject = "Unfused " + std::string(noun);
    finding.title = runsAsOps(finding, noun);
    finding.evidence = {
        prose("{} compute one {}, and most of them pass over the whole tensor. A "
              "fused norm reads it once and writes it once.",
              listOps(input.ops, finding.example), noun)};
    fuseOccurrences(finding, input.breakdown, norms, kFusedNormReach);
    finding.pathA = normAdvice(input, input.profile.calls[finding.example.back()].path, kind);
    adviseBothForms(finding, input);
    if (std::ranges::any_of(finding.example, [&](CallId call) {
            return input.ops.outline(call).is(Trait::Variance | Trait::Deviation);
        })) {
        finding.limits.push_back(
            prose("`layer_norm` uses the biased variance and adds eps under the root. If this code "
                  "does otherwise, results will change slightly."));
    }
    return {finding};
}

Found normInBundle(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const auto normModule = [&](const GroupStats& stats) {
        const std::string name(input.profile.callSite(stats.paths.front()).modules.innermost());
        return contains(toLower(name), "norm") ? name : "";
    };
    const Groups means = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup&) {
        return input.ops.outline(stats.id).is(Trait::Mean | Trait::Variance) &&
               !normModule(stats).empty();
    });
    if (means.empty()) return {};
    const std::string module = normModule(*means.front());
    const Groups covered =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.category != Category::Norm && normModule(stats) == module;
        });

    Finding finding = coverLikelyPattern(breakdown, covered, means, "likely unfused norm");
    finding.subject = "A likely unfused norm";
    finding.evidence = {
        prose("A mean runs by itself in `{}`. These are that module's ops.", module)};
    listGroups(finding, breakdown, covered);
    const Nanos removed = finding.time - covered.front()->time;
    if (removed > Nanos{}) {
        finding.saving = Saving{removed / 2, removed,
                                prose("Assumes that fusing removes half to all of the time beyond "
                                      "the longest of these ops.")};
    }
    finding.pathA = normAdvice(input, means.front()->paths.front(),
                               contains(toLower(module), "rms") ? NormKind::Rms : NormKind::Layer);
    finding.limits = {
        prose("A bundle has no order of ops, and keeps one call stack per row. Open the trace to "
              "confirm the pattern.")};
    return {finding};
}

Found unfusedNorm(const RuleInput& input) {
    return input.profile.supports(Capability::Timestamps) ? normInTrace(input)
                                                          : normInBundle(input);
}

}  // namespace

const FindingRule kUnfusedNormRule{
    .name = "unfused-norm",
    .category = Category::Reduce,
    .uses = {Capability::Timestamps, Capability::Ops, Capability::Shapes},
    .usesWithoutOrder = {Capability::Stacks},
    .outranks = {&kFusableChainRule, &kSlowReductionRule, &kSlowElementwiseRule},
    .find = unfusedNorm,
};

}  // namespace roofwalk
