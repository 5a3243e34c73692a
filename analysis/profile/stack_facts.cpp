#include "analysis/profile/stack_facts.h"

#include "analysis/base/text.h"
#include "analysis/classify/rules.h"

namespace roofwalk {

StackFacts::Facts StackFacts::of(StackId stack) {
    if (stack == kNone<StackId>) return {};
    while (m_facts.size() <= indexOf(stack)) {
        const auto id = static_cast<StackId>(m_facts.size());
        const StackNode& node = m_profile.stacks[id];
        const std::string_view name = m_profile.text(node.name);
        Facts facts = node.parent == kNone<StackId> ? Facts{} : m_facts[node.parent];
        if (node.kind == FrameKind::Op) facts.innermostOp = id;
        if (node.kind == FrameKind::Annotation) facts.inOptimizer |= name.starts_with("Optimizer.");
        if (node.kind == FrameKind::Python) {
            facts.hasPython = true;
            facts.inTritonLauncher |=
                containsAny(name, {"triton/runtime/", "triton/backends/", "triton/compiler/"});
            facts.inOptimizer |=
                containsAny(name, {"torch/optim/", "grad_scaler.py", "clip_grad.py"});
        }
        m_facts.add(facts);
    }
    return m_facts[stack];
}

Phase StackFacts::phaseOf(const LaunchContext& context) {
    if (context.isBackward) return Phase::Backward;
    if (of(context.stack).inOptimizer) return Phase::Optimizer;
    // One graph can hold a whole training step.
    return context.owner == Owner::Op ||
                   (context.owner == Owner::DirectLaunch && context.stack != kNone<StackId>)
               ? Phase::Forward
               : Phase::Unknown;
}

std::vector<std::string_view> StackFacts::opsAroundOwner(const LaunchContext& context) {
    std::vector<std::string_view> names;
    if (context.owner != Owner::Op) return names;
    for (StackId op = of(context.stack).innermostOp;
         op != kNone<StackId> && names.size() <= kMostEnclosingOps;
         op = of(m_profile.stacks[op].parent).innermostOp) {
        names.push_back(m_profile.text(m_profile.stacks[op].name));
    }
    if (!names.empty()) names.erase(names.begin());
    return names;
}

StackId StackFacts::withCallers(StackId stack, OpFactsId op) {
    const std::vector<std::string>& callers = m_profile.trace.opFacts[op].callers;
    if (callers.empty() || of(stack).hasPython) return stack;
    const auto rebuild = [&] {
        Stacks& stacks = m_profile.stacks;
        StackId rebuilt = kNone<StackId>;
        for (const std::string& frame : callers) {
            const FrameKind kind = isModuleFrame(frame) ? FrameKind::Module : FrameKind::Python;
            rebuilt = stacks.child(rebuilt, m_profile.trace.strings.intern(frame), kind);
        }
        for (const StackId id : stacks.chain(stack)) {
            rebuilt = stacks.child(rebuilt, stacks[id].name, stacks[id].kind);
        }
        return rebuilt;
    };
    return m_withFrames.get(rebuild, stack, op);
}

}  // namespace roofwalk
