// Ops on lists of tensors: cat, the foreach family and fused optimisers.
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
    const auto elements = listElements(in.argument("params"));
    if (!elements) return NoCost::HiddenArgument;
    const DType dtype = listElementType(in.call());
    Working work;
    work.flopsPerElement(contains(in.call().name, "adam") ? 12 : 4, *elements);
    for (const std::string_view name : in.names()) {
        if (!listElements(in.argument(name))) continue;
        work.read(name, *elements, dtype);
        if (name != "grads") work.write(name, *elements, dtype);
    }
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
    std::optional<double> outputs;
    for (std::size_t slot = 0; slot < call.args.slots.size(); ++slot) {
        if (call.args.slots[slot].kind != ArgKind::TensorList) continue;
        const auto elements = listElements(&call.args.slots[slot]);
        if (!elements) return NoCost::HiddenArgument;
        if (outputs || !overwrites) work.read(fmt::format("list {}", slot), *elements, dtype);
        if (!outputs) outputs = elements;
    }
    if (!outputs) return NoCost::HiddenArgument;
    if (overwrites) {
        work.movesDataOnly();
    } else {
        work.flopsPerElement(1, *outputs);
    }
    const bool reduces = isOneOf(call.name, {"aten::_foreach_norm", "aten::_foreach_max"});
    if (!reduces) work.write("output", *outputs, dtype);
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
