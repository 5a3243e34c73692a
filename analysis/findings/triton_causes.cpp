#include "analysis/findings/triton_causes.h"

#include <cmath>

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/launch_fit.h"
#include "analysis/findings/memory_cover.h"
#include "analysis/findings/triton_facts.h"
#include "analysis/ops/inductor_name.h"

namespace roofwalk {
namespace {

using MaybeCause = std::optional<TritonCause>;

constexpr double kSectorBytes = 32;  // the least that a GPU fetches from memory
constexpr double kWidestLoadBytes = 16;
constexpr double kLeastTileFill = 0.75;

struct KernelUnderStudy {
    const Breakdown& breakdown;
    const GroupStats& stats;
    const OpGroup& group;
    const KernelWork* work;  // null without its source
    Tiling axes;
    std::optional<InductorName> name;

    // The largest buffer that is `wanted`, of those that make a fair part of the traffic.
    template <typename Predicate>
    const BufferUse* bufferThat(Predicate wanted) const {
        constexpr double kFairPart = 0.2;
        if (!work || !group.knownCost()) return nullptr;
        const BufferUse* largest = nullptr;
        for (const BufferUse& buffer : work->buffers) {
            const double least = largest ? largest->bytes() : kFairPart * group.knownCost()->bytes;
            if (buffer.bytes() > least && wanted(buffer)) largest = &buffer;
        }
        return largest;
    }
    const TiledAxis* reducedAxis() const {
        const auto found = std::ranges::find_if(axes, &TiledAxis::isReduced);
        return found == axes.end() ? nullptr : &*found;
    }
    bool fuses(std::initializer_list<std::string_view> ops) const {
        return name && std::ranges::any_of(name->ops,
                                           [&](const std::string& op) { return isOneOf(op, ops); });
    }
};

std::int64_t rounded(double number) {
    return std::llround(number);
}

MaybeCause atomicUpdates(const KernelUnderStudy& kernel) {
    const BufferUse* buffer = kernel.bufferThat(std::mem_fn(&BufferUse::isAtomic));
    if (!buffer) return std::nullopt;
    return TritonCause{
        prose("It updates `{}` with atomics, which queue up where indices repeat.", buffer->name),
        "Where indices repeat often, sum the values of each index first."};
}

MaybeCause scatteredLanes(const KernelUnderStudy& kernel) {
    const BufferUse* buffer = kernel.bufferThat([](const BufferUse& use) {
        return use.lanes.isIndirect ? use.lanes.stride != 1
                                    : use.lanes.stride * byteSize(use.dtype) >= kSectorBytes;
    });
    if (!buffer) return std::nullopt;
    const std::string_view verb = buffer->read >= buffer->written ? "reads" : "writes";
    const Prose waste = prose("each {}-byte element can cost a {}-byte sector",
                              rounded(byteSize(buffer->dtype)), rounded(kSectorBytes));
    if (buffer->lanes.isIndirect) {
        return TritonCause{
            prose("It {} `{}` at indices that it loads, so {}.", verb, buffer->name, waste),
            "Index whole rows instead of single elements, or sort the indices."};
    }
    return TritonCause{prose("It {} `{}` {} elements apart, so {}.", verb, buffer->name,
                             rounded(buffer->lanes.stride), waste),
                       "Its accesses do not coalesce. Give that tensor the layout of the others "
                       "where it is made."};
}

// A reduction across rows is contiguous only along its tile of x.
MaybeCause narrowTile(const KernelUnderStudy& kernel) {
    const auto axisOf = [&](const BufferUse& use) {
        return std::ranges::find(kernel.axes, use.lanes.tileName, &TiledAxis::tileName);
    };
    const BufferUse* buffer = kernel.bufferThat([&](const BufferUse& use) {
        const auto axis = axisOf(use);
        return use.lanes.stride == 1 && axis != kernel.axes.end() && axis->tile &&
               *axis->tile < axis->count && *axis->tile * byteSize(use.dtype) < kSectorBytes;
    });
    if (!buffer) return std::nullopt;
    const TiledAxis& axis = *axisOf(*buffer);
    return TritonCause{
        prose("`{}` is contiguous along `{}={}`, so a program uses {} of each {}-byte sector.",
              buffer->name, axis.tileName, std::to_string(rounded(*axis.tile)),
              counted(rounded(*axis.tile * byteSize(buffer->dtype)), "byte"),
              rounded(kSectorBytes)),
        prose("Its accesses do not coalesce. It needs an `{}` of {} or more.", axis.tileName,
              rounded(kSectorBytes / byteSize(buffer->dtype)))};
}

MaybeCause stridedArgument(const KernelUnderStudy& kernel) {
    const auto evidence = kernel.work ? std::nullopt : stridedInput(kernel.breakdown, kernel.stats);
    // Inductor reads a buffer in any order that it likes, whatever its strides.
    if (!evidence || kernel.name) return std::nullopt;
    return TritonCause{*evidence,
                       "Its input is strided, so loads do not coalesce. Make it contiguous where "
                       "it is produced, or "
                       "tile along the dimension of stride 1."};
}

// Smaller tiles give at most one block for each output.
Prose adviceOnFewBlocks(const KernelUnderStudy& kernel, double outputs, double units) {
    if (!kernel.axes.empty() && outputs < units * kLeastTileFill) {
        return prose(
            "With {}, no tile size fills the GPU. Give each call more work, by a larger batch or "
            "by fusing it with its neighbours.",
            counted(rounded(outputs), kernel.reducedAxis() ? "row" : "element"));
    }
    const bool mayHaveOneRow = kernel.axes.empty() && kernel.name && kernel.name->reduces();
    return prose("It runs fewer blocks than the GPU can. Smaller tiles would make more of them{}.",
                 mayHaveOneRow ? ", unless each has only one row already" : "");
}

MaybeCause fewPrograms(const KernelUnderStudy& kernel) {
    constexpr double kLongReduction = 4096;
    constexpr double kAmpleOutputs = 8;  // for each unit, so that smaller tiles would do
    const auto evidence = smallGrid(kernel.breakdown, kernel.stats);
    if (!evidence) return std::nullopt;
    const TiledAxis* reduced = kernel.reducedAxis();
    const auto& gpu = kernel.breakdown.profile->gpu.properties;
    double outputs = 1;
    for (const TiledAxis& axis : kernel.axes) outputs *= axis.isReduced ? 1 : axis.count;
    if (!reduced || reduced->count < kLongReduction ||
        outputs > kAmpleOutputs * static_cast<double>(gpu->units))
        return TritonCause{*evidence,
                           adviceOnFewBlocks(kernel, outputs, static_cast<double>(gpu->units))};
    return TritonCause{prose("{} Each goes through {} reduced elements by itself.", *evidence,
                             rounded(reduced->count)),
                       "Too few programs share a long reduction. Split the reduced axis, and "
                       "combine the parts in a second kernel."};
}

MaybeCause maskedTile(const KernelUnderStudy& kernel) {
    constexpr double kSmallestUsefulTile = 64;
    const auto axis = std::ranges::min_element(kernel.axes, {}, &TiledAxis::fill);
    if (axis == kernel.axes.end() || axis->fill() >= kLeastTileFill) return std::nullopt;
    const Prose evidence = prose("{} elements in tiles of {} (`{}`) leave {} of its lanes masked.",
                                 rounded(axis->count), rounded(*axis->tile), axis->tileName,
                                 formatPercent(1 - axis->fill()));
    // A persistent reduction's tile must hold the whole axis.
    const bool isTunable = !axis->isReduced || !kernel.name || kernel.name->code != "per";
    for (TiledAxis other = *axis; isTunable && (*other.tile /= 2) >= kSmallestUsefulTile;) {
        if (other.fill() >= 0.9)
            return TritonCause{evidence, prose("Its tile fits badly: `{}={}` would mask {}.",
                                               other.tileName, std::to_string(rounded(*other.tile)),
                                               formatPercent(1 - other.fill()))};
    }
    return TritonCause{evidence,
                       "Tiles are powers of two, so a size at or just under one wastes the least."};
}

// A row's statistics must be whole before any of it is written.
bool normalisesRowsInALoop(const KernelUnderStudy& kernel) {
    const bool normalises = kernel.fuses({"native_layer_norm", "_fused_rms_norm", "_softmax",
                                          "_log_softmax", "_safe_softmax"}) ||
                            (kernel.fuses({"mean"}) && kernel.fuses({"rsqrt"}));
    const std::vector<Argument>& slots = kernel.group.args.slots;
    const auto output = std::find_if(slots.rbegin(), slots.rend(), [](const Argument& slot) {
        return slot.kind == ArgKind::Tensor;
    });
    if (!normalises || kernel.name->code != "red" || kernel.axes.empty() || output == slots.rend())
        return false;
    double points = 1;
    for (const TiledAxis& axis : kernel.axes) points *= axis.count;
    return output->tensor.elements() == points;
}

MaybeCause severalPasses(const KernelUnderStudy& kernel) {
    constexpr double kLongestPersistentRow = 16384;  // under Inductor's multi_kernel
    const BufferUse* buffer =
        kernel.bufferThat([](const BufferUse& use) { return use.readPasses > 1; });
    const TiledAxis* row = kernel.reducedAxis();
    if (!row || (kernel.work ? !buffer : !normalisesRowsInALoop(kernel))) return std::nullopt;
    return TritonCause{buffer
                           ? prose("It reads `{}` in {} passes; the later ones are cheap only "
                                   "while the cache holds its rows.",
                                   buffer->name, std::int64_t{buffer->readPasses})
                           : prose("By its name it normalises rows, which a loop must read twice."),
                       row->count <= kLongestPersistentRow
                           ? prose("A row of {} fits in registers, and could be read once: "
                                   "`TORCHINDUCTOR_MULTI_KERNEL=1` lets Inductor try that.",
                                   rounded(row->count))
                           : prose("Its rows of {} are too long to be read once. Fuse it with what "
                                   "uses its output, so that this is never written.",
                                   rounded(row->count))};
}

MaybeCause partialWave(const KernelUnderStudy& kernel) {
    const auto evidence = thinLastWave(kernel.breakdown, kernel.stats);
    if (!evidence) return std::nullopt;
    return TritonCause{
        *evidence, "Its last wave is nearly empty. Choose a block size that fills whole waves."};
}

MaybeCause fewWarps(const KernelUnderStudy& kernel) {
    const auto evidence = lowOccupancy(kernel.breakdown, kernel.stats);
    if (!evidence) return std::nullopt;
    return TritonCause{*evidence,
                       "Occupancy is low. Use smaller tiles or fewer stages, to free registers and "
                       "shared memory."};
}

double elementBytesOfLargest(const KernelUnderStudy& kernel) {
    if (const BufferUse* buffer = kernel.bufferThat([](const BufferUse&) { return true; }))
        return byteSize(buffer->dtype);
    const std::vector<Argument>& slots = kernel.group.args.slots;
    const auto largest = std::ranges::max_element(
        slots, {}, [](const Argument& slot) { return slot.tensor.bytes(); });
    return largest == slots.end() ? 0 : byteSize(largest->tensor.dtype);
}

MaybeCause narrowLoads(const KernelUnderStudy& kernel) {
    const Profile& profile = *kernel.breakdown.profile;
    const auto& launch = profile.kernels[longestKernel(kernel.breakdown, kernel.stats)].launch;
    if (!launch || kernel.axes.empty() || (kernel.work && kernel.work->multipliesMatrices))
        return std::nullopt;
    double bytes = elementBytesOfLargest(kernel) / launch->threadsPerBlock();
    for (const TiledAxis& axis : kernel.axes) bytes *= axis.tile.value_or(0);
    if (!(bytes >= 1 && bytes < kWidestLoadBytes)) return std::nullopt;
    return TritonCause{prose("A thread loads {} at a time, where {} would be one instruction.",
                             counted(rounded(bytes), "byte"), rounded(kWidestLoadBytes)),
                       "Its threads have little in flight. Try larger tiles, or fewer warps."};
}

MaybeCause shortCalls(const KernelUnderStudy& kernel) {
    constexpr Nanos kShortCall = std::chrono::microseconds(20);
    const Nanos call = typicalCallTime(kernel.stats);
    if (call >= kShortCall || !kernel.group.knownCost()) return std::nullopt;
    return TritonCause{
        prose("A call moves only {} in {}, so filling and draining the GPU weigh on it.",
              formatBytes(kernel.group.knownCost()->bytes), call),
        "Its calls are short. Give each more work, by fusing it with its neighbours or by a larger "
        "batch." +
            roomForBatch(kernel.breakdown)};
}

std::optional<InductorName> generatedName(const Breakdown& breakdown, const GroupStats& stats) {
    return parseInductorName(breakdown.group(stats).name);
}

// The ops in its name, without views. Empty unless it is of this kind.
std::vector<std::string> workingOps(const Breakdown& breakdown, const GroupStats& stats,
                                    std::string_view code) {
    const std::optional<InductorName> name = generatedName(breakdown, stats);
    return name && name->code == code ? name->opsWithoutViews() : std::vector<std::string>();
}

}  // namespace

bool isWorthExplaining(const Breakdown& breakdown, const GroupStats& stats) {
    constexpr double kNearTheRoof = 0.6;
    const auto efficiency = typicalEfficiency(breakdown, stats);
    return efficiency ? efficiency->ofPeak < kNearTheRoof && efficiency->bound != Bound::Latency
                      : typicalCallTime(stats) > kBriefTritonCall;
}

std::vector<TritonCause> tritonCauses(const Breakdown& breakdown, const GroupStats& stats) {
    const OpGroup& group = breakdown.group(stats);
    if (longestKernel(breakdown, stats) == kNone<KernelId>) return {};
    const KernelWork* work = workFromSource(group);
    const KernelUnderStudy kernel{
        breakdown,
        stats,
        group,
        work,
        work ? work->axes
             : recordedTiling(group.name, group.args, group.triton ? group.triton->settings : ""),
        generatedName(breakdown, stats)};
    std::vector<TritonCause> causes;
    for (const auto find :
         {atomicUpdates, scatteredLanes, narrowTile, stridedArgument, fewPrograms, maskedTile,
          severalPasses, partialWave, fewWarps, narrowLoads, shortCalls}) {
        if (MaybeCause cause = find(kernel)) causes.push_back(std::move(*cause));
    }
    return causes;
}

Prose evidenceOf(const std::vector<TritonCause>& causes) {
    std::vector<Prose> sentences;
    for (const TritonCause& cause : causes) sentences.push_back(cause.evidence);
    return joinProse(sentences, " ");
}

Prose fasterSibling(const Breakdown& breakdown, const GroupStats& stats) {
    constexpr double kMuchBetter = 1.5;
    const OpGroup& group = breakdown.group(stats);
    const auto name = generatedName(breakdown, stats);
    const auto own = typicalEfficiency(breakdown, stats);
    if (!name || name->ops.empty() || !group.triton || !own) return {};
    for (const GroupStats& other : breakdown.groups) {
        const OpGroup& sibling = breakdown.group(other);
        if (!sibling.triton || sibling.triton->settings.empty() ||
            sibling.triton->settings == group.triton->settings)
            continue;
        const auto theirs = typicalEfficiency(breakdown, other);
        if (!theirs || theirs->ofPeak > 1 ||
            theirs->ofPeak < kMuchBetter * own->ofPeakAtMost.value_or(own->ofPeak))
            continue;
        if (const auto otherName = generatedName(breakdown, other);
            !otherName || otherName->code != name->code || otherName->ops != name->ops)
            continue;
        return prose("The same fusion reaches {} with `{}`, on {} times the bytes.",
                     formatPercent(theirs->ofPeak), sibling.triton->settings,
                     formatNumber(sibling.knownCost()->bytes / group.knownCost()->bytes));
    }
    return {};
}

Prose whyAvoidable(const Breakdown& breakdown, const GroupStats& stats) {
    std::vector<std::string> ops = workingOps(breakdown, stats, "red");
    if (std::erase(ops, "sum") > 0 && !ops.empty()) {
        for (const GroupStats& other : breakdown.groups) {
            if (other.calls != stats.calls || workingOps(breakdown, other, "poi") != ops) continue;
            return prose(
                "By its name it sums what `{}` computes, as for a bias's gradient. One kernel for "
                "both would save this pass.",
                breakdown.group(other).name);
        }
    }
    ops = workingOps(breakdown, stats, "poi");
    if (ops == std::vector<std::string>{"clone"}) {
        if (std::ranges::count(generatedName(breakdown, stats)->ops, "expand") > 0) {
            return prose(
                "It only copies a tensor that was expanded. If that repeats attention's keys or "
                "values, `scaled_dot_product_attention(enable_gqa=True)` needs no copy.");
        }
        return "It only copies a tensor into another layout, which a consumer that takes strides "
               "would not need.";
    }
    if (ops.size() != 2 || ops[0] != "addmm" ||
        !isOneOf(ops[1], {"gelu", "relu", "silu", "sigmoid", "tanh"}))
        return {};
    return prose(
        "It only adds a matmul's bias and applies `{}`: a pass over memory that the matmul's "
        "epilogue could save.",
        ops[1]);
}

}  // namespace roofwalk
