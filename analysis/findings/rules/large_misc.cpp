#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kLargeMiscShare = 0.05;  // of compute time

bool staysOnDevice(const OpGroup& group) {
    return group.kind == Kind::Memory &&
           (group.knownCost() || std::get<NoCost>(group.cost) != NoCost::HostTransfer);
}

Found largeMisc(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const auto isLarge = [&](auto belongs) {
        const Groups groups = groupsWhere(
            breakdown, [&](const GroupStats&, const OpGroup& group) { return belongs(group); });
        return share(timeOf(groups), breakdown.activity.computeTime) > kLargeMiscShare;
    };
    const auto isMisc = [](const OpGroup& group) { return group.kind == Kind::Misc; };
    const bool misc = isLarge(isMisc);
    const bool copies = isLarge(staysOnDevice);
    if (!misc && !copies) return {};
    const Groups groups = groupsWhere(breakdown, [&](const GroupStats&, const OpGroup& group) {
        return (misc && isMisc(group)) || (copies && staysOnDevice(group));
    });

    Finding finding = coverGroups(breakdown, groups);
    const std::string_view what = !copies ? "Kernels that no rule recognises"
                                  : misc  ? "Unrecognised kernels and on-device copies"
                                          : "On-device copies and memsets";
    finding.subject = misc ? "Unrecognised work" : "On-device copying";
    finding.title = prose("{} take {}", what, findingShareText(breakdown, finding));
    finding.evidence = {prose("They take {}, against {} of compute time (threshold {}).",
                              finding.time, breakdown.activity.computeTime,
                              formatThreshold(kLargeMiscShare))};
    listGroups(finding, breakdown, groups);
    finding.pathA =
        misc ? prose(
                   "Say what these are in a rules file, passed with `--rules`. A rule gives an op "
                   "or kernel its category, and can give its FLOPs and bytes too.")
             : prose(
                   "Write results where they are needed, and reuse buffers in place of `clone()`. "
                   "Under `DistributedDataParallel`, `gradient_as_bucket_view=True` removes the "
                   "gradient copies.");
    finding.pathB = misc ? prose("Time the longest by itself, from its call site.")
                         : prose("Merge many small copies into one with `torch._foreach_copy_`.");
    return {finding};
}

}  // namespace

const FindingRule kLargeMiscRule{
    .name = "large-misc",
    .category = Category::Other,
    .uses = {Capability::Launches, Capability::Ops, Capability::Shapes, Capability::Stacks},
    .find = largeMisc,
};

}  // namespace roofwalk
