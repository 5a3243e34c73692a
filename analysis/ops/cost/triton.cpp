// Triton kernels under torch.compile. Their op lists every buffer, read or written, and then the
// element counts, all without names.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"
#include "analysis/ops/inductor_name.h"
#include "analysis/ops/triton_tiling.h"

namespace roofwalk {
namespace {

using Buffers = std::vector<const Tensor*>;

struct IterationSpace {
    double points = 0;   // the product of all counts
    double outputs = 0;  // the same without the reduced axis
};

std::optional<IterationSpace> lastCounts(const OpArgs& args, std::size_t counts, bool reduces) {
    if (counts > args.slots.size()) return std::nullopt;
    IterationSpace space{1, 1};
    for (std::size_t slot = args.slots.size() - counts; slot < args.slots.size(); ++slot) {
        const auto count = args.real(slot);
        if (!(count > 0.0)) return std::nullopt;
        space.points *= *count;
        if (!reduces || slot + 1 < args.slots.size()) space.outputs *= *count;
    }
    return space;
}

// Symbolic sizes come before the counts, so their number must be known: the tile sizes give it, or
// failing that, a product that is some buffer's size.
std::optional<IterationSpace> iterationSpace(const OpCall& call, const InductorName& name,
                                             const Buffers& buffers) {
    if (name.code == "for") return std::nullopt;
    const bool reduces = name.reduces();
    if (contains(call.tritonSettings, "XBLOCK")) {
        const std::size_t axes = recordedTiling(call.name, call.args, call.tritonSettings).size();
        return axes == 0 ? std::nullopt : lastCounts(call.args, axes, reduces);
    }
    const std::size_t counts = reduces ? 2 : 1;
    for (std::size_t tried = counts + 2; tried >= counts; --tried) {
        const auto space = lastCounts(call.args, tried, reduces);
        const auto fills = [&](const Tensor* buffer) {
            return buffer->elements() == space->points;
        };
        if (space && std::ranges::any_of(buffers, fills)) return space;
    }
    return std::nullopt;
}

bool holdsIndices(const Tensor* buffer) {
    return buffer->dtype == DType::Int32 || buffer->dtype == DType::Int64;
}

// Of a table, the elements that are looked up: another buffer has one of its rows for each index.
std::optional<double> elementsLookedUp(const Tensor& table, const Buffers& buffers) {
    if (table.dims.size() != 2) return std::nullopt;
    for (const Tensor* indices : buffers) {
        if (!holdsIndices(indices) || indices->elements() >= extent(table, 0)) continue;
        const double elements = indices->elements() * extent(table, 1);
        const auto holdsRows = [&](const Tensor* rows) {
            return rows->dims.size() >= 2 && rows->dims.back() == table.dims.back() &&
                   rows->elements() == elements;
        };
        if (std::ranges::any_of(buffers, holdsRows)) return elements;
    }
    return std::nullopt;
}

// One op of one tensor has one output, so of two buffers the first is only read.
bool hasOneInputAndOneOutput(const InductorName& name, const Buffers& buffers) {
    const std::vector<std::string> ops = name.opsWithoutViews();
    return buffers.size() == 2 && ops.size() == 1 &&
           isOneOf(ops.front(), {"_to_copy", "clone", "relu", "gelu", "silu", "sigmoid", "tanh",
                                 "sum", "mean", "amax", "amin", "argmax", "argmin"});
}

// Without counts, a buffer that dwarfs the rest beside a tensor of indices is a table.
double pointsWithoutCounts(Buffers buffers) {
    constexpr double kTableRatio = 64;
    std::ranges::sort(buffers, std::greater{}, &Tensor::elements);
    const bool hasTable = std::ranges::any_of(buffers, holdsIndices) && buffers.size() > 2 &&
                          buffers[0]->elements() > kTableRatio * buffers[1]->elements();
    return buffers[hasTable ? 1 : 0]->elements();
}

double arithmeticOps(const InductorName& name) {
    return static_cast<double>(std::ranges::count_if(name.ops, [](const std::string& op) {
        return !containsAny(op, {"view", "copy", "squeeze", "split", "index", "_like", "new_"}) &&
               !isOneOf(op, {"clone",     "cat",       "stack", "slice",  "select",
                             "permute",   "transpose", "t",     "expand", "reshape",
                             "embedding", "gather",    "zeros", "ones",   "full",
                             "fill",      "detach",    "alias", "unbind", "constant_pad_nd"});
    }));
}

CostResult fusedKernelCost(const OpCall& call, const InductorName& name, const Buffers& buffers) {
    // A kernel that reads both halves of a buffer, as gated activations do, passes its count.
    constexpr double kMostSlices = 4;
    const auto space = iterationSpace(call, name, buffers);
    const double points = space ? space->points : pointsWithoutCounts(buffers);
    Working work;
    double sliced = 0;
    for (std::size_t at = 0; at < buffers.size(); ++at) {
        // A kernel that joins several has no count, and its largest part says nothing of the rest.
        const auto lookedUp = space ? std::nullopt : elementsLookedUp(*buffers[at], buffers);
        const double size = lookedUp.value_or(buffers[at]->distinctElements());
        work.move(fmt::format("buffer {}", at), std::min(size, points), buffers[at]->dtype);
        if (size > points && size <= kMostSlices * points) {
            sliced += (size - points) * byteSize(buffers[at]->dtype);
        }
    }
    work.mayAlsoMove(sliced, "if it uses all of the buffers that are larger than its count");

    // Buffers updated in place come first, and pure outputs last.
    const Tensor& first = *buffers.front();
    const double updated = std::min(first.distinctElements(), points);
    const bool scatters = std::ranges::any_of(name.ops, [](const std::string& op) {
        return containsAny(op, {"index", "scatter", "embed"});
    });
    if (space && !scatters && buffers.back()->elements() < space->outputs && updated == points) {
        work.write("buffer 0 in place, as the last is too small to be the output", updated,
                   first.dtype);
    } else if (updated == points && !hasOneInputAndOneOutput(name, buffers)) {
        work.mayAlsoMove(updated * byteSize(first.dtype), "if buffer 0 is updated in place");
    }
    if (!name.ops.empty()) {
        work.flops("fused arithmetic ops × elements", {arithmeticOps(name), points});
        work.note("The FLOPs are an estimate from the kernel's name.");
    }
    return work.finish(vectorMath(first.dtype));
}

// Operands may arrive transposed or reshaped, so K is found from sizes alone.
CostResult matmulTemplateCost(const OpCall& call, const InductorName& name,
                              const Buffers& buffers) {
    const Tensor& out = *buffers.back();
    const auto isMatmul = [](const std::string& op) { return op.ends_with("mm"); };
    const auto isAttention = [](const std::string& op) { return contains(op, "attention"); };
    if (std::ranges::none_of(name.ops, isMatmul) || std::ranges::any_of(name.ops, isAttention) ||
        out.dims.size() < 2 || out.elements() == 0) {
        return NoCost::NoModel;
    }
    const double n = extent(out, -1), rows = out.elements() / n;
    const double batch = std::ranges::count(name.ops, "bmm") > 0 ? rows / extent(out, -2) : 1;
    for (std::size_t at = 0; at + 2 < buffers.size(); ++at) {
        const Tensor &a = *buffers[at], &b = *buffers[at + 1];
        const double k = a.elements() / rows;
        if (a.dims.size() < 2 || b.dims.size() < 2 || b.elements() != batch * k * n) continue;
        Working work;
        work.flops("2 × rows × N × K", {2, rows, n, k});
        for (std::size_t input = 0; input + 1 < buffers.size(); ++input) {
            work.read(fmt::format("buffer {}", input), buffers[input]);
        }
        work.write("output", &out);
        return work.finish(matrixMath(a.dtype, call));
    }
    return NoCost::HiddenArgument;
}

CostResult handWrittenCost(const Buffers& buffers) {
    Working work;
    for (std::size_t at = 0; at < buffers.size(); ++at) {
        work.move(fmt::format("buffer {}", at), buffers[at]->distinctElements(),
                  buffers[at]->dtype);
    }
    work.note("An estimate: each buffer is taken to be moved once, whole.");
    return work.finish(Math::VectorFp32);
}

// Inductor counts once, for the sizes that it compiled with, and a dynamic kernel runs with others.
// Its counts are this call's if its bytes are one of the sums that this call's buffers allow.
bool recordedCountsFit(const OpCall& call, const Buffers& buffers, const CostResult& modelled) {
    constexpr double kTolerance = 1e-3;
    if (!call.recordedBytes) return false;
    double whole = 0;
    for (const Tensor* buffer : buffers) whole += buffer->bytes();
    std::vector sums{whole, whole + buffers.front()->bytes()};
    if (const Cost* cost = std::get_if<Cost>(&modelled))
        sums.insert(sums.end(), {cost->bytes, cost->bytesAtMost.value_or(cost->bytes)});
    return std::ranges::any_of(
        sums, [&](double sum) { return std::abs(*call.recordedBytes - sum) <= kTolerance * sum; });
}

}  // namespace

bool launchesTriton(const OpCall& call) {
    // The op of a user's kernel is the kernel's name and a number.
    const auto isLaunched = [&](std::string_view kernel) {
        return call.name.starts_with(kernel) && call.name.rfind('_') == kernel.size() &&
               isDigit(call.name.back());
    };
    return call.name.starts_with("triton_") || !call.tritonSettings.empty() ||
           std::ranges::any_of(call.kernels, isLaunched);
}

CostResult tritonCost(const OpCall& call) {
    Buffers buffers;
    for (const Argument& slot : call.args.slots) {
        if (slot.kind == ArgKind::Tensor) buffers.push_back(&slot.tensor);
    }
    if (buffers.empty()) return NoCost::HiddenArgument;
    const auto name = parseInductorName(call.name);
    const bool isTemplate = name && name->code == "tem";
    CostResult modelled = !name        ? handWrittenCost(buffers)
                          : isTemplate ? matmulTemplateCost(call, *name, buffers)
                                       : fusedKernelCost(call, *name, buffers);
    if (!recordedCountsFit(call, buffers, modelled) || (isTemplate && !call.recordedFlops))
        return modelled;
    Working work;
    if (call.recordedFlops) work.flops("Inductor's count", {*call.recordedFlops});
    work.addBytes("Inductor's count of bytes", *call.recordedBytes);
    const DType dtype = buffers.front()->dtype;
    return work.finish(isTemplate ? matrixMath(dtype, call) : vectorMath(dtype));
}

}  // namespace roofwalk
