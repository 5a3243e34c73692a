#pragma once

#include <memory>

#include "analysis/schedule/change.h"
#include "analysis/schedule/pace.h"

// What a step would take after a change. All of it is const, and may be used from any thread.
namespace roofwalk {

// A model that gives the recorded step back worse than this predicts nothing.
constexpr double kMostReplayError = 0.03;

struct ModelledSteps;

struct StepModel {
    std::string withheld;               // why nothing is predicted, as a sentence; else empty
    std::optional<Nanos> step;          // the step time; without steps, the busiest device's span
    std::optional<double> replayError;  // -0.01: the unchanged replay is 1% too short
    bool isWholeRun = false;            // it stands in for a step
    bool isOfRange = false;             // so "the whole run" is only the range chosen
    std::int64_t warmSteps = 0;         // that are replayed
    bool assumesWaits = false;          // see addHiddenWaits()
    std::shared_ptr<const ModelledSteps> modelled;  // null if withheld
    EventId firstEvent = kNone<EventId>;            // of those that are replayed, as is the last
    EventId lastEvent{};

    bool mayReplay(EventId event) const { return firstEvent <= event && event <= lastEvent; }
    bool predicts() const { return modelled != nullptr; }
};

// It takes a few steps, however many there are. `activity` and `pace` are those of `window`.
StepModel stepModelOf(std::shared_ptr<const Profile> profile, const Window& window,
                      const Activity& activity, const Pace& pace);

enum class StepLimit : std::uint8_t { Gpu, Host, Communication };

struct Prediction {
    // Comparable with StepModel::step, and all equal to it for a change that does nothing.
    Estimate<Nanos> step;
    StepLimit limitedBy = StepLimit::Gpu;  // after the change
    // Of the mean step. A fix for what only some steps do shows here, and not in the median.
    Nanos meanSaving{};
    bool changesAnything = false;  // in the steps that are replayed, on the critical path or off it
    std::int64_t graphs = 0;  // that a typical step is captured as; waits and the like split it
};

// Nothing if the model is withheld.
std::optional<Prediction> predict(const StepModel& model, const Change& change);

// A typical step as it would likely run, from the moment at which the recorded one starts.
struct PredictedStep {
    struct Event {
        EventId id{};
        TimeRange range;
    };
    TimeRange recorded;
    TimeRange predicted;
    std::vector<Event> events;  // in the order of their ids, without those that go
};

std::optional<PredictedStep> predictStep(const StepModel& model, const Change& change);

}  // namespace roofwalk
