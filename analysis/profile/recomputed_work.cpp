#include "analysis/profile/recomputed_work.h"

#include <map>

namespace roofwalk {
namespace {

// Of each module, its caller in the forward pass. None if several modules call it.
std::map<StringId, StackId> forwardCallers(const Stacks& stacks,
                                           const Table<StackId, StackId>& engineOf) {
    const Table<StackId, StackId> moduleOf =
        stacks.innermost([](const StackNode& node) { return node.kind == FrameKind::Module; });
    const auto moduleAround = [&](StackId id) {
        return moduleOf[id] == kNone<StackId> ? StringId{} : stacks[moduleOf[id]].name;
    };
    std::map<StringId, StackId> callers;
    for (const StackId id : stacks.ids()) {
        const StackNode& node = stacks[id];
        if (moduleOf[id] != id || engineOf[id] != kNone<StackId> || node.parent == kNone<StackId>)
            continue;
        StackId& known = callers.try_emplace(node.name, node.parent).first->second;
        if (known != kNone<StackId> && moduleAround(known) != moduleAround(node.parent))
            known = kNone<StackId>;
    }
    return callers;
}

// `caller`, and then the ops and framework frames of `stack`, which show that it is recomputed.
StackId resumedUnder(Profile& profile, StackId caller, StackId stack) {
    for (const StackId id : profile.stacks.chain(stack)) {
        const StackNode node = profile.stacks[id];
        if (node.kind == FrameKind::Op || isFrameworkFrame(profile.text(node.name)))
            caller = profile.stacks.child(caller, node.name, node.kind);
    }
    return caller;
}

}  // namespace

void placeRecomputedWork(Profile& profile) {
    Stacks& stacks = profile.stacks;
    const Table<StackId, StackId> engineOf = stacks.outermost([&](const StackNode& node) {
        return node.kind == FrameKind::Op &&
               profile.text(node.name).starts_with("autograd::engine::evaluate_function");
    });
    const std::map<StringId, StackId> callers = forwardCallers(stacks, engineOf);
    Table<StackId, StackId> placed(engineOf.size(), kNone<StackId>);
    for (const StackId id : engineOf.ids()) {
        const StackNode node = stacks[id];
        if (engineOf[id] == kNone<StackId> || node.parent == kNone<StackId>) continue;
        StackId parent = placed[node.parent];
        if (parent == kNone<StackId>) {
            const auto caller = callers.find(node.name);
            if (caller == callers.end() || caller->second == kNone<StackId>) continue;
            parent = resumedUnder(profile, caller->second, node.parent);
        }
        placed[id] = stacks.child(parent, node.name, node.kind);
    }
    const auto place = [&](auto& all) {
        for (auto& work : all) {
            for (StackId* stack : {&work.stack, &work.forwardStack}) {
                if (*stack != kNone<StackId> && placed[*stack] != kNone<StackId>)
                    *stack = placed[*stack];
            }
        }
    };
    place(profile.paths);
    place(profile.memory.origins);
}

}  // namespace roofwalk
