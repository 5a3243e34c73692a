#include "analysis/findings/listing.h"

#include "analysis/base/first_of.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestListedName = 80;  // characters

std::string typicalShareOfRoof(const Breakdown& breakdown, const GroupStats& stats) {
    const auto efficiency = typicalEfficiency(breakdown, stats);
    if (!efficiency) return {};
    if (efficiency->underComputeRoof)
        return formatPercent(efficiency->ofAchievable) + " of achievable";
    const std::string least = formatPercent(efficiency->ofPeak);
    const std::string most = formatPercent(efficiency->ofPeakAtMost.value_or(efficiency->ofPeak));
    return (least == most ? least : least + " to " + most) + " of peak";
}

std::string typicalRate(const GroupStats& stats) {
    if (stats.busBandwidth) return formatBandwidth(*stats.busBandwidth) + " bus";
    const double faster =
        share(stats.time / std::max<std::int64_t>(stats.calls, 1), typicalCallTime(stats));
    if (stats.efficiency && stats.efficiency->underComputeRoof)
        return formatFlopRate(*stats.flopRate * faster);
    return stats.bandwidth && faster > 0 ? formatBandwidth(*stats.bandwidth * faster) : "";
}

// Each distinct remark once, after the rows that it is about.
std::vector<Prose> remarksByRow(const std::vector<Prose>& ofRows) {
    std::vector<Prose> remarks;
    for (auto remark = ofRows.begin(); remark != ofRows.end(); ++remark) {
        if (remark->empty() || std::find(ofRows.begin(), remark, *remark) != remark) continue;
        std::vector<std::string> rows;
        for (std::size_t row = 0; row < ofRows.size(); ++row) {
            if (ofRows[row] == *remark) rows.push_back(std::to_string(row + 1));
        }
        remarks.push_back(ofRows.size() == 1 ? *remark
                          : rows.size() == ofRows.size()
                              ? "Every row: " + *remark
                              : prose("{} {}: {}", rows.size() == 1 ? "Row" : "Rows",
                                      listInWords(rows), *remark));
    }
    return remarks;
}

}  // namespace

void listGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups,
                const Remark& remark) {
    using doc::Column;
    const Nanos total = timeOf(groups);
    std::size_t listed = 1;
    while (listed < std::min(groups.size(), kListed) && isWorthListing(groups[listed]->time, total))
        ++listed;
    doc::Table table{{{"#", Column::Number},
                      {"Op", Column::LongName},
                      {"Arguments", Column::LongName},
                      {"Calls", Column::Number},
                      {"Time", Column::Number},
                      {"Median call", Column::Number},
                      {"Rate", Column::Number},
                      {"Kernel", Column::Aside}}};
    std::vector<Prose> remarks;
    for (const GroupStats* stats : firstOf(groups, listed)) {
        const OpGroup& group = breakdown.group(*stats);
        table.rows.push_back({remark && listed > 1 ? std::to_string(table.rows.size() + 1) : "",
                              code(elide(opLabel(group), kLongestListedName)),
                              markedOpDetail(group, kLongestListedName), formatCount(stats->calls),
                              formatTime(stats->time), typicalShareOfRoof(breakdown, *stats),
                              typicalRate(*stats), kernelCell(breakdown, *stats)});
        remarks.push_back(remark ? remark(*stats) : Prose{});
    }
    finding.listing = withoutEmptyColumns(std::move(table));
    finding.remarks = remarksByRow(remarks);
    if (listed == groups.size()) return;
    const Groups rest(groups.begin() + static_cast<std::ptrdiff_t>(listed), groups.end());
    finding.remarks.push_back(prose("Not listed: {}, {} in all.",
                                    counted(std::ssize(rest), "smaller group"), timeOf(rest)));
}

void listKernels(Finding& finding, const Breakdown& breakdown, std::span<const PathId> paths) {
    using doc::Column;
    const std::vector<KernelShare> kernels = kernelsOf(breakdown, paths);
    finding.listing = {{{"Launches", Column::Number}, {"Time", Column::Number}, {"Kernel"}}};
    for (const KernelShare& kernel : firstOf(kernels, kListed)) {
        finding.listing.rows.push_back(
            {formatCount(kernel.events), formatTime(kernel.time),
             code(elide(breakdown.profile->nameOf(kernel.kernel).shortName, 64))});
    }
    if (kernels.size() <= kListed) return;
    Nanos rest{};
    for (const KernelShare& kernel : std::span(kernels).subspan(kListed)) rest += kernel.time;
    finding.remarks.push_back(prose("Not listed: {}, {} in all.",
                                    counted(std::ssize(kernels) - kListed, "smaller kernel"),
                                    rest));
}

Prose kernelCell(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = longestKernel(breakdown, stats);
    if (kernel == kNone<KernelId>) return {};
    const std::string& name = breakdown.profile->nameOf(kernel).shortName;
    return name == breakdown.group(stats).name ? Prose{} : code(elide(name, kLongestListedName));
}

}  // namespace roofwalk
