#include "analysis/base/json_fields.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/ops/args_json.h"
#include "analysis/query/host_matches.h"
#include "analysis/report/json/json_document.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/json/memory_json.h"
#include "analysis/schedule/whatif/critical_path.h"
#include "analysis/triton/source_reading.h"

namespace roofwalk {
namespace {

// More would bury the ones that matter; the window and the report's tree files have them all.
constexpr std::size_t kJsonCallSites = 20;

OutputJson kernelJson(const Profile& profile, const KernelShare& share) {
    const Kernel& kernel = profile.kernels[share.kernel];
    const KernelName& name = profile.kernelNames[kernel.name];
    const auto launchJson = [&](const LaunchShape& launch) {
        const auto occupancyJson = [](const Occupancy& occupancy) {
            return OutputJson{{"fraction", occupancy.fraction},
                              {"is_upper_bound", occupancy.isUpperBound},
                              {"limited_by", occupancyLimitLabel(occupancy.limit)},
                              {"waves", occupancy.waves}};
        };
        return OutputJson{{"grid", launch.grid},
                          {"block", launch.block},
                          {"registers", orNull(launch.registers)},
                          {"shared_memory_bytes", orNull(launch.sharedMemory)},
                          {"occupancy", orNull(occupancyOf(launch, profile.gpu), occupancyJson)}};
    };
    return {{"name", name.full},
            {"short_name", name.shortName},
            {"calls", share.events},
            {"time_us", toMicros(share.time)},
            {"library", libraryOf(profile, share.kernel)},
            {"triton",
             textOrNull(kernel.triton == TritonOrigin::None ? "" : tritonOriginKey(kernel.triton))},
            {"tile", orNull(name.tile,
                            [](Tile tile) {
                                return OutputJson{{"m", tile.m}, {"n", tile.n}};
                            })},
            {"launch", orNull(kernel.launch, launchJson)}};
}

OutputJson sourceReadingJson(const SourceReading& source) {
    OutputJson buffers = OutputJson::array();
    for (const BufferUse& buffer : source.work ? source.work->buffers : std::vector<BufferUse>()) {
        buffers.push_back({{"name", buffer.name},
                           {"read_bytes", jsonCount(buffer.read * byteSize(buffer.dtype))},
                           {"written_bytes", jsonCount(buffer.written * byteSize(buffer.dtype))},
                           {"in_place", buffer.isInPlace}});
    }
    return {{"file", textOrNull(source.file.string())},
            {"unread", textOrNull(source.work ? "" : sourceGapKey(source.gap))},
            {"buffers", buffers},
            {"model_lines", source.modelLines}};
}

void addCostJson(OutputJson& op, const OpGroup& group, const GroupStats& stats) {
    const Cost* cost = group.knownCost();
    const auto per = [](double unit) { return [unit](double rate) { return rate / unit; }; };
    op["flops"] = cost ? orNull(cost->flops, jsonCount) : OutputJson();
    op["flops_at_most"] = cost ? orNull(cost->flopsAtMost, jsonCount) : OutputJson();
    op["bytes"] = cost ? jsonCount(cost->bytes) : OutputJson();
    op["bytes_at_most"] = cost ? orNull(cost->bytesAtMost, jsonCount) : OutputJson();
    op["math"] = textOrNull(cost ? mathKey(cost->math) : "");
    op["no_cost"] = textOrNull(cost ? "" : noCostKey(std::get<NoCost>(group.cost)));
    op["efficiency"] = orNull(stats.efficiency, [](const Efficiency& e) { return e.ofPeak; });
    op["efficiency_at_most"] =
        stats.efficiency ? orNull(stats.efficiency->ofPeakAtMost) : OutputJson();
    op["bound"] = orNull(stats.efficiency, [](const Efficiency& e) { return boundKey(e.bound); });
    op["intensity"] = orNull(stats.intensity);
    op["tflops_per_s"] = orNull(stats.flopRate, per(kTera));
    op["gb_per_s"] = orNull(stats.bandwidth, per(kGiga));
    op["transfer_bytes"] = orNull(group.transferBytes, jsonCount);
    op["collective"] = orNull(group.collective, [&](const Collective& collective) {
        return OutputJson{{"name", collective.name},
                          {"bytes", orNull(collective.bytes, jsonCount)},
                          {"group_size", orNull(collective.groupSize)},
                          {"bus_gb_per_s", orNull(stats.busBandwidth, per(kGiga))}};
    });
}

void addContextJson(OutputJson& op, const Breakdown& breakdown, const GroupStats& stats) {
    const Profile& profile = *breakdown.profile;
    OutputJson& phases = op["phases"] = OutputJson::array();
    for (const PathId path : stats.paths) {
        const OutputJson phase = phaseKey(profile.paths[path].phase);
        if (std::find(phases.begin(), phases.end(), phase) == phases.end()) phases.push_back(phase);
    }
    OutputJson& sites = op["call_sites"] = OutputJson::array();
    for (const SiteShare& share : callSitesOf(breakdown, stats.paths)) {
        if (share.site.empty() || sites.size() == kJsonCallSites) continue;
        sites.push_back({{"modules", share.site.modules.classes()},
                         {"frame", textOrNull(share.site.frame)},
                         {"calls", share.calls},
                         {"time_us", toMicros(share.time)}});
    }
    OutputJson& kernels = op["kernels"] = OutputJson::array();
    for (const KernelShare& share : kernelsOf(breakdown, stats.paths)) {
        kernels.push_back(kernelJson(profile, share));
    }
    OutputJson& launches = op["launches"] = OutputJson::array();
    for (const KernelShare& share : launchShapesOf(breakdown, stats.paths)) {
        const LaunchShape& launch = *profile.kernels[share.kernel].launch;
        launches.push_back({{"kernel", profile.nameOf(share.kernel).shortName},
                            {"grid", launch.grid},
                            {"block", launch.block},
                            {"calls", share.events},
                            {"time_us", toMicros(share.time)}});
    }
}

OutputJson opJson(const Breakdown& breakdown, const GroupStats& stats) {
    const OpGroup& group = breakdown.group(stats);
    const nlohmann::json inputs = opArgsJson(group.args);
    const auto input = [&](const char* key) { return OutputJson(field(inputs, key)); };
    OutputJson op{{"id", group.id},
                  {"name", group.name},
                  {"label", opLabel(group)},
                  {"category", categoryKey(group.category)},
                  {"kind", textOrNull(kindKey(group.kind))},
                  {"placed_by", group.placedBy},
                  {"owner", ownerKey(group.owner)},
                  {"borrowed", group.isBorrowed},
                  {"load", textOrNull(group.load)},
                  {"input_dims", input("Input Dims")},
                  {"input_types", input("Input type")},
                  {"input_strides", input("Input Strides")},
                  {"calls", stats.calls},
                  {"time_us", toMicros(stats.time)},
                  {"cpu_time_us", toMicros(stats.cpuTime)}};
    op["call_us"] = orNull(stats.spread, [](const Spread& spread) {
        return OutputJson{{"min", toMicros(spread.min)},
                          {"median", toMicros(spread.median)},
                          {"p95", toMicros(spread.p95)},
                          {"max", toMicros(spread.max)}};
    });
    addCostJson(op, group, stats);
    op["triton"] = orNull(group.triton, [](const TritonLaunch& triton) {
        return OutputJson{{"settings", textOrNull(triton.settings)},
                          {"warps", orNull(triton.warps)},
                          {"stages", orNull(triton.stages)},
                          {"source_file", textOrNull(triton.sourceFile)}};
    });
    op["triton_source"] = group.source ? sourceReadingJson(*group.source) : OutputJson();
    addContextJson(op, breakdown, stats);
    addPathMemory(op, breakdown, stats.paths);
    return op;
}

OutputJson hostMatchesJson(const Breakdown& breakdown) {
    const Trace& trace = breakdown.profile->trace;
    return listOf(hostMatches(trace, breakdown.query), [&](const HostMatch& match) {
        return OutputJson{{"name", nameOfSpan(trace, match.longest)},
                          {"runs", match.runs},
                          {"host_time_us", toMicros(match.time)}};
    });
}

}  // namespace

std::string opsJson(const Breakdown& breakdown, std::span<const GroupStats* const> rows,
                    const PlacedNotes& notes) {
    OutputJson document = newJsonDocument();
    CriticalPath path = criticalPathOf(breakdown.stepModel);
    document["ops"] = listOf(rows, [&](const GroupStats* stats) {
        OutputJson op = opJson(breakdown, *stats);
        op["critical_path_us"] = breakdown.stepModel.predicts()
                                     ? OutputJson(toMicros(path.groups[stats->id]))
                                     : OutputJson();
        op["note"] = textOrNull(textOfNotes(notes.onGroup(stats->id)));
        return op;
    });
    if (!breakdown.query.search().empty()) document["host_matches"] = hostMatchesJson(breakdown);
    document["warnings"] = warningsJson(breakdown.warnings);
    return jsonText(document);
}

}  // namespace roofwalk
