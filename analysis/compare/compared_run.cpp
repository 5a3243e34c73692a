#include "analysis/compare/compared_run.h"

#include <map>
#include <set>

namespace roofwalk {
namespace {

struct CandidateStep : ComparedStep {
    std::uint32_t row = 0;  // of Profile::steps
    bool isWarm = false;
};

std::vector<CandidateStep> gpuStepsOf(const Breakdown& breakdown, std::optional<BatchKind> kind) {
    std::vector<CandidateStep> steps;
    for (const StepTiming& timing : breakdown.pace.steps) {
        const std::optional<Batch>& batch = breakdown.profile->steps[timing.row].batch;
        if ((batch ? std::optional(batch->kind) : std::nullopt) != kind) continue;
        steps.push_back({{timing.window.duration(), timing.split.idle.total(),
                          batch ? batch->tokens.value_or(0) : 0},
                         timing.row,
                         timing.state == StepState::Warm});
    }
    return steps;
}

// With no GPU work there are no windows, and of warm-up only the first step is known.
std::vector<CandidateStep> hostStepsOf(const Breakdown& breakdown) {
    constexpr std::size_t kLeastToSpareFirst = 3;
    const Profile& profile = *breakdown.profile;
    std::set<std::uint32_t> rows;
    for (const CallId call : breakdown.calls) rows.insert(profile.calls[call].step);
    rows.erase(kNone<std::uint32_t>);
    std::vector<CandidateStep> steps;
    for (const std::uint32_t row : rows) {
        const bool isFirst = row == 0 && profile.steps.size() >= kLeastToSpareFirst;
        steps.push_back({{profile.steps[row].hostTime}, row, !isFirst});
    }
    return steps;
}

}  // namespace

std::uint32_t ComparedRun::stepOf(CallId id) const {
    const Call& call = breakdown.profile->calls[id];
    if (stepOfRow.empty())
        return steps.empty() || call.thread != kNone<ThreadId> ? 0 : kNone<std::uint32_t>;
    return call.step == kNone<std::uint32_t> ? call.step : stepOfRow[call.step];
}

ComparedRun runInSteps(const Breakdown& breakdown, StepSelection selection) {
    const Profile& profile = *breakdown.profile;
    const std::vector<CandidateStep> candidates = profile.supports(Capability::GpuWork)
                                                      ? gpuStepsOf(breakdown, selection.kind)
                                                      : hostStepsOf(breakdown);
    ComparedRun run{.breakdown = breakdown,
                    .stepOfRow = std::vector(profile.steps.size(), kNone<std::uint32_t>),
                    .joined = selection.joined,
                    .isWarm = std::ranges::any_of(candidates, &CandidateStep::isWarm)};
    // Counted from the run's first step, so that joined layers make up the true steps.
    std::map<std::pair<StringId, std::int64_t>, std::vector<CandidateStep>> wholes;
    for (const CandidateStep& candidate : candidates) {
        if (run.isWarm && !candidate.isWarm) continue;
        const Step& step = profile.steps[candidate.row];
        const std::int64_t place = run.joined == 1
                                       ? candidate.row
                                       : (step.number - profile.steps.front().number) / run.joined;
        wholes[{step.process, place}].push_back(candidate);
    }
    for (const auto& [place, parts] : wholes) {
        if (std::ssize(parts) != run.joined) continue;
        ComparedStep whole;
        for (const CandidateStep& part : parts) {
            whole = {whole.window + part.window, whole.idle + part.idle,
                     whole.tokens + part.tokens};
            run.stepOfRow[part.row] = static_cast<std::uint32_t>(run.steps.size());
        }
        run.steps.push_back(whole);
    }
    return run;
}

ComparedRun runAsOneStep(const Breakdown& breakdown) {
    return {.breakdown = breakdown, .steps = {{breakdown.activity.span, breakdown.activity.idle}}};
}

StepSeries workByStep(const ComparedRun& run) {
    StepSeries work(run.steps.size());
    for (const GroupStats& stats : run.breakdown.groups) {
        for (std::size_t call = 0; call < stats.callIds.size(); ++call) {
            const std::uint32_t step = run.stepOf(stats.callIds[call]);
            if (step < work.size()) work[step] += stats.callTimes[call];
        }
    }
    return work;
}

}  // namespace roofwalk
