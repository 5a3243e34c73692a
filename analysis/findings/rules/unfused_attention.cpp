#include <set>

#include "analysis/base/text.h"
#include "analysis/findings/matmul_shape.h"
#include "analysis/findings/op_outline.h"
#include "analysis/findings/patterns.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// How many calls may lie between the softmax and a matmul; fewer when no shapes confirm it.
constexpr std::ptrdiff_t kAttentionReach = 14;
constexpr std::ptrdiff_t kBlindAttentionReach = 4;
// Of the achievable roof: the range that Flash Attention kernels reach across head sizes.
constexpr double kFusedAttentionWorst = 0.25;
constexpr double kFusedAttentionBest = 0.7;

bool isSoftmax(const OpOutline& op) {
    const std::string& name = op.group->name;
    const bool fusedBySomeoneElse = op.op.empty() && op.group->owner == Owner::Op &&
                                    contains(toLower(name), "softmax") &&
                                    !contains(name, "log_softmax");
    return op.is({"_softmax", "_masked_softmax", "_softmax_backward_data",
                  "_masked_softmax_backward"}) ||
           fusedBySomeoneElse;
}

bool isSoftmaxBackward(const OpOutline& op) {
    return contains(toLower(op.group->name), "backward");
}

// Attention normalises over the keys, which come last.
bool normalisesLastAxis(const OpOutline& softmax) {
    if (!softmax.main || !softmax.is({"_softmax", "_softmax_backward_data"})) return true;
    const std::int64_t axis =
        softmax.group->args.integer(isSoftmaxBackward(softmax) ? 2 : 1).value_or(-1);
    return axis == -1 || axis == std::ssize(softmax.main->dims) - 1;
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
    if (matmul.a->dims.size() == 2 && matmul.m != matmul.n) return {};
    const double out = elementsOfBatch(matmul, matmul.m, matmul.n);
    return {{out, matmul.m}, {out, matmul.n}};
}

std::vector<Scores> scoresReadBy(const MatmulShape& matmul) {
    const double a = elementsOfBatch(matmul, matmul.m, matmul.k);
    const double b = elementsOfBatch(matmul, matmul.k, matmul.n);
    return {{a, matmul.m}, {a, matmul.k}, {b, matmul.k}, {b, matmul.n}};
}

enum class Side : std::int8_t { Before = -1, After = 1 };

// Walks from the softmax to the matmuls on one side: one going forward, two going backward.
// Returns the calls that handle the scores, nearest first; none if there is no such matmul.
std::vector<CallId> attentionSide(const OpSequence& ops, std::ptrdiff_t place, Side side,
                                  std::ptrdiff_t room) {
    const OpOutline& softmax = ops.at(place);
    const int wanted = isSoftmaxBackward(softmax) ? 2 : 1;
    const auto touchesScores = [&](const OpOutline& op) {
        const auto matmul = matmulShapeOf(*op.group);
        if (!softmax.main || !matmul) return !softmax.main && op.is({"bmm", "baddbmm"});
        const auto has = [scores = scoresIn(*softmax.main)](const std::vector<Scores>& list) {
            return std::ranges::find(list, scores) != list.end();
        };
        const bool writes = side == Side::Before && has(scoresWrittenBy(*matmul));
        return writes || ((side == Side::After || wanted == 2) && has(scoresReadBy(*matmul)));
    };
    std::vector<CallId> calls;
    std::size_t confirmed = 0;
    const std::ptrdiff_t reach =
        std::min(room, softmax.main ? kAttentionReach : kBlindAttentionReach);
    for (std::ptrdiff_t distance = 1, found = 0; distance <= reach && found < wanted; ++distance) {
        const std::ptrdiff_t offset = distance * static_cast<int>(side);
        const OpOutline* op = ops.near(place, offset);
        if (!op || isSoftmax(*op)) break;
        if (op->group->category == Category::Gemm) {
            if (!touchesScores(*op)) continue;
            calls.push_back(ops.call(place + offset));
            confirmed = calls.size();
            ++found;
        } else if (!softmax.main && !op->isElementwise()) {
            break;
        } else if (!softmax.main || (op->main && op->hasElements(softmax.main->elements()))) {
            calls.push_back(ops.call(place + offset));
        }
    }
    calls.resize(confirmed);
    return calls;
}

// The matmuls' work without their traffic in scores. Backward, a fused kernel recomputes them.
std::optional<Cost> fusedAttentionCost(const Profile& profile, std::span<const CallId> calls,
                                       bool backward) {
    std::optional<Cost> fused;
    for (const CallId call : calls) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        const auto matmul = matmulShapeOf(group);
        const Cost* cost = group.knownCost();
        if (!matmul || !cost) continue;
        if (!fused) fused = Cost{.flops = 0, .math = cost->math};
        *fused->flops += cost->flops.value_or(0) * (backward ? 1.25 : 1);
        const double a = matmul->a->elements(), b = matmul->b->elements();
        const double out = a / static_cast<double>(matmul->k) * static_cast<double>(matmul->n);
        fused->bytes += (a + b + out - std::max({a, b, out})) * byteSize(matmul->a->dtype);
    }
    return fused;
}

std::vector<Occurrence> attentionOccurrences(const Profile& profile, const OpSequence& ops) {
    Table<GroupId, bool> softmaxes;
    for (const GroupId group : profile.groups.ids())
        softmaxes.add(isSoftmax(ops.outline(group)) && normalisesLastAxis(ops.outline(group)));

    std::vector<Occurrence> occurrences;
    std::ptrdiff_t free = 0;  // the first call that no occurrence has taken
    for (std::ptrdiff_t place = 0; place < ops.size(); ++place) {
        if (!softmaxes[profile.groupOf(ops.call(place))]) continue;
        const OpOutline& softmax = ops.at(place);
        const std::vector<CallId> before = attentionSide(ops, place, Side::Before, place - free);
        const std::vector<CallId> after = attentionSide(ops, place, Side::After, ops.size());
        if (before.empty() || after.empty()) continue;

        Occurrence block{.calls = {before.rbegin(), before.rend()}, .anchor = ops.call(place)};
        block.calls.push_back(block.anchor);
        block.calls.insert(block.calls.end(), after.begin(), after.end());
        if (softmax.main)
            block.shape =
                tensorText(*softmax.main) + (isSoftmaxBackward(softmax) ? ", backward" : "");
        block.fused = fusedAttentionCost(profile, block.calls, isSoftmaxBackward(softmax));
        occurrences.push_back(std::move(block));
        while (ops.call(place) != after.back()) ++place;
        free = place + 1;
    }
    return occurrences;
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
    const std::vector<Occurrence> blocks = attentionOccurrences(input.profile, input.ops);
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
    finding.evidence.insert(finding.evidence.begin(),
                            prose("The scores go to memory and back between {}: {}, {}. A fused "
                                  "kernel keeps them on chip.",
                                  listOps(input.profile, finding.example), finding.time,
                                  shareOfGpuTime(input.breakdown, finding.time)));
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
    finding.pathB = replayBothForms();
    return {finding};
}

std::optional<MatmulShape> batchedMatmulOf(const OpGroup& group) {
    const auto matmul = matmulShapeOf(group);
    return matmul && matmul->a->dims.size() == 3 ? matmul : std::nullopt;
}

// Those under an attention module, or on what a batched matmul writes.
Groups likelyAttentionSoftmaxes(const RuleInput& input) {
    std::set<Scores> written;
    for (const OpGroup& group : input.profile.groups) {
        const auto matmul = batchedMatmulOf(group);
        if (!matmul) continue;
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
    return groupsWhere(input.breakdown, [&](const GroupStats& stats, const OpGroup& group) {
        const OpOutline& op = input.ops.outline(stats.id);
        const auto matmul = batchedMatmulOf(group);
        return anchors.contains(&stats) ||
               (matmul && (hasAny(scoresWrittenBy(*matmul)) || hasAny(scoresReadBy(*matmul)))) ||
               (op.isElementwise() && op.main && shapes.contains(op.main->dims));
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
              "matmul. With the ops of that shape it takes {}, {}.",
              finding.time, shareOfGpuTime(breakdown, finding.time))};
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

}  // namespace

Found unfusedAttention(const RuleInput& input) {
    return input.profile.supports(Capability::Timestamps) ? attentionInTrace(input)
                                                          : attentionInBundle(input);
}

}  // namespace roofwalk
