#include "analysis/report/json/steps_json.h"

#include "analysis/report/pages/step_notes.h"

namespace roofwalk {
namespace {

OutputJson idleJson(const IdleTimes& idle) {
    OutputJson object = OutputJson::object();
    for (const IdleCause cause : kIdleCauses)
        object[std::string(idleCauseKey(cause)) + "_us"] = toMicros(idle[cause]);
    return object;
}

OutputJson stepTimeJson(const StepTime& step) {
    return {{"kind", orNull(step.kind, batchKindKey)},
            {"count", step.count},
            {"warm", step.warm},
            {"time_us", toMicros(step.time)},
            {"low_us", toMicros(step.low)},
            {"high_us", toMicros(step.high)},
            {"host_us", toMicros(step.host)},
            {"gpu_us", toMicros(step.gpu)},
            {"tokens_per_s", orNull(step.tokensPerSecond)}};
}

// The commonest kind's times, with the counts of all kinds.
OutputJson typicalStepJson(const Breakdown& breakdown) {
    const Pace& pace = breakdown.pace;
    if (!pace.step()) return nullptr;
    OutputJson step{{"source", stepSourceKey(breakdown.profile->stepSource)}};
    step.update(stepTimeJson(*pace.step()));
    step["kinds"] = OutputJson::array();
    std::int64_t count = 0, warm = 0;
    for (const StepTime& ofKind : pace.times) {
        count += ofKind.count;
        warm += ofKind.warm;
        if (ofKind.kind) step["kinds"].push_back(stepTimeJson(ofKind));
    }
    step["count"] = count;
    step["warm"] = warm;
    return step;
}

OutputJson oneStepJson(const StepStats& step) {
    const auto& timing = step.timing;
    return {
        {"number", step.number},
        {"duration_us", toMicros(step.duration)},
        {"time_us", toMicros(step.time)},
        {"kind", orNull(step.batch, [](const Batch& batch) { return batchKindKey(batch.kind); })},
        {"tokens", orNull(step.batch.value_or(Batch{}).tokens)},
        {"requests", orNull(step.batch.value_or(Batch{}).requests)},
        {"window_us",
         orNull(timing, [](const StepTiming& t) { return toMicros(t.window.duration()); })},
        {"warm", timing && timing->state == StepState::Warm},
        {"state", orNull(timing, [](const StepTiming& t) { return stepStateKey(t.state); })},
        {"slow", timing && timing->isSlow},
        {"idle", orNull(timing, [](const StepTiming& t) { return idleJson(t.split.idle); })}};
}

}  // namespace

void addStepsJson(OutputJson& summary, const Breakdown& breakdown) {
    summary["step"] = typicalStepJson(breakdown);
    summary["steps"] = OutputJson::array();
    for (const StepStats& step : breakdown.steps) summary["steps"].push_back(oneStepJson(step));
    summary["idle"] =
        breakdown.supports(Capability::Timestamps) ? idleJson(breakdown.pace.idle) : OutputJson();
    summary["notes"] = stepNotes(breakdown);
}

}  // namespace roofwalk
