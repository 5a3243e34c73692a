#include "analysis/ops/op_args.h"

#include <algorithm>

#include "analysis/base/format.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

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
