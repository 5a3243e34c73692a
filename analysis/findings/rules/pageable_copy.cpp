#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

// Bytes per second from pinned memory over PCIe x16: about 80% of generations 3, 4 and 5.
constexpr double kPinnedRateWorst = 12e9;
constexpr double kPinnedRateLikely = 25e9;
constexpr double kPinnedRateBest = 50e9;

const Copy& copyOf(const Breakdown& breakdown, const GroupStats& stats) {
    return breakdown.profile->kernels[longestKernel(breakdown, stats)].copy;
}

// `model.to(device)` runs once, so how fast it copies is no matter.
bool movesTheModel(const Profile& profile, const Table<StackId, StackId>& applying,
                   const GroupStats& stats) {
    const StackId stack = profile.paths[stats.paths.front()].stack;
    return stack != kNone<StackId> && applying[stack] != kNone<StackId>;
}

Remaining remainingWhenPinned(const GroupStats& stats, std::optional<double> bytes) {
    if (!bytes) return {1, 1, 1};
    const auto at = [&](double rate) {
        return std::max(fromSeconds(*bytes / rate), kShortestKernel);
    };
    return remainingOf(stats.time / stats.calls,
                       {at(kPinnedRateBest), at(kPinnedRateLikely), at(kPinnedRateWorst)});
}

Prose pinningAdvice(const RuleInput& input, CopyDirection direction) {
    if (direction == CopyDirection::ToHost)
        return prose(
            "Copy the results into a buffer made once with `pin_memory=True`, or reduce them on "
            "the GPU first.");
    return prose(
        "Pin the host tensors, with {}, and copy them with `non_blocking=True`.",
        prose(input.run.hasLoader ? "`pin_memory=True` on the `DataLoader` if they come from it"
                                  : "a buffer made once with `pin_memory=True`"));
}

Found pageableCopy(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Table<StackId, StackId> applying = innermostNamed(input.profile, {"): _apply"});
    const Groups groups =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.kind == Kind::Memory &&
                   longestKernel(breakdown, stats) != kNone<KernelId> &&
                   copyOf(breakdown, stats).isPageable &&
                   !movesTheModel(input.profile, applying, stats);
        });
    if (groups.empty()) return {};

    Finding finding = coverGroups(breakdown, groups);
    double bytes = 0;
    KernelFix fix(input.breakdown);
    for (const GroupStats* stats : groups) {
        const auto size = breakdown.group(*stats).transferBytes;
        bytes += size.value_or(0) * static_cast<double>(stats->calls);
        // The host still has to wait for what it reads back.
        fix.pin(*stats, remainingWhenPinned(*stats, size),
                copyOf(breakdown, *stats).direction == CopyDirection::ToDevice);
    }
    finding.subject = "Copying through pageable memory";
    finding.title = prose("{}{} {} through pageable memory",
                          counted(finding.occurrences, "host copy", "host copies"),
                          inMainSite(finding), finding.occurrences == 1 ? "goes" : "go");
    finding.evidence = {
        prose("A pageable copy is staged through a driver buffer, and blocks the host.{}",
              bytes > 0 ? " These move " + formatBytes(bytes) + " in all." : "")};
    listGroups(finding, breakdown, groups);
    fix.giveTo(finding, prose("Assumes {} to {} from pinned memory (PCIe 3 to 5).",
                              formatBandwidth(kPinnedRateWorst), formatBandwidth(kPinnedRateBest)));
    finding.pathA = pinningAdvice(input, copyOf(breakdown, *groups.front()).direction);
    finding.pathB =
        "Once it is pinned, copy on a stream of its own, so that the transfer overlaps compute.";
    return {finding};
}

}  // namespace

const FindingRule kPageableCopyRule{
    .name = "pageable-copy",
    .category = Category::Other,
    .uses = {Capability::Ops},
    .find = pageableCopy,
};

}  // namespace roofwalk
