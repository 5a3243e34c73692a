#include "analysis/ops/args_json.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

using nlohmann::json;

// Tools that re-save a trace can turn 64 into 64.0 or "64". Anything else is -1.
std::int64_t resavedSize(const json& size) {
    if (size.is_string()) return parseInteger(size.get_ref<const std::string&>()).value_or(-1);
    const double value = size.is_number() ? size.get<double>() : -1;
    return value == std::round(value) && std::abs(value) < 1e15 ? std::llround(value) : -1;
}

std::optional<Dims> dimsFromJson(const json& list) {
    if (!list.is_array()) return std::nullopt;
    Dims dims;
    dims.reserve(list.size());
    for (const json& size : list) {
        // A number beyond int64 converts to a negative one.
        const std::int64_t value =
            size.is_number_integer() ? size.get<std::int64_t>() : resavedSize(size);
        if (value < 0) return std::nullopt;
        dims.push_back(value);
    }
    return dims;
}

// Null where the column is missing or too short.
const json& cellOf(const json& column, std::size_t row) {
    static const json kMissing;
    return column.is_array() && row < column.size() ? column[row] : kMissing;
}

std::optional<Tensor> tensorFromJson(DType dtype, const json& dims, const json& strides) {
    auto sizes = dimsFromJson(dims);
    if (!sizes) return std::nullopt;
    Tensor tensor{dtype, std::move(*sizes), dimsFromJson(strides).value_or(Dims{})};
    if (tensor.strides.size() != tensor.dims.size()) tensor.strides.clear();
    return tensor;
}

ArgKind kindOfSlot(std::string_view type, const json& dims) {
    if (type == "TensorList" || (!dims.empty() && dims.front().is_array())) {
        return ArgKind::TensorList;
    }
    if (!dims.empty()) return ArgKind::Tensor;
    // The capitalised names are how traces from 2021 mark arguments that are not tensors.
    if (isOneOf(type, {"Scalar", "Int", "Double", "Bool"})) return ArgKind::Scalar;
    if (isOneOf(type, {"ScalarList", "GenericList"})) return ArgKind::ScalarList;
    return parseDType(type) == DType::Unknown ? ArgKind::None : ArgKind::Tensor;
}

std::optional<Argument> argumentFromJson(const json& type, const json& dims, const json& strides,
                                         const json& value) {
    if (!dims.is_array() || !(type.is_string() || type.is_null())) return std::nullopt;
    Argument argument;
    if (type.is_string()) argument.type = type.get<std::string>();
    if (value.is_string()) argument.value = value.get<std::string>();
    argument.kind = kindOfSlot(argument.type, dims);
    if (argument.kind == ArgKind::Tensor) {
        auto tensor = tensorFromJson(parseDType(argument.type), dims, strides);
        if (!tensor) return std::nullopt;
        argument.tensor = std::move(*tensor);
    } else if (argument.kind == ArgKind::TensorList) {
        for (std::size_t row = 0; row < dims.size(); ++row) {
            auto tensor = tensorFromJson(DType::Unknown, dims[row], cellOf(strides, row));
            if (!tensor) return std::nullopt;
            argument.list.push_back(std::move(*tensor));
        }
    }
    return argument;
}

// Sizes or strides of a slot, nested for a list.
json layoutJson(const Argument& argument, Dims Tensor::*sizes) {
    if (argument.kind != ArgKind::TensorList) return argument.tensor.*sizes;
    json nested = json::array();
    for (const Tensor& tensor : argument.list) nested.push_back(tensor.*sizes);
    return nested;
}

bool hasStrides(const Argument& argument) {
    const auto strided = [](const Tensor& tensor) { return !tensor.strides.empty(); };
    return strided(argument.tensor) || std::ranges::any_of(argument.list, strided);
}

}  // namespace

OpArgs parseOpArgs(const json& eventArgs) {
    if (!eventArgs.is_object()) return {};
    const json& dims =
        field(eventArgs, eventArgs.contains("Input dims") ? "Input dims" : "Input Dims");
    const json& types = field(eventArgs, "Input type");
    const json& strides = field(eventArgs, "Input Strides");
    const json& values = field(eventArgs, "Concrete Inputs");
    if (dims.empty()) return {};
    if (!dims.is_array() ||
        (!types.empty() && (!types.is_array() || types.size() != dims.size()))) {
        return {.shapes = Shapes::Malformed};
    }
    OpArgs args{.shapes = Shapes::Recorded};
    args.slots.reserve(dims.size());
    for (std::size_t slot = 0; slot < dims.size(); ++slot) {
        auto argument = argumentFromJson(cellOf(types, slot), dims[slot], cellOf(strides, slot),
                                         cellOf(values, slot));
        if (!argument) return {.shapes = Shapes::Malformed};
        args.slots.push_back(std::move(*argument));
    }
    return args;
}

json opArgsJson(const OpArgs& args) {
    json object = json::object();
    const bool withStrides = std::ranges::any_of(args.slots, hasStrides);
    const bool withValues =
        std::ranges::any_of(args.slots, [](const Argument& slot) { return !slot.value.empty(); });
    for (const Argument& slot : args.slots) {
        object["Input Dims"].push_back(layoutJson(slot, &Tensor::dims));
        object["Input type"].push_back(slot.type);
        if (withStrides) object["Input Strides"].push_back(layoutJson(slot, &Tensor::strides));
        if (withValues) object["Concrete Inputs"].push_back(slot.value);
    }
    return object;
}

}  // namespace roofwalk
