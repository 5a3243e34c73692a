#pragma once

#include "analysis/ops/cost/step_load.h"
#include "analysis/profile/step.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// An annotation with which vLLM or SGLang marks a forward pass.
struct ServingMark {
    Batch batch;
    int detail = 0;  // of two marks for one step, the higher wins
    std::optional<StepLoad> load;
};
std::optional<ServingMark> parseServingMark(std::string_view annotation);

// A trace's marked forward passes, whatever the user takes a step to be.
class ServingPasses {
public:
    explicit ServingPasses(const Trace& trace);

    // The most detailed mark around one of a thread's runtime calls, or null.
    const ServingMark* around(const Thread& thread, std::size_t call) const;

private:
    struct Pass {
        std::pair<StringId, Nanos> processAndStart;
        Nanos end{};
        ServingMark mark;
    };
    std::vector<Pass> m_passes;  // in order, and apart
};

}  // namespace roofwalk
