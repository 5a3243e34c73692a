#include <map>

#include "analysis/findings/patterns/backward.h"
#include "analysis/findings/patterns/cover_pattern.h"
#include "analysis/findings/rule.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

constexpr int kLeastChainOps = 2;
constexpr std::size_t kLeastChainRepeats = 2;

// Indexing and concatenating move data about, which a pointwise kernel cannot absorb. An op on a
// list of tensors is fused as far as it can be.
bool isChainLink(const OpOutline& op) {
    return op.isIn(Category::Elementwise) && isAtenOp(op.name) && !isForeachOp(op.name) &&
           !op.name.starts_with("aten::_fused_") &&
           !op.is(Trait::Join | Trait::Index | Trait::Fill);
}

bool multipliesTwoWholes(const pattern::Candidate& next) {
    const Tensor* first = next.op.group->args.tensor(0);
    const Tensor* second = next.op.group->args.tensor(1);
    return !next.op.main || (first && second && first->distinctElements() == next.anchor.elements &&
                             second->distinctElements() == next.anchor.elements);
}

// It writes a tensor of the gate's size, and cannot be reading the gate.
bool isUpProjection(const pattern::Candidate& next) {
    const auto& matmul = next.op.matmul;
    if (!matmul) return pattern::isGemm(next) && !next.anchor.main;
    return matmul->k != matmul->n &&
           static_cast<double>(matmul->m) * static_cast<double>(matmul->n) == next.anchor.elements;
}

// act(x·W₁) × (x·W₃). Without shapes, the projection after it tells that from a layer's scale.
std::vector<Occurrence> gatesOf(const RuleInput& input) {
    using namespace pattern;
    const Part product{.anyOf = Trait::Multiply,
                       .fits = multipliesTwoWholes,
                       .between = Between{.reach = 2,
                                          .joins = [](const Candidate&) { return false; },
                                          .isPassed = isUpProjection}};
    const auto hasShapes = [](const OpOutline& op) { return op.main != nullptr; };
    std::vector<Occurrence> gates = occurrencesOf(
        input, {{.anchor = {Trait::Gate, hasShapes}, .after = {product}},
                {.anchor = {Trait::Gate}, .after = Parts{product} + one({}, isGemm)}});
    for (Occurrence& gate : gates) {
        gate.calls.resize(2);
        if (const Tensor* tensor = input.ops.outline(gate.anchor).main)
            gate.shape = tensorText(*tensor);
        gate.anchor = gate.calls.back();  // the activation is often a module of its own
    }
    addBackwardPasses(input, gates);
    return gates;
}

Finding gatesFinding(const RuleInput& input, std::span<const Occurrence> gates) {
    Finding finding = coverPattern(input.breakdown, gates, "gate");
    const CallId activation = finding.example.front();
    finding.id = input.idFor("gated");
    finding.subject = "Unfused gated activation";
    finding.title = prose("{}{} {} `{}` and `mul` as two kernels",
                          counted(finding.occurrences, "gated activation"), inMainSite(finding),
                          finding.occurrences == 1 ? "runs" : "run",
                          withoutAten(input.ops.outline(activation).name));
    finding.evidence = {
        "The activation's result goes to memory, only to be read back and multiplied."};
    fuseOccurrences(finding, input.breakdown, gates);
    finding.pathA =
        compileAdvice(input, input.profile.calls[activation].path, "makes one kernel of the two");
    finding.pathB = replayLongestOp(input.breakdown, finding);
    return finding;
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
               profile.calls[next.call].step == profile.calls[next.soFar.anchor].step &&
               profile.paths[profile.calls[next.call].path].phase != Phase::Optimizer &&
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
            return outOfPlace(input.ops.outline(id).name) == outOfPlace(first.name);
        };
        if (repeats.size() < kLeastChainRepeats || std::ranges::all_of(groups, isLikeFirst))
            continue;
        const std::string shape = listOps(input.ops, repeats.front().calls).plain() +
                                  (first.main ? " on " + tensorText(*first.main) : "");
        for (Occurrence& chain : repeats) chains.emplace_back(std::move(chain)).shape = shape;
    }
    return chains;
}

// 0.5·x·(1 + tanh(c·(x + d·x³)))
bool spellsOutGelu(const OpSequence& ops, std::span<const CallId> calls) {
    Traits traits;
    for (const CallId call : calls) traits |= ops.outline(call).traits;
    return traits.has(Trait::Tanh) && traits.has(Trait::Power) && traits.has(Trait::Add);
}

Finding chainsFinding(const RuleInput& input, std::span<const Occurrence> chains) {
    Finding finding = coverPattern(input.breakdown, chains, "chain");
    finding.subject = "Unfused elementwise work";
    finding.title = prose(
        "{} of elementwise ops could each be one kernel{}", counted(finding.occurrences, "chain"),
        inMainSite(finding).empty() ? Prose{} : prose(", the longest{}", inMainSite(finding)));
    const OpOutline& first = input.ops.outline(finding.example.front());
    const bool hasSite = first.hasOp() && input.profile.supports(Capability::Stacks);
    finding.evidence = {prose("Elementwise {} run back to back{}.",
                              first.main      ? "ops of one size"
                              : first.hasOp() ? "ops"
                                              : "kernels",
                              hasSite ? ", under one call site" : "")};
    fuseOccurrences(finding, input.breakdown, chains);
    finding.pathA = compileAdvice(input, input.profile.calls[finding.example.front()].path,
                                  "makes one kernel of each chain");
    if (spellsOutGelu(input.ops, finding.example)) {
        finding.pathA += prose(
            " The longest looks like `torch.nn.functional.gelu(x, approximate=\"tanh\")`, which is "
            "one kernel already.");
    }
    finding.pathB = replayLongestOp(input.breakdown, finding);
    finding.limits.emplace_back(
        "The trace does not say which tensor an op reads, so some of these ops may be "
        "independent.");
    return finding;
}

Found fusableChain(const RuleInput& input) {
    Found found;
    RuleInput besideGates = input;
    if (const std::vector<Occurrence> gates = gatesOf(input); !gates.empty())
        besideGates.outranking.push_back(&found.emplace_back(gatesFinding(input, gates)));
    if (const std::vector<Occurrence> chains = repeatedChains(besideGates); !chains.empty())
        found.push_back(chainsFinding(input, chains));
    return found;
}

}  // namespace

const FindingRule kFusableChainRule{
    .name = "fusable-chain",
    .category = Category::Elementwise,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes, Capability::Stacks},
    .outranks = {&kSlowElementwiseRule},
    .find = fusableChain,
};

}  // namespace roofwalk
