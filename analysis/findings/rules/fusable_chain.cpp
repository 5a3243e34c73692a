#include <map>

#include "analysis/findings/op_outline.h"
#include "analysis/findings/patterns.h"
#include "analysis/findings/rule.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLeastChainOps = 2;
constexpr std::size_t kLeastChainRepeats = 2;

// Each stack's innermost module or user frame: the same node only within one line of one module.
Table<StackId, StackId> innermostOwnFrames(const Profile& profile) {
    Memo<1, bool> framework;
    return profile.stacks.innermost([&](const StackNode& node) {
        const auto isFramework = [&] { return isFrameworkFrame(profile.text(node.name)); };
        return node.kind != FrameKind::Op && !framework.get(isFramework, node.name);
    });
}

class ChainFinder {
public:
    explicit ChainFinder(const RuleInput& input)
        : m_profile(input.profile), m_ops(input.ops), m_taken(input.profile.calls.size()) {
        for (const Finding& pattern : input.earlier) {
            for (const EventId event : pattern.events) m_taken[m_profile.links[event].call] = true;
        }
    }

    // Those that repeat with the same groups.
    std::vector<Occurrence> repeatedChains() const {
        std::map<std::vector<GroupId>, std::vector<Occurrence>> byGroups;
        for (std::ptrdiff_t first = 0, end = 1; first < m_ops.size(); first = end++) {
            if (!isFree(first)) continue;
            while (continuesChain(first, end)) ++end;
            if (static_cast<std::size_t>(end - first) < kLeastChainOps) continue;
            Occurrence chain{.anchor = m_ops.call(first)};
            std::vector<GroupId> groups;
            for (std::ptrdiff_t place = first; place < end; ++place) {
                groups.push_back(m_profile.groupOf(chain.calls.emplace_back(m_ops.call(place))));
            }
            // One op again and again works on several tensors; no result feeds the next.
            const auto likeFirst = [&](GroupId id) {
                return m_ops.outline(id).op == m_ops.at(first).op;
            };
            if (!std::ranges::all_of(groups, likeFirst))
                byGroups[groups].push_back(std::move(chain));
        }
        std::vector<Occurrence> chains;
        for (auto& [groups, repeats] : byGroups) {
            if (repeats.size() < kLeastChainRepeats) continue;
            const std::string shape = describe(repeats.front());
            for (Occurrence& chain : repeats) chains.emplace_back(std::move(chain)).shape = shape;
        }
        return chains;
    }

private:
    bool isFree(std::ptrdiff_t place) const {
        const OpOutline& op = m_ops.at(place);
        // Indexing and concatenating move data about, which a pointwise kernel cannot absorb.
        return op.isElementwise() && !op.op.empty() && !m_taken[m_ops.call(place)] &&
               !op.is({"cat", "index", "index_select", "gather", "embedding", "_index_put_impl",
                       "scatter", "fill", "arange"});
    }

    bool continuesChain(std::ptrdiff_t first, std::ptrdiff_t place) const {
        if (!m_ops.near(first, place - first) || !isFree(place)) return false;
        const Tensor* main = m_ops.at(first).main;
        return (!main || m_ops.at(place).hasElements(main->elements())) &&
               siteOf(place) == siteOf(first);
    }

    StackId siteOf(std::ptrdiff_t place) const {
        const StackId stack = m_profile.paths[m_profile.calls[m_ops.call(place)].path].siteStack();
        return stack == kNone<StackId> ? stack : m_sites[stack];
    }

    std::string describe(const Occurrence& chain) const {
        const Tensor* main = m_ops.outline(m_profile.groupOf(chain.anchor)).main;
        return listOps(m_profile, chain.calls).plain() + (main ? " on " + tensorText(*main) : "");
    }

    const Profile& m_profile;
    const OpSequence& m_ops;
    Table<CallId, bool> m_taken;
    Table<StackId, StackId> m_sites = innermostOwnFrames(m_profile);
};

}  // namespace

Found fusableChain(const RuleInput& input) {
    const Profile& profile = input.profile;
    const std::vector<Occurrence> chains = ChainFinder(input).repeatedChains();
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
                                  "site, each writing what the next reads: {}, {}.",
                                  finding.time, shareOfGpuTime(input.breakdown, finding.time)));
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
                          nameGroup(longest), replayOp(longest));
    finding.limits.push_back(
        prose("The trace does not say which tensor an op reads, so some of these ops may be "
              "independent."));
    return {finding};
}

}  // namespace roofwalk
