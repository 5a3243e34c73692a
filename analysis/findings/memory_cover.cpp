#include "analysis/findings/memory_cover.h"

#include "analysis/findings/wording.h"
#include "analysis/memory/memory_text.h"

namespace roofwalk {
namespace {

// The driver's context and the libraries' own buffers are in no total.
constexpr double kUsableCapacity = 0.9;
constexpr double kLeastPeakShare = 0.01;
constexpr std::size_t kListedHolders = 5;

bool fitsIn(Bytes bytes, Bytes capacity) {
    return share(bytes, capacity) <= kUsableCapacity;
}

// PyTorch rounds a block up to 512 bytes, and leaves up to 1 MiB on a large one rather than split
// it.
bool holdsTensor(Bytes block, double elements) {
    constexpr double kLarge = 1 << 20;
    constexpr double kRounding = 512;
    return std::ranges::any_of(std::array{1, 2, 4, 8}, [&](int elementSize) {
        const double tensor = elements * elementSize;
        const double spare = static_cast<double>(block) - tensor;
        return spare >= 0 && spare < kRounding + (tensor > kLarge ? kLarge : 0);
    });
}

std::vector<PathId> pathsOfBlocks(const Profile& profile, const OriginTallies& blocks) {
    std::vector<PathId> paths;
    for (const OriginId id : blocks.ids()) {
        const PathId path = profile.memory.origins[id].path;
        if (blocks[id].bytes > 0 && path != kNone<PathId>) paths.push_back(path);
    }
    return paths;
}

}  // namespace

const PoolUse* measuredPool(const Breakdown& breakdown) {
    const PoolUse* use = breakdown.memory.main();
    return use && !use->isLeast ? use : nullptr;
}

const PoolUse* poolOfOps(const Breakdown& breakdown) {
    return breakdown.query.window.range ? nullptr : measuredPool(breakdown);
}

bool hasAmpleRoom(const PoolUse& use) {
    return use.capacity && use.failures.empty() && fitsIn(2 * use.mostInRun, *use.capacity);
}

Prose roomForBatch(const Breakdown& breakdown) {
    const PoolUse* use = measuredPool(breakdown);
    if (!use || !use->capacity) {
        const Prose& option = breakdown.profile->trace.recorder.memory;
        return breakdown.memory.main() || option.empty()
                   ? Prose()
                   : prose(" To see whether it fits, record with {}.", option);
    }
    if (!use->failures.empty()) return " There is no room for that, as an allocation has failed.";
    const Bytes peak = use->mostInRun;
    const Prose peaks =
        prose("memory peaks at {} of {}", formatMemory(peak), formatMemory(*use->capacity));
    // A graph's tensors are reserved, but not allocated.
    if (fitsIn(2 * std::max(peak, use->peakReserved.value_or(0)), *use->capacity))
        return prose(" There is room for twice the batch: {}.", peaks);
    // Gradients and optimiser state do not grow with the batch. What the forward pass allocates
    // does.
    const Bytes most = 2 * peak - use->peak.earlier;
    Bytes least = peak;
    for (const Holder& holder : use->peak.holders) {
        if (mainOrigin(*breakdown.profile, holder).phase == Phase::Forward) least += holder.bytes;
    }
    if (!fitsIn(least, *use->capacity))
        return prose(" Twice the batch is unlikely to fit: {}, and would reach about {}.", peaks,
                     formatMemory(least));
    return prose(
        " Twice the batch may {}fit: {}, and would reach up to {} if what was there before "
        "recording stays as it is.",
        fitsIn(most, *use->capacity) ? "" : "or may not ", peaks, formatMemory(most));
}

Finding coverBlocks(const Profile& profile, const OriginTallies& blocks, MemoryPoint point,
                    Bytes whole) {
    Finding finding{.isOutsideStep = true, .coversNoTime = true};
    finding.memory = {.point = point, .paths = pathsOfBlocks(profile, blocks)};
    const std::vector<Holder> holders = holdersOf(profile, blocks);
    for (const Holder& holder : holders) {
        finding.occurrences += holder.blocks;
        finding.memory->bytes += holder.bytes;
    }
    finding.listing = holdersTable(profile, holders, whole, kListedHolders);
    return finding;
}

void addTensorsOf(TensorsByPath& tensors, const Profile& profile, CallId call, double elements) {
    for (const EventId event : profile.eventsOf(call))
        tensors[profile.links[event].path] = elements;
}

PeakRelief reliefOfTensors(const Profile& profile, const PoolUse& use,
                           const TensorsByPath& tensors) {
    Table<OriginId, double> elements;
    for (const Origin& origin : profile.memory.origins) {
        const auto found = tensors.find(origin.path);
        elements.add(found == tensors.end() ? 0 : found->second);
    }
    return reliefOf(profile, use, [&](std::size_t block) {
        const double count = elements[profile.memory.pools[use.pool].origin[block]];
        return count > 0 &&
               holdsTensor(profile.trace.factsOf(profile.trace.pools[use.pool], block).bytes,
                           count);
    });
}

FindingMemory memoryOfRelief(const Profile& profile, const PoolUse& use, const PeakRelief& relief,
                             std::string_view what) {
    const std::string part = formatPercent(share(relief.heldBytes, relief.peak));
    const bool peaksElsewhere = share(relief.peakWithout - (relief.peak - relief.heldBytes),
                                      relief.peak) >= kLeastPeakShare;
    return {relief.heldBytes,
            part + " of peak memory",
            prose("{} hold {}, {} of the {} peak. Without them it would be {}{}.", what,
                  formatMemory(relief.heldBytes), part, formatMemory(relief.peak),
                  formatMemory(relief.peakWithout), peaksElsewhere ? ", at another moment" : ""),
            use.peak.point,
            pathsOfBlocks(profile, relief.held),
            relief.peakWithout};
}

void addPeakRelief(Finding& finding, const Breakdown& breakdown, const TensorsByPath& tensors,
                   std::string_view what) {
    const PoolUse* use = poolOfOps(breakdown);
    if (!use || tensors.empty()) return;
    const PeakRelief relief = reliefOfTensors(*breakdown.profile, *use, tensors);
    if (share(relief.heldBytes, relief.peak) < kLeastPeakShare) return;
    finding.memory = memoryOfRelief(*breakdown.profile, *use, relief, what);
    finding.evidence.push_back(finding.memory->sentence);
}

}  // namespace roofwalk
