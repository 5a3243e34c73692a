#include <map>

#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

constexpr int kLeastChainOps = 2;
constexpr std::size_t kLeastChainRepeats = 2;

// Indexing and concatenating move data about, which a pointwise kernel cannot absorb. A fused
// optimiser is one kernel already.
bool isChainLink(const OpOutline& op) {
    return op.isIn(Category::Elementwise) && isAtenOp(op.group->name) &&
           !op.group->name.starts_with("aten::_fused_") &&
           !op.is(Trait::Join | Trait::Index | Trait::Fill);
}

// Each stack's innermost module or user frame: the same node only within one line of one module.
Table<StackId, StackId> innermostOwnFrames(const Profile& profile) {
    Memo<1, bool> framework;
    return profile.stacks.innermost([&](const StackNode& node) {
        const auto isFramework = [&] { return isFrameworkFrame(profile.text(node.name)); };
        return node.kind != FrameKind::Op && !framework.get(isFramework, node.name);
    });
}

std::vector<Occurrence> chainsOf(const RuleInput& input) {
    const Profile& profile = input.profile;
    const Table<StackId, StackId> frames = innermostOwnFrames(profile);
    const auto frameOf = [&](CallId call) {
        const StackId stack = profile.paths[profile.calls[call].path].siteStack();
        return stack == kNone<StackId> ? stack : frames[stack];
    };
    const auto continuesChain = [&](const pattern::Candidate& next) {
        return isChainLink(next.op) && pattern::sameSize(next) &&
               frameOf(next.call) == frameOf(next.soFar.anchor);
    };
    const pattern::Part links{
        .fits = continuesChain, .least = kLeastChainOps - 1, .most = pattern::kAnyNumber};
    return occurrencesOf(input, {{.anchor = {.fits = isChainLink}, .after = {links}}});
}

// Those that repeat with the same groups.
std::vector<Occurrence> repeatedChains(const RuleInput& input) {
    const Profile& profile = input.profile;
    std::map<std::vector<GroupId>, std::vector<Occurrence>> byGroups;
    for (Occurrence& chain : chainsOf(input)) {
        std::vector<GroupId> groups;
        for (const CallId call : chain.calls) groups.push_back(profile.groupOf(call));
        byGroups[groups].push_back(std::move(chain));
    }
    std::vector<Occurrence> chains;
    for (auto& [groups, repeats] : byGroups) {
        const OpOutline& first = input.ops.outline(groups.front());
        // One op again and again works on several tensors; no result feeds the next.
        const auto isLikeFirst = [&](GroupId id) {
            return outOfPlace(profile.groups[id].name) == outOfPlace(first.group->name);
        };
        if (repeats.size() < kLeastChainRepeats || std::ranges::all_of(groups, isLikeFirst))
            continue;
        const std::string shape = listOps(profile, repeats.front().calls).plain() +
                                  (first.main ? " on " + tensorText(*first.main) : "");
        for (Occurrence& chain : repeats) chains.emplace_back(std::move(chain)).shape = shape;
    }
    return chains;
}

Found fusableChain(const RuleInput& input) {
    const Profile& profile = input.profile;
    const std::vector<Occurrence> chains = repeatedChains(input);
    if (chains.empty()) return {};
    Nanos removable{};
    for (const Occurrence& chain : chains) {
        Nanos longest{};
        for (const CallId call : chain.calls) {
            removable += profile.calls[call].time;
            longest = std::max(longest, profile.calls[call].time);
        }
        removable -= longest;
    }

    Finding finding = coverPattern(input.breakdown, chains, "chain");
    finding.subject = "Unfused elementwise work";
    finding.title = prose(
        "{} of elementwise ops could each be one kernel{}", counted(finding.occurrences, "chain"),
        inMainSite(finding).pieces.empty() ? Prose{}
                                           : prose(", most of all{}", inMainSite(finding)));
    finding.evidence.insert(finding.evidence.begin(),
                            prose("Elementwise ops of one size run back to back under one call "
                                  "site, each writing what the next reads: {}.",
                                  findingSizeText(input.breakdown, finding)));
    finding.saving = Saving{
        removable / 2, removable,
        prose(
            "Assumes that fusing removes half to all of the time beyond each chain's longest op.")};
    const bool inOptimizer =
        profile.paths[profile.calls[finding.example.front()].path].phase == Phase::Optimizer;
    finding.pathA = inOptimizer ? prose(
                                      "Create the optimiser with `fused=True`, which runs its "
                                      "whole update as one kernel.")
                                : prose(
                                      "Wrap the module in `torch.compile`, or call PyTorch's fused "
                                      "op where there is one, such as `torch.nn.functional.gelu`.");
    const OpGroup& longest = profile.groups[finding.groups.front()];
    finding.pathB = prose("The longest op is {}. {}; tuning alone leaves the extra passes.",
                          nameGroup(longest), replayOp(input.breakdown, longest));
    finding.limits.push_back(
        prose("The trace does not say which tensor an op reads, so some of these ops may be "
              "independent."));
    return {finding};
}

}  // namespace

const FindingRule kFusableChainRule{
    .name = "fusable-chain",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps, Capability::Ops},
    .uses = {Capability::Shapes, Capability::Stacks},
    .find = fusableChain,
};

}  // namespace roofwalk
