#include "analysis/findings/patterns/attention.h"

#include "analysis/findings/patterns/backward.h"

namespace roofwalk {
namespace {

// How many calls may lie between the softmax and a matmul; fewer when no shapes confirm it.
constexpr std::ptrdiff_t kAttentionReach = 14;
constexpr std::ptrdiff_t kBlindAttentionReach = 4;

// Attention normalises over the keys, which come last.
bool reducesLastAxis(const OpOutline& op) {
    if (!op.main || !op.reducedAxes) return true;
    return op.reducedAxes == Dims{-1} || op.reducedAxes == Dims{std::ssize(op.main->dims) - 1};
}

double elementsOfBatch(const MatmulShape& matmul, std::int64_t rows, std::int64_t columns) {
    return static_cast<double>(matmul.batch) * static_cast<double>(rows) *
           static_cast<double>(columns);
}

// A plain matmul can serve one head of one sequence. With more, it is a linear layer.
bool isOneMatrix(const Tensor& tensor) {
    const Dims& dims = tensor.dims;
    return dims.size() >= 2 && tensor.elements() == static_cast<double>(dims.back()) *
                                                        static_cast<double>(dims[dims.size() - 2]);
}

bool holdsScores(const pattern::Candidate& next,
                 std::vector<Scores> (*scoresOf)(const MatmulShape&)) {
    const auto& matmul = next.op.matmul;
    if (!matmul || (!matmul->isBatched && !isOneMatrix(*next.anchor.main))) return false;
    return std::ranges::count(scoresOf(*matmul), scoresIn(*next.anchor.main)) > 0;
}

bool writesScores(const pattern::Candidate& next) {
    return holdsScores(next, scoresWrittenBy);
}

bool readsScores(const pattern::Candidate& next) {
    return holdsScores(next, scoresReadBy);
}

bool touchesScores(const pattern::Candidate& next) {
    return writesScores(next) || readsScores(next);
}

// Scaling, masking, casting and dropout, known by the size that they work on.
bool worksOnScores(const pattern::Candidate& next) {
    return !pattern::isGemm(next) && !next.op.isIn(Category::Norm) && !isSoftmax(next.op) &&
           next.op.main && pattern::sameSize(next);
}

// A norm of the scores' size shows that they are activations.
bool isBesideScores(const pattern::Candidate& next) {
    return !isSoftmax(next.op) && !(next.op.isIn(Category::Norm) && pattern::sameSize(next));
}

bool mayWorkOnScores(const pattern::Candidate& next) {
    return next.op.isIn(Category::Elementwise) && !isSoftmax(next.op);
}

bool sumsOverKeys(const pattern::Candidate& next) {
    return pattern::sameSize(next) && reducesLastAxis(next.op);
}

// cuBLAS gives a batched matmul one layer of blocks for each matrix.
std::int64_t gridDepthOf(const Profile& profile, CallId call) {
    const auto& launch = profile.kernels[profile.paths[profile.calls[call].path].kernel].launch;
    return launch ? launch->grid[2] : 1;
}

// With no op to say that the matmuls are batched, both must be launched so, and alike.
pattern::Fit isBatchedLikeTheOther(const Profile& profile) {
    return [&profile](const pattern::Candidate& next) {
        if (next.op.hasOp()) return next.op.is(Trait::BatchedMatmul);
        const std::int64_t depth = gridDepthOf(profile, next.call);
        const CallId other = next.soFar.calls.front();
        const bool isFirst = profile.groups[profile.groupOf(other)].category != Category::Gemm;
        return pattern::isGemm(next) && depth > 1 &&
               (isFirst || gridDepthOf(profile, other) == depth);
    };
}

// A softmax has a matmul on each side, and its backward pass has up to two.
std::vector<pattern::Form> attentionForms(const Profile& profile) {
    using namespace pattern;
    const Between byShape{
        .reach = kAttentionReach, .joins = worksOnScores, .isPassed = isBesideScores};
    const Between byOrder{
        .reach = kBlindAttentionReach, .joins = mayWorkOnScores, .isPassed = isGemm};
    std::vector<Form> forms;
    for (const bool backward : {false, true}) {
        const auto softmax = [backward](bool shaped) {
            return Anchor{Trait::Softmax, [=](const OpOutline& op) {
                              return isSoftmax(op) && reducesLastAxis(op) &&
                                     op.is(Trait::Backward) == backward &&
                                     (op.main != nullptr) == shaped;
                          }};
        };
        const int most = backward ? 2 : 1;
        const Part writer{
            .fits = backward ? touchesScores : writesScores, .most = most, .between = byShape};
        const Part reader{.fits = readsScores, .most = most, .between = byShape};
        const Part blind{.fits = isBatchedLikeTheOther(profile), .most = most, .between = byOrder};
        forms.push_back({{writer}, softmax(true), {reader}});
        forms.push_back({{blind}, softmax(false), {blind}});
    }
    const Between beforeMatmul{
        .reach = kAttentionReach, .joins = worksOnScores, .isPassed = [](const Candidate& next) {
            return !isGemm(next) && isBesideScores(next);
        }};
    // A softmax that is written out. Its maximum, subtraction and division join by their size.
    forms.push_back({{Part{.fits = writesScores, .between = byShape}},
                     {Trait::Exp, [](const OpOutline& op) { return op.main != nullptr; }},
                     {Part{.anyOf = Trait::Sum, .fits = sumsOverKeys, .between = beforeMatmul},
                      Part{.fits = readsScores, .between = byShape}}});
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

}  // namespace

bool isSoftmax(const OpOutline& op) {
    return op.is(Trait::Softmax) && !op.is(Trait::LogSoftmax) && op.isIn(Category::Reduce);
}

Scores scoresIn(const Tensor& tensor) {
    return {tensor.elements(), tensor.dims.empty() ? 0 : tensor.dims.back()};
}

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

std::vector<Occurrence> attentionBlocks(const RuleInput& input) {
    std::vector<Occurrence> blocks, writtenOut;
    for (Occurrence& block : occurrencesOf(input, attentionForms(input.profile))) {
        const OpOutline& anchor = input.ops.outline(block.anchor);
        if (anchor.main) block.shape = tensorText(*anchor.main);
        block.isBackward = anchor.is(Trait::Backward);
        (anchor.is(Trait::Exp) ? writtenOut : blocks).push_back(std::move(block));
    }
    addBackwardPasses(input, writtenOut);
    blocks.insert(blocks.end(), writtenOut.begin(), writtenOut.end());
    for (Occurrence& block : blocks)
        block.fused = fusedAttentionCost(input.ops, block.calls, block.isBackward);
    return blocks;
}

}  // namespace roofwalk
