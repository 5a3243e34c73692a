#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/ops/cost/experts.h"

namespace roofwalk {
namespace {

constexpr double kMoeShare = 0.05;  // of GPU time

// A layer has 8 experts or more and sends a token to several, so these bound each expert's rows.
constexpr std::int64_t kFewMoeTokens = 128;
constexpr std::int64_t kManyMoeTokens = 4096;

struct MoeLoad {
    std::optional<std::int64_t> tokens;  // of one call
    std::optional<std::int64_t> experts;
};

// From an op that takes hidden states [tokens, width], and router logits [tokens, experts] or the
// experts' weights. Otherwise from the step, where a serving engine marks it.
MoeLoad loadOf(const Profile& profile, const GroupStats& stats) {
    const OpArgs& args = profile.groups[stats.id].args;
    const Tensor* states = args.tensor(0);
    const Tensor* second = args.tensor(1);
    if (states && second && states->dims.size() == 2) {
        const std::int64_t tokens = states->dims[0];
        if (second->dims.size() == 3) return {tokens, second->dims[0]};
        if (second->dims.size() == 2 && second->dims[0] == tokens &&
            second->dims[1] < states->dims[1])
            return {tokens, second->dims[1]};
    }
    if (!stats.spread) return {};
    const std::uint32_t step = profile.calls[stats.callIds[stats.callIds.size() / 2]].step;
    if (step == kNone<std::uint32_t> || !profile.steps[step].batch) return {};
    return {profile.steps[step].batch->tokens};
}

Prose loadSentence(const MoeLoad& load) {
    if (!load.experts || *load.experts <= 0)
        return prose("A step has {}.", counted(*load.tokens, "token"));
    return prose("A call spreads {} over {} experts.", counted(*load.tokens, "token"),
                 *load.experts);
}

Prose expertAdvice(const RuleInput& input, const MoeLoad& load, const KernelName& longest) {
    const bool canQuantise = !input.run.trains && !namesQuantisedWeights(longest);
    if (load.tokens && *load.tokens <= kFewMoeTokens) {
        return prose(
            "With few tokens per expert, these GEMMs wait on reading weights. {}Batch more tokens, "
            "or spread the experts over more GPUs.",
            canQuantise ? "Quantise the experts, if they are still 16-bit. " : "");
    }
    return prose("{}Try the other MoE backends that your framework has for this GPU{}.",
                 load.tokens >= kManyMoeTokens
                     ? "The batch is large already, so a larger one gains little. "
                     : "",
                 canQuantise ? ", or 8-bit experts if they are still 16-bit" : "");
}

// Nothing unless most of the experts' time has a cost.
std::optional<Prose> expertStanding(const Groups& groups, Nanos gemmTime) {
    Nanos costed{}, least{}, most{};
    for (const GroupStats* stats : groups) {
        if (!stats->efficiency || !stats->efficiency->ofPeakAtMost) continue;
        costed += stats->time;
        least += scaled(stats->time, stats->efficiency->ofPeak);
        most += scaled(stats->time, *stats->efficiency->ofPeakAtMost);
    }
    if (costed * 2 <= gemmTime) return std::nullopt;
    const std::string low = formatPercent(share(least, costed)),
                      high = formatPercent(share(most, costed));
    if (low == high) return prose("The experts reach {} of their roof.", low);
    return prose(
        "The experts reach {} of their roof if the fewest possible are active, and {} if the most "
        "are.",
        low, high);
}

Prose expertCaveat(const Breakdown& breakdown, std::span<const PathId> gemms, bool hasRange) {
    const auto hasRoof = [&](PathId path) {
        return breakdown.find(breakdown.profile->paths[path].group)->efficiency.has_value();
    };
    if (std::ranges::none_of(gemms, hasRoof)) {
        return "The experts have no roofline and no saving. That needs their weights among the "
               "recorded arguments of an op that Roofwalk has a model of.";
    }
    return prose(
        "The trace does not record how many tokens each expert got, so there is {}no saving.",
        hasRange ? "only a range for their efficiency, and " : "");
}

Found moeCost(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups groups = groupsWhere(breakdown, [](const GroupStats&, const OpGroup& group) {
        return group.category == Category::Moe;
    });
    if (share(timeOf(groups), breakdown.activity.time) <= kMoeShare) return {};

    Finding finding = coverGroups(breakdown, groups);
    const std::vector<PathId> gemms = pathsWhere(breakdown, [&](const OpGroup& group,
                                                                KernelId kernel) {
        return group.category == Category::Moe && isExpertGemm(input.profile.nameOf(kernel).full);
    });
    Nanos gemmTime{};
    for (const PathId path : gemms) gemmTime += breakdown.paths[path].time;
    const Nanos routing = finding.time - gemmTime;

    finding.subject = "The mixture of experts";
    finding.title =
        prose("Mixture-of-experts layers take {}, and {} of that is expert GEMMs",
              findingShareText(breakdown, finding), formatPercent(share(gemmTime, finding.time)));
    finding.evidence = {
        prose("Expert GEMMs take {}; routing, scatter and gather take {} (threshold: {} of GPU "
              "time together).",
              gemmTime, routing, formatThreshold(kMoeShare))};
    listKernels(finding, breakdown, gemms);
    const MoeLoad load = loadOf(input.profile, *groups.front());
    if (load.tokens) finding.evidence.push_back(loadSentence(load));
    finding.pathA =
        routing >= gemmTime
            ? "Routing costs more than the experts do. Use a fused MoE kernel that sorts, scatters "
              "and gathers in one pass."
            : expertAdvice(input, load,
                           input.profile.nameOf(kernelsOf(breakdown, gemms).front().kernel));
    finding.pathB = prose(
        "Tune the expert kernels' tile sizes for this batch size, starting with the longest "
        "above.");
    const std::optional<Prose> standing = expertStanding(groups, gemmTime);
    if (standing) finding.evidence.push_back(*standing);
    finding.limits = {expertCaveat(breakdown, gemms, standing.has_value())};
    return {finding};
}

}  // namespace

const FindingRule kMoeCostRule{
    .name = "moe-cost",
    .category = Category::Moe,
    .uses = {Capability::Ops},
    .outranks = {&kCustomTritonRule},
    .find = moeCost,
};

}  // namespace roofwalk
