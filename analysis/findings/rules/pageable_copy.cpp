#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

// Bytes per second from pinned memory over PCIe x16: about 80% of generations 4 and 5.
constexpr double kPinnedRateWorst = 25e9;
constexpr double kPinnedRateBest = 50e9;
constexpr double kShortestCopySeconds = 2e-6;

Found pageableCopy(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Groups groups =
        groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            const KernelId kernel =
                group.kind == Kind::Memory ? longestKernel(breakdown, stats) : kNone<KernelId>;
            return kernel != kNone<KernelId> && input.profile.kernels[kernel].copy.isPageable;
        });
    if (groups.empty()) return {};

    double bytes = 0;
    Saving saving{.assumption =
                      prose("Assumes {} to {} from pinned memory (PCIe 4 to 5).",
                            formatBandwidth(kPinnedRateWorst), formatBandwidth(kPinnedRateBest))};
    for (const GroupStats* stats : groups) {
        const auto size = breakdown.group(*stats).transferBytes;
        if (!size) continue;
        const auto calls = static_cast<double>(stats->calls);
        const auto savedAt = [&](double rate) {
            return std::max(
                Nanos{},
                stats->time - fromSeconds(std::max(*size / rate, kShortestCopySeconds) * calls));
        };
        bytes += *size * calls;
        saving.low += savedAt(kPinnedRateWorst);
        saving.high += savedAt(kPinnedRateBest);
    }
    Finding finding = coverGroups(breakdown, groups);
    finding.subject = "Copying through pageable memory";
    finding.title = prose("{}{} {} through pageable memory",
                          counted(finding.occurrences, "host copy", "host copies"),
                          inMainSite(finding), finding.occurrences == 1 ? "goes" : "go");
    finding.evidence = {
        prose("They take {}{}. A pageable copy is staged through a driver buffer, and blocks "
              "the host.",
              findingSizeText(breakdown, finding),
              bytes > 0 ? ", and move " + formatBytes(bytes) + " in all" : "")};
    listGroups(finding, breakdown, groups, [&](const GroupStats& stats) {
        return prose("It is `{}`.", input.profile.nameOf(longestKernel(breakdown, stats)).full);
    });
    if (saving.high > Nanos{}) finding.saving = saving;
    finding.pathA = prose(
        "Pin the host tensors (`pin_memory=True` on the `DataLoader`, or `tensor.pin_memory()`) "
        "and copy with `non_blocking=True`. For results, copy into a pinned buffer, or reduce them "
        "on the GPU first.");
    finding.pathB = prose("Copy on a stream of its own, so that the transfer overlaps compute.");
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
