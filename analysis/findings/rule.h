#pragma once

#include "analysis/findings/finding.h"
#include "analysis/findings/op_outline.h"

// Every rule: a function from a run to its findings, one to a file under rules/. findings.cpp
// lists them, names their findings, drops the small ones and ranks the rest.
namespace roofwalk {

struct RuleInput {
    const Breakdown& breakdown;  // with no search
    const Profile& profile;
    const OpSequence& ops;
    std::span<const Finding> earlier;  // from the rules before this one in the list

    const Finding* earlierFinding(std::string_view rule) const {
        const auto found = std::ranges::find(earlier, rule, &Finding::rule);
        return found == earlier.end() ? nullptr : &*found;
    }
};

using Found = std::vector<Finding>;

Found unfusedAttention(const RuleInput& input);
Found unfusedNorm(const RuleInput& input);
Found unfusedRope(const RuleInput& input);
Found fusableChain(const RuleInput& input);
Found slowReduction(const RuleInput& input);

Found slowTriton(const RuleInput& input);
Found tritonVersusEager(const RuleInput& input);
Found customTriton(const RuleInput& input);

Found exposedCommunication(const RuleInput& input);
Found graphReplay(const RuleInput& input);
Found pageableCopy(const RuleInput& input);
Found largeMisc(const RuleInput& input);

Found misalignedGemm(const RuleInput& input);
Found noMatrixUnits(const RuleInput& input);
Found layoutTransposes(const RuleInput& input);
Found slowOps(const RuleInput& input, Category category);
Found moeCost(const RuleInput& input);

Found launchBound(const RuleInput& input);
Found hostStall(const RuleInput& input);
Found hostSync(const RuleInput& input);
Found unstableTime(const RuleInput& input);
Found dynamicShapes(const RuleInput& input);

}  // namespace roofwalk
