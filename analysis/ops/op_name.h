#pragma once

#include <string_view>

namespace roofwalk {

constexpr std::string_view kAtenPrefix = "aten::";

// One of PyTorch's own ops.
constexpr bool isAtenOp(std::string_view op) {
    return op.starts_with(kAtenPrefix);
}

// "aten::mm" is "mm". Any other name stays as it is.
constexpr std::string_view withoutAten(std::string_view op) {
    return op.substr(isAtenOp(op) ? kAtenPrefix.size() : 0);
}

// "aten::add_" is "aten::add".
constexpr std::string_view outOfPlace(std::string_view op) {
    return op.substr(0, op.size() - (op.ends_with('_') ? 1 : 0));
}

// One of the family that applies an op to each tensor of a list.
constexpr bool isForeachOp(std::string_view op) {
    return op.starts_with("aten::_foreach_");
}

// An optimiser's whole update in one op. Other ops that start so, such as a norm, are not.
constexpr bool isFusedOptimizerOp(std::string_view op) {
    return op.starts_with("aten::_fused_ada") || op.starts_with("aten::_fused_sgd");
}

}  // namespace roofwalk
