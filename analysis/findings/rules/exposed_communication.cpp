#include <numeric>

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// Below this a collective measures the interconnect's latency, and its bandwidth means nothing.
constexpr double kLatencyBoundBytes = 1 << 20;
constexpr double kFarBelowLink = 0.1;

// The bus bandwidth as a share of the links', where the message is large enough to show it.
std::optional<double> shareOfLink(const Breakdown& breakdown, const GroupStats& stats) {
    if (!stats.busBandwidth || !breakdown.gpu || !breakdown.gpu->linkBandwidth ||
        breakdown.group(stats).collective->bytes < kLatencyBoundBytes)
        return std::nullopt;
    return *stats.busBandwidth / *breakdown.gpu->linkBandwidth;
}

Prose collectiveRemark(const Breakdown& breakdown, const GroupStats& stats) {
    const Collective& collective = *breakdown.group(stats).collective;
    if (breakdown.group(stats).owner == Owner::NoLaunch)
        return prose("Their launches were not recorded.");
    if (!stats.busBandwidth) return {};
    if (collective.bytes < kLatencyBoundBytes)
        return "A message this small measures latency, and not bandwidth.";
    return prose("The bus bandwidth includes any waiting{}.",
                 shareOfLink(breakdown, stats)
                     ? "; the GPU's links carry " + formatBandwidth(*breakdown.gpu->linkBandwidth)
                     : "");
}

void describePeers(Finding& finding, const Peers& peers, Nanos total) {
    std::vector<Nanos> waits;
    for (const EventId event : finding.events) {
        if (const auto found = peers.waiting.find(event); found != peers.waiting.end())
            waits.push_back(found->second);
    }
    const Nanos waiting = std::reduce(waits.begin(), waits.end());
    Prose split =
        prose("Set against {}, {} of that is waiting for a later rank, and {} is transfer.",
              counted(peers.ranks, "rank"), waiting, total - waiting);
    if (!peers.stragglers.empty()) {
        const std::int64_t late = peers.stragglers.front();
        split += late == peers.rank
                     ? Prose(" Yet this rank is the one that makes the others wait most.")
                     : prose(" Rank {} makes the others wait most.", late);
    }
    finding.evidence.insert(finding.evidence.begin() + 1, split);
    if (waiting * 2 > total) {
        finding.fix = Change{.dropsWaiting = true};
        finding.pathA = prose(
            "Most of this is waiting, so look at the late ranks and not the interconnect: "
            "`roofwalk ranks FOLDER` shows what they were doing.");
        finding.pathB = "That command also gives the bandwidth of the transfers alone.";
    }
    if (waits.size() > 1 && waits.front() * 2 > waiting)
        finding.limits.emplace_back(
            "Most of the waiting is in the first collective, so the ranks may only have started "
            "recording at different times. Record more steps.");
    if (!peers.complete)
        finding.limits.emplace_back(
            "Some ranks are missing, so part of what counts as transfer may be waiting for them.");
}

Prose overlapAdvice(const RuleInput& input, const GroupStats& longest) {
    using enum CollectiveKind;
    const CollectiveKind kind = input.breakdown.group(longest).collective->kind();
    const bool isBackward = input.profile.paths[longest.paths.front()].phase == Phase::Backward;
    if (kind == TokenExchange)
        return "Split the batch in two, so that one half's tokens travel while the other half "
               "computes. Even out the experts' load, as the busiest rank sets the pace.";
    if (kind == AllToAll)
        return prose(
            "Start the exchange early, with `async_op=True`, and run independent layers or another "
            "micro-batch beside it. Even out what each rank sends.");
    if (kind == SendReceive)
        return "Ranks wait for each other's messages. In a pipeline, use more micro-batches or an "
               "interleaved schedule, and balance the stages.";
    if ((kind == AllGather || kind == ReduceScatter) && input.run.usesFsdp)
        return "Prefetch the next layer's weights, forward and backward, or reshard less often if "
               "memory allows.";
    if (kind == Broadcast && input.run.usesDdp)
        return prose(
            "`DistributedDataParallel` broadcasts buffers before each forward pass. "
            "`broadcast_buffers=False` stops that, if ranks may keep their own.");
    if (kind == AllReduce && input.run.usesDdp && isBackward)
        return prose(
            "Tune `bucket_cap_mb` in `DistributedDataParallel`, so that more of it overlaps the "
            "backward pass, or accumulate gradients under `no_sync()`.{}",
            input.breakdown.group(longest).collective->dtype == DType::Fp32
                ? " A 16-bit communication hook would halve these messages."
                : "");
    if (input.run.serves)
        return "Each layer waits for this. Split the model over fewer GPUs if it fits, or try the "
               "engine's other ways of communicating.";
    return prose(
        "Start it earlier, with `async_op=True`, and run independent work beside it. Or send "
        "less.");
}

// The collectives lose from none to all of their exposed time.
Change hidingCollectives(const Finding& finding, Nanos total) {
    const auto hidden = static_cast<float>(1 - std::min(1.0, share(finding.time, total)));
    return changeOfEvents(finding.events, {.remaining = {hidden, (1 + hidden) / 2, 1}});
}

Found exposedCommunication(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Nanos exposed = breakdown.activity.exposedCommunication;
    const TimeSplit& steady = breakdown.pace.steady;
    const Groups groups = groupsWhere(breakdown, [](const GroupStats&, const OpGroup& group) {
        return group.collective.has_value();
    });
    if (share(steady.exposedCommunication, steady.judged()) <= kExposedShare || groups.empty())
        return {};

    Finding finding = coverGroups(breakdown, groups);
    const Nanos total = std::exchange(finding.time, exposed);
    const auto named = std::ranges::find_if(groups, [&](const GroupStats* stats) {
        return breakdown.group(*stats).owner != Owner::NoLaunch;
    });
    finding.steadyTime = steady.exposedCommunication;
    finding.explains = Verdict::CommunicationBound;
    finding.subject = "Exposed communication";
    finding.title = prose("Communication runs with no compute beside it for {}{}",
                          findingShareText(breakdown, finding),
                          named == groups.end()
                              ? Prose{}
                              : prose(", led by `{}`", breakdown.group(**named).collective->name));
    finding.evidence = {
        prose("For this time a collective runs and no other kernel does ({}). Communication takes "
              "{} in all, in {}.",
              waitingThresholdText(breakdown, kExposedShare), total,
              counted(finding.occurrences, "call"))};
    listGroups(finding, breakdown, groups,
               [&](const GroupStats& stats) { return collectiveRemark(breakdown, stats); });
    finding.saving = Saving{
        Nanos{}, exposed,
        prose("The largest saving assumes that all of it is removed or overlapped with compute.")};
    finding.fix = hidingCollectives(finding, total);
    const GroupStats& longest = named == groups.end() ? *groups.front() : **named;
    finding.pathA = overlapAdvice(input, longest);
    if (shareOfLink(breakdown, longest).value_or(1) < kFarBelowLink)
        finding.pathA =
            "The longest runs at under a tenth of the links' rate, so first look for a slow route "
            "or a late rank. " +
            finding.pathA;
    const bool usesNccl =
        isOneOf(libraryOf(input.profile, longestKernel(breakdown, longest)), {"NCCL", "RCCL"});
    finding.pathB = prose(
        "Check the topology and the collective library's configuration{}, and time these message "
        "sizes with its own benchmark.",
        usesNccl ? prose(" (`NCCL_DEBUG=INFO` names the transport)") : Prose{});
    if (input.profile.peers) {
        describePeers(finding, *input.profile.peers, total);
    } else {
        finding.limits = {prose(
            "One rank cannot tell a straggler from a slow transfer, because a collective's time "
            "includes waiting for the last rank. Open all ranks with `roofwalk ranks FOLDER`.")};
    }
    return {finding};
}

}  // namespace

const FindingRule kExposedCommunicationRule{
    .name = "exposed-communication",
    .category = Category::Other,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops},
    .find = exposedCommunication,
};

}  // namespace roofwalk
