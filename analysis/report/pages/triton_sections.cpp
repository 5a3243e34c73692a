#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/eager_estimate.h"
#include "analysis/findings/thresholds.h"
#include "analysis/findings/triton_causes.h"
#include "analysis/findings/triton_facts.h"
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

std::string speedFact(const Breakdown& breakdown, const GroupStats& stats) {
    constexpr double kSkewedMean = 1.5;
    const OpGroup& group = breakdown.group(stats);
    if (!stats.efficiency) {
        if (typicalCallTime(stats) <= kBriefTritonCall)
            return "unknown, but a call is nearly as short as a kernel can be: only fewer kernels "
                   "would gain";
        const NoCost* reason = std::get_if<NoCost>(&group.cost);
        return reason ? fmt::format("unknown; {}", noCostText(*reason)) : "";
    }
    const Efficiency& efficiency = *stats.efficiency;
    const bool isSlow = efficiency.ofPeak < kSlowTriton;
    const bool mayBeFine = efficiency.ofPeakAtMost.value_or(0) >= kSlowTriton;
    const std::string threshold = "the " + formatThreshold(kSlowTriton) + " threshold";
    std::string judgement = (isSlow ? "below " : "above ") + threshold;
    if (isSlow && mayBeFine)
        judgement = "either side of " + threshold + ", as only its source tells its bytes";
    if (efficiency.bound == Bound::Latency) judgement = "too small a call for the roof to matter";
    if (efficiency.ofPeak <= 1 && efficiency.ofPeakAtMost > 1.05)
        judgement += "; the upper end is possible only from the cache";
    if (const auto median = typicalEfficiency(breakdown, stats);
        median && median->ofPeak > kSkewedMean * efficiency.ofPeak)
        judgement = "a few long calls pull it down, as the median call reaches " +
                    formatPercent(median->ofPeak);
    return fmt::format("{}-bound, {} of the roof: {}", boundKey(efficiency.bound),
                       efficiencyCell(stats), judgement);
}

Prose eagerFact(const Breakdown& breakdown, const GroupStats& stats) {
    const std::optional<EagerEstimate> eager = eagerEstimate(breakdown, stats);
    if (!eager) return {};
    // The estimate favours the kernel, which must not make a gain out of none.
    const bool beats = eager->time >= stats.time;
    if (beats && !eager->onlyOp.empty())
        return prose("by its name no gain from fusion, as PyTorch would run only `{}`",
                     eager->onlyOp);
    return prose("{} the separate ops, estimated at {} with their traffic at {} of the roof",
                 beats ? "beats" : "loses to", eager->time, formatThreshold(kEagerEfficiency));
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

Prose trafficFact(const OpGroup& group) {
    constexpr std::size_t kMostBuffers = 4;
    const KernelWork* work = workFromSource(group);
    if (!work) return {};
    std::vector<BufferUse> buffers = work->buffers;
    std::ranges::stable_sort(buffers, std::greater(), &BufferUse::bytes);
    const auto listed = [&](std::string_view verb, auto elementsOf) {
        std::vector<Prose> items;
        for (const BufferUse& buffer : buffers) {
            if (const double elements = elementsOf(buffer); elements > 0)
                items.push_back(prose("`{}` ({})", buffer.name,
                                      formatBytes(elements * byteSize(buffer.dtype))));
        }
        return items.empty() ? Prose() : prose("{} {}", verb, proseList(items, kMostBuffers));
    };
    return joinProse(
        {listed("reads",
                [](const BufferUse& use) { return use.isInPlace && use.read > 0 ? 0 : use.read; }),
         listed("writes", [](const BufferUse& use) { return use.isInPlace ? 0 : use.written; }),
         listed("updates in place",
                [](const BufferUse& use) { return use.isInPlace ? use.written : 0; })},
        "; ");
}

Prose modelFact(const OpGroup& group) {
    constexpr std::size_t kMostLines = 6;
    if (!group.source) return {};
    std::vector<Prose> items;
    for (const std::string& frame : group.source->modelLines)
        items.push_back(code(frameText(frame)));
    if (!items.empty()) return proseList(items, kMostLines);
    for (const std::string& name : group.source->sourceNodes) items.push_back(code(name));
    return items.empty() ? Prose() : "computes " + proseList(items, kMostLines);
}

Prose causesFact(const Breakdown& breakdown, const GroupStats& stats) {
    if (!isWorthExplaining(breakdown, stats)) return {};
    return joinProse({evidenceOf(tritonCauses(breakdown, stats)), fasterSibling(breakdown, stats)},
                     " ");
}

Prose sourceFact(const OpGroup& group) {
    const SourceReading* source = group.source.get();
    const Prose file = code(source && !source->file.empty() ? validUtf8(source->file.string())
                            : group.triton                  ? group.triton->sourceFile
                                                            : "");
    return source && !source->work
               ? joinProse({file, prose("not used, as {}", sourceGapText(source->gap))}, "; ")
               : file;
}

// What more the source would tell, if generated kernels lack it.
Prose sourceAdvice(const ReportedRun& run, std::span<const GroupStats* const> groups) {
    bool isGenerated = false, hasWork = false, hasLines = false;
    for (const GroupStats* stats : groups) {
        const OpGroup& group = run.breakdown.group(*stats);
        isGenerated |= tritonOriginOf(run.breakdown, *stats) == TritonOrigin::Generated;
        hasWork |= group.source != nullptr;
        hasLines |= group.source && !group.source->modelLines.empty();
    }
    if (!isGenerated || hasLines || !run.profile().supports(Capability::Timestamps)) return {};
    return prose(
        hasWork ? "For each kernel's lines in the model, compile with `TORCH_COMPILE_DEBUG=1`, and "
                  "put its `torch_compile_debug` folder beside the trace."
                : "Their source would give exact bytes, access patterns and each kernel's lines in "
                  "the model. Compile with `TORCH_COMPILE_DEBUG=1`, and put its "
                  "`torch_compile_debug` folder beside the trace. `--source-dir` with a copy of "
                  "Inductor's cache gives all but the lines.");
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
             {"In the model", modelFact(group)},
             {"Traffic", trafficFact(group)},
             {"Efficiency", speedFact(run.breakdown, stats)},
             {"What may slow it", causesFact(run.breakdown, stats)},
             {"Avoidable", whyAvoidable(run.breakdown, stats)},
             {"Against PyTorch", eagerFact(run.breakdown, stats)},
             {"Tiles", tilesFact(group)},
             {"Launch", launchShapeFact(kernel, run.profile().gpu)},
             {"Source", sourceFact(group)}}};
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
    return doc::section("Kernel by kernel", blocks + doc::sentences({sourceAdvice(run, groups)}));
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
