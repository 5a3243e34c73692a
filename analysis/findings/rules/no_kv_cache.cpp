#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/patterns/attention.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLeastGrowingPasses = 4;
// With a cache, a matmul of one row still reads its weights. Assumed.
constexpr Reach kOneTokenReach{0.3, 0.55, 0.9};

// Attention on one length of input.
struct Pass {
    const GroupStats* attention = nullptr;
    std::int64_t length = 0;
};

// The length of `next`'s queries, if they are `last`'s and one more. A cache would leave them at
// one, so that only the last axis of a softmax's scores grew.
std::optional<std::int64_t> lengthGrownByOne(const OpOutline& last, const OpOutline& next) {
    const Dims& before = last.group->args.tensor(0)->dims;
    const Dims& after = next.group->args.tensor(0)->dims;
    if (last.name != next.name || before.size() != after.size()) return std::nullopt;
    std::vector<std::int64_t> grown;
    for (std::size_t axis = 0; axis < after.size(); ++axis) {
        if (after[axis] == before[axis]) continue;
        if (after[axis] != before[axis] + 1 || axis == 0) return std::nullopt;
        grown.push_back(after[axis]);
    }
    const bool fits =
        isSoftmax(next) ? grown.size() == 2 && grown[0] == grown[1] : grown.size() == 1;
    return fits ? std::optional(grown.front()) : std::nullopt;
}

// The longest run of attention shapes, each one longer than the one before.
std::vector<Pass> growingPasses(const RuleInput& input) {
    Groups attention =
        groupsWhere(input.breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            const Tensor* queries = group.args.tensor(0);
            return (group.category == Category::Sdpa || isSoftmax(input.ops.outline(stats.id))) &&
                   queries && queries->dims.size() >= 3;
        });
    std::ranges::sort(attention, {},
                      [](const GroupStats* stats) { return stats->callIds.front(); });
    std::vector<std::vector<Pass>> runs;
    for (const GroupStats* stats : attention) {
        Pass* last = runs.empty() ? nullptr : &runs.back().back();
        const auto length = last && last->attention->calls == stats->calls
                                ? lengthGrownByOne(input.ops.outline(last->attention->id),
                                                   input.ops.outline(stats->id))
                                : std::nullopt;
        if (length) {
            last->length = *length - 1;
            runs.back().push_back({stats, *length});
        } else {
            runs.push_back({{stats}});
        }
    }
    return runs.empty() ? std::vector<Pass>{}
                        : std::ranges::max(runs, {}, &std::vector<Pass>::size);
}

// The length, among those of the passes, that one of this op's axes is a multiple of.
std::optional<std::int64_t> lengthIn(const OpOutline& op, std::span<const Pass> passes,
                                     CallId first) {
    const Tensor* tensor = op.matmul ? op.matmul->a : op.main;
    // A pass starts before its first attention, so an op may belong to the one after.
    const auto next = std::ranges::upper_bound(
        passes, first, {}, [](const Pass& pass) { return pass.attention->callIds.front(); });
    for (auto pass = next == passes.begin() ? next : next - 1;
         tensor && pass != passes.end() && pass <= next; ++pass) {
        const auto holdsLength = [&](std::int64_t size) {
            return size > 0 && pass->length > 0 && size % pass->length == 0;
        };
        if (std::ranges::any_of(tensor->dims, holdsLength)) return pass->length;
    }
    return std::nullopt;
}

// Its shapes then do not depend on the length, unless the passes themselves repeat.
bool runsInManyPasses(const GroupStats& stats, std::span<const Pass> passes) {
    const bool passesRepeat =
        passes.front().attention->callIds.back() > passes[1].attention->callIds.front();
    const auto isAmongItsCalls = [&](const Pass& pass) {
        const CallId start = pass.attention->callIds.front();
        return stats.callIds.front() < start && start < stats.callIds.back();
    };
    return !passesRepeat && std::ranges::count_if(passes, isAmongItsCalls) > 1;
}

Remaining remainingWithCache(const RuleInput& input, const GroupStats& stats, std::int64_t length) {
    const Nanos now = typicalCallTime(stats);
    const Nanos perToken = std::max(now / length, kShortestKernel);
    Estimate<Nanos> after{perToken, perToken * 2, perToken * 4};
    if (const auto& matmul = input.ops.outline(stats.id).matmul) {
        const Cost weights{.flops = 0, .bytes = matmul->b->bytes()};
        after = timeAtReach(input.breakdown, weights, kOneTokenReach)
                    .value_or(Estimate<Nanos>{now, now, now});
    }
    return remainingOf(now, after);
}

Found noKvCache(const RuleInput& input) {
    if (input.run.trains) return {};
    const std::vector<Pass> passes = growingPasses(input);
    if (passes.size() < kLeastGrowingPasses) return {};

    KernelFix fix(input.breakdown);
    const Groups groups =
        groupsWhere(input.breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            const auto length =
                lengthIn(input.ops.outline(stats.id), passes, stats.callIds.front());
            if (!length || !isCompute(group.kind) || runsInManyPasses(stats, passes)) return false;
            fix.shorten(stats, remainingWithCache(input, stats, *length));
            return true;
        });
    if (groups.empty()) return {};
    Finding finding = coverGroups(input.breakdown, groups);
    finding.occurrences = std::ssize(passes);
    finding.subject = "Recomputing earlier tokens";
    finding.title = prose(
        "Each of {} forward passes recomputes the whole sequence, which grows from {} to {} tokens",
        std::ssize(passes), passes.front().length, passes.back().length);
    finding.evidence = {
        prose("The queries of `{}` are one longer in each pass (threshold {} passes). "
              "With a cache of keys and values there would be one query.",
              input.breakdown.group(*passes.front().attention).name,
              static_cast<std::int64_t>(kLeastGrowingPasses))};
    listGroups(finding, input.breakdown, groups);
    fix.giveTo(
        finding,
        "Assumes that each op works on one token, and that each matmul still reads its weights.");
    finding.pathA =
        isUnder(input.profile, passes.front().attention->paths.front(), {"transformers/models/"})
            ? prose(
                  "Pass `use_cache=True`, and hand each pass the `past_key_values` of the last, "
                  "with only the new token.")
            : prose(
                  "Keep each layer's keys and values from pass to pass, and feed the model only "
                  "the new token.");
    finding.pathB = "Until then, compute the output head for the last position alone.";
    finding.limits = {
        "Inputs that happen to be sorted by length look the same, and need no cache."};
    return {finding};
}

}  // namespace

const FindingRule kNoKvCacheRule{
    .name = "no-kv-cache",
    .category = Category::Sdpa,
    .needs = {Capability::Timestamps, Capability::Shapes},
    .find = noKvCache,
};

}  // namespace roofwalk
