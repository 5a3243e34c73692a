#include "analysis/report/pages/memory_page.h"

#include "analysis/memory/memory_text.h"
#include "analysis/report/pages/finding_section.h"

namespace roofwalk {
namespace {

doc::Blocks poolBlocks(const ReportedRun& run, const PoolUse& use, std::size_t mostRows,
                       doc::Blocks picture = {}) {
    const Profile& profile = run.profile();
    return doc::sentences({strong(peakSentences(profile, use)),
                           prose("The peak is {}.", whenText(profile, use.peak.point)),
                           largestHolderSentence(profile, use.peak)}) +
           std::move(picture) + doc::bullets(memoryFindingLines(run.findings, use.pool)) +
           doc::table(momentTable(profile, use.peak, mostRows));
}

// Beside a GPU's, the host's few scalars are only noise.
std::string asideText(const Profile& profile, const PoolUse& use) {
    constexpr Bytes kLeastTold = 1'000'000;
    return isMainPool(profile, use.pool) || use.peak.allocated >= kLeastTold
               ? peakSentences(profile, use)
               : "";
}

}  // namespace

Prose whyNoMemory(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    if (breakdown.memory.main()) return {};
    if (profile.supports(Capability::Memory))
        return "No memory event comes before the end of this range, on this device.";
    if (!profile.supports(Capability::Timestamps))
        return prose(
            "A bundle has no memory events. Open a trace that was recorded with "
            "`profile_memory=True`.");
    if (!profile.trace.pools.empty())
        return prose(
            "This trace has memory events of the host only. A GPU's come from PyTorch's caching "
            "allocator, so a run has none if it turns that off, or only replays graphs.");
    return prose("This trace has no memory events. {}", profile.howToGet(Capability::Memory));
}

std::vector<Prose> memoryFindingLines(const Findings& findings, PoolId pool) {
    std::vector<Prose> lines;
    for (const std::size_t row : findings.openRows()) {
        const std::optional<FindingMemory>& memory = findings.ranked[row].memory;
        if (memory && memory->point.pool == pool)
            lines.push_back(prose("{} See {}.", memory->sentence, findingLink(findings, row)));
    }
    return lines;
}

doc::Blocks memoryPage(const ReportedRun& run, std::size_t mostRows) {
    const Breakdown& breakdown = run.breakdown;
    doc::Blocks page = doc::paragraph(runTitle(breakdown)) + doc::paragraph(whyNoMemory(breakdown));
    if (!breakdown.query.filters.empty() && !breakdown.memory.pools.empty())
        page += doc::paragraph(prose("Only the blocks of work that matches are listed: {}.",
                                     filtersText(breakdown.query)));
    for (const PoolUse& use : breakdown.memory.pools) {
        const bool isAside = breakdown.memory.main() && !isMainPool(run.profile(), use.pool);
        page += isAside ? doc::paragraph(asideText(run.profile(), use))
                        : poolBlocks(run, use, mostRows);
    }
    return page;
}

doc::Blocks memorySection(const ReportedRun& run, doc::Blocks picture) {
    constexpr std::size_t kMostRows = 8;
    const MemoryUse& memory = run.breakdown.memory;
    if (!memory.main()) return {};
    std::vector<Prose> notes;
    for (const PoolUse& use : memory.pools) {
        if (&use != memory.main()) notes.emplace_back(asideText(run.profile(), use));
    }
    for (const Warning& warning : memoryWarnings(run.profile(), memory))
        notes.emplace_back(warning.message);
    return doc::section("Memory", poolBlocks(run, *memory.main(), kMostRows, std::move(picture)) +
                                      doc::bullets(notes));
}

}  // namespace roofwalk
