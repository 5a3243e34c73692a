#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/markdown/category_sections.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostTritonKernels = 10;

// The group's longest Triton kernel.
std::optional<KernelId> tritonKernelOf(const Breakdown& breakdown, const GroupStats& stats) {
    const Profile& profile = *breakdown.profile;
    for (const PathId path : stats.paths) {
        const KernelId kernel = profile.paths[path].kernel;
        if (kernel != kNone<KernelId> && profile.kernels[kernel].triton != TritonOrigin::None) {
            return kernel;
        }
    }
    return std::nullopt;
}

std::string_view originText(TritonOrigin origin) {
    if (origin == TritonOrigin::Generated) return "generated";
    return origin == TritonOrigin::HandWritten ? "hand-written" : "probably hand-written";
}

std::string codeList(const std::vector<std::string>& names) {
    std::vector<std::string> spans;
    for (const std::string& name : names) spans.push_back(md::code(name));
    return join(spans, ", ");
}

std::string purposeFact(const OpGroup& group, const Kernel& kernel, const KernelName& name) {
    std::string fact = fmt::format("**Origin:** {}", originText(kernel.triton));
    if (!name.inductorKind.empty()) fact += " " + md::text(name.inductorKind) + " kernel";
    if (!name.fusedOps.empty()) fact += "; fuses " + codeList(name.fusedOps);
    if (!group.equivalentOps.empty()) fact += "; replaces " + codeList(group.equivalentOps);
    return fact;
}

std::string speedFact(const OpGroup& group, const GroupStats& stats) {
    if (!stats.efficiency) {
        const NoCost* reason = std::get_if<NoCost>(&group.cost);
        return reason ? "**Efficiency:** unknown; " + md::text(noCostText(*reason)) : "";
    }
    const Efficiency& efficiency = *stats.efficiency;
    const bool isSlow = efficiency.ofPeak < kSlowTriton;
    const bool mayBeFine = efficiency.ofPeakAtMost.value_or(0) >= kSlowTriton;
    const std::string threshold = "the " + formatThreshold(kSlowTriton) + " threshold";
    std::string judgement = (isSlow ? "below " : "above ") + threshold;
    if (isSlow && mayBeFine)
        judgement = "either side of " + threshold + ", depending on in-place use";
    if (efficiency.bound == Bound::Latency) judgement = "too small a call for the roof to matter";
    return fmt::format("**Efficiency:** {}-bound, {} of the roof: {}", boundKey(efficiency.bound),
                       efficiencyCell(stats), judgement);
}

std::string eagerFact(const Breakdown& breakdown, const GroupStats& stats) {
    const std::optional<EagerEstimate> eager = eagerEstimate(breakdown, stats);
    if (!eager) return {};
    return fmt::format(
        "**Against PyTorch:** {} the separate ops, estimated at {} from their traffic",
        eager->time >= stats.time ? "beats" : "loses to", formatTime(eager->time));
}

std::string tilesFact(const OpGroup& group) {
    if (!group.triton) return {};
    std::vector<std::string> parts;
    if (!group.triton->settings.empty()) parts.push_back(md::code(group.triton->settings));
    if (group.triton->warps) parts.push_back(counted(*group.triton->warps, "warp"));
    if (group.triton->stages) parts.push_back(counted(*group.triton->stages, "stage"));
    return parts.empty() ? "" : "**Tiles:** " + join(parts, ", ");
}

std::string launchShapeFact(const Kernel& kernel, const DetectedGpu& gpu) {
    if (!kernel.launch) return {};
    const LaunchShape& launch = *kernel.launch;
    std::string fact = fmt::format("**Launch:** grid {}, {} threads per block",
                                   fmt::join(launch.grid, " × "), launch.threadsPerBlock());
    if (launch.registers) fact += fmt::format(", {} registers per thread", *launch.registers);
    if (launch.sharedMemory.value_or(0) > 0) {
        fact += fmt::format(", {} of shared memory",
                            formatBytes(static_cast<double>(*launch.sharedMemory)));
    }
    if (const std::optional<Occupancy> occupancy = occupancyOf(launch, gpu)) {
        fact += fmt::format("; occupancy {}{}", occupancy->isUpperBound ? "at most " : "",
                            formatPercent(occupancy->fraction));
        fact += limitNote(*occupancy);
        fact += fmt::format(", {} waves", formatNumber(occupancy->waves));
    }
    return fact;
}

std::string parentFact(const Breakdown& breakdown, const GroupStats& stats) {
    for (const SiteShare& share : callSitesOf(breakdown, stats.paths)) {
        if (!share.site.modules.empty()) return "**Module:** " + md::text(modulePath(share.site));
    }
    return {};
}

std::string kernelFacts(const Page& page, const GroupStats& stats, std::size_t number) {
    const std::optional<KernelId> id = tritonKernelOf(page.breakdown, stats);
    if (!id) return {};
    const OpGroup& group = page.breakdown.group(stats);
    const Kernel& kernel = page.profile().kernels[*id];
    const KernelName& name = page.profile().nameOf(*id);
    const bool hasSource = group.triton && !group.triton->sourceFile.empty();
    return md::paragraph(fmt::format("**#{}** {}", number, md::code(name.shortName))) +
           md::bullets({purposeFact(group, kernel, name), parentFact(page.breakdown, stats),
                        speedFact(group, stats), eagerFact(page.breakdown, stats), tilesFact(group),
                        launchShapeFact(kernel, page.profile().gpu),
                        hasSource ? "**Source:** " + md::code(group.triton->sourceFile) : ""});
}

std::string tritonKernelsSection(const Page& page) {
    const std::vector<const GroupStats*> groups = groupsIn(page.breakdown, Category::Triton);
    std::string facts;
    for (std::size_t row = 0; row < std::min(groups.size(), kMostTritonKernels); ++row) {
        facts += kernelFacts(page, *groups[row], row + 1);
    }
    return md::section(3, "Kernel by kernel", facts);
}

// Only the Triton kernels' part of a group.
Tally tritonTally(const Breakdown& breakdown, const GroupStats& stats) {
    const Profile& profile = *breakdown.profile;
    Tally tally;
    for (const PathId path : stats.paths) {
        const KernelId kernel = profile.paths[path].kernel;
        if (profile.kernels[kernel].triton != TritonOrigin::None) tally += breakdown.paths[path];
    }
    return tally;
}

std::vector<const GroupStats*> tritonCountedElsewhere(const Breakdown& breakdown) {
    std::vector<const GroupStats*> groups;
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).category != Category::Triton &&
            tritonKernelOf(breakdown, stats)) {
            groups.push_back(&stats);
        }
    }
    return groups;
}

std::string elsewhereSection(const Page& page) {
    const std::vector<const GroupStats*> groups = tritonCountedElsewhere(page.breakdown);
    if (groups.empty()) return {};
    constexpr auto kRight = md::Table::Right;
    md::Table table({{"Kernel"},
                     {"Counted under"},
                     {"Origin"},
                     {"Launches", kRight},
                     {"Time", kRight},
                     {"Of GPU time", kRight},
                     {"Of roof", kRight}});
    Nanos total{};
    std::size_t rows = 0;
    for (const GroupStats* stats : groups) {
        const Tally tally = tritonTally(page.breakdown, *stats);
        total += tally.time;
        if (++rows > kMostTritonKernels) continue;
        const OpGroup& group = page.breakdown.group(*stats);
        const KernelId kernel = *tritonKernelOf(page.breakdown, *stats);
        table.add({md::code(elide(page.profile().nameOf(kernel).shortName, 64)),
                   linkTo(page, group.category, categoryLabel(group.category, group.kind)),
                   std::string(originText(page.profile().kernels[kernel].triton)),
                   formatCount(tally.events), formatTime(tally.time), page.shareText(tally.time),
                   efficiencyCell(*stats)});
    }
    const std::string lead =
        fmt::format("Another {} ({} of GPU time) is Triton kernels that count under their purpose.",
                    formatTime(total), page.shareText(total));
    const std::string cut =
        rows > kMostTritonKernels
            ? fmt::format("These are the longest {} of {}.", kMostTritonKernels, rows)
            : "";
    return md::section(3, "Triton kernels in other categories",
                       md::sentences({lead, cut}) + table.block());
}

}  // namespace

std::string tritonSections(const Page& page) {
    return tritonKernelsSection(page) + elsewhereSection(page);
}

}  // namespace roofwalk
