#pragma once

#include "analysis/schedule/whatif/step_model.h"

// The answer to "what if these changes were made?", whole.
namespace roofwalk {

struct NamedChange {
    std::string name;              // as it was asked for: "faster:gemm=2"
    std::optional<Change> change;  // none for a fix that cannot be replayed
};

struct WhatIf {
    struct Alone {
        std::string name;
        std::optional<Prediction> prediction;
    };

    std::string withheld;                // why there is no prediction, as a sentence; else empty
    std::optional<Prediction> together;  // with no changes, that of the step as it is
    std::vector<Alone> changes;
    std::vector<std::string> notes;  // sentences, the weightiest first
    Change all;                      // the changes as one
};

WhatIf whatIf(const StepModel& model, std::span<const NamedChange> changes);

}  // namespace roofwalk
