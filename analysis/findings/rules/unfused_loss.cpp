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

struct Logits {
    const Tensor* tensor = nullptr;
    std::int64_t classes = 0;
    PathId softmax{};
};

// The largest input of a log-softmax that a loss reads.
std::optional<Logits> logitsOf(const RuleInput& input) {
    std::optional<Logits> largest;
    for (std::ptrdiff_t place = 0; place + 1 < input.ops.size(); ++place) {
        const OpOutline& op = input.ops.outline(input.ops.call(place));
        if (!op.is(Trait::LogSoftmax) || op.is(Trait::Backward) || !op.main ||
            op.main->dims.size() < 2 || (largest && largest->tensor->elements() >= op.elements))
            continue;
        // `cross_entropy` has the classes in the second axis, and a loss that is written out in the
        // last.
        const PathId path = input.profile.calls[input.ops.call(place)].path;
        const bool isWhole = isUnder(input.profile, path, {"aten::cross_entropy"});
        const Logits logits{op.main, isWhole ? op.main->dims[1] : op.main->dims.back(), path};
        if (logits.classes >= kLeastVocabulary &&
            (isWhole || contains(input.ops.outline(input.ops.call(place + 1)).name, "nll_loss")))
            largest = logits;
    }
    return largest;
}

// How many elements this path writes, if they are logits. A matmul of the backward pass writes the
// weights' gradient, which can be as large.
std::optional<double> logitsWrittenBy(const RuleInput& input, const Path& path,
                                      const Logits& logits) {
    const OpOutline& op = input.ops.outline(path.group);
    if (!op.main || path.phase == Phase::Optimizer || (op.matmul && path.phase != Phase::Forward))
        return std::nullopt;
    const Tensor written{.dims = op.matmul ? Dims{op.matmul->batch, op.matmul->m, op.matmul->n}
                                           : op.main->dims};
    // A weight has the classes first.
    const bool hasClasses =
        written.dims.size() > 1 && std::find(written.dims.begin() + 1, written.dims.end(),
                                             logits.classes) != written.dims.end();
    if (!hasClasses || std::abs(written.elements() / logits.tensor->elements() - 1) > kRowTolerance)
        return std::nullopt;
    return written.elements();
}

Found unfusedLoss(const RuleInput& input) {
    const Profile& profile = input.profile;
    const PoolUse* use = poolOfOps(input.breakdown);
    const std::optional<Logits> logits = use ? logitsOf(input) : std::nullopt;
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
                              tensorText(*logits->tensor), formatThreshold(kLogitsShare)),
                        finding.memory->sentence};
    finding.pathA = prose(
        "{} the output layer with the loss, so that only some rows of logits exist at a time: "
        "Liger Kernel's `LigerFusedLinearCrossEntropyLoss` and "
        "`cut_cross_entropy.linear_cross_entropy` both do.",
        finding.onlyInforms ? "The GPU has room now. For a larger batch or longer sequences, fuse"
                            : "Fuse");
    finding.pathB = prose(
        "Or split the tokens into chunks, and run the output layer and the loss on each under "
        "`torch.utils.checkpoint.checkpoint`.");
    if (isUnder(profile, logits->softmax, {"CheckpointFunction", "utils/checkpoint.py"}))
        finding.pathB = "The loss is checkpointed already. Give each checkpoint fewer tokens.";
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
