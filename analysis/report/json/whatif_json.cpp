#include "analysis/report/json/whatif_json.h"

#include "analysis/schedule/whatif/critical_path.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

OutputJson predictionJson(const std::optional<Prediction>& prediction) {
    const auto of = [&](auto convert) { return orNull(prediction, convert); };
    return {
        {"predicted_step_us", of([](const Prediction& p) { return estimateJson(p.step); })},
        {"limited_by", of([](const Prediction& p) { return stepLimitKey(p.limitedBy); })},
        {"mean_saving_us", of([](const Prediction& p) { return toMicros(p.meanSaving); })},
        {"changes_anything", of([](const Prediction& p) { return p.changesAnything; })},
    };
}

}  // namespace

OutputJson estimateJson(const Estimate<Nanos>& time) {
    return {{"low", toMicros(time.low)},
            {"likely", toMicros(time.likely)},
            {"high", toMicros(time.high)}};
}

std::string whatIfJson(const Breakdown& breakdown, const WhatIf& answer) {
    const StepModel& model = breakdown.stepModel;
    OutputJson document = newJsonDocument();
    document["step_us"] = orNull(model.step, toMicros);
    document["warm_steps"] = model.warmSteps;
    document["replay_error"] = orNull(model.replayError);
    document.update(predictionJson(answer.together));
    document["withheld"] = textOrNull(answer.withheld);
    document["changes"] = OutputJson::array();
    for (const WhatIf::Alone& alone : answer.changes) {
        OutputJson change{{"change", alone.name}};
        change.update(predictionJson(alone.prediction));
        document["changes"].push_back(change);
    }
    document["critical_path"] = OutputJson::array();
    for (const CriticalPath::Part& part : criticalPathOf(model).parts) {
        document["critical_path"].push_back({{"kind", pathKindKey(part.kind)},
                                             {"name", part.name},
                                             {"time_us", toMicros(part.time)}});
    }
    document["notes"] = answer.notes;
    document["warnings"] = warningsJson(breakdown.warnings);
    return jsonText(document);
}

}  // namespace roofwalk
