#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/compare/time_pair.h"

namespace roofwalk {

struct ComparedStep {
    Nanos window{};  // the host's time, in a run with no GPU work
    Nanos idle{};
    std::int64_t tokens = 0;  // when serving
};

// One of the two runs, and the steps of it that are compared.
struct ComparedRun {
    Breakdown breakdown;
    std::vector<ComparedStep> steps;       // none if whole runs are compared
    std::vector<std::uint32_t> stepOfRow;  // from Profile::steps to `steps`; empty for a whole run
    std::int64_t joined = 1;               // of the run's own steps in each of `steps`
    bool isWarm = true;                    // false if it has no warm step, and all are used

    std::string name() const { return breakdown.profile->name; }
    std::int64_t divisor() const { return std::max<std::int64_t>(1, std::ssize(steps)); }
    Nanos scale(Nanos time) const { return time / divisor(); }
    // The compared step that launched this call, or kNone. All of a whole run is in step 0.
    std::uint32_t stepOf(CallId call) const;
};

// Which of a run's steps to compare.
struct StepSelection {
    std::optional<BatchKind> kind;
    std::int64_t joined = 1;  // this many in a row count as one
};

// Its warm steps of that kind, or all of the kind if none is warm. There may be none.
ComparedRun runInSteps(const Breakdown& breakdown, StepSelection selection);

// A run without steps, standing in for one.
ComparedRun runAsOneStep(const Breakdown& breakdown);

// The time of the calls that the search leaves, in each compared step.
StepSeries workByStep(const ComparedRun& run);

}  // namespace roofwalk
