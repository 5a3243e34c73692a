#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/pages/category_sections.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostTritonKernels = 10;

std::string_view originText(TritonOrigin origin) {
    if (origin == TritonOrigin::Generated) return "generated";
    return origin == TritonOrigin::HandWritten ? "hand-written" : "probably hand-written";
}

Prose codeList(const std::vector<std::string>& names) {
    std::vector<Prose> spans;
    for (const std::string& name : names) spans.push_back(code(name));
    return joinProse(spans, ", ");
}

Prose purposeFact(const OpGroup& group, const Kernel& kernel, const KernelName& name) {
    Prose fact = originText(kernel.triton);
    if (!name.inductorKind.empty()) fact += prose(" {} kernel", name.inductorKind);
    if (!name.fusedOps.empty()) fact += "; fuses " + codeList(name.fusedOps);
    if (!group.equivalentOps.empty()) fact += "; replaces " + codeList(group.equivalentOps);
    return fact;
}

std::string speedFact(const OpGroup& group, const GroupStats& stats) {
    if (!stats.efficiency) {
        const NoCost* reason = std::get_if<NoCost>(&group.cost);
        return reason ? fmt::format("unknown; {}", noCostText(*reason)) : "";
    }
    const Efficiency& efficiency = *stats.efficiency;
    const bool isSlow = efficiency.ofPeak < kSlowTriton;
    const bool mayBeFine = efficiency.ofPeakAtMost.value_or(0) >= kSlowTriton;
    const std::string threshold = "the " + formatThreshold(kSlowTriton) + " threshold";
    std::string judgement = (isSlow ? "below " : "above ") + threshold;
    if (isSlow && mayBeFine)
        judgement = "either side of " + threshold + ", depending on in-place use";
    if (efficiency.bound == Bound::Latency) judgement = "too small a call for the roof to matter";
    return fmt::format("{}-bound, {} of the roof: {}", boundKey(efficiency.bound),
                       efficiencyCell(stats), judgement);
}

std::string eagerFact(const Breakdown& breakdown, const GroupStats& stats) {
    const std::optional<EagerEstimate> eager = eagerEstimate(breakdown, stats);
    if (!eager) return {};
    return fmt::format("{} the separate ops, estimated at {} from their traffic",
                       eager->time >= stats.time ? "beats" : "loses to", formatTime(eager->time));
}

Prose tilesFact(const OpGroup& group) {
    if (!group.triton) return {};
    std::vector<Prose> parts;
    if (!group.triton->settings.empty()) parts.push_back(code(group.triton->settings));
    if (group.triton->warps) parts.push_back(counted(*group.triton->warps, "warp"));
    if (group.triton->stages) parts.push_back(counted(*group.triton->stages, "stage"));
    return joinProse(parts, ", ");
}

std::string launchShapeFact(const Kernel& kernel, const DetectedGpu& gpu) {
    if (!kernel.launch) return {};
    const LaunchShape& launch = *kernel.launch;
    std::string fact = fmt::format("grid {}, {} threads per block", fmt::join(launch.grid, " × "),
                                   launch.threadsPerBlock());
    if (launch.registers) fact += fmt::format(", {} registers per thread", *launch.registers);
    if (launch.sharedMemory.value_or(0) > 0) {
        fact += fmt::format(", {} of shared memory",
                            formatBytes(static_cast<double>(*launch.sharedMemory)));
    }
    const std::optional<Occupancy> occupancy = occupancyOf(launch, gpu);
    if (occupancy && !(occupancy->isUpperBound && occupancy->fraction >= 1)) {
        fact += fmt::format("; occupancy {}{}", occupancy->isUpperBound ? "at most " : "",
                            formatPercent(occupancy->fraction));
        fact += limitNote(*occupancy);
        fact += fmt::format(", {} waves", formatNumber(occupancy->waves));
    }
    return fact;
}

std::string parentFact(const Breakdown& breakdown, const GroupStats& stats) {
    for (const SiteShare& share : callSitesOf(breakdown, stats.paths)) {
        if (!share.site.modules.empty()) return modulePath(share.site);
    }
    return {};
}

struct KernelSheet {
    Prose title;
    std::vector<doc::Facts::Row> facts;  // the same ones in every sheet
};

KernelSheet sheetOf(const ReportedRun& run, const GroupStats& stats, KernelId id,
                    std::size_t number) {
    const OpGroup& group = run.breakdown.group(stats);
    const Kernel& kernel = run.profile().kernels[id];
    const KernelName& name = run.profile().nameOf(id);
    return {prose("{} `{}`", strong(fmt::format("#{}", number)), name.shortName),
            {{"Origin", purposeFact(group, kernel, name)},
             {"Module", parentFact(run.breakdown, stats)},
             {"Efficiency", speedFact(group, stats)},
             {"Against PyTorch", eagerFact(run.breakdown, stats)},
             {"Tiles", tilesFact(group)},
             {"Launch", launchShapeFact(kernel, run.profile().gpu)},
             {"Source", group.triton ? code(group.triton->sourceFile) : Prose()}}};
}

// Takes out of the sheets each fact that most of them share, to be said once.
std::vector<doc::Facts::Row> takeSharedFacts(std::span<KernelSheet> sheets) {
    constexpr std::ptrdiff_t kLeastSharing = 3;
    std::vector<doc::Facts::Row> shared;
    for (std::size_t at = 0; !sheets.empty() && at < sheets.front().facts.size(); ++at) {
        const auto valueIn = [at](const KernelSheet& sheet) { return sheet.facts[at].value; };
        const auto sharing = [&](const KernelSheet& sheet) {
            return std::ranges::count(sheets, valueIn(sheet), valueIn);
        };
        const KernelSheet& usual = *std::ranges::max_element(sheets, {}, sharing);
        // A kernel that lacks the fact would seem to share it.
        if (sharing(usual) < std::max(kLeastSharing, std::ssize(sheets) / 2 + 1) ||
            std::ranges::count(sheets, Prose(), valueIn) > 0)
            continue;
        const doc::Facts::Row& fact = shared.emplace_back(usual.facts[at]);
        for (KernelSheet& sheet : sheets) {
            if (valueIn(sheet) == fact.value) sheet.facts[at].value = {};
        }
    }
    return shared;
}

doc::Blocks tritonKernelsSection(const ReportedRun& run) {
    const std::vector<const GroupStats*> groups = groupsIn(run.breakdown, Category::Triton);
    std::vector<KernelSheet> sheets;
    for (std::size_t row = 0; row < std::min(groups.size(), kMostTritonKernels); ++row) {
        if (const std::optional<KernelId> id = tritonKernelOf(run.breakdown, *groups[row]))
            sheets.push_back(sheetOf(run, *groups[row], *id, row + 1));
    }
    doc::Blocks blocks = doc::facts(takeSharedFacts(sheets));
    if (!blocks.empty()) blocks = doc::paragraph("Unless a kernel says otherwise:") + blocks;
    for (const KernelSheet& sheet : sheets)
        blocks += doc::paragraph(sheet.title) + doc::facts(sheet.facts);
    return doc::section("Kernel by kernel", blocks);
}

doc::Blocks elsewhereSection(const ReportedRun& run) {
    const std::vector<TritonElsewhere> all = tritonElsewhere(run.breakdown);
    if (all.empty()) return {};
    doc::Table table{{{"Kernel"},
                      {"Counted under"},
                      {"Origin"},
                      {"Launches", doc::Column::Number},
                      {"Time", doc::Column::Number},
                      {"Of GPU time", doc::Column::Number},
                      {"Of roof", doc::Column::Number}}};
    Nanos total{};
    for (const TritonElsewhere& work : all) {
        total += work.time;
        if (table.rows.size() == kMostTritonKernels) continue;
        const OpGroup& group = run.breakdown.group(*work.group);
        table.rows.push_back({code(elide(run.profile().nameOf(work.longest).shortName, 64)),
                              categoryLink(group.category, group.kind),
                              originText(run.profile().kernels[work.longest].triton),
                              formatCount(work.events), formatTime(work.time),
                              run.shareText(work.time), efficiencyCell(*work.group)});
    }
    const std::string lead =
        fmt::format("Another {} ({} of GPU time) is Triton kernels that count under their purpose.",
                    formatTime(total), run.shareText(total));
    const std::string cut =
        all.size() > kMostTritonKernels
            ? fmt::format("These are the longest {} of {}.", kMostTritonKernels, all.size())
            : "";
    return doc::section("Triton kernels in other categories",
                        doc::sentences({lead, cut}) + doc::table(table));
}

}  // namespace

doc::Blocks tritonSections(const ReportedRun& run) {
    return tritonKernelsSection(run) + elsewhereSection(run);
}

}  // namespace roofwalk
