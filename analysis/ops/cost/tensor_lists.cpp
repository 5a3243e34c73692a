// Ops on lists of tensors: cat, the foreach family and fused optimisers.
#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

DType typeOfSize(std::string_view digits) {
    if (digits.starts_with("16")) return DType::Complex128;
    if (digits.starts_with('8')) return DType::Int64;
    if (digits.starts_with('4')) return DType::Int32;
    return digits.starts_with('2') ? DType::Int16 : DType::UInt8;
}

// Nothing for a list of more than 30 tensors, which the profiler leaves out.
std::optional<double> listElements(const Argument* argument) {
    if (!argument || argument->list.empty()) return std::nullopt;
    double elements = 0;
    for (const Tensor& tensor : argument->list) elements += tensor.elements();
    return elements;
}

// The elements in each of an op's lists, which are alike.
struct ListSize {
    double least = 0;
    double most = 0;
};

// How many lists the kernel is a template over, from 1 to 5.
std::optional<std::size_t> listDepth(std::string_view kernel) {
    const std::size_t open = kernel.find("Metadata<");
    const std::size_t close = kernel.find('>', open);
    if (!contains(kernel, "multi_tensor_apply") || close == std::string_view::npos) return {};
    const char digit = kernel[close - 1];
    return digit >= '1' && digit <= '5' ? std::optional<std::size_t>(digit - '0') : std::nullopt;
}

// A block takes one chunk of one tensor, and only a tensor's last chunk can be short. So the blocks
// bound the elements, given how many tensors one launch can hold.
std::optional<ListSize> listSizeLaunched(const OpCall& call) {
    constexpr double kChunk = 65'536;
    constexpr double kTensorsPerLaunch[] = {110, 64, 48, 36, 30};
    // Recent builds for CUDA 13 hold seven times as many tensors, and 2,240 blocks for 320.
    constexpr double kWiderLaunch = 7, kBlocksPerLaunch = 320;
    std::vector<double> launches;
    double tensors = 0;
    for (std::size_t at = 0; at < std::min(call.kernels.size(), call.gridsX.size()); ++at) {
        const auto depth = listDepth(call.kernels[at]);
        if (!depth) continue;
        if (call.gridsX[at] <= 0) return std::nullopt;
        launches.push_back(static_cast<double>(call.gridsX[at]));
        tensors = kTensorsPerLaunch[*depth - 1];
    }
    if (launches.empty()) return std::nullopt;
    // Each launch but the last is full, of tensors or of blocks.
    const bool isNarrow = std::any_of(launches.begin(), launches.end() - 1, [&](double blocks) {
        return blocks == kBlocksPerLaunch || blocks < kWiderLaunch * tensors;
    });
    if (!isNarrow) tensors *= kWiderLaunch;
    ListSize size;
    for (const double blocks : launches) {
        size.least += std::max(blocks - tensors, 0.0) * kChunk;
        size.most += blocks * kChunk;
    }
    // With many small tensors the bounds say next to nothing.
    return 2 * size.least >= size.most ? std::optional(size) : std::nullopt;
}

std::optional<ListSize> listSize(const Argument* list, const OpCall& call) {
    const auto elements = listElements(list);
    return elements ? ListSize{*elements, *elements} : listSizeLaunched(call);
}

// `passes` is how many lists are read, and how many written, together.
void noteListDoubt(Working& work, const ListSize& size, double passes, DType dtype) {
    work.mayAlsoMove(
        passes * (size.most - size.least) * byteSize(dtype),
        "as the lists are too long to be recorded, and are sized by the kernels' grids");
}

CostResult catCost(const Inputs& in) {
    const auto elements = listElements(in.argument("tensors"));
    if (!elements) return NoCost::HiddenArgument;
    const DType dtype = in.out() ? in.out()->dtype : listElementType(in.call());
    double distinct = 0;
    for (const Tensor& tensor : in.argument("tensors")->list) distinct += tensor.distinctElements();
    Working work;
    work.movesDataOnly();
    work.read("tensors", distinct, dtype);
    work.write("output", *elements, dtype);
    return work.finish(Math::VectorFp32);
}

// Every list but the gradients is state that is read and written back.
CostResult fusedOptimizerCost(const Inputs& in) {
    const OpCall& call = in.call();
    const auto size = listSize(in.argument("params"), call);
    if (!size) return NoCost::HiddenArgument;
    // A list that is too long looks like one that is not in use, but the kernel says how many are.
    std::size_t depth = 0;
    for (const std::string_view kernel : call.kernels) depth = listDepth(kernel).value_or(depth);
    const DType dtype = listElementType(call);
    Working work;
    work.flopsPerElement(contains(call.name, "adam") ? 12 : 4, size->least);
    double passes = 0;
    for (std::size_t list = 0; list < in.names().size(); ++list) {
        const std::string_view name = in.names()[list];
        if (list >= depth && !listElements(in.argument(name))) continue;
        work.read(name, size->least, dtype);
        if (name != "grads") work.write(name, size->least, dtype);
        passes += name == "grads" ? 1 : 2;
    }
    noteListDoubt(work, *size, passes, dtype);
    return work.finish(vectorMath(dtype));
}

}  // namespace

DType listElementType(const OpCall& call) {
    for (const std::string_view kernel : call.kernels) {
        for (const std::string_view marker : {"OpaqueType<", "Functor<", "CatArrayBatchedCopy"}) {
            const std::size_t found = kernel.find(marker);
            const std::size_t open = kernel.find('<', found);
            if (open == std::string_view::npos) continue;
            const std::string_view rest = kernel.substr(open + 1);
            const DType dtype = marker == "OpaqueType<"
                                    ? typeOfSize(rest)
                                    : parseDType(rest.substr(0, rest.find_first_of(",>")));
            if (dtype != DType::Unknown) return dtype;
        }
    }
    return DType::Unknown;
}

CostResult foreachCost(const OpCall& call) {
    const DType dtype = listElementType(call);
    const bool overwrites = containsAny(call.name, {"_foreach_copy", "_foreach_zero"});
    Working work;
    std::optional<ListSize> size;
    double passes = 0;
    for (std::size_t slot = 0; slot < call.args.slots.size(); ++slot) {
        if (call.args.slots[slot].kind != ArgKind::TensorList) continue;
        const auto list = listSize(&call.args.slots[slot], call);
        if (!list) return NoCost::HiddenArgument;
        if (size || !overwrites) {
            work.read(fmt::format("list {}", slot), list->least, dtype);
            ++passes;
        }
        if (!size) size = list;
    }
    if (!size) return NoCost::HiddenArgument;
    if (overwrites) {
        work.movesDataOnly();
    } else {
        work.flopsPerElement(1, size->least);
    }
    if (!isOneOf(call.name, {"aten::_foreach_norm", "aten::_foreach_max"})) {
        work.write("output", size->least, dtype);
        ++passes;
    }
    noteListDoubt(work, *size, passes, dtype);
    return work.finish(vectorMath(dtype));
}

std::vector<OpModel> tensorListModels() {
    return {
        {"cat _cat", "tensors dim", catCost},
        {"_fused_adam_ _fused_adamw_", "params grads exp_avgs exp_avg_sqs max_exp_avg_sqs",
         fusedOptimizerCost},
        {"_fused_sgd_", "params grads momentum_buffers", fusedOptimizerCost},
        {"_fused_adagrad_", "params grads state_sums", fusedOptimizerCost},
        {"_amp_foreach_non_finite_check_and_unscale_", "tensors found_inf inv_scale",
         [](const Inputs& in) { return foreachCost(in.call()); }},
    };
}

}  // namespace roofwalk
