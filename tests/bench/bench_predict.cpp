// Times the step model and its predictions against the whole analysis of the same trace.

#include <iostream>

#include "analysis/base/format.h"
#include "analysis/findings/finding.h"
#include "analysis/run/open_run.h"

namespace {

using namespace roofwalk;

// About as many as a summary makes: one for each finding.
constexpr int kPredictions = 15;

template <typename Action>
Nanos timeOf(Action action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::steady_clock::now() - start;
}

// The costliest kind: every edit at once, and to every event.
Change largestChange(const Profile& profile) {
    std::vector<EventId> events;
    for (const EventId event : profile.trace.gpu.ids()) events.push_back(event);
    return combined(
        changeOfEvents(events, {.remaining = {0.25, 0.5, 0.75}}),
        {.capturesGraph = true, .compiles = true, .dropsSyncs = true, .dropsLoader = true});
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: bench_predict TRACE\n";
        return 2;
    }
    Breakdown run;
    const Nanos summary = timeOf([&] { findingsOf(run = breakDown(openRun({argv[1]}))); });
    if (!run.stepModel.predicts()) {
        std::cout << "No prediction to time. " << run.stepModel.withheld << '\n';
        return 0;
    }
    const Nanos model = timeOf([&] { stepModelOf(run.profile, {}, run.activity, run.pace); });
    const Change change = largestChange(*run.profile);
    const Nanos all = timeOf([&] {
        for (int made = 0; made < kPredictions; ++made) predict(run.stepModel, change);
    });
    std::cout << "One prediction takes " << formatTime(all / kPredictions) << ", "
              << formatPercent(share(all / kPredictions, summary)) << " of a "
              << formatTime(summary) << " summary; the model and " << kPredictions
              << " of them take " << formatTime(model + all) << ", "
              << formatPercent(share(model + all, summary)) << '\n';
}
