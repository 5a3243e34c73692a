#include <set>

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/memory_cover.h"
#include "analysis/findings/patterns/attention.h"
#include "analysis/findings/patterns/cover_pattern.h"

namespace roofwalk {
namespace {

constexpr std::int64_t kLargestFlashHead = 256;

// Why `scaled_dot_product_attention` could not pick Flash Attention here, if the run shows a
// reason.
std::optional<std::string_view> whyNotFlash(const RuleInput& input, const Finding& finding) {
    const DetectedGpu& gpu = input.profile.gpu;
    if (gpu.vendor == Vendor::Nvidia && gpu.properties && gpu.properties->computeMajor < 8)
        return "Flash Attention needs Ampere or later";
    // Blocks can differ, and the longest decides. A bundle has no example.
    std::vector<GroupId> groups = finding.example.empty() ? finding.groups : std::vector<GroupId>{};
    for (const CallId call : finding.example) groups.push_back(input.profile.groupOf(call));
    bool hasMask = false;
    for (const GroupId id : groups) {
        const OpOutline& op = input.ops.outline(id);
        hasMask |= op.is(Trait::Add) || containsAny(op.name, {"baddbmm", "masked_fill", "where"});
        if (!op.isIn(Category::Gemm)) continue;
        const KernelId kernel = longestKernel(input.breakdown, *input.breakdown.find(id));
        const bool isFp32 = op.matmul ? op.matmul->a->dtype == DType::Fp32
                                      : kernel != kNone<KernelId> &&
                                            isFp32Maths(mathInName(input.profile.nameOf(kernel)));
        if (isFp32) return "Flash Attention needs 16-bit inputs, and these are fp32";
        if (op.matmul && std::min(op.matmul->n, op.matmul->k) > kLargestFlashHead)
            return "Flash Attention takes heads of up to 256";
    }
    if (hasMask) return "Unless the mask here is only causal, Flash Attention cannot take it";
    return std::nullopt;
}

// MultiheadAttention returns its scores averaged over the heads, soon after its second matmul.
bool averagesItsScores(const RuleInput& input, const Finding& finding) {
    constexpr std::size_t kMeanReach = 8;  // in calls: the output projection, and its casts
    const auto softmax = std::ranges::find_if(
        finding.example, [&](CallId call) { return isSoftmax(input.ops.outline(call)); });
    if (softmax == finding.example.end() || !input.ops.outline(*softmax).main) return false;
    const std::size_t after = indexOf(finding.example.back()) + 1;
    for (std::size_t row = after; row < std::min(after + kMeanReach, input.profile.calls.size());
         ++row) {
        const OpOutline& op = input.ops.outline(static_cast<CallId>(row));
        if (op.is(Trait::Mean) && op.elements == input.ops.outline(*softmax).elements &&
            op.reducedAxes == Dims{1})
            return true;
    }
    return false;
}

Prose attentionAdvice(const RuleInput& input, const Finding& finding, PathId softmax) {
    const auto runsUnder = [&](std::initializer_list<std::string_view> parts) {
        return isUnder(input.profile, softmax, parts);
    };
    if (runsUnder({"_scaled_dot_product_attention_math"})) {
        return prose(
            "This is already `scaled_dot_product_attention`, but it fell back to its maths "
            "backend. Call it under `torch.nn.attention.sdpa_kernel([SDPBackend.FLASH_ATTENTION, "
            "SDPBackend.EFFICIENT_ATTENTION])` to be told why the fused kernels refuse.");
    }
    Prose advice =
        prose("Replace the block with `torch.nn.functional.scaled_dot_product_attention`");
    if (runsUnder({"multi_head_attention", "MultiheadAttention"}) ||
        averagesItsScores(input, finding)) {
        advice = prose(
            "Call `MultiheadAttention` with `need_weights=False`, so that it uses "
            "`scaled_dot_product_attention`");
    }
    advice += ", which never writes the scores, and so cannot return them.";
    const auto why = whyNotFlash(input, finding);
    advice +=
        why ? prose(" {}, so it will pick its memory-efficient kernel.", *why)
            : prose(" It picks Flash Attention for 16-bit inputs with no mask but a causal one.");
    // Models that lack this function have only the one implementation.
    if (runsUnder({"eager_attention_forward"}))
        advice += prose(" Try loading the model with `attn_implementation=\"sdpa\"`.");
    return advice;
}

Prose attentionTitle(const RuleInput& input, const Finding& finding,
                     std::span<const Occurrence> blocks) {
    double largest = 0;
    for (const Occurrence& block : blocks) {
        if (const Tensor* scores = input.ops.outline(block.anchor).main)
            largest = std::max(largest, scores->bytes());
    }
    const auto backward = std::ranges::count(blocks, true, &Occurrence::isBackward);
    return prose("{}{}{}{}", counted(finding.occurrences, "unfused attention block"),
                 backward > 0 ? prose(" ({} of them backward)", backward) : Prose{},
                 inMainSite(finding),
                 largest > 0 ? prose(" {} a score matrix of up to {}",
                                     blocks.size() == 1 ? "writes" : "write", formatBytes(largest))
                             : Prose{});
}

// Where a head is as wide as the sequence is long, queries, keys and values have the scores' shape
// too.
bool writesScores(const OpOutline& op, const Tensor& scores, bool isFirstForward) {
    if (op.matmul) {
        const bool isClear = isFirstForward || op.matmul->k != op.matmul->n;
        return isClear && std::ranges::count(scoresWrittenBy(*op.matmul), scoresIn(scores)) > 0;
    }
    const Tensor* target = op.group->args.tensor(0);
    const Tensor* source = op.group->args.tensor(1);
    const bool onlyRearranges =
        op.is(Trait::Copy) && source && target && source->dtype == target->dtype;
    return op.elements == scores.elements() && !onlyRearranges;
}

TensorsByPath scoreTensors(const RuleInput& input, std::span<const Occurrence> blocks) {
    TensorsByPath tensors;
    for (const Occurrence& block : blocks) {
        const Tensor* scores = input.ops.outline(block.anchor).main;
        for (const CallId call : block.calls) {
            if (scores && writesScores(input.ops.outline(call), *scores,
                                       !block.isBackward && call < block.anchor))
                addTensorsOf(tensors, input.profile, call, scores->elements());
        }
    }
    return tensors;
}

Found attentionInTrace(const RuleInput& input) {
    const std::vector<Occurrence> blocks = attentionBlocks(input);
    if (blocks.empty()) return {};
    Finding finding = coverPattern(input.breakdown, blocks, "block");
    finding.occurrences = std::ssize(blocks);
    finding.subject = "Unfused attention";
    finding.title = attentionTitle(input, finding, blocks);
    finding.evidence = {
        prose("The scores go to memory and back between {}. A fused kernel keeps them on chip.",
              listOps(input.ops, finding.example))};
    if (input.profile.supports(Capability::Memory))
        addPeakRelief(finding, input.breakdown, scoreTensors(input, blocks), "Attention scores");
    fuseOccurrences(finding, input.breakdown, blocks, kFusedAttentionReach);
    finding.pathA =
        attentionAdvice(input, finding, input.profile.calls[finding.example.front()].path);
    adviseBothForms(finding, input);
    return {finding};
}

// Those under an attention module, or on what a batched matmul writes.
Groups likelyAttentionSoftmaxes(const RuleInput& input) {
    std::set<Scores> written;
    for (const GroupId group : input.profile.groups.ids()) {
        const auto& matmul = input.ops.outline(group).matmul;
        if (!matmul || !matmul->isBatched) continue;
        for (const Scores scores : scoresWrittenBy(*matmul)) written.insert(scores);
    }
    return groupsWhere(input.breakdown, [&](const GroupStats& stats, const OpGroup&) {
        const OpOutline& op = input.ops.outline(stats.id);
        if (!isSoftmax(op) || !op.hasOp()) return false;
        const CallSite& site = input.profile.callSite(stats.paths.front());
        return !moduleNamed(site, {"attention", "attn"}).empty() ||
               (op.main && written.contains(scoresIn(*op.main)));
    });
}

// The softmaxes, with the matmuls and elementwise ops that handle their scores.
Groups groupsOnScoresOf(const RuleInput& input, const Groups& softmaxes) {
    const std::set<const GroupStats*> anchors(softmaxes.begin(), softmaxes.end());
    std::set<Scores> scores;
    std::set<Dims> shapes;
    for (const GroupStats* softmax : softmaxes) {
        const Tensor* tensor = input.ops.outline(softmax->id).main;
        if (!tensor) continue;
        scores.insert(scoresIn(*tensor));
        shapes.insert(tensor->dims);
    }
    const auto hasAny = [&](const std::vector<Scores>& list) {
        return std::ranges::any_of(list, [&](Scores one) { return scores.contains(one); });
    };
    return groupsWhere(input.breakdown, [&](const GroupStats& stats, const OpGroup&) {
        const OpOutline& op = input.ops.outline(stats.id);
        const bool isBatched = op.matmul && op.matmul->isBatched;
        return anchors.contains(&stats) ||
               (isBatched &&
                (hasAny(scoresWrittenBy(*op.matmul)) || hasAny(scoresReadBy(*op.matmul)))) ||
               (op.isIn(Category::Elementwise) && op.main && shapes.contains(op.main->dims));
    });
}

// A bundle has no order of ops, so shapes and module names are all there is.
Found attentionInBundle(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups softmaxes = likelyAttentionSoftmaxes(input);
    if (softmaxes.empty()) return {};
    const Groups covered = groupsOnScoresOf(input, softmaxes);

    Finding finding =
        coverLikelyPattern(breakdown, covered, softmaxes, "likely unfused attention block");
    finding.subject = "Likely unfused attention";
    finding.evidence = {
        prose("A softmax runs by itself under an attention module, or on the scores of a batched "
              "matmul. These are the ops of that shape.")};
    listGroups(finding, breakdown, covered);
    Nanos onScores{};
    for (const GroupStats* stats : covered) {
        if (breakdown.group(*stats).category != Category::Gemm) onScores += stats->time;
    }
    finding.saving = Saving{onScores / 2, onScores,
                            prose("Assumes that fusing removes half to all of the softmax and "
                                  "scaling time, and none of the matmuls'.")};
    finding.pathA = attentionAdvice(input, finding, softmaxes.front()->paths.front());
    finding.limits = {
        prose("A bundle has no order of ops. Open the trace to confirm the pattern.")};
    return {finding};
}

Found unfusedAttention(const RuleInput& input) {
    return input.profile.supports(Capability::Timestamps) ? attentionInTrace(input)
                                                          : attentionInBundle(input);
}

}  // namespace

const FindingRule kUnfusedAttentionRule{
    .name = "unfused-attention",
    .category = Category::Reduce,
    .uses = {Capability::Timestamps, Capability::Ops, Capability::Shapes},
    .usesWithoutOrder = {Capability::Stacks},
    .outranks = {&kUnfusedSoftmaxRule, &kFusableChainRule, &kSlowReductionRule,
                 &kMisalignedGemmRule, &kSlowGemmRule, &kSlowElementwiseRule,
                 &kSavedActivationsRule},
    .find = unfusedAttention,
};

}  // namespace roofwalk
