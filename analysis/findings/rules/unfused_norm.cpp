#include "analysis/base/text.h"
#include "analysis/findings/op_outline.h"
#include "analysis/findings/patterns.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr double kFusedNormWorst = 0.5;
constexpr double kFusedNormBest = 1.0;

// Recognises the ops of a norm over the rows of one tensor by their name and size.
class NormSteps {
public:
    explicit NormSteps(const OpOutline& statistic) {
        if (!statistic.main) return;
        // A channels-first layer norm reduces axis 1; every other, the last.
        const bool overChannels = statistic.group->args.integers(1) == Dims{1};
        const Dims& dims = statistic.main->dims;
        m_elements = statistic.main->elements();
        m_width = static_cast<double>(overChannels ? dims[1] : dims.back());
    }

    auto onAll(std::initializer_list<std::string_view> names) const {
        return [this, names](const OpOutline& op) {
            return op.is(names) && op.hasElements(m_elements);
        };
    }
    // On the one statistic per row.
    auto onRows(std::initializer_list<std::string_view> names) const {
        return [this, names](const OpOutline& op) {
            return op.is(names) && op.hasElements(m_elements / m_width);
        };
    }
    auto byRows(std::initializer_list<std::string_view> names) const {
        return [this, names](const OpOutline& op) {
            return onAll(names)(op) && op.mayHaveTensorOf(m_elements / m_width);
        };
    }
    // With a weight or bias. Without shapes, an add could as well be the residual.
    auto byWeight(std::initializer_list<std::string_view> names) const {
        return [this, names](const OpOutline& op) {
            return onAll(names)(op) && op.mayHaveTensorOf(m_width) && (op.main || op.is({"mul"}));
        };
    }
    auto onWeight() const {
        return [this](const OpOutline& op) {
            return op.main && op.is({"copy", "add"}) && op.hasElements(m_width) &&
                   op.main->dims.size() == 1;
        };
    }
    auto cast() const {
        return [this](const OpOutline& op) {
            const Tensor* to = op.group->args.tensor(0);
            const Tensor* from = op.group->args.tensor(1);
            return onAll({"copy"})(op) && (!to || !from || to->dtype != from->dtype);
        };
    }

private:
    double m_elements = 0;
    double m_width = 1;
};

struct NormMatch {
    GrowingRun run;
    bool subtractsMean = false;
};

// [cast] [mean, sub] square, mean | var | std; add, root; [sub]; scale; [cast, weight, bias, cast]
std::optional<NormMatch> matchNorm(const OpSequence& ops, std::ptrdiff_t place,
                                   std::ptrdiff_t free) {
    const OpOutline& statistic = ops.at(place);
    // A norm of a whole vector, such as a gradient's, is no layer.
    if (statistic.main && (statistic.main->dims.size() < 2 || statistic.main->elements() == 0))
        return std::nullopt;
    const NormSteps steps(statistic);
    NormMatch match{{ops, place, free}};
    GrowingRun& run = match.run;

    if (statistic.is({"mean", "sum"}) && !run.takeBefore(steps.onAll({"pow", "mul", "square"})))
        return std::nullopt;
    if (statistic.main && statistic.is({"var", "std"})) run.takeBefore(steps.byWeight({"mul"}));
    match.subtractsMean = run.takeBefore(steps.byRows({"sub"}));
    if (match.subtractsMean || !statistic.is({"mean", "sum"}))
        run.takeBefore(steps.onAll({"mean"}));
    run.takeBefore(steps.cast());

    match.subtractsMean |= run.takeAfter(steps.byRows({"sub"}));
    run.takeAfter(steps.byWeight({"mul"}));
    // A sum that is never divided by the row's length gives an L2 norm, which no fused norm does.
    if (statistic.is({"sum"}) && !run.takeAfter(steps.onRows({"div", "mul"}))) return std::nullopt;
    while (run.takeAfter(steps.onRows({"add", "div", "mul", "clamp", "clamp_min"}))) {
    }
    if (!run.takeAfter(steps.onRows({"rsqrt", "sqrt", "pow"})) &&
        !statistic.is({"std", "std_mean"}))
        return std::nullopt;
    if (statistic.main) run.takeAfter(steps.onRows({"add", "reciprocal", "copy"}));
    match.subtractsMean |= run.takeAfter(steps.byRows({"sub"}));
    if (!run.takeAfter(steps.byRows({"mul", "div"}))) return std::nullopt;
    // A variance is taken about the mean, so dividing uncentred rows by it is neither norm.
    if (!statistic.is({"mean", "sum"}) && !match.subtractsMean) return std::nullopt;

    run.takeAfter(steps.cast());
    while (run.takeAfter(steps.onWeight())) {
    }
    run.takeAfter(steps.byWeight({"mul"}));
    run.takeAfter(steps.byWeight({"add"}));
    if (statistic.main) run.takeAfter(steps.cast());
    return match;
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
    const OpSequence& ops = input.ops;
    std::vector<Occurrence> norms;
    std::size_t layerNorms = 0;
    for (std::ptrdiff_t place = 0, free = 0; place < ops.size(); ++place) {
        const OpOutline& op = ops.at(place);
        if (op.group->category != Category::Reduce ||
            !op.is({"mean", "sum", "var", "std", "var_mean", "std_mean"}))
            continue;
        const auto match = matchNorm(ops, place, free);
        if (!match) continue;
        Occurrence& norm = norms.emplace_back(Occurrence{match->run.calls(), ops.call(place)});
        if (op.main) {
            norm.shape = formatDims(op.main->dims);
            norm.fused = fusedNormCost(input.profile, norm, *op.main);
        }
        layerNorms += match->subtractsMean;
        free = match->run.end();
        place = free - 1;
    }
    if (norms.empty()) return {};

    const bool isLayerNorm = layerNorms * 2 > norms.size();
    const std::string_view kind = isLayerNorm ? "layer norm" : "RMS norm";
    Finding finding = coverPattern(input.breakdown, norms, "norm");
    finding.subject = "Unfused " + std::string(kind);
    finding.title =
        prose("{}{} {} as {} ops each", counted(finding.occurrences, kind), inMainSite(finding),
              norms.size() == 1 ? "runs" : "run", std::ssize(finding.example));
    finding.evidence.insert(finding.evidence.begin(),
                            prose("{} compute one {}, and most of them pass over the whole tensor: "
                                  "{}, {}. A fused norm reads it once and writes it once.",
                                  listOps(input.profile, finding.example), kind, finding.time,
                                  shareOfGpuTime(input.breakdown, finding.time)));
    finding.saving = savingByFusing(input.breakdown, norms, kFusedNormWorst, kFusedNormBest);
    finding.pathA = normAdvice(isLayerNorm);
    finding.pathB = replayBothForms();
    if (std::ranges::any_of(finding.example, [&](CallId call) {
            return ops.outline(input.profile.groupOf(call))
                .is({"std", "std_mean", "var", "var_mean"});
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
    const Groups means = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
        return isOneOf(group.name, {"aten::mean", "aten::var"}) && !normModule(stats).empty();
    });
    if (means.empty()) return {};
    const std::string module = normModule(*means.front());
    const Groups covered =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.category != Category::Norm && normModule(stats) == module;
        });

    Finding finding = coverLikelyPattern(breakdown, covered, means, "likely unfused norm");
    finding.subject = "A likely unfused norm";
    finding.evidence = {prose("A mean runs by itself in `{}`. That module's ops take {}, {}.",
                              module, finding.time, shareOfGpuTime(breakdown, finding.time))};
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

}  // namespace

Found unfusedNorm(const RuleInput& input) {
    return input.profile.supports(Capability::Timestamps) ? normInTrace(input)
                                                          : normInBundle(input);
}

}  // namespace roofwalk
