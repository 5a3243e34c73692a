#include <set>

#include "analysis/base/text.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"
#include "analysis/ops/geometry.h"

namespace roofwalk {
namespace {

// How many calls may lie between the softmax and a matmul; fewer when no shapes confirm it.
constexpr std::ptrdiff_t kAttentionReach = 14;
constexpr std::ptrdiff_t kBlindAttentionReach = 4;
// Of the achievable roof: the range that Flash Attention kernels reach across head sizes.
constexpr double kFusedAttentionWorst = 0.25;
constexpr double kFusedAttentionBest = 0.7;

// PyTorch's, or one that someone has fused with its scale and mask.
bool isSoftmax(const OpOutline& op) {
    return op.is(Trait::Softmax) && !op.is(Trait::LogSoftmax) && op.group->owner == Owner::Op;
}

// Attention normalises over the keys, which come last.
bool normalisesKeys(const OpOutline& op) {
    if (!isSoftmax(op)) return false;
    if (!op.main || !op.reducedAxes) return true;
    return op.reducedAxes == Dims{-1} || op.reducedAxes == Dims{std::ssize(op.main->dims) - 1};
}

// The score matrices that one softmax works on. A matmul sees them with their batch axes merged
// and perhaps transposed, so this is all that the two can agree on.
struct Scores {
    double elements = 0;
    std::int64_t length = 0;  // of the last axis

    bool operator==(const Scores&) const = default;
    bool operator<(const Scores& other) const {
        return std::pair(elements, length) < std::pair(other.elements, other.length);
    }
};

Scores scoresIn(const Tensor& tensor) {
    return {tensor.elements(), tensor.dims.empty() ? 0 : tensor.dims.back()};
}

double elementsOfBatch(const MatmulShape& matmul, std::int64_t rows, std::int64_t columns) {
    return static_cast<double>(matmul.batch) * static_cast<double>(rows) *
           static_cast<double>(columns);
}

// All the scores that a matmul may write, and all that it may read.
std::vector<Scores> scoresWrittenBy(const MatmulShape& matmul) {
    // A router is also a matmul before a softmax, but a plain one with an oblong result.
    if (!matmul.isBatched && matmul.m != matmul.n) return {};
    const double out = elementsOfBatch(matmul, matmul.m, matmul.n);
    return {{out, matmul.m}, {out, matmul.n}};
}

std::vector<Scores> scoresReadBy(const MatmulShape& matmul) {
    const double a = elementsOfBatch(matmul, matmul.m, matmul.k);
    const double b = elementsOfBatch(matmul, matmul.k, matmul.n);
    return {{a, matmul.m}, {a, matmul.k}, {b, matmul.k}, {b, matmul.n}};
}

bool holdsScoresOf(const OpOutline& softmax, const std::vector<Scores>& list) {
    return std::ranges::find(list, scoresIn(*softmax.main)) != list.end();
}

bool writesScores(const pattern::Candidate& next) {
    return next.op.matmul && holdsScoresOf(next.anchor, scoresWrittenBy(*next.op.matmul));
}

bool readsScores(const pattern::Candidate& next) {
    return next.op.matmul && holdsScoresOf(next.anchor, scoresReadBy(*next.op.matmul));
}

bool touchesScores(const pattern::Candidate& next) {
    return writesScores(next) || readsScores(next);
}

// Scaling, masking, casting and dropout, known by the size that they work on.
bool worksOnScores(const pattern::Candidate& next) {
    return !next.op.isIn(Category::Gemm) && !isSoftmax(next.op) && next.op.main &&
           pattern::sameSize(next);
}

bool mayWorkOnScores(const pattern::Candidate& next) {
    return next.op.isIn(Category::Elementwise) && !isSoftmax(next.op);
}

bool isNoSoftmax(const pattern::Candidate& next) {
    return !isSoftmax(next.op);
}

bool isAnyMatmul(const pattern::Candidate& next) {
    return next.op.isIn(Category::Gemm);
}

// A softmax has a matmul on each side, and its backward pass has up to two.
std::vector<pattern::Form> attentionForms() {
    using namespace pattern;
    const Between byShape{
        .reach = kAttentionReach, .joins = worksOnScores, .isPassed = isNoSoftmax};
    const Between byOrder{
        .reach = kBlindAttentionReach, .joins = mayWorkOnScores, .isPassed = isAnyMatmul};
    std::vector<Form> forms;
    for (const bool backward : {false, true}) {
        const auto softmax = [backward](bool shaped) {
            return Anchor{Trait::Softmax, [=](const OpOutline& op) {
                              return normalisesKeys(op) && op.is(Trait::Backward) == backward &&
                                     (op.main != nullptr) == shaped;
                          }};
        };
        const int most = backward ? 2 : 1;
        const Part writer{
            .fits = backward ? touchesScores : writesScores, .most = most, .between = byShape};
        const Part reader{.fits = readsScores, .most = most, .between = byShape};
        const Part blind{.anyOf = Trait::BatchedMatmul, .most = most, .between = byOrder};
        forms.push_back({{writer}, softmax(true), {reader}});
        forms.push_back({{blind}, softmax(false), {blind}});
    }
    return forms;
}

// The matmuls' work without their traffic in scores. Backward, a fused kernel recomputes them.
std::optional<Cost> fusedAttentionCost(const OpSequence& ops, std::span<const CallId> calls,
                                       bool backward) {
    std::optional<Cost> fused;
    for (const CallId call : calls) {
        const auto& matmul = ops.outline(call).matmul;
        const Cost* cost = ops.outline(call).group->knownCost();
        if (!matmul || !cost) continue;
        if (!fused) fused = Cost{.flops = 0, .math = cost->math};
        *fused->flops += cost->flops.value_or(0) * (backward ? 1.25 : 1);
        const double a = matmul->a->elements(), b = matmul->b->elements();
        const double out = a / static_cast<double>(matmul->k) * static_cast<double>(matmul->n);
        fused->bytes += (a + b + out - std::max({a, b, out})) * byteSize(matmul->a->dtype);
    }
    return fused;
}

std::vector<Occurrence> attentionBlocks(const RuleInput& input) {
    std::vector<Occurrence> blocks = occurrencesOf(input, attentionForms());
    for (Occurrence& block : blocks) {
        const OpOutline& softmax = input.ops.outline(block.anchor);
        const bool backward = softmax.is(Trait::Backward);
        if (softmax.main) block.shape = tensorText(*softmax.main) + (backward ? ", backward" : "");
        block.fused = fusedAttentionCost(input.ops, block.calls, backward);
    }
    return blocks;
}

bool isSdpaFallback(const Profile& profile, const Finding& finding) {
    const auto stack =
        profile.stacks.chain(profile.paths[profile.calls[finding.example.front()].path].stack);
    return std::ranges::any_of(stack, [&](StackId node) {
        return contains(profile.text(profile.stacks[node].name),
                        "_scaled_dot_product_attention_math");
    });
}

Prose attentionAdvice() {
    return prose(
        "Replace the block with `torch.nn.functional.scaled_dot_product_attention`, which runs "
        "Flash Attention and never writes the scores. For a Hugging Face model, try "
        "`attn_implementation=\"sdpa\"`. It cannot return the attention weights.");
}

Found attentionInTrace(const RuleInput& input) {
    const std::vector<Occurrence> blocks = attentionBlocks(input);
    if (blocks.empty()) return {};
    Finding finding = coverPattern(input.breakdown, blocks, "block");
    double largest = 0;
    std::int64_t backward = 0;
    for (const Occurrence& block : blocks) {
        backward +=
            input.profile.paths[input.profile.calls[block.anchor].path].phase == Phase::Backward;
        const Tensor* scores =
            input.profile.groups[input.profile.groupOf(block.anchor)].args.tensor(0);
        if (scores) largest = std::max(largest, scores->bytes());
    }
    finding.subject = "Unfused attention";
    finding.title = prose(
        "{}{}{}{}", counted(finding.occurrences, "unfused attention block"),
        backward > 0 ? prose(" ({} of them backward)", backward) : Prose{}, inMainSite(finding),
        largest > 0 ? prose(" {} a score matrix of up to {}",
                            blocks.size() == 1 ? "writes" : "write", formatBytes(largest))
                    : Prose{});
    finding.evidence.insert(
        finding.evidence.begin(),
        prose("The scores go to memory and back between {}: {}. A fused "
              "kernel keeps them on chip.",
              listOps(input.profile, finding.example), findingSizeText(input.breakdown, finding)));
    finding.saving =
        savingByFusing(input.breakdown, blocks, kFusedAttentionWorst, kFusedAttentionBest);
    finding.pathA =
        isSdpaFallback(input.profile, finding)
            ? prose(
                  "This is already `scaled_dot_product_attention`, but it fell back to its maths "
                  "backend. Call it under "
                  "`torch.nn.attention.sdpa_kernel(SDPBackend.FLASH_ATTENTION)` to be told why "
                  "Flash Attention refuses: usually fp32 inputs, a dense mask or the head size.")
            : attentionAdvice();
    finding.pathB = replayBothForms(input.breakdown, input.rule.name);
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
        if (!isSoftmax(op)) return false;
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
              "matmul. With the ops of that shape it takes {}.",
              findingSizeText(breakdown, finding))};
    listGroups(finding, breakdown, covered);
    Nanos onScores{};
    for (const GroupStats* stats : covered) {
        if (breakdown.group(*stats).category != Category::Gemm) onScores += stats->time;
    }
    finding.saving = Saving{onScores / 2, onScores,
                            prose("Assumes that fusing removes half to all of the softmax and "
                                  "scaling time, and none of the matmuls'.")};
    finding.pathA = attentionAdvice();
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
    .needs = {Capability::Ops},
    .uses = {Capability::Timestamps, Capability::Shapes},
    .usesWithoutOrder = {Capability::Stacks},
    .outranks = {&kFusableChainRule, &kSlowReductionRule},
    .replaysBothForms = true,
    .find = unfusedAttention,
};

}  // namespace roofwalk
