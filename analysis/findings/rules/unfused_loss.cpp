#include "analysis/base/text.h"
#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kLogitsShare = 0.2;  // of the peak
// Under this, the loss is of pixels or labels, and has no head to fuse with.
constexpr std::int64_t kLeastVocabulary = 4096;
// Shifting the labels by one token drops a row of each sequence.
constexpr double kRowTolerance = 0.1;

// The largest input of a log-softmax that a loss reads.
const Tensor* logitsOf(const RuleInput& input) {
    const Tensor* logits = nullptr;
    for (std::ptrdiff_t place = 0; place + 1 < input.ops.size(); ++place) {
        const OpOutline& op = input.ops.outline(input.ops.call(place));
        if (!op.is(Trait::LogSoftmax) || op.is(Trait::Backward) || !op.main ||
            op.main->dims.size() < 2 || op.main->dims.back() < kLeastVocabulary ||
            (logits && logits->elements() >= op.elements))
            continue;
        if (contains(input.ops.outline(input.ops.call(place + 1)).name, "nll_loss") ||
            isUnder(input.profile, input.profile.calls[input.ops.call(place)].path,
                    {"cross_entropy"}))
            logits = op.main;
    }
    return logits;
}

// How many elements this path writes, if they are logits. A matmul of the backward pass writes the
// weights' gradient, which can be as large.
std::optional<double> logitsWrittenBy(const RuleInput& input, const Path& path,
                                      const Tensor& logits) {
    const OpOutline& op = input.ops.outline(path.group);
    if (!op.main || op.main->dims.empty() || path.phase == Phase::Optimizer ||
        (op.matmul && path.phase != Phase::Forward))
        return std::nullopt;
    const std::int64_t classes = op.matmul ? op.matmul->n : op.main->dims.back();
    const double elements = op.matmul ? static_cast<double>(op.matmul->batch) *
                                            static_cast<double>(op.matmul->m) *
                                            static_cast<double>(classes)
                                      : op.elements;
    if (classes != logits.dims.back() || std::abs(elements / logits.elements() - 1) > kRowTolerance)
        return std::nullopt;
    return elements;
}

Found unfusedLoss(const RuleInput& input) {
    const Profile& profile = input.profile;
    const PoolUse* use = measuredPool(input.breakdown);
    const Tensor* logits = use ? logitsOf(input) : nullptr;
    if (!logits) return {};
    TensorsByPath tensors;
    for (const PathId path : profile.paths.ids()) {
        if (const auto elements = logitsWrittenBy(input, profile.paths[path], *logits))
            tensors[path] = *elements;
    }
    const PeakRelief relief = reliefOfTensors(profile, *use, tensors);
    if (share(relief.heldBytes, relief.peak) < kLogitsShare || relief.heldBytes < kLeastHeldBytes)
        return {};

    Finding finding = coverBlocks(profile, relief.held, use->peak.point, relief.peak);
    finding.memory = memoryOfRelief(profile, *use, relief,
                                    "The loss's logits, with their copies and gradients,");
    finding.onlyInforms = hasAmpleRoom(*use);
    finding.subject = "Unfused loss";
    finding.title =
        prose("The loss keeps {} of logits in memory, {} of the peak",
              formatMemory(relief.heldBytes), formatPercent(share(relief.heldBytes, relief.peak)));
    finding.evidence = {prose("Cross-entropy runs on all of `{}` at once, and each of its ops "
                              "writes that much again (threshold {} of the peak).",
                              tensorText(*logits), formatThreshold(kLogitsShare)),
                        finding.memory->sentence};
    finding.pathA = prose(
        "{} the output layer with the loss, so that only some rows of logits exist at a time: "
        "Liger Kernel's "
        "`LigerFusedLinearCrossEntropyLoss` and `cut_cross_entropy.linear_cross_entropy` both do.",
        finding.onlyInforms ? "The GPU has room now. For a larger batch or longer sequences, fuse"
                            : "Fuse");
    finding.pathB = prose(
        "Or split the tokens into chunks, and run the output layer and the loss on each under "
        "`torch.utils.checkpoint.checkpoint`.");
    finding.limits = {
        prose("A fused loss still needs one chunk of logits, and does not return them.")};
    return {finding};
}

}  // namespace

const FindingRule kUnfusedLossRule{
    .name = "unfused-loss",
    .needs = {Capability::Memory, Capability::Shapes},
    .outranks = {&kSavedActivationsRule},
    .find = unfusedLoss,
};

}  // namespace roofwalk
