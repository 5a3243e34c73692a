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

}  // namespace roofwalk
