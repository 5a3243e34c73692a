#include "analysis/memory/memory_text.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestHolderName = 72;  // characters

std::vector<Prose> holderRow(Prose name, const BlockTally& tally, Bytes whole) {
    const bool hasBlocks = tally.blocks > 0;
    return {std::move(name),
            formatMemory(tally.bytes),
            formatPercent(share(tally.bytes, whole)),
            hasBlocks ? formatCount(tally.blocks) : "",
            hasBlocks ? formatMemory(tally.largest) : "",
            "",
            ""};
}

}  // namespace

std::string peakText(const PoolUse& use) {
    return (use.isLeast ? "at least " : "") + formatMemory(use.peak.allocated);
}

std::string capacityText(const PoolUse& use) {
    if (!use.capacity || use.isLeast) return {};
    return fmt::format("{} of {}", formatPercent(share(use.peak.allocated, *use.capacity)),
                       formatMemory(*use.capacity));
}

std::string peakSentences(const Profile& profile, const PoolUse& use) {
    if (!profile.trace.pools[use.pool].device) {
        return fmt::format("{}: tensors allocated while recording peak at about {}.",
                           poolName(profile, use.pool), formatMemory(use.peak.allocated));
    }
    const std::string ofCapacity = capacityText(use);
    return fmt::format(
        "{} peaks at {} allocated{}.{}", poolName(profile, use.pool),
        use.isLeast ? formatMemory(use.peak.allocated) + " or more" : peakText(use),
        ofCapacity.empty() ? "" : ", " + ofCapacity,
        use.peakReserved ? fmt::format(" At most {} is reserved.", formatMemory(*use.peakReserved))
                         : "");
}

std::string whenText(const Profile& profile, MemoryPoint point) {
    const Nanos time = timeOf(profile, point);
    const StringId process = profile.trace.pools[point.pool].process;
    const auto step = std::ranges::find_if(profile.steps, [&](const Step& candidate) {
        return candidate.process == process && candidate.range.contains(time);
    });
    return fmt::format(
        "{} into the trace{}", formatTime(time - extentWithMemory(profile).start),
        step == profile.steps.end() ? "" : fmt::format(", in step {}", step->number));
}

Prose largestHolderSentence(const Profile& profile, const MemoryMoment& moment) {
    std::map<std::string, Bytes> byName;
    for (const Holder& holder : moment.holders) {
        const Origin& origin = mainOrigin(profile, holder);
        const std::string_view module = siteOf(profile, origin).modules.innermost();
        byName[module.empty() ? opText(profile, origin) : std::string(module)] += holder.bytes;
    }
    const auto sizeOf = [&](Bytes bytes) {
        return fmt::format("{} ({})", formatMemory(bytes),
                           formatPercent(share(bytes, moment.allocated)));
    };
    const auto largest =
        std::ranges::max_element(byName, {}, [](const auto& entry) { return entry.second; });
    const Prose ofBlocks =
        largest == byName.end()
            ? Prose()
            : prose("Blocks from `{}` hold {}.", elide(largest->first, kLongestHolderName),
                    sizeOf(largest->second));
    if (moment.earlier == 0 || (largest != byName.end() && largest->second >= moment.earlier))
        return ofBlocks;
    return joinProse(
        {prose("{} of it is from before recording, such as weights.", sizeOf(moment.earlier)),
         ofBlocks},
        " ");
}

std::optional<Warning> lossWarning(const Profile& profile, PoolId pool) {
    const MemoryGaps& gaps = profile.memory.pools[pool].gaps;
    if (gaps.breaks == 0 || !profile.trace.pools[pool].device) return std::nullopt;
    const std::string name = poolName(profile, pool);
    return Warning{
        "lost-memory-events",
        fmt::format(
            "{}: {} not follow from the one before, so events were lost. The totals are as "
            "recorded, but a peak may be missing, and the blocks listed may be off by up to {}.",
            name, counted(gaps.breaks, "memory total does", "memory totals do"),
            formatMemory(gaps.unexplained)),
        gaps.breaks};
}

std::vector<Warning> gapWarnings(const Profile& profile, PoolId pool) {
    std::vector<Warning> warnings;
    const MemoryGaps& gaps = profile.memory.pools[pool].gaps;
    const std::string name = poolName(profile, pool);
    if (gaps.lacksTotals) {
        warnings.push_back(
            {"no-memory-totals",
             fmt::format(
                 "{}: the events have no totals, as PyTorch wrote them until late 2021. They show "
                 "how memory changed, and not what was in use before, so the true peak may be "
                 "higher.{}",
                 name,
                 gaps.lacksAddresses ? " Releases are paired with blocks by size alone." : "")});
    }
    // The host's totals leave out what came before, and often do not add up.
    if (!profile.trace.pools[pool].device) return warnings;
    if (gaps.earlierReleases > 0) {
        warnings.push_back(
            {"earlier-blocks-released",
             fmt::format("{}: {} released ({}) whose allocation was not recorded. That memory has "
                         "no op, and counts as from before recording.",
                         name, counted(gaps.earlierReleases, "block is", "blocks are"),
                         formatMemory(gaps.releasedEarlier)),
             gaps.earlierReleases});
    }
    return warnings;
}

std::vector<Warning> memoryWarnings(const Profile& profile, const MemoryUse& memory) {
    std::vector<Warning> warnings;
    for (const PoolUse& use : memory.pools) {
        if (isMainPool(profile, use.pool))
            std::ranges::move(gapWarnings(profile, use.pool), std::back_inserter(warnings));
    }
    return warnings;
}

Prose originText(const Profile& profile, const Origin& origin) {
    return joinProse(
        {origin.op == StringId{} ? "code outside any op"
                                 : code(elide(profile.text(origin.op), kLongestHolderName)),
         callSiteText(siteOf(profile, origin))},
        " in ");
}

doc::Table holdersTable(const Profile& profile, std::span<const Holder> holders, Bytes whole,
                        std::size_t mostRows) {
    using doc::Column;
    doc::Table table{{{"Allocated by", Column::LongName},
                      {"Bytes", Column::Number},
                      {"Share", Column::Number},
                      {"Blocks", Column::Number},
                      {"Largest", Column::Number},
                      {"Call site", Column::LongName},
                      {"Phase", Column::Aside}}};
    const std::size_t shown =
        holders.size() == mostRows + 1 ? holders.size() : std::min(mostRows, holders.size());
    for (const Holder& holder : holders.first(shown)) {
        const Origin& origin = mainOrigin(profile, holder);
        std::vector<Prose>& row = table.rows.emplace_back(
            holderRow(code(elide(opText(profile, origin), kLongestHolderName)), holder, whole));
        row.end()[-2] = callSiteText(siteOf(profile, origin));
        if (origin.phase != Phase::Unknown) row.back() = phaseKey(origin.phase);
    }
    BlockTally rest;
    for (const Holder& holder : holders.subspan(shown)) rest += holder;
    if (rest.bytes > 0)
        table.rows.push_back(
            holderRow(prose("({} more)", std::ssize(holders.subspan(shown))), rest, whole));
    return withoutEmptyColumns(std::move(table));
}

doc::Table momentTable(const Profile& profile, const MemoryMoment& moment, std::size_t mostRows) {
    doc::Table table = holdersTable(profile, moment.holders, moment.allocated, mostRows);
    if (moment.earlier == 0 || table.rows.empty()) return table;
    table.rows.push_back(
        holderRow(kEarlierMemoryName, {.bytes = moment.earlier}, moment.allocated));
    table.rows.back().resize(table.columns.size());
    return table;
}

}  // namespace roofwalk
