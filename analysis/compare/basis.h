#pragma once

#include "analysis/compare/compared_run.h"

// Finds what in one run stands for the same work as a step of the other.
namespace roofwalk {

enum class Basis : std::uint8_t {
    // Per step:
    Steps,
    JoinedSteps,  // several steps of one run make one of the other
    RunAsStep,    // one run has no steps, and does the work of one of the other's
    // Whole runs:
    NoSteps,
    StepsInOne,
    UnlikeSteps,  // inferred steps that no whole number reconciles
    UnlikeKinds,  // serving runs with no kind of step in common
};

struct ComparedRuns {
    ComparedRun before;
    ComparedRun after;
    Basis basis = Basis::NoSteps;
    std::optional<BatchKind> kind;  // of the steps, when both runs serve

    bool isPerStep() const { return basis <= Basis::RunAsStep; }
};

ComparedRuns alignRuns(const Breakdown& before, const Breakdown& after);

// The kinds of serving step that both runs have: first those that are warm in both, and among them
// the commonest.
std::vector<BatchKind> sharedKinds(const Breakdown& before, const Breakdown& after);

}  // namespace roofwalk
