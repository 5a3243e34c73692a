#include "analysis/report/json/json_output.h"

#include <numeric>

#include "analysis/breakdown/group_details.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/report/json/json_document.h"
#include "analysis/report/json/memory_json.h"
#include "analysis/report/json/steps_json.h"
#include "analysis/report/json/whatif_json.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

OutputJson activityJson(const Activity& activity) {
    const auto timed = [&](Nanos time) {
        return activity.hasSpan ? OutputJson(toMicros(time)) : OutputJson();
    };
    return {{"events", activity.events},
            {"time_us", toMicros(activity.time)},
            {"busy_us", timed(activity.busy)},
            {"span_us", timed(activity.span)},
            {"idle_us", timed(activity.idle)},
            {"exposed_communication_us", timed(activity.exposedCommunication)},
            {"exposed_transfers_us", timed(activity.exposedTransfers)},
            {"compute_us", toMicros(activity.computeTime)},
            {"no_launch_us", toMicros(activity.noLaunch)}};
}

OutputJson categoriesJson(const Breakdown& breakdown) {
    std::vector<Category> order;
    for (const CategoryStats& stats : breakdown.categories) {
        if (std::ranges::find(order, stats.category) == order.end())
            order.push_back(stats.category);
    }
    std::ranges::stable_sort(order, std::greater(), [&](Category category) {
        return breakdown.weight(categoryTotal(breakdown, category));
    });
    OutputJson list = OutputJson::array();
    for (const Category category : order) {
        const Tally total = categoryTotal(breakdown, category);
        OutputJson kinds = OutputJson::array();
        for (const CategoryStats& stats : breakdown.categories) {
            if (stats.category != category || stats.kind == Kind::None) continue;
            kinds.push_back({{"name", kindKey(stats.kind)}, {"time_us", toMicros(stats.time)}});
        }
        list.push_back({{"name", categoryKey(category)},
                        {"time_us", toMicros(total.time)},
                        {"cpu_time_us", toMicros(total.cpuTime)},
                        {"calls", total.calls},
                        {"kinds", kinds}});
    }
    return list;
}

OutputJson savingJson(const std::optional<Saving>& saving) {
    return orNull(saving, [](const Saving& range) {
        return OutputJson{{"low", toMicros(range.low)},
                          {"high", toMicros(range.high)},
                          {"assumption", range.assumption.plain()}};
    });
}

OutputJson findingJson(const Breakdown& breakdown, const Findings& findings, std::size_t row) {
    const Finding& finding = findings.ranked[row];
    const Profile& profile = *breakdown.profile;
    const bool isPerStep = breakdown.pace.step() && !finding.isOutsideStep;
    return {{"number", row + 1},
            {"id", finding.id},
            {"part_of",
             orNull(finding.partOf, [&](std::size_t whole) { return findings.ranked[whole].id; })},
            {"rule", finding.rule->name},
            {"category", categoryKey(finding)},
            {"title", finding.title.plain()},
            {"likely", finding.likely},
            {"occurrences", finding.occurrences},
            {"time_us", toMicros(finding.time)},
            {"saving_us", savingJson(finding.saving)},
            {"share", shareOf(breakdown, finding)},
            {"per_step_us",
             isPerStep ? OutputJson(toMicros(timePerStep(breakdown, finding))) : OutputJson()},
            {"saving_per_step_us", savingJson(isPerStep ? finding.stepSaving : std::nullopt)},
            {"predicted_step_us",
             orNull(finding.prediction,
                    [](const Prediction& after) { return estimateJson(after.step); })},
            {"limited_by",
             orNull(finding.prediction,
                    [](const Prediction& after) { return stepLimitKey(after.limitedBy); })},
            {"memory", orNull(finding.memory,
                              [](const FindingMemory& memory) {
                                  return OutputJson{{"bytes", memory.bytes},
                                                    {"peak_after_bytes", orNull(memory.peakAfter)}};
                              })},
            {"unnoticed", finding.hiddenBy.has_value()},
            {"ops", listOf(finding.groups, [&](GroupId id) { return profile.groups[id].id; })},
            {"call_sites", listOf(finding.sites,
                                  [](const FindingSite& at) { return fullCallSiteText(at.site); })},
            {"evidence", listOf(evidenceLines(finding), &Prose::plain)},
            {"path_a", finding.pathA.plain()},
            {"path_b", finding.pathB.plain()},
            {"limits", listOf(finding.limits, &Prose::plain)},
            {"overlaps", listOf(finding.overlaps, [](std::size_t other) { return other + 1; })}};
}

OutputJson noteJson(const Profile& profile, const PlacedNote& placed) {
    const Note& note = placed.note;
    return {{"on", note.on == Note::On::Op ? "op" : "finding"},
            {"id", placed.group ? profile.groups[*placed.group].id : note.id},
            {"match", noteMatchKey(placed.match)},
            {"text", note.text},
            {"dismissed", note.isDismissed},
            {"title", note.title},
            {"time_us", toMicros(note.time)},
            {"scope", note.scope},
            {"rank", orNull(note.rank)},
            {"from_other_run", placed.isFromOtherRun}};
}

// `describe` gives an open finding's own fields.
template <typename Describe>
void addFindingsJson(OutputJson& document, const Profile& profile, const Findings& findings,
                     std::span<const std::size_t> rows, const PlacedNotes& notes,
                     Describe describe) {
    OutputJson open = OutputJson::array(), dismissed = OutputJson::array();
    for (const std::size_t row : rows) {
        const Finding& finding = findings.ranked[row];
        OutputJson entry = finding.isDismissed ? OutputJson{{"number", row + 1},
                                                            {"id", finding.id},
                                                            {"title", finding.title.plain()}}
                                               : describe(row);
        entry["note"] = textOrNull(textOfNotes(notes.onFinding(row)));
        (finding.isDismissed ? dismissed : open).push_back(std::move(entry));
    }
    document["findings"] = std::move(open);
    document["dismissed"] = std::move(dismissed);
    document["notes"] =
        listOf(notes.all, [&](const PlacedNote& placed) { return noteJson(profile, placed); });
}

OutputJson treeRowsJson(const Breakdown& breakdown, const Tree& tree, NodeId parent,
                        std::size_t depth) {
    if (depth == 0) return OutputJson::array();
    return listOf(tree.nodes[parent].children, [&](NodeId id) {
        const TreeNode& node = tree.nodes[id];
        OutputJson row{{"name", tree.label(id)},
                       {"time_us", toMicros(node.time)},
                       {"cpu_time_us", toMicros(node.cpuTime)},
                       {"calls", countOf(node)}};
        addPathMemory(row, breakdown, tree.pathsOf(id));
        row["children_left_out"] = depth == 1 ? node.children.size() : 0;
        row["children"] = treeRowsJson(breakdown, tree, id, depth - 1);
        return row;
    });
}

}  // namespace

std::string summaryJson(const Breakdown& breakdown, const Findings& findings,
                        const PlacedNotes& notes) {
    const Profile& profile = *breakdown.profile;
    OutputJson summary = newJsonDocument();
    summary["input"] = profile.name;
    summary["synthetic"] = profile.trace.synthetic;
    summary["rank"] = orNull(profile.trace.rank);
    summary["verdict"] = verdictKey(breakdown.pace.verdict);
    summary["headline"] = findings.headline.text();
    summary["device"] = {
        {"name", textOrNull(profile.gpu.name)},
        {"spec", orNull(breakdown.gpu, [](const GpuSpec& gpu) { return gpu.name; })}};
    summary["gpu"] = activityJson(breakdown.activity);
    summary["step_time_us"] = orNull(breakdown.stepTime, toMicros);
    addStepsJson(summary, breakdown);
    summary["tflops_per_s"] = orNull(breakdown.flopRate, [](double rate) { return rate / kTera; });
    summary["share_of_peak"] = orNull(breakdown.peakShare);
    const PoolUse* memory = breakdown.memory.main();
    summary["peak_allocated_bytes"] =
        memory && !memory->isLeast ? OutputJson(memory->peak.allocated) : OutputJson();
    summary["modelled_us"] = toMicros(breakdown.modelledTime);
    summary["capture"] = orNull(profile.capture, [](const CaptureMatch& match) {
        return OutputJson{{"name", match.name},
                          {"replayed_us", toMicros(match.replayed)},
                          {"matched_us", toMicros(match.matched)},
                          {"lacking_us", toMicros(match.lacking)},
                          {"lent_us", toMicros(match.lent)},
                          {"twin_us", toMicros(match.byTwin)},
                          {"unchecked_us", toMicros(match.unchecked)},
                          {"other_sizes_us", toMicros(match.otherSizes)},
                          {"found", match.wasFound}};
    });
    summary["ignored_events"] = profile.trace.ignored;
    summary["categories"] = categoriesJson(breakdown);
    std::vector<std::size_t> rows(findings.ranked.size());
    std::iota(rows.begin(), rows.end(), 0);
    addFindingsJson(summary, profile, findings, rows, notes, [&](std::size_t row) {
        const Finding& finding = findings.ranked[row];
        return OutputJson{{"id", finding.id},
                          {"rule", finding.rule->name},
                          {"title", finding.title.plain()},
                          {"time_us", toMicros(finding.time)},
                          {"saving_us", savingJson(finding.saving)}};
    });
    summary["warnings"] = warningsJson(breakdown.warnings);
    return jsonText(summary);
}

std::string findingsJson(const Breakdown& breakdown, const Findings& findings,
                         std::span<const std::size_t> rows, const PlacedNotes& notes) {
    OutputJson document = newJsonDocument();
    addFindingsJson(document, *breakdown.profile, findings, rows, notes,
                    [&](std::size_t row) { return findingJson(breakdown, findings, row); });
    document["headline"] = findings.headline.text();
    document["step_us"] = orNull(breakdown.stepModel.step, toMicros);
    document["prediction_withheld"] = textOrNull(breakdown.stepModel.withheld);
    document["total_saving_us"] = savingJson(findings.totalSaving);
    document["large_without_finding"] = listOf(findings.unflagged, &Prose::plain);
    document["not_run"] =
        listOf(findings.notRun, [](const RuleNotRun& skipped) { return skipped.rule->name; });
    document["warnings"] = warningsJson(breakdown.warnings);
    return jsonText(document);
}

std::string treeJson(const Breakdown& breakdown, Grouping grouping, std::size_t depth) {
    OutputJson document = newJsonDocument();
    document["by"] = groupingKey(grouping);
    document["rows"] = treeRowsJson(breakdown, treeOf(breakdown, {grouping}), kRootNode, depth);
    document["warnings"] = warningsJson(breakdown.warnings);
    return jsonText(document);
}

std::string filesJson(std::span<const std::filesystem::path> files) {
    OutputJson document = newJsonDocument();
    document["files"] =
        listOf(files, [](const std::filesystem::path& file) { return file.string(); });
    return jsonText(document);
}

std::string gpusJson(std::span<const GpuSpec> gpus) {
    OutputJson document = newJsonDocument();
    document["gpus"] =
        listOf(gpus, [](const GpuSpec& gpu) { return OutputJson::parse(gpuFileText(gpu)); });
    return jsonText(document);
}

}  // namespace roofwalk
