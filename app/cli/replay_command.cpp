#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/export_replay.h"
#include "analysis/report/json/json_document.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct ReplayCommandOptions : InputOptions {
    std::string op;
    std::string finding;
    std::string folder;
    bool force = false;
};

double replayableShare(const Breakdown& breakdown) {
    Nanos replayable{};
    for (const GroupStats& stats : breakdown.groups) {
        if (!whyNotReplayable(breakdown.group(stats))) replayable += breakdown.weight(stats);
    }
    return share(replayable, breakdown.weight(breakdown.total));
}

std::string replayableJson(const Breakdown& breakdown) {
    OutputJson json = newJsonDocument();
    json["replayable_share"] = replayableShare(breakdown);
    json["ops"] = OutputJson::array();
    const Recorder& recorder = breakdown.profile->trace.recorder;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        json["ops"].push_back({{"id", group.id},
                               {"name", group.name},
                               {"time_us", toMicros(breakdown.weight(stats))},
                               {"refused", orNull(whyNotReplayable(group, recorder))}});
    }
    return jsonText(json);
}

doc::Blocks replayablePage(const Breakdown& breakdown) {
    constexpr std::size_t kMostRows = 15;
    doc::Table table{{{"Id"}, {"Time", doc::Column::Number}, {"Op"}, {"Inputs"}}};
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        if (table.rows.size() == kMostRows || whyNotReplayable(group)) continue;
        table.rows.push_back({group.id, formatTime(breakdown.weight(stats)),
                              elide(opLabel(group), 36), elide(shapeText(group.args), 44)});
    }
    if (table.rows.empty())
        return doc::paragraph("No op here can be replayed. --op ID says why for any one.");
    return doc::table(table) +
           doc::paragraph(
               formatPercent(replayableShare(breakdown)) +
               " of the time is in ops that can be replayed; these are the longest. Write one "
               "with --op ID -o DIR, or a finding with --finding ID -o DIR.");
}

ReplayPlan chosenReplay(const ReplayCommandOptions& options, const Breakdown& breakdown) {
    if (!options.finding.empty())
        return planReplay(breakdown, chosenFinding(findingsOf(breakdown), options.finding));
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).id == options.op) return planReplay(breakdown, stats);
    }
    throw UsageError("No op has the id '" + options.op + "'. Leave out --op and -o to list them.");
}

std::vector<Warning> warningsOf(const ReplayFolder& written) {
    std::vector<Warning> warnings;
    if (!written.missingSource.empty()) {
        warnings.push_back(
            {"no-triton-source", "The kernel's source was not found. " + written.missingSource +
                                     " Save it in the folder as kernel.py, or give a copy of "
                                     "Inductor's cache, or your code, with --source-dir."});
    }
    if (!written.leftovers.empty()) warnings.push_back({"another-kernel", written.leftovers});
    return warnings;
}

std::string writtenReplayJson(const ReplayFolder& written) {
    OutputJson json = newJsonDocument();
    for (const std::filesystem::path& file : written.files) json["files"].push_back(file.string());
    json["kernel_source"] = textOrNull(written.kernelSource.string());
    json["warnings"] = warningsJson(warningsOf(written));
    return jsonText(json);
}

void printWrittenReplay(const ReplayPlan& plan, const ReplayFolder& written,
                        const std::filesystem::path& folder, const Console& console) {
    console.out << "Wrote a replay of " << visibleLine(plan.title) << '\n';
    if (!written.kernelSource.empty())
        console.out << "Took kernel.py from " << visibleLine(written.kernelSource.string()) << '\n';
    console.out << "Run it with: python " << visibleLine((folder / "replay.py").string()) << '\n';
}

int runReplay(const ReplayCommandOptions& options, Console& console) {
    const bool chosen = !options.op.empty() || !options.finding.empty();
    if (!options.op.empty() && !options.finding.empty())
        throw UsageError("Give --op or --finding, not both.");
    if (chosen && options.folder.empty()) throw UsageError("Say where to write it with -o DIR.");
    if (!chosen && !options.folder.empty()) {
        throw UsageError("Say what to replay with --op ID or --finding ID.");
    }
    const Breakdown breakdown = openInput(options, console).breakdown;
    if (!chosen) {
        if (options.json) {
            console.out << replayableJson(breakdown);
        } else {
            console.print(replayablePage(breakdown));
        }
        return kExitDone;
    }

    const ReplayPlan plan = chosenReplay(options, breakdown);
    const ReplayFolder written = exportReplay(
        breakdown, plan, options.folder, {options.sourceDir, options.force, inputsOf(options)});
    printWarnings(console, warningsOf(written));
    if (options.json) {
        console.out << writtenReplayJson(written);
    } else {
        printWrittenReplay(plan, written, options.folder, console);
    }
    return kExitDone;
}

}  // namespace

Command replayCommand() {
    const auto options = std::make_shared<ReplayCommandOptions>();
    return {
        "replay", "Write a folder that re-runs an op or a finding, or list the ops that can be",
        withInput(*options,
                  {{"--op", "ID", "An op group, by the id that roofwalk ops prints", &options->op},
                   {"--finding", "ID|N", "A finding, by its id or its number", &options->finding},
                   {"-o,--output", "DIR", "Where to write", &options->folder},
                   {"--force", "", "Replace files that Roofwalk did not write", &options->force}}),
        [options](Console& console) { return runReplay(*options, console); }};
}

}  // namespace roofwalk::cli
