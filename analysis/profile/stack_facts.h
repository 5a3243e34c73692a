#pragma once

#include "analysis/profile/launch_context.h"

namespace roofwalk {

// Questions about whole stacks, answered once per node of the growing call tree.
class StackFacts {
public:
    explicit StackFacts(Profile& profile) : m_profile(profile) {}

    struct Facts {
        bool hasPython = false;
        bool inTritonLauncher = false;
        bool inOptimizer = false;
        StackId innermostOp = kNone<StackId>;
    };
    Facts of(StackId stack);

    Phase phaseOf(const LaunchContext& context);

    // The ops around the owner, nearest first.
    std::vector<std::string_view> opsAroundOwner(const LaunchContext& context);

    // Puts the callers that an op names above a stack that has no frames of its own.
    StackId withCallers(StackId stack, OpFactsId op);

private:
    Profile& m_profile;
    Table<StackId, Facts> m_facts;
    Memo<2, StackId> m_withFrames;
};

}  // namespace roofwalk
