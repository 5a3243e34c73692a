#include "analysis/base/text.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr double kFusedNormWorst = 0.5;
constexpr double kFusedNormBest = 1.0;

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

// For an op that only shapes can tie to the norm.
pattern::Fit ifShaped(const pattern::Fit& fits) {
    return [fits](const pattern::Candidate& next) { return next.anchor.main && fits(next); };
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
    const Parts scale = maybe(Add | Reciprocal | Copy, ifShaped(onRows)) + centre +
                        one(Multiply | Divide, scalesRows);
    const Parts affine = cast + many(Copy | Add, onWeight) + weigh + maybe(Add, wholeByWeight) +
                         maybe(Copy, ifShaped(castsWhole));
    return {
        {squares, {Mean, isRowStatistic}, early + epsilon + root + scale + affine},
        {squares, {Sum, isRowStatistic}, early + average + epsilon + root + scale + affine},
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

Prose normAdvice(bool isLayerNorm) {
    return prose(
        "Call `torch.nn.functional.{}`, which is one kernel{}, or wrap the module in "
        "`torch.compile`.",
        isLayerNorm ? "layer_norm" : "rms_norm", isLayerNorm ? "" : " in recent PyTorch");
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

    const bool isLayerNorm = std::ranges::count_if(norms, isCentred) * 2 > std::ssize(norms);
    const std::string_view kind = isLayerNorm ? "layer norm" : "RMS norm";
    Finding finding = coverPattern(input.breakdown, norms, "norm");
    finding.subject = "Unfused " + std::string(kind);
    finding.title =
        prose("{}{} {} as {} ops each", counted(finding.occurrences, kind), inMainSite(finding),
              norms.size() == 1 ? "runs" : "run", std::ssize(finding.example));
    finding.evidence.insert(finding.evidence.begin(),
                            prose("{} compute one {}, and most of them pass over the whole tensor: "
                                  "{}. A fused norm reads it once and writes it once.",
                                  listOps(input.profile, finding.example), kind,
                                  findingSizeText(input.breakdown, finding)));
    finding.saving = savingByFusing(input.breakdown, norms, kFusedNormWorst, kFusedNormBest);
    finding.pathA = normAdvice(isLayerNorm);
    finding.pathB = replayBothForms(input.breakdown, input.rule.name);
    if (std::ranges::any_of(finding.example, [&](CallId call) {
            return input.ops.outline(call).is(Trait::Variance | Trait::Deviation);
        })) {
        finding.limits.push_back(
            prose("`layer_norm` uses the biased variance and adds eps under the root. If this code "
                  "does otherwise, results will change slightly."));
    }
    noteUncoveredBackward(finding, input.profile);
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
    finding.evidence = {prose("A mean runs by itself in `{}`. That module's ops take {}.", module,
                              findingSizeText(breakdown, finding))};
    listGroups(finding, breakdown, covered);
    const Nanos removed = finding.time - covered.front()->time;
    if (removed > Nanos{}) {
        finding.saving = Saving{removed / 2, removed,
                                prose("Assumes that fusing removes half to all of the time beyond "
                                      "the longest of these ops.")};
    }
    finding.pathA = normAdvice(!contains(toLower(module), "rms"));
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
    .needs = {Capability::Ops},
    .uses = {Capability::Timestamps, Capability::Shapes},
    .usesWithoutOrder = {Capability::Stacks},
    .outranks = {&kFusableChainRule, &kSlowReductionRule},
    .replaysBothForms = true,
    .find = unfusedNorm,
};

}  // namespace roofwalk
