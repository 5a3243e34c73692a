#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/bundle/csv.h"
#include "analysis/report/caution.h"
#include "analysis/report/pages/reported_run.h"
#include "analysis/report/report.h"

namespace roofwalk {

std::string opsCsv(const Breakdown& breakdown, std::span<const GroupStats* const> rows,
                   const PlacedNotes& notes) {
    const auto lineOf = [&](std::vector<std::string> cells, std::string note) {
        if (notes.hasAnyOnOps()) cells.push_back(std::move(note));
        return csvLine(cells);
    };
    std::string csv =
        lineOf({"id", "name", "category", "kind", "arguments", "calls", "time_us", "cpu_time_us",
                "share", "flops", "bytes", "flops_per_s", "bytes_per_s", "efficiency", "bound",
                "kernel", "call_site", "caution"},
               "note");
    const std::string caution = cautionText(breakdown);
    for (const GroupStats* stats : rows) {
        const OpGroup& group = breakdown.group(*stats);
        const Cost* cost = group.knownCost();
        const std::vector<KernelShare> kernels = kernelsOf(breakdown, stats->paths);
        const std::vector<SiteShare> sites = callSitesOf(breakdown, stats->paths);
        csv += lineOf(
            {group.id, group.name, std::string(categoryKey(group.category)),
             std::string(kindKey(group.kind)), argumentsText(group), std::to_string(stats->calls),
             formatMicros(stats->time), formatMicros(stats->cpuTime),
             csvNumber(breakdown.shareOf(*stats)), cost ? csvNumber(cost->flops) : "",
             cost ? csvNumber(cost->bytes) : "", csvNumber(stats->flopRate),
             csvNumber(stats->bandwidth),
             stats->efficiency ? csvNumber(stats->efficiency->ofPeak) : "", boundCell(*stats),
             kernels.empty() ? "" : breakdown.profile->nameOf(kernels.front().kernel).shortName,
             sites.empty() ? "" : callSiteText(sites.front().site), caution},
            textOfNotes(notes.onGroup(stats->id)));
    }
    return csv;
}

}  // namespace roofwalk
