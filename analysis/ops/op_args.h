#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/ops/dtype.h"

namespace roofwalk {

using Dims = std::vector<std::int64_t>;

struct Tensor {
    DType dtype = DType::Unknown;  // a tensor in a list has none recorded
    Dims dims;
    Dims strides;  // empty when not recorded

    double elements() const;
    double distinctElements() const;  // a dimension of stride 0 counts once
    double bytes() const;             // of the distinct elements
    bool isContiguous() const;
};

enum class ArgKind : std::uint8_t { None, Tensor, TensorList, Scalar, ScalarList };

// One slot of an op's schema.
struct Argument {
    ArgKind kind = ArgKind::None;
    std::string type;          // as recorded: "c10::BFloat16", "Scalar"
    Tensor tensor;             // of a Tensor
    std::vector<Tensor> list;  // of a TensorList; empty when the profiler left it out
    std::string value;         // of a Scalar or ScalarList, as recorded; may be empty
};

enum class Shapes : std::uint8_t { NotRecorded, Malformed, Recorded };

// The recorded inputs of an op, in schema order. Accessors give nothing for a slot that is
// absent or of another kind.
struct OpArgs {
    Shapes shapes = Shapes::NotRecorded;
    std::vector<Argument> slots;
    // The profiler gave the tensors' sizes and nothing else. Any dtype here is from a kernel's
    // name.
    bool hasOnlySizes = false;

    const Tensor* tensor(std::size_t slot) const;
    std::optional<std::int64_t> integer(std::size_t slot) const;
    std::optional<double> real(std::size_t slot) const;
    std::optional<bool> flag(std::size_t slot) const;
    std::optional<Dims> integers(std::size_t slot) const;  // True and False are 1 and 0
};

std::string tensorText(const Tensor& tensor);  // "bf16[8,12,3137,3137]"
// The tensors of a call: "bf16[96,3137,64] × [96,64,3137]". Empty if there are none.
std::string shapeText(const OpArgs& args);

}  // namespace roofwalk
