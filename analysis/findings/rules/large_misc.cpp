
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"

namespace roofwalk {
namespace {

constexpr double kLargeMiscShare = 0.05;  // of compute time
constexpr Nanos kSmallCopy = std::chrono::microseconds(10);

bool staysOnDevice(const OpGroup& group) {
    return group.kind == Kind::Memory &&
           (group.knownCost() || std::get<NoCost>(group.cost) != NoCost::HostTransfer);
}

Prose fewerCopiesAdvice(const RuleInput& input, PathId longest) {
    if (isUnder(input.profile, longest,
                {"_sync_module_buffers", "_sync_buffers", "_broadcast_coalesced"}))
        return prose(
            "`DistributedDataParallel` copies buffers to broadcast them. `broadcast_buffers=False` "
            "stops that, if ranks may keep their own.");
    if (input.run.serves)
        return "These are the engine's own copies, such as those into a buffer for communication. "
               "The call site shows which of its options they belong to.";
    if (isUnder(input.profile, longest, {"aten::clone"}))
        return prose(
            "The longest comes from `clone()`. Drop that, where nothing changes the original.");
    return prose(
        "Where the copy is yours, write the result where it is needed, with `out=` or a view of "
        "the destination.");
}

void adviseOnCopies(Finding& finding, const RuleInput& input, const Groups& groups) {
    const Profile& profile = input.profile;
    const Table<StackId, StackId> bucketCopies = innermostNamed(profile, {"copy_bucket_to_grad"});
    std::vector<PathId> ofGradients;
    for (const GroupStats* stats : groups) {
        std::ranges::copy_if(stats->paths, std::back_inserter(ofGradients), [&](PathId path) {
            const StackId stack = profile.paths[path].stack;
            return stack != kNone<StackId> && bucketCopies[stack] != kNone<StackId>;
        });
    }
    const Finding gradients = coverPaths(input.breakdown, ofGradients);
    if (gradients.time * 4 > finding.time) {
        finding.pathA = prose(
            "{} of this copies gradients out of their buckets, which "
            "`DistributedDataParallel(…, gradient_as_bucket_view=True)` removes.",
            formatPercent(share(gradients.time, finding.time)));
        KernelFix fix(input.breakdown);
        fix.remove(gradients, {0, 0, 0});
        fix.giveTo(finding, "Counts the gradients' copies alone.");
    } else {
        finding.pathA = fewerCopiesAdvice(input, groups.front()->paths.front());
    }
    const bool areSmall =
        finding.time < kSmallCopy * finding.occurrences && runsBackToBack(*groups.front());
    finding.pathB =
        areSmall ? prose(
                       "These copies are small, and several come together. Where they are yours, "
                       "`torch._foreach_copy_` makes them one kernel.")
                 : replayAdvice(input.breakdown, input.breakdown.group(*groups.front()),
                                "to see what bandwidth it reaches");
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
    if (misc) {
        finding.pathA = prose(
            "Say what these are in a rules file, passed with `--rules`. A rule gives an op "
            "or kernel its category, and can give its FLOPs and bytes too.");
        finding.pathB = "Time the longest by itself, from its call site.";
    } else {
        adviseOnCopies(finding, input, groups);
    }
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
