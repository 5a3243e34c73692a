#include <numeric>

#include "analysis/base/median.h"
#include "analysis/schedule/whatif/changed_steps.h"
#include "analysis/schedule/whatif/modelled_steps.h"
#include "analysis/schedule/whatif/step_model.h"

namespace roofwalk {
namespace {

// How far a prediction for a change on the host can be from the step that is then measured, as a
// share of that step. Ten of eleven public pairs are within this; docs/what-if.md has them.
constexpr double kHostDoubt = 0.3;

// The steps under one set of timings.
class Outcome {
public:
    Outcome(const StepModel& model, Timings timings)
        : m_recorded(*model.step),
          m_steps(*model.modelled),
          m_timings(std::move(timings)),
          m_replay(replaySteps(m_steps.profile->trace, m_steps.graph, m_timings)) {}

    const ReplayedSteps& replay() const { return m_replay; }

    // A host that starts some steps ahead can feed a faster GPU for a while, but not for ever.
    Nanos timeOf(std::uint32_t step) const {
        const ReplayedStep& replayed = m_replay.steps[step];
        return std::max(replayed.window.duration(),
                        std::min(replayed.hostTime, m_steps.unchangedTime(step)));
    }

    std::uint32_t typicalStep() const {
        return m_steps.middleSteps([&](std::uint32_t step) { return timeOf(step); }).front();
    }

    // The recorded step time, in the proportion of this replay to the unchanged one.
    Nanos stepTime() const {
        const Nanos before = medianOf(unchangedTimes());
        const Nanos after = medianOf(times());
        if (after == before) return m_recorded;
        return std::max(scaled(m_recorded, share(after, before)), longestStream());
    }

    Nanos longestStream() const {
        const auto of = [&](std::uint32_t step) { return m_replay.steps[step].longestStream; };
        return std::min(m_recorded, medianOf(m_steps.ofCounted(of)));
    }

    Nanos meanSaving() const {
        const std::vector<Nanos> before = unchangedTimes();
        const std::vector<Nanos> after = times();
        return (std::reduce(before.begin(), before.end()) -
                std::reduce(after.begin(), after.end())) /
               std::ssize(before);
    }

    // By the shares that decide the verdict, but of the critical path.
    StepLimit limit() const {
        const std::uint32_t row = typicalStep();
        const ReplayedStep& step = m_replay.steps[row];
        const Nanos whole = step.window.duration();
        // Steps overlap, so the host may take a little longer than one window and still keep up.
        if (timeOf(row) > scaled(whole, 1 + kMostReplayError)) return StepLimit::Host;
        const Profile& profile = *m_steps.profile;
        Nanos host{}, communication{};
        for (const BindingEdge& edge : bindingEdges(m_steps.graph, m_timings, m_replay, step)) {
            if (edge.edge == Edge::Work) {
                const GroupId group = profile.groupOf(m_steps.graph.gpu[edge.node].event);
                if (profile.groups[group].kind == Kind::Communication) communication += edge.time;
            } else if (edge.edge != Edge::Gap) {
                host += edge.time;
            }
        }
        if (share(std::max(host, communication), whole) < kVerdictShare) return StepLimit::Gpu;
        if (communication > host) return StepLimit::Communication;
        // The path also runs through host code that a busy GPU hides.
        const bool isBusy = share(whole - step.longestStream, whole) < kVerdictShare;
        return isBusy && host * 2 < whole ? StepLimit::Gpu : StepLimit::Host;
    }

private:
    std::vector<Nanos> times() const {
        return m_steps.ofCounted([&](std::uint32_t step) { return timeOf(step); });
    }
    std::vector<Nanos> unchangedTimes() const {
        return m_steps.ofCounted([&](std::uint32_t step) { return m_steps.unchangedTime(step); });
    }

    Nanos m_recorded;
    const ModelledSteps& m_steps;
    Timings m_timings;
    ReplayedSteps m_replay;
};

// What a change does on the host is known less well than what it does to kernels. It may bring
// nothing, or up to twice as much, but no step beats its longest stream.
void addHostDoubt(Estimate<Nanos>& step, Nanos withWorkAlone, Nanos longestStream) {
    const Nanos gain = std::max(Nanos{}, withWorkAlone - step.high);
    step.low = std::min(step.low, std::max({scaled(step.likely, 1 / (1 + kHostDoubt)),
                                            step.likely - gain, longestStream}));
    step.high =
        std::max(step.high, std::min(scaled(step.likely, 1 / (1 - kHostDoubt)), withWorkAlone));
}

}  // namespace

std::optional<Prediction> predict(const StepModel& model, const Change& change) {
    if (!model.predicts()) return std::nullopt;
    const ChangedSteps changed(*model.modelled->profile, model.modelled->graph, change);
    const Outcome likely(model, changed.timings(Outlook::Likely));
    Prediction prediction{.step = {*model.step, likely.stepTime(), *model.step},
                          .limitedBy = likely.limit(),
                          .meanSaving = likely.meanSaving(),
                          .changesAnything = changed.editsWork() || changed.editsHost(),
                          .graphs = changed.graphsIn(likely.typicalStep())};
    if (!prediction.changesAnything) return prediction;

    Estimate<Nanos>& step = prediction.step;
    const Outcome best(model, changed.timings(Outlook::Low));
    step.low = std::min(step.likely, best.stepTime());
    step.high = std::max(step.likely, Outcome(model, changed.timings(Outlook::High)).stepTime());
    if (changed.editsHost()) {
        addHostDoubt(step, Outcome(model, changed.timingsOfWorkAlone(Outlook::High)).stepTime(),
                     best.longestStream());
    }
    // A window grows when the step before it gains more than it does, but nothing is then slower.
    if (!changed.slowsWork()) {
        for (Nanos* figure : {&step.low, &step.likely, &step.high})
            *figure = std::min(*figure, *model.step);
    }
    return prediction;
}

std::optional<PredictedStep> predictStep(const StepModel& model, const Change& change) {
    if (!model.predicts()) return std::nullopt;
    const StepGraph& graph = model.modelled->graph;
    const ChangedSteps changed(*model.modelled->profile, graph, change);
    const Outcome outcome(model, changed.timings(Outlook::Likely));
    // The same step under any change, so that the picture does not jump.
    const std::uint32_t row =
        model.modelled
            ->middleSteps([&](std::uint32_t step) { return model.modelled->unchangedTime(step); })
            .front();
    const TimeRange recorded = graph.steps[row].window;
    const Nanos shift = recorded.start - outcome.replay().steps[row].window.start;
    PredictedStep step{recorded, {recorded.start, recorded.start + outcome.timeOf(row)}};
    for (const std::uint32_t node : graph.byEvent) {
        if (graph.gpu[node].step != row || changed.isRemoved(node)) continue;
        const TimeRange range = outcome.replay().gpu[node];
        step.events.push_back({graph.gpu[node].event, {range.start + shift, range.end + shift}});
    }
    return step;
}

}  // namespace roofwalk
