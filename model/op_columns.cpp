#include "model/op_columns.h"

#include "analysis/base/format.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

using CellNumber = std::optional<double>;
using CellLook = OpColumn::Look;

std::string formatSeconds(double seconds) {
    return formatTime(fromSeconds(seconds));
}

std::string formatWhole(double count) {
    return formatCount(std::llround(count));
}

CellNumber secondsOf(const OpRow& row) {
    return toSeconds(row.breakdown().weight(row.stats));
}

CellNumber secondsPerCall(const OpRow& row) {
    if (row.stats.calls == 0) return std::nullopt;
    return *secondsOf(row) / static_cast<double>(row.stats.calls);
}

CellNumber slowCallSeconds(const OpRow& row) {
    return row.stats.spread ? CellNumber(toSeconds(row.stats.spread->p95)) : std::nullopt;
}

CellNumber shareOfRoof(const OpRow& row) {
    return row.stats.efficiency ? CellNumber(row.stats.efficiency->ofPeak) : std::nullopt;
}

CellNumber secondsToTuneAway(const OpRow& row) {
    if (!row.stats.efficiency) return std::nullopt;
    return toSeconds(row.stats.time) * std::max(1 - row.stats.efficiency->ofAchievable, 0.0);
}

template <Bytes PathMemory::*kField>
CellNumber memoryOf(const OpRow& row) {
    const std::optional<PathMemory> memory = row.breakdown().memory.sumOf(row.stats.paths);
    return memory ? CellNumber(static_cast<double>((*memory).*kField)) : std::nullopt;
}

std::string boundOf(const OpRow& row) {
    return std::string(row.stats.efficiency ? boundKey(row.stats.efficiency->bound) : "");
}

std::string longestKernelOf(const OpRow& row) {
    const std::vector<KernelShare> kernels = kernelsOf(row.breakdown(), row.stats.paths);
    return kernels.empty() ? "" : row.breakdown().profile->nameOf(kernels[0].kernel).shortName;
}

std::string longestSiteOf(const OpRow& row) {
    if (row.stats.paths.empty()) return {};
    return callSiteText(row.breakdown().profile->callSite(row.stats.paths.front()));
}

const OpColumn kOpColumns[]{
    {.header = {"Op",
                "The innermost op around the launch. A kernel with no op stands for itself.",
                {"op", 11, 3, 0}},
     .look = CellLook::Swatch,
     .text = [](const OpRow& row) { return opLabel(row.group()); }},
    {.header = {"Shape", "The input tensors, as the profiler recorded them.", {"shape", 9.5, 4, 3}},
     .look = CellLook::Quiet,
     .text = [](const OpRow& row) { return opDetail(row.group()); }},
    {.header = {"Category", "The inspector says which rule chose it.", {"category", 8.5}},
     .text =
         [](const OpRow& row) {
             return std::string(categoryLabel(row.group().category, row.group().kind));
         }},
    {.header = {"Calls", "Calls with these arguments and kernels.", {"calls", 4.2, 0, 5}, true},
     .number = [](const OpRow& row) { return CellNumber(static_cast<double>(row.stats.calls)); },
     .format = formatWhole},
    {.header = {"Time",
                "The sum of the durations of its kernels, copies and memsets. On a trace with no "
                "GPU work, the op's own CPU time.",
                {"time", 5.2, 0, 1},
                true},
     .number = secondsOf,
     .format = formatSeconds},
    {.header = {"Share", "Its time over all the time in range.", {"share", 6.6, 0, 2}, true},
     .look = CellLook::ShareBar,
     .number =
         [](const OpRow& row) { return CellNumber(row.snapshot.breakdown->shareOf(row.stats)); },
     .format = formatPercent},
    {.header = {"Per call", "Time over calls.", {"per-call", 5.4, 0, 7}, true},
     .number = secondsPerCall,
     .format = formatSeconds},
    {.header = {"p95", "95 calls in 100 take no longer than this.", {"p95", 5.2}, true},
     .number = slowCallSeconds,
     .format = formatSeconds},
    {.header = {"% of roof",
                "max(FLOPs ÷ peak FLOP/s, bytes ÷ peak bandwidth) ÷ measured time, against dense "
                "data-sheet peaks.",
                {"efficiency", 6.6, 0, 4},
                true},
     .look = CellLook::RoofBar,
     .number = shareOfRoof,
     .format = formatPercent,
     .needsGpu = true},
    {.header = {"Room to tune",
                "The most that tuning can save: its time, less its time on the achievable roof. "
                "That roof is lower than the data sheet's, which % of roof uses.",
                {"above-roof", 7.6, 0, 4},
                true},
     .number = secondsToTuneAway,
     .format = formatSeconds,
     .needsGpu = true},
    {.header = {"Critical",
                "How much of its time is on the critical path, in the steps that are replayed. At "
                "0%, faster kernels would not shorten the step.",
                {"critical", 4.6, 0, 4},
                true},
     .number = [](const OpRow& row) { return row.snapshot.critical->shareOf(row.stats.paths); },
     .format = formatPercent,
     .needsPath = true},
    {.header = {"Bound",
                "The roof that limits it, or latency for a call too small to reach either.",
                {"bound", 5.2, 0, 6}},
     .look = CellLook::Quiet,
     .text = boundOf,
     .needsGpu = true},
    {.header = {"FLOP/s", "FLOPs over GPU time.", {"flop-rate", 7.2, 0, 9}, true},
     .number = [](const OpRow& row) { return row.stats.flopRate; },
     .format = formatFlopRate,
     .needsGpu = true},
    {.header = {"Bandwidth",
                "The fewest bytes it must move, over GPU time.",
                {"bandwidth", 6.6, 0, 8},
                true},
     .number = [](const OpRow& row) { return row.stats.bandwidth; },
     .format = formatBandwidth,
     .needsGpu = true},
    {.header = {"FLOP/byte", "Arithmetic intensity: FLOPs over bytes.", {"intensity", 6.4}, true},
     .number = [](const OpRow& row) { return row.stats.intensity; },
     .format = formatNumber},
    {.header = {"CPU time", "The op's own time, less the ops inside it.", {"cpu-time", 6}, true},
     .number = [](const OpRow& row) { return CellNumber(toSeconds(row.stats.cpuTime)); },
     .format = formatSeconds},
    {.header = kAllocatedColumn,
     .number = memoryOf<&PathMemory::allocated>,
     .format = formatBytes,
     .needsMemory = true},
    {.header = kAtPeakColumn,
     .number = memoryOf<&PathMemory::atPeak>,
     .format = formatBytes,
     .needsMemory = true},
    {.header = {"Kernel", "The longest of its kernels.", {"kernel", 12, 3}},
     .text = longestKernelOf},
    {.header = {"Call site", "The module and line of its longest call stack.", {"site", 12, 3}},
     .text = longestSiteOf},
    {.header = {"Id", "Names this group on the command line.", {"id", 6}},
     .look = CellLook::Quiet,
     .text = [](const OpRow& row) { return row.group().id; }},
};

}  // namespace

std::span<const OpColumn> opColumns() {
    return kOpColumns;
}

}  // namespace roofwalk
