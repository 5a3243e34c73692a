#include "analysis/ops/op_args.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "analysis/base/format.h"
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

std::string_view scalarText(const OpArgs& args, std::size_t slot) {
    if (slot >= args.slots.size() || args.slots[slot].kind != ArgKind::Scalar) return {};
    return args.slots[slot].value;
}

std::string tensorListText(const std::vector<Tensor>& list) {
    if (list.size() > 3) {
        return formatDims(list.front().dims) + " and " + std::to_string(list.size() - 1) + " more";
    }
    std::vector<std::string> shapes;
    for (const Tensor& tensor : list) shapes.push_back(formatDims(tensor.dims));
    return join(shapes, ", ");
}

}  // namespace

double Tensor::elements() const {
    if (std::ranges::find(dims, 0) != dims.end()) return 0;
    double count = 1;
    for (const std::int64_t size : dims) count *= static_cast<double>(size);
    return count;
}

double Tensor::distinctElements() const {
    if (strides.size() != dims.size() || elements() == 0) return elements();
    double count = 1;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (strides[axis] != 0) count *= static_cast<double>(dims[axis]);
    }
    return count;
}

double Tensor::bytes() const {
    return distinctElements() * byteSize(dtype);
}

bool Tensor::isContiguous() const {
    if (strides.size() != dims.size() || elements() == 0) return true;
    double expected = 1;
    for (std::size_t axis = dims.size(); axis-- > 0;) {
        if (dims[axis] != 1 && static_cast<double>(strides[axis]) != expected) return false;
        expected *= static_cast<double>(dims[axis]);
    }
    return true;
}

const Tensor* OpArgs::tensor(std::size_t slot) const {
    if (slot >= slots.size() || slots[slot].kind != ArgKind::Tensor) return nullptr;
    return &slots[slot].tensor;
}

std::optional<std::int64_t> OpArgs::integer(std::size_t slot) const {
    return parseInteger(scalarText(*this, slot));
}

std::optional<double> OpArgs::real(std::size_t slot) const {
    return parseReal(scalarText(*this, slot));
}

std::optional<bool> OpArgs::flag(std::size_t slot) const {
    const std::string_view text = scalarText(*this, slot);
    if (text == "True" || text == "False") return text == "True";
    return std::nullopt;
}

std::optional<Dims> OpArgs::integers(std::size_t slot) const {
    if (slot >= slots.size() || slots[slot].kind != ArgKind::ScalarList) return std::nullopt;
    std::string_view text = slots[slot].value;
    if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
    text = trim(text.substr(1, text.size() - 2));
    Dims values;
    if (text.empty()) return values;
    for (std::string_view item : split(text, ',')) {
        item = trim(item);
        if (item == "True" || item == "False") item = item == "True" ? "1" : "0";
        const auto value = parseInteger(item);
        if (!value) return std::nullopt;
        values.push_back(*value);
    }
    return values;
}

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

std::string tensorText(const Tensor& tensor) {
    const std::string_view label = tensor.dtype == DType::Unknown ? "" : dtypeLabel(tensor.dtype);
    return std::string(label) + formatDims(tensor.dims);
}

std::string shapeText(const OpArgs& args) {
    std::vector<std::string> parts;
    DType previous = DType::Unknown;
    for (const Argument& slot : args.slots) {
        if (!slot.list.empty()) parts.push_back("{" + tensorListText(slot.list) + "}");
        if (slot.kind != ArgKind::Tensor) continue;
        // A Python number is recorded as a tensor of no dimensions, and is only noise here.
        if (slot.tensor.dims.empty() && !parts.empty()) continue;
        parts.push_back(slot.tensor.dtype == previous ? formatDims(slot.tensor.dims)
                                                      : tensorText(slot.tensor));
        previous = slot.tensor.dtype;
    }
    return join(parts, " × ");
}

}  // namespace roofwalk
