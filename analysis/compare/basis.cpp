#include "analysis/compare/basis.h"

#include <map>
#include <set>

#include "analysis/base/median.h"
#include "analysis/compare/pieces.h"

namespace roofwalk {
namespace {

// How many steps of each run do the same work. One of the two is 1.
struct StepRatio {
    std::int64_t before = 1;
    std::int64_t after = 1;

    auto operator<=>(const StepRatio&) const = default;
};

// For steps that hold these amounts of something, if one is a whole multiple of the other.
std::optional<StepRatio> ratioOfAmounts(double before, double after) {
    constexpr double kTolerance = 0.02;  // the profiler loses a kernel now and then
    if (before <= 0 || after <= 0) return std::nullopt;
    const double ratio = std::max(before, after) / std::min(before, after);
    const std::int64_t whole = std::llround(ratio);
    if (std::abs(ratio / static_cast<double>(whole) - 1) > kTolerance) return std::nullopt;
    return before < after ? StepRatio{whole, 1} : StepRatio{1, whole};
}

// What the work that both runs have says, by how often a step of each runs it.
struct RatioVotes {
    std::optional<StepRatio> majority;  // by time
    bool someWorkIsEven = false;
};

RatioVotes votesOfSharedWork(const ComparedRuns& runs) {
    const std::vector<Piece> before = piecesOf(runs.before), after = piecesOf(runs.after);
    std::map<std::optional<StepRatio>, Nanos> times;
    Nanos shared{};
    for (const Pairing& pairing : pairPieces(before, after)) {
        if (!pairing.isSameWork()) continue;
        const auto [first, second] = pairing.counts();
        const Nanos time = timeOf(pairing.before) + timeOf(pairing.after);
        times[ratioOfAmounts(first, second)] += time;
        shared += time;
    }
    RatioVotes votes{.someWorkIsEven = times.contains(StepRatio{})};
    for (const auto& [ratio, time] : times) {
        if (time * 2 > shared) votes.majority = ratio;
    }
    return votes;
}

double recordedSteps(const ComparedRun& run) {
    std::set<std::int64_t> numbers;
    for (const Step& step : run.breakdown.profile->steps) numbers.insert(step.number);
    return static_cast<double>(numbers.size());
}

// Joining steps must bring the two runs' work per step closer together.
bool evensOutWork(const ComparedRuns& runs, StepRatio ratio) {
    const Nanos before = medianOf(workByStep(runs.before));
    const Nanos after = medianOf(workByStep(runs.after));
    if (before <= Nanos{} || after <= Nanos{}) return false;
    return std::abs(std::log(share(after * ratio.after, before * ratio.before))) <
           std::abs(std::log(share(after, before)));
}

// Like layers are inferred to be steps, unless a graph or a compiler has made one unit of them.
std::optional<StepRatio> ratioOfInferredSteps(const ComparedRuns& runs) {
    const double before = recordedSteps(runs.before), after = recordedSteps(runs.after);
    if (before == after) return StepRatio{};
    const RatioVotes votes = votesOfSharedWork(runs);
    if (votes.someWorkIsEven) return StepRatio{};
    // Failing shared work, take the two recordings to be of the same length.
    for (const auto& ratio : {votes.majority, ratioOfAmounts(1 / before, 1 / after)}) {
        if (ratio && evensOutWork(runs, *ratio)) return ratio;
    }
    return std::nullopt;
}

std::optional<BatchKind> commonestKind(const Breakdown& run) {
    return run.pace.step() ? run.pace.step()->kind : std::nullopt;
}

// A search narrows what is compared, and has no say in what a step is.
Breakdown withoutSearch(const Breakdown& run) {
    return run.query.filters.empty() ? run : breakDown(run.profile, run.query.unfiltered());
}

ComparedRuns withoutSearch(ComparedRuns runs) {
    for (ComparedRun* run : {&runs.before, &runs.after})
        run->breakdown = withoutSearch(run->breakdown);
    return runs;
}

ComparedRuns wholeRuns(const ComparedRuns& runs, Basis why) {
    return {{runs.before.breakdown}, {runs.after.breakdown}, why};
}

ComparedRuns reconciled(const ComparedRuns& runs) {
    const std::optional<StepRatio> ratio = ratioOfInferredSteps(withoutSearch(runs));
    if (!ratio) return wholeRuns(runs, Basis::UnlikeSteps);
    if (*ratio == StepRatio{}) return runs;
    const auto join = [](const Breakdown& run, std::int64_t steps) {
        return runInSteps(run, {commonestKind(run), steps});
    };
    ComparedRuns joined{join(runs.before.breakdown, ratio->before),
                        join(runs.after.breakdown, ratio->after), Basis::JoinedSteps};
    if (joined.before.steps.empty() || joined.after.steps.empty())
        return wholeRuns(runs, Basis::UnlikeSteps);
    return joined;
}

ComparedRuns withStepsInOne(ComparedRuns runs) {
    const bool beforeHasThem = !runs.before.steps.empty();
    ComparedRun& stepless = beforeHasThem ? runs.after : runs.before;
    if (recordedSteps(beforeHasThem ? runs.before : runs.after) > 1 &&
        stepless.breakdown.supports(Capability::Timestamps) &&
        stepless.breakdown.activity.span > Nanos{}) {
        stepless = runAsOneStep(stepless.breakdown);
        runs.basis = Basis::RunAsStep;
        if (votesOfSharedWork(withoutSearch(runs)).majority == StepRatio{}) return runs;
    }
    return wholeRuns(runs, Basis::StepsInOne);
}

}  // namespace

std::vector<BatchKind> sharedKinds(const Breakdown& before, const Breakdown& after) {
    // The order must not depend on which run comes first.
    std::vector<std::tuple<bool, std::int64_t, BatchKind>> ranked;
    for (const StepTime& first : before.pace.times) {
        const auto second = std::ranges::find(after.pace.times, first.kind, &StepTime::kind);
        if (!first.kind || second == after.pace.times.end()) continue;
        ranked.emplace_back(first.warm > 0 && second->warm > 0, first.count + second->count,
                            *first.kind);
    }
    std::ranges::sort(ranked, std::greater());
    std::vector<BatchKind> kinds;
    for (const auto& entry : ranked) kinds.push_back(std::get<BatchKind>(entry));
    return kinds;
}

ComparedRuns alignRuns(const Breakdown& before, const Breakdown& after) {
    if (const std::vector<BatchKind> kinds = sharedKinds(before, after); !kinds.empty()) {
        return {runInSteps(before, {kinds.front()}), runInSteps(after, {kinds.front()}),
                Basis::Steps, kinds.front()};
    }
    ComparedRuns runs{runInSteps(before, {commonestKind(before)}),
                      runInSteps(after, {commonestKind(after)}), Basis::Steps};
    if (commonestKind(before) && commonestKind(after)) return wholeRuns(runs, Basis::UnlikeKinds);
    if (runs.before.steps.empty() && runs.after.steps.empty())
        return wholeRuns(runs, Basis::NoSteps);
    if (runs.before.steps.empty() || runs.after.steps.empty())
        return withStepsInOne(std::move(runs));
    const bool isInferred = before.profile->stepSource == StepSource::Inferred ||
                            after.profile->stepSource == StepSource::Inferred;
    return isInferred ? reconciled(runs) : runs;
}

}  // namespace roofwalk
