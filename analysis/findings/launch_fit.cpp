#include "analysis/findings/launch_fit.h"

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/cover.h"
#include "analysis/findings/thresholds.h"
#include "analysis/ops/geometry.h"

namespace roofwalk {
namespace {

// Waves or tiles that are less full than this waste enough to explain a slow kernel.
constexpr double kLeastFill = 0.75;
constexpr double kLowOccupancy = 0.25;
constexpr std::int64_t kSkinnyExtent = 32;

const LaunchShape* launchOf(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = longestKernel(breakdown, stats);
    if (kernel == kNone<KernelId>) return nullptr;
    const auto& launch = breakdown.profile->kernels[kernel].launch;
    return launch ? &*launch : nullptr;
}

std::optional<MatmulShape> shapeOfMatmul(const OpGroup& group) {
    return matmulShapeOf(group.name, group.args);
}

std::optional<Occupancy> exactOccupancy(const Breakdown& breakdown, const GroupStats& stats) {
    const LaunchShape* launch = launchOf(breakdown, stats);
    const auto occupancy = launch ? occupancyOf(*launch, breakdown.profile->gpu) : std::nullopt;
    return occupancy && !occupancy->isUpperBound ? occupancy : std::nullopt;
}

// Its elements fill a block of memory in some order of the dimensions, as channels-last does.
bool isDense(const Tensor& tensor) {
    double reach = 1;
    for (std::size_t axis = 0; axis < tensor.strides.size(); ++axis) {
        reach +=
            static_cast<double>(tensor.dims[axis] - 1) * static_cast<double>(tensor.strides[axis]);
    }
    return tensor.strides.empty() || reach == tensor.distinctElements();
}

bool sameLayout(const Tensor& a, const Tensor& b) {
    if (a.strides.empty() || b.strides.empty()) return true;
    for (std::size_t axis = 0; axis < a.dims.size(); ++axis) {
        if (a.dims[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
    }
    return true;
}

std::vector<const Tensor*> tensorsOf(const OpGroup& group) {
    std::vector<const Tensor*> tensors;
    for (const Argument& slot : group.args.slots) {
        if (slot.kind == ArgKind::Tensor && slot.tensor.elements() > 1)
            tensors.push_back(&slot.tensor);
        for (const Tensor& tensor : slot.list) tensors.push_back(&tensor);
    }
    std::ranges::stable_sort(tensors, std::greater(), &Tensor::elements);
    return tensors;
}

}  // namespace

std::optional<Prose> smallGrid(const Breakdown& breakdown, const GroupStats& stats) {
    const DetectedGpu& gpu = breakdown.profile->gpu;
    const LaunchShape* launch = launchOf(breakdown, stats);
    const std::int64_t units = gpu.properties ? gpu.properties->units : 0;
    if (!launch || launch->blocks() >= static_cast<double>(units) * kLeastFill) return std::nullopt;
    return prose("It runs {} on {} {}.", counted(std::llround(launch->blocks()), "block"), units,
                 gpu.vendor == Vendor::Amd ? "CUs" : "SMs");
}

std::optional<Prose> thinLastWave(const Breakdown& breakdown, const GroupStats& stats) {
    const auto occupancy = exactOccupancy(breakdown, stats);
    if (!occupancy || occupancy->waves <= 1) return std::nullopt;
    const double fill = occupancy->waves / std::ceil(occupancy->waves);
    if (fill >= kLeastFill) return std::nullopt;
    return prose("Its blocks make {} waves, so the GPU is {} full on average.",
                 formatNumber(occupancy->waves), formatPercent(fill));
}

std::optional<Prose> wastedTiles(const Breakdown& breakdown, const GroupStats& stats) {
    const auto shape = shapeOfMatmul(breakdown.group(stats));
    const KernelId kernel = longestKernel(breakdown, stats);
    if (!shape || kernel == kNone<KernelId>) return std::nullopt;
    const auto& tile = breakdown.profile->nameOf(kernel).tile;
    if (!tile || tile->m <= 0 || tile->n <= 0) return std::nullopt;
    const auto fillAlong = [](std::int64_t extent, std::int64_t step) {
        const double tiles = static_cast<double>(extent) / static_cast<double>(step);
        return tiles / std::ceil(tiles);
    };
    const double fill = fillAlong(shape->m, tile->m) * fillAlong(shape->n, tile->n);
    if (fill >= kLeastFill) return std::nullopt;
    return prose("Its {}×{} output fills {} of the kernel's {}×{} tiles.", shape->m, shape->n,
                 formatPercent(fill), tile->m, tile->n);
}

std::optional<Prose> skinnyShape(const Breakdown& breakdown, const GroupStats& stats) {
    const auto shape = shapeOfMatmul(breakdown.group(stats));
    if (!shape || std::min({shape->m, shape->n, shape->k}) > kSkinnyExtent) return std::nullopt;
    return prose("M = {}, N = {}, K = {}.", shape->m, shape->n, shape->k * shape->packing);
}

std::optional<Prose> stridedInput(const Breakdown& breakdown, const GroupStats& stats) {
    const std::vector<const Tensor*> tensors = tensorsOf(breakdown.group(stats));
    for (const Tensor* tensor : tensors) {
        const Tensor& largest = *tensors.front();
        if (tensor->distinctElements() * 4 < largest.elements()) continue;
        if (isDense(*tensor) && (tensor->dims != largest.dims || sameLayout(*tensor, largest)))
            continue;
        const Tensor& odd = tensor->isContiguous() ? largest : *tensor;
        return prose("`{}` has strides `{}`.", formatDims(odd.dims), formatDims(odd.strides));
    }
    return std::nullopt;
}

std::optional<Prose> unvectorisedKernel(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = longestKernel(breakdown, stats);
    if (kernel == kNone<KernelId>) return std::nullopt;
    const std::string& name = breakdown.profile->nameOf(kernel).full;
    // A gather or a scatter could use no vector loads, whatever its operands.
    if (!contains(name, "elementwise_kernel") ||
        containsAny(name, {"vectorized", "index", "scatter", "gather"}))
        return std::nullopt;
    return Prose("Its kernel loads one element at a time.");
}

std::optional<Prose> lowOccupancy(const Breakdown& breakdown, const GroupStats& stats) {
    const auto occupancy = exactOccupancy(breakdown, stats);
    // Where all blocks are resident at once, room for more would stay empty.
    if (!occupancy || occupancy->fraction > kLowOccupancy || occupancy->waves <= 1)
        return std::nullopt;
    return prose("Occupancy is {}, limited by {}.", formatPercent(occupancy->fraction),
                 occupancyLimitLabel(occupancy->limit));
}

std::optional<Prose> transposeOverhead(const Breakdown& breakdown, const GroupStats& stats) {
    Nanos time{};
    for (const KernelShare& kernel : kernelsOf(breakdown, stats.paths)) {
        if (breakdown.profile->nameOf(kernel.kernel).isLayoutTranspose) time += kernel.time;
    }
    const double part = share(time, stats.time);
    if (shareOfItsRoof(breakdown, stats) < kSlowOp * (1 - part)) return std::nullopt;
    return prose("Layout transposes take {} of it, and without them it would not be slow.",
                 formatPercent(part));
}

}  // namespace roofwalk
