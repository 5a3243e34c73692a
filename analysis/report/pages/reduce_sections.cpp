#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/findings/reductions.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/pages/category_sections.h"
#include "analysis/report/pages/finding_section.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostSoftmaxRows = 10;

doc::Blocks bandwidthSection(const Breakdown& breakdown) {
    const BandwidthBands bands = bandwidthBandsOf(breakdown);
    std::vector<Prose> parts;
    const auto mention = [&](Nanos time, std::string_view where) {
        if (time > Nanos{})
            parts.push_back(
                prose("{} {}", time == bands.total() ? "all" : formatTime(time), where));
    };
    mention(bands.below, "falls short of that");
    mention(bands.within, "is in that range");
    mention(bands.above, "beats it");
    mention(bands.tooSmall, "is in calls too small for bandwidth to matter");
    if (parts.empty()) return {};
    const double peak = breakdown.gpu->bandwidth;
    return doc::section(
        "Bandwidth",
        doc::paragraph(prose("{}, here {} to {}. Of this category's time, {}.",
                             healthyReductionText(), formatBandwidth(peak * kHealthyReductionLow),
                             formatBandwidth(peak * kHealthyReductionHigh), proseList(parts))));
}

// Very small attention makes no finding, so a softmax in it would not have shown.
bool couldHideAttention(const Breakdown& breakdown, Nanos softmax) {
    return share(softmax, breakdown.total.time) < kLeastFindingShare;
}

Prose softmaxRole(const ReportedRun& run, const SoftmaxUse& use) {
    const GroupStats& stats = *use.group;
    if (!use.inAttention) {
        if (run.breakdown.group(stats).owner != Owner::Op) return "unknown: it has no op";
        return couldHideAttention(run.breakdown, stats.time)
                   ? "standalone, or in attention too small to matter"
                   : "standalone";
    }
    const auto [row, inside] = *use.inAttention;
    Prose role = run.findings.ranked[row].likely ? "likely inside attention" : "inside attention";
    if (inside < stats.time)
        role = prose("{} {}, the rest standalone", formatPercent(share(inside, stats.time)), role);
    return prose("{}: {}", role,
                 linked(fmt::format("finding {}", row + 1), {Link::To::Finding, row}));
}

Prose softmaxSplit(const Breakdown& breakdown, Nanos all, Nanos inside) {
    if (inside == Nanos{}) {
        return prose(
            "Softmax takes {}. No finding places it inside unfused attention{}.", all,
            couldHideAttention(breakdown, all) ? ", but attention this small would make none" : "");
    }
    return prose(
        "{} Inside attention, do not tune the softmax: fusing removes it, with the score matrix "
        "that it reads and writes.",
        inside == all
            ? prose("All {} of softmax is inside unfused attention.", all)
            : prose("Of {} of softmax, {} is inside unfused attention and {} stands alone.", all,
                    inside, all - inside));
}

doc::Blocks softmaxSection(const ReportedRun& run) {
    doc::Table table{
        {{"Op"}, {"Arguments"}, {"Time", doc::Column::Number}, {"Role"}, {"Called from"}}};
    Nanos inside{}, all{};
    for (const SoftmaxUse& use : softmaxUses(run.breakdown, run.findings)) {
        const OpGroup& group = run.breakdown.group(*use.group);
        all += use.group->time;
        if (use.inAttention) inside += use.inAttention->time;
        if (table.rows.size() == kMostSoftmaxRows) continue;
        table.rows.push_back({opCell(group), argumentsCell(group), formatTime(use.group->time),
                              softmaxRole(run, use), siteCell(run.breakdown, use.group->paths)});
    }
    if (all == Nanos{}) return {};
    return doc::section(
        "Softmax", doc::paragraph(softmaxSplit(run.breakdown, all, inside)) + doc::table(table));
}

doc::Blocks hiddenNormSection(const ReportedRun& run) {
    const NormStatistics statistics = normStatisticsOf(run.breakdown, run.findings);
    std::vector<Prose> ops;
    for (const GroupStats* stats : statistics.groups) {
        const Prose op = opCell(run.breakdown.group(*stats));
        if (std::ranges::find(ops, op) == ops.end()) ops.push_back(op);
    }
    if (ops.empty()) return {};
    return doc::section(
        "Reductions that are norms",
        doc::paragraph(
            prose("{} of {} computes the statistics of a norm written as separate ops. "
                  "The elementwise ops around it count under Elementwise; {} covers both.",
                  statistics.covered.time, proseList(ops, 4),
                  findingLink(run.findings, statistics.covered.row))));
}

}  // namespace

doc::Blocks reduceSections(const ReportedRun& run) {
    return bandwidthSection(run.breakdown) + softmaxSection(run) + hiddenNormSection(run);
}

}  // namespace roofwalk
