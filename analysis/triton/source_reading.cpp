#include "analysis/triton/source_reading.h"

#include <algorithm>
#include <cmath>

#include "analysis/base/ids.h"
#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

using WorkOrGap = std::variant<KernelWork, SourceGap>;

struct SourceGapWords {
    std::string_view key;
    std::string_view text;
};

// In the order of the enum.
constexpr std::array<SourceGapWords, 5> kSourceGapWords{{
    {"missing", "the source was not found"},
    {"stale", "the source is from another compilation"},
    {"ambiguous", "several kernels have the name, and the trace does not say which ran"},
    {"sizes-unknown", "the sizes are dynamic, and the trace has no shapes"},
    {"other-form", "the source is cut short, or in a form that Roofwalk does not read"},
}};

// Nothing if the call's arguments are not those of this kernel. A template's grid follows them.
std::optional<KernelNumbers> numbersOfCall(const ParsedKernel& kernel, const TracedKernel& traced) {
    KernelNumbers numbers;
    for (const std::string_view tile :
         {"XBLOCK", "YBLOCK", "ZBLOCK", "RBLOCK", "R0_BLOCK", "R1_BLOCK"}) {
        if (const auto size = tritonSetting(traced.settings, tile)) numbers[tile] = *size;
    }
    if (unusableShapes(traced.args)) return numbers;
    if (traced.args.slots.size() < kernel.parameters.size() ||
        traced.args.tensor(kernel.parameters.size()))
        return std::nullopt;
    for (std::size_t slot = 0; slot < kernel.parameters.size(); ++slot) {
        const KernelParameter& parameter = kernel.parameters[slot];
        const Tensor* tensor = traced.args.tensor(slot);
        if (!parameter.pointsTo) {
            if (const auto number = traced.args.real(slot)) numbers[parameter.name] = *number;
        } else if (!tensor || (tensor->dtype != DType::Unknown &&
                               byteSize(tensor->dtype) != byteSize(*parameter.pointsTo))) {
            return std::nullopt;
        }
    }
    return numbers;
}

// Sets the axis's tile if only one gives this many programs. Tiles are powers of two.
bool fitTile(TiledAxis& axis, std::int64_t programs) {
    constexpr int kLargestTile = 16384;
    if (axis.tile) return axis.tiles() == static_cast<double>(programs);
    for (int tile = 1; tile <= kLargestTile; tile *= 2) {
        if (std::ceil(axis.count / tile) != static_cast<double>(programs)) continue;
        if (programs > 1) axis.tile = tile;
        return true;
    }
    return false;
}

bool fitGrid(KernelWork& work, const std::array<std::int64_t, 3>& grid) {
    if (work.multipliesMatrices) {
        double programs = 1, launched = 1;
        for (const TiledAxis& axis : work.axes)
            programs *= axis.isReduced ? 1 : axis.tiles().value_or(0);
        for (const std::int64_t along : grid) launched *= static_cast<double>(along);
        return programs == launched;
    }
    return std::ranges::all_of(work.axes, [&](TiledAxis& axis) {
        if (axis.tileName == "XBLOCK") return fitTile(axis, grid[0]);
        // A long y goes on in z.
        return axis.tileName != "YBLOCK" || grid[2] > 1 || fitTile(axis, grid[1]);
    });
}

// Inductor passes no output that it does not store, so a kernel that skips one was cut short.
bool storesEveryOutput(const ParsedKernel& kernel, const KernelWork& work) {
    return std::ranges::all_of(kernel.parameters, [&](const KernelParameter& parameter) {
        const auto buffer = std::ranges::find(work.buffers, parameter.name, &BufferUse::name);
        return !contains(parameter.name, "out_ptr") ||
               (buffer != work.buffers.end() && buffer->written > 0);
    });
}

WorkOrGap workOfCandidate(const TritonSource& source, const TracedKernel& traced) {
    const std::optional<ParsedKernel> kernel = parseKernel(source.code);
    if (!kernel) return SourceGap::OtherForm;
    const std::optional<KernelNumbers> numbers = numbersOfCall(*kernel, traced);
    if (!numbers) return SourceGap::Stale;
    std::variant<KernelWork, Unworkable> result = workOf(*kernel, *numbers);
    if (const Unworkable* reason = std::get_if<Unworkable>(&result)) {
        if (*reason == Unworkable::SizesDiffer) return SourceGap::Stale;
        return *reason == Unworkable::SizesUnknown ? SourceGap::SizesUnknown : SourceGap::OtherForm;
    }
    KernelWork& work = std::get<KernelWork>(result);
    if (!storesEveryOutput(*kernel, work)) return SourceGap::OtherForm;
    if (unusableShapes(traced.args)) {
        // Sizes that are constants allow one grid.
        if (traced.grids.size() > 1) return SourceGap::Ambiguous;
        if (!traced.grids.empty() && !fitGrid(work, traced.grids.front())) return SourceGap::Stale;
        return std::move(work);
    }
    for (BufferUse& buffer : work.buffers) {
        const double size = traced.args.tensor(buffer.parameter)->distinctElements();
        buffer.read = std::min(buffer.read, size);
        buffer.written = std::min(buffer.written, size);
    }
    return std::move(work);
}

// Nothing for a gap.
std::optional<std::pair<double, double>> flopsAndBytes(const WorkOrGap& result) {
    const KernelWork* work = std::get_if<KernelWork>(&result);
    if (!work) return std::nullopt;
    double bytes = 0;
    for (const BufferUse& buffer : work->buffers) bytes += buffer.bytes();
    return std::pair(work->flops, bytes);
}

}  // namespace

std::string_view sourceGapKey(SourceGap gap) {
    return kSourceGapWords[indexOf(gap)].key;
}

std::string_view sourceGapText(SourceGap gap) {
    return kSourceGapWords[indexOf(gap)].text;
}

FittedSource fitSource(const SourceMatches& matches, const TracedKernel& traced) {
    FittedSource fitted;
    if (matches.hasNamesake || !matches.sources.empty()) fitted.work = SourceGap::Stale;
    for (const TritonSource& source : matches.sources) {
        WorkOrGap work = workOfCandidate(source, traced);
        const SourceGap* gap = std::get_if<SourceGap>(&work);
        if (gap && *gap == SourceGap::Stale) continue;
        if ((gap && *gap == SourceGap::Ambiguous) ||
            (fitted.chosen && flopsAndBytes(work) != flopsAndBytes(fitted.work)))
            return {.work = SourceGap::Ambiguous};
        if (!fitted.chosen) fitted = {&source, std::move(work)};
    }
    return fitted;
}

CostResult costFromSource(const KernelWork& work, const OpCall& call) {
    Working working;
    if (work.flops == 0) {
        working.movesDataOnly();
    } else {
        working.flops(work.multipliesMatrices ? "2 × batch × M × N × K"
                                              : "one for each operation in the source",
                      {work.flops});
    }
    for (const BufferUse& buffer : work.buffers) {
        working.read(buffer.name, buffer.read, buffer.dtype);
        working.write(buffer.isInPlace ? buffer.name + ", in place" : buffer.name, buffer.written,
                      buffer.dtype);
    }
    working.note(
        "From the loads and stores in the kernel's source; an element counts once however often it "
        "is loaded.");
    if (std::ranges::any_of(work.buffers, [](const BufferUse& b) { return b.lanes.isIndirect; }))
        working.note("Indices that it loads are taken to differ from each other.");
    if (unusableShapes(call.args))
        working.note("The sizes are the source's constants, so it must be this run's source.");

    const auto operand = std::ranges::find(work.buffers, "arg_A", &BufferUse::name);
    const DType dtype = (operand == work.buffers.end() ? work.buffers.front() : *operand).dtype;
    if (!work.multipliesMatrices) return working.finish(vectorMath(dtype));
    return working.finish(work.allowsTf32 && dtype == DType::Fp32 ? Math::MatrixTf32
                                                                  : matrixMath(dtype, call));
}

}  // namespace roofwalk
