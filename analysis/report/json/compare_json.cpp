#include "analysis/report/json/compare_json.h"

#include "analysis/compare/compare_text.h"
#include "analysis/report/json/json_document.h"
#include "analysis/report/json/whatif_json.h"

namespace roofwalk {
namespace {

OutputJson comparedRunJson(const Comparison& comparison, const ComparedRun& run,
                           Nanos TimePair::*side) {
    const auto micros = [&](const TimePair& time) { return toMicros(time.*side); };
    const Breakdown& breakdown = run.breakdown;
    return {{"name", run.name()},
            {"synthetic", breakdown.profile->trace.synthetic},
            {"spec", orNull(breakdown.gpu, [](const GpuSpec& gpu) { return gpu.name; })},
            {"steps", breakdown.steps.size()},
            {"compared_steps", run.steps.size()},
            {"joined_steps", run.joined},
            {"time_us", micros(comparison.time)},
            {"launched_us", micros(comparison.launched)},
            {"span_us", orNull(comparison.span, micros)},
            {"idle_us", orNull(comparison.idle, micros)},
            {"step_time_us", orNull(breakdown.stepTime, toMicros)},
            {"replayed_us", micros(comparison.replayed)}};
}

OutputJson stepChangeJson(const StepChange& step) {
    return {{"kind", orNull(step.kind, batchKindKey)},
            {"before_us", toMicros(step.time.before)},
            {"after_us", toMicros(step.time.after)},
            {"change", orNull(step.time.growth())},
            {"noise", step.time.isNoise},
            {"gpu_before_us", toMicros(step.work.before)},
            {"gpu_after_us", toMicros(step.work.after)},
            {"gpu_change", orNull(step.work.growth())},
            {"gpu_noise", step.work.isNoise}};
}

OutputJson comparedStepJson(const Comparison& comparison) {
    if (comparison.steps.empty()) return nullptr;
    OutputJson step = stepChangeJson(comparison.steps.front());
    step["kinds"] = OutputJson::array();
    for (const StepChange& ofKind : comparison.steps) {
        if (ofKind.kind) step["kinds"].push_back(stepChangeJson(ofKind));
    }
    return step;
}

// Each row's own fields, then its two times.
template <typename Row, typename Describe>
OutputJson changesJson(const std::vector<Row>& rows, Describe describe) {
    OutputJson list = OutputJson::array();
    for (const Row& row : rows) {
        OutputJson entry = describe(row);
        entry["before_us"] = toMicros(row.before);
        entry["after_us"] = toMicros(row.after);
        entry["noise"] = row.isNoise;
        list.push_back(std::move(entry));
    }
    return list;
}

OutputJson opChangeJson(const Comparison& comparison, const OpChange& op) {
    const auto ids = [](const ComparedRun& run, const OpChange::Side& side) {
        OutputJson list = OutputJson::array();
        for (const GroupId group : side.groups)
            list.push_back(run.breakdown.profile->groups[group].id);
        return list;
    };
    return {{"name", op.name},
            {"arguments", textOrNull(op.arguments)},
            {"call_site", textOrNull(callSiteText(op.site))},
            {"category", categoryKey(op.category)},
            {"kind", textOrNull(kindKey(op.kind))},
            {"change", changeKey(op.change)},
            {"matched_by", textOrNull(op.matchedBy)},
            {"before_ids", ids(comparison.before, op.beforeSide)},
            {"after_ids", ids(comparison.after, op.afterSide)},
            {"before_calls", jsonCount(op.beforeSide.calls)},
            {"after_calls", jsonCount(op.afterSide.calls)}};
}

OutputJson collectiveChangesJson(const Comparison& comparison) {
    OutputJson list = OutputJson::array();
    for (const CollectiveChange& change : comparison.collectives) {
        list.push_back({{"collective", change.collective},
                        {"before_calls", jsonCount(change.beforeCalls)},
                        {"after_calls", jsonCount(change.afterCalls)}});
    }
    return list;
}

void addGateResult(OutputJson& document, const GateResult& gate) {
    document["regression"] = orNull(gate.regression);
    document["cannot_judge"] = orNull(gate.cannotJudge);
}

}  // namespace

std::string gateJson(const GateResult& gate, std::span<const Warning> warnings) {
    OutputJson document = newJsonDocument();
    addGateResult(document, gate);
    document["warnings"] = warningsJson(warnings);
    return jsonText(document);
}

std::string compareJson(const Comparison& comparison, const GateResult& gate) {
    OutputJson document = newJsonDocument();
    document["headline"] = compareHeadline(comparison);
    document["answers"] = compareAnswers(comparison);
    document["notes"] = compareBasis(comparison);
    addGateResult(document, gate);
    document["per_step"] = comparison.isPerStep();
    document["step"] = comparedStepJson(comparison);
    document["paired_share"] = comparison.pairedShare;
    document["before"] = comparedRunJson(comparison, comparison.before, &TimePair::before);
    document["after"] = comparedRunJson(comparison, comparison.after, &TimePair::after);
    document["findings"] =
        changesJson(comparison.findings, [](const FindingChange& change) -> OutputJson {
            return {{"rule", change.rule->name},
                    {"status", findingFateKey(change.fate)},
                    {"title", change.title.plain()},
                    {"predicted_step_us", orNull(change.predicted, estimateJson)}};
        });
    document["prediction"] = orNull(comparison.predicted, [&](const Estimate<Nanos>& predicted) {
        return OutputJson{{"predicted_step_us", estimateJson(predicted)},
                          {"measured_step_us", toMicros(comparison.stepTime()->after)}};
    });
    document["memory"] = orNull(comparison.peak, [](const PeakChange& peak) {
        return OutputJson{
            {"before_peak_bytes", peak.before},
            {"after_peak_bytes", peak.after},
            {"change", peak.before > 0 ? OutputJson(share(peak.after - peak.before, peak.before))
                                       : OutputJson()}};
    });
    document["replacements"] =
        changesJson(comparison.replacements, [](const Replacement& change) -> OutputJson {
            return {{"site", textOrNull(change.site)},
                    {"removed", change.removed},
                    {"added", change.added}};
        });
    document["collective_changes"] = collectiveChangesJson(comparison);
    document["categories"] =
        changesJson(comparison.categories, [](const CategoryChange& change) -> OutputJson {
            return {{"name", categoryKey(change.category)},
                    {"kind", textOrNull(kindKey(change.kind))}};
        });
    document["modules"] =
        changesJson(comparison.modules, [](const ModuleChange& change) -> OutputJson {
            return {{"name", textOrNull(change.module)}};
        });
    document["ops"] = changesJson(comparison.ops,
                                  [&](const OpChange& op) { return opChangeJson(comparison, op); });
    document["warnings"] = warningsJson(compareWarnings(comparison));
    return jsonText(document);
}

}  // namespace roofwalk
