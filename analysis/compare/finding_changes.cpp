#include "analysis/compare/finding_changes.h"

#include <map>
#include <numeric>
#include <unordered_set>

#include "analysis/findings/rule_list.h"

namespace roofwalk {
namespace {

// A finding's kernels, or its gaps with the event that ends each.
std::vector<std::pair<EventId, Nanos>> coveredBy(const Breakdown& run, const Finding& finding) {
    std::vector<std::pair<EventId, Nanos>> covered;
    for (const EventId event : finding.events)
        covered.emplace_back(event, run.profile->trace.gpu.duration(event));
    const std::unordered_set<EventId> ends(finding.gapEnds.begin(), finding.gapEnds.end());
    if (ends.empty()) return covered;
    covered.clear();
    for (const IdleSlice& slice : run.pace.slices) {
        if (ends.contains(slice.next)) covered.emplace_back(slice.next, slice.range.duration());
    }
    return covered;
}

// A finding may claim only part of what it covers, so its time is shared out in proportion.
StepSeries findingByStep(const ComparedRun& run, const Finding& finding) {
    const Breakdown& breakdown = run.breakdown;
    const Profile& profile = *breakdown.profile;
    StepSeries covered(run.steps.size());
    Nanos judged{};
    for (const auto& [event, time] : coveredBy(breakdown, finding)) {
        const CallId call = profile.links[event].call;
        if (breakdown.pace.judges(profile.calls[call])) judged += time;
        if (const std::uint32_t step = run.stepOf(call); step < covered.size())
            covered[step] += time;
    }
    if (judged == Nanos{}) {
        std::ranges::fill(covered, timePerStep(breakdown, finding) * run.joined);
        return covered;
    }
    StepSeries claimed;
    addSeries(claimed, covered, share(steadyTimeOf(breakdown, finding), judged));
    return claimed;
}

// The findings of one rule, in both runs.
struct RuleTally {
    PairSum time;
    bool isIn[2]{};
    const FindingRule* rule = nullptr;
    Prose title;
    std::string subjects[2];
    bool onlyInforms = false;
    std::optional<Change> fix;  // in the earlier run
};

void tallyFindings(std::map<std::string_view, RuleTally>& byRule, PairSum::Side side,
                   const ComparedRun& run, const Job& job) {
    const Findings findings = findingsOf(run.breakdown, job);
    // From the least important up, so that the top finding's title is the one kept.
    for (auto finding = findings.ranked.rbegin(); finding != findings.ranked.rend(); ++finding) {
        // A shorter recording, or one that died, loses these with nothing resolved.
        if (finding->coversNoTime) continue;
        Nanos time = finding->time;
        StepSeries byStep;
        if (!run.stepOfRow.empty()) {
            byStep = findingByStep(run, *finding);
            time = run.scale(std::reduce(byStep.begin(), byStep.end()));
        }
        // It is about warm-up, or another kind of step.
        if (!run.steps.empty() && (finding->isOutsideStep || time == Nanos{})) continue;
        RuleTally& tally = byRule[finding->rule->name];
        tally.time.add(side, time, byStep);
        tally.isIn[side] = true;
        tally.rule = finding->rule;
        tally.title = finding->title;
        tally.subjects[side] = finding->subject;
        tally.onlyInforms = finding->onlyInforms;
        if (side == PairSum::Before && finding->prediction && !finding->partOf)
            tally.fix = combined(tally.fix.value_or(Change{}), *finding->fix);
    }
}

// One rule can blame other code in each run.
std::string subjectOf(const RuleTally& tally) {
    const auto& [before, after] = tally.subjects;
    if (before.empty() || before == after) return after;
    return after.empty() ? before : before + " → " + after;
}

FindingFate fateOf(const RuleTally& tally) {
    if (!tally.isIn[PairSum::After]) return FindingFate::Resolved;
    return tally.isIn[PairSum::Before] ? FindingFate::Remains : FindingFate::New;
}

// In the comparison's unit, which may be several of the earlier run's steps. Nothing if that run
// predicts for another unit: a step where whole runs are compared, or another kind of step.
std::optional<Estimate<Nanos>> predictedBy(const Comparison& comparison, const Change& fix) {
    const Breakdown& before = comparison.before.breakdown;
    const StepTime* step = before.pace.step();
    const std::optional<TimePair> compared = comparison.stepTime();
    if (!compared ||
        (step && (!comparison.isPerStep() || (comparison.kind && step->kind != comparison.kind))))
        return std::nullopt;
    const Estimate<Nanos> after = predict(before.stepModel, fix)->step;
    const double units = share(compared->before, *before.stepModel.step);
    return Estimate<Nanos>{scaled(after.low, units), scaled(after.likely, units),
                           scaled(after.high, units)};
}

}  // namespace

void addFindingChanges(Comparison& comparison, const Job& job) {
    std::map<std::string_view, RuleTally> byRule;
    tallyFindings(byRule, PairSum::Before, comparison.before, job);
    tallyFindings(byRule, PairSum::After, comparison.after, job);
    std::optional<Change> resolved;
    for (const auto& [name, tally] : byRule) {
        const FindingFate fate = fateOf(tally);
        if (fate != FindingFate::Remains &&
            !findsAlike(*tally.rule, comparison.before.breakdown.capabilities,
                        comparison.after.breakdown.capabilities)) {
            comparison.rulesNotCompared.emplace_back(name);
            continue;
        }
        comparison.findings.push_back({tally.time.total(), tally.rule, fate, tally.title,
                                       subjectOf(tally), tally.onlyInforms});
        if (fate != FindingFate::Resolved || !tally.fix) continue;
        comparison.findings.back().predicted = predictedBy(comparison, *tally.fix);
        resolved = combined(resolved.value_or(Change{}), *tally.fix);
    }
    if (resolved) comparison.predicted = predictedBy(comparison, *resolved);
}

}  // namespace roofwalk
